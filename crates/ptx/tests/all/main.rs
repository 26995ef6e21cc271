//! Tests of the library through its public interface.

mod check;
mod container;
mod paths;
mod support;
