//! Tests of the table through the crate's public interface.

mod decode;
mod directive;
mod effect;
mod explain;
mod messages;
mod requirement;
