//! Typed records, queries and checks for NVIDIA PTX.

pub mod check;
pub mod container;
mod demangle;
mod edit;
mod extract;
pub mod find;
pub mod flow;
mod format;
mod globals;
pub mod ide;
mod module;
pub mod query;
mod select;
mod source;
mod span;
pub mod stats;
pub mod syntax;
mod tags;
pub mod view;

pub use demangle::{demangle, short_name};
pub use edit::{EditError, Edits};
pub use extract::extract;
pub use format::format;
pub use globals::Global;
pub use module::*;
/// The instruction set: opcodes, modifiers, forms, targets and versions.
pub use ptx_isa_table as isa;
pub use select::{SelectError, Selector};
pub use source::Source;
pub use span::{Locator, Position, Span, line_at};
pub use tags::{Tag, TagRole};
/// The runtime that this crate links.
pub use tree_sitter;
