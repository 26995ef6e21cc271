//! Tests of the library through its public interface.

mod check;
mod container;
mod find;
mod flow;
mod names;
mod navigation;
mod paths;
mod support;
