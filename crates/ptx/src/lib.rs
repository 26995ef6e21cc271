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
//! | Find the inline assembly of CUDA, Python and Rust sources | [`hosts`] |
//! | Match on instructions, each with a type of its own | [`typed`] |
//! | Make a module | [`build`] |
//! | Look up forms, targets and versions | [`isa`] |
//! | Get basic blocks, loops and the call graph | [`flow`] |
//! | Search by instruction pattern or by tree-sitter query | [`find`], [`query`] |
//! | Find what ptxas would refuse | [`check`] |
//! | Find why a kernel is slow or wrong | [`lint`] |
//! | Lay out, cut down or compare modules | [`format()`], [`extract()`], [`diff`] |

/// The instruction set: opcodes, modifiers, forms, targets and versions.
pub use ptx_isa_table as isa;
#[cfg(feature = "analysis")]
#[doc(inline)]
pub use ptx_tree_analysis::*;
#[cfg(feature = "build")]
#[doc(inline)]
pub use ptx_tree_build as build;
#[cfg(feature = "check")]
#[doc(inline)]
pub use ptx_tree_check as check;
#[cfg(feature = "container")]
#[doc(inline)]
pub use ptx_tree_container as container;
#[cfg(feature = "hosts")]
#[doc(inline)]
pub use ptx_tree_hosts as hosts;
#[cfg(feature = "ide")]
#[doc(inline)]
pub use ptx_tree_ide as ide;
#[cfg(feature = "lint")]
#[doc(inline)]
pub use ptx_tree_lint as lint;
// The tools have a `query` of their own, which adds meaning to this one.
#[cfg(all(feature = "query", not(feature = "tools")))]
#[doc(inline)]
pub use ptx_tree_query as query;
#[doc(inline)]
pub use ptx_tree_records::*;
#[cfg(feature = "tools")]
#[doc(inline)]
pub use ptx_tree_tools::*;
/// The runtime that this crate links.
pub use tree_sitter;

/// The untyped syntax that records are views of.
pub mod syntax {
    pub use ptx_tree_syntax::{
        Children, Field, Kind, MAX_NESTING, MAX_TEXT_BYTES, Node, SyntaxError, SyntaxErrorKind,
        language, parse, parser,
    };
}

// `cargo package` moves the page, and tells where to.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;
