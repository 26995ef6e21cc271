//! Tests of the library through its public interface.

mod check;
mod container;
mod diff;
mod find;
mod flow;
mod names;
mod navigation;
mod paths;
mod records;
mod rewrite;
