//! Which write of a register each read sees ([`DataFlow`]), and for how long ([`Liveness`]).
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_analysis::*, ptx_tree_records::*}; }
//! use ptx_tree::{Module, data::{DataFlow, Liveness}};
//!
//! let module = Module::parse(
//!     ".entry k() { mov.u32 %r1, 1; @%p1 mov.u32 %r1, 2; st.global.u32 [0], %r1; }",
//! );
//! let data = DataFlow::of(module.function("k").unwrap())?;
//! let stored = data.reads(2).next().unwrap();
//! assert_eq!(data.sources(stored), [0, 1]);
//! assert_eq!(data.readers(0), [2]);
//! assert_eq!(Liveness::of(&data)?.at(2), 1);
//! # Ok::<(), ptx_tree::TooComplex>(())
//! ```

mod definitions;
mod joins;
mod liveness;
mod rename;

pub use definitions::{DataFlow, DefId, Origin, User};
pub use liveness::Liveness;
