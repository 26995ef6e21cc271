//! Searching, comparing, cutting down, laying out and measuring modules. Nothing here reads a
//! file, prints or looks at a clock.

pub mod diff;
mod extract;
pub mod facts;
pub mod find;
mod format;
pub mod query;
pub mod rewrite;
pub mod stats;
pub mod view;

pub use extract::extract;
pub use format::{Indent, format, format_with};
