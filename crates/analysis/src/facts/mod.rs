//! What holds on every run of a function, whatever its parameters and data.

mod access;
mod cost;
mod evaluation;
mod joins;
mod pass;
mod reach;

pub(crate) use access::space_of;
pub use access::{Access, Bounds};
pub(crate) use cost::Costs;
pub(crate) use evaluation::Evaluation;
