//! Tests of the library through its public interface.

mod check;
mod container;
mod navigation;
mod paths;
mod support;
