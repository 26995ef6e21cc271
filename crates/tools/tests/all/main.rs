//! The tests of the tools, as one program.

mod stats;
