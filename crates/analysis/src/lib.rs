//! What follows from the order in which instructions run. It words no messages.

mod budget;
pub mod data;
pub mod flow;
mod lists;

pub use budget::TooComplex;
