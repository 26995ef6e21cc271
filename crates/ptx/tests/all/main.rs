//! Tests of the library through its public interface.

mod curand;
mod diff;
mod flow;
mod names;
mod navigation;
mod records;
mod rewrite;
mod shadowing;
