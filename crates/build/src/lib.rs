//! Makes PTX, from nothing or from the records of a parsed module.
//!
//! An instruction is judged as it is added, and the whole module by [`ModuleBuilder::finish`].
//! Names, strings and comments are checked or escaped, so none of them can become code.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_isa_table as isa, ptx_tree_build as build}; }
//! use ptx_tree::build::{ModuleBuilder, Variable};
//! use ptx_tree::isa::{StateSpace, Type, Version};
//!
//! let mut module = ModuleBuilder::new(Version::new(8, 0), "sm_80".parse()?);
//! let hits = module.declare(Variable::new(StateSpace::Global, Type::U32, "hits"))?;
//! let mut kernel = module.kernel("count")?;
//! let thread = kernel.register(Type::U32);
//! kernel.instruction("mov.u32", (thread, "%tid.x"))?;
//! kernel.instruction("red.global.add.u32", (hits.at(0), thread))?;
//!
//! let mistake = kernel.instruction("add.u32", (thread, 1)).unwrap_err();
//! assert!(mistake.to_string().contains("`add.u32` takes 3 operands, not 2"));
//! assert!(module.finish()?.contains("red.global.add.u32 [hits], %u32_0;"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod forms;
mod function;
mod module;
mod names;
mod operand;
mod record;
mod variable;

pub use error::Error;
pub use function::FunctionBuilder;
pub use module::ModuleBuilder;
pub use names::{Label, Register, Symbol};
pub use operand::{IntoOperands, Operand};
pub use variable::Variable;

/// What a step of building gives.
pub type Result<T, E = Error> = std::result::Result<T, E>;
