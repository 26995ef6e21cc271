//! The NVIDIA PTX instruction set as data: every form's modifiers, operands and requirements.
//!
//! This crate knows no syntax. Hand it the words of an instruction, and it says what they are
//! ([`Decoded`]), what they do ([`effect`]), what they mean ([`explain()`], [`complete`]) and what is wrong with them
//! ([`check`]).
//!
//! ```
//! use ptx_isa_table::{Decoded, OperandShape::Name, Role, Rounding, Type};
//!
//! let fma = Decoded::new("fma", &[".f32", ".rn"], &[Name; 4]);
//! assert_eq!(fma.types(), [Type::F32]);
//! assert_eq!(fma.rounding(), Some(Rounding::Rn));
//! assert_eq!(fma.operand_role(0), Role::Write);
//! assert_eq!(fma.requirement().to_string(), "PTX 2.0 and sm_20 or later");
//! ```
//!
//! The forms live in `table/*.isa`, in the notation that `table/README.md` describes. The build
//! script compiles them into static data, so nothing is parsed or set up at run time.

mod binding;
pub mod check;
mod complete;
mod decoded;
pub mod directive;
pub mod effect;
mod example;
mod expect;
mod explain;
mod index;
mod matcher;
mod modifier;
mod names;
mod phrase;
mod requirement;
mod rules;
mod special;
mod table;
mod target;
#[doc(hidden)]
pub mod view;

pub use complete::{Completion, complete};
pub use decoded::{Decoded, OperandShape};
pub use effect::Access;
pub use explain::{
    Explanation, FormExplanation, ModifierExplanation, OperandExplanation, SlotExplanation, explain,
};
#[doc(hidden)]
pub use index::spelling_hash;
pub use modifier::{Modifier, ModifierKind, Shape};
pub use names::{
    CacheOperator, Comparison, Family, MemoryOrder, Opcode, Role, Rounding, Scope, StateSpace,
    Type, TypeClass,
};
pub use phrase::nearest_spelling;
pub use requirement::{Header, Requirement};
pub use special::SpecialRegister;
pub use table::Form;
pub use target::{FeatureSet, ParseTargetError, ParseVersionError, Target, Version};
