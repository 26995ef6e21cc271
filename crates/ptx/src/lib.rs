//! Typed records, queries and checks for NVIDIA PTX.
//!
//! [`Module::parse`] reads a module or a fragment, and never fails: damaged text gives the records
//! that survive, and [`Module::errors`]. Records are `Copy` views of the text. Each has a
//! [`Span`], prints as PTX and serialises with serde.
//!
//! ```
//! use ptx_tree::isa::{Opcode, StateSpace};
//! use ptx_tree::{Edits, Module, OperandKind};
//!
//! let module = Module::parse(
//!     ".entry copy(.param .u32 n, .param .u64 from) {
//!          ld.global.v2.f32 {%f1, %f2}, [%rd1+2*8];
//!      }",
//! );
//! assert!(module.errors().is_empty());
//! let kernel = module.function("copy").unwrap();
//! assert_eq!(kernel.parameters().last().unwrap().offset, 8);
//!
//! // Modifiers are typed, whatever their order. Operands have names and roles.
//! let load = kernel.instructions().find(|it| it.opcode() == Opcode::Ld).unwrap();
//! assert_eq!((load.space(), load.width()), (Some(StateSpace::Global), Some(64)));
//! assert_eq!(Vec::from_iter(load.writes().map(|name| name.as_str())), ["%f1", "%f2"]);
//! let OperandKind::Address(address) = load.operand("a").unwrap().kind() else { panic!() };
//! assert_eq!(address.offset, 16);
//!
//! // Edits leave every other byte alone.
//! let mut edits = Edits::new(&module);
//! edits.insert_line_before(load.span(), &format!("prefetch.global.L2 {address};"));
//! assert!(edits.apply()?.contains("prefetch.global.L2 [%rd1+16];"));
//! # Ok::<(), ptx_tree::EditError>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Read a file's bytes, or the PTX inside a library | [`Source`], [`container`] |
//! | Find a name's declaration, or an instruction's source line | [`Name::resolve`], [`Location`] |
//! | Look up forms, targets and versions | [`isa`] |
//! | Get basic blocks, loops and the call graph | [`flow`] |
//! | Search by instruction pattern or by tree-sitter query | [`find`], [`query`] |
//! | Find what ptxas would refuse | [`check`] |
//! | Lay out, cut down or compare modules | [`format()`], [`extract()`], [`diff`] |

pub mod check;
pub mod container;
mod demangle;
pub mod diff;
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

// `cargo package` moves the page, and tells where to.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;
