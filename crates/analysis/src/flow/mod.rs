//! Where control goes: between functions ([`CallGraph`]) and within one ([`ControlFlow`]).
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_analysis::*, ptx_tree_records::*}; }
//! use ptx_tree::{Module, flow::ControlFlow};
//!
//! let module = Module::parse(".entry k() { top: add.s32 %r1, %r1, 1; @%p1 bra top; ret; }");
//! let flow = ControlFlow::of(module.function("k").unwrap());
//! assert_eq!(flow.blocks().len(), 2);
//! assert_eq!(flow.loops()[0].header, 0);
//! ```

mod blocks;
mod calls;
mod dominators;
mod loops;
mod order;
mod split;

pub use blocks::{BasicBlock, ControlFlow, Edge, EdgeKind};
pub use calls::{CallGraph, Reference, ReferenceKind};
pub use dominators::Dominators;
pub use loops::Loop;
pub(crate) use split::{destination, ends_block};
