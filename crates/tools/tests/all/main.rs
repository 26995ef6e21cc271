//! The tests of the tools, as one program.

mod diff;
mod find;
mod gates;
mod rewrite;
mod stats;
