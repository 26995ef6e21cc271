//! What each constraint makes of its operand.

use crate::{Language, Mistake};
use ptx_isa_table::Type;
use ptx_tree_syntax::Span;

/// A value that the host passes in or takes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand {
    /// Its constraint or register class.
    pub constraint: Span,
    /// What the compiler puts in its place.
    pub class: OperandClass,
}

/// What the compiler puts in an operand's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandClass {
    /// A register that is declared with this type.
    Register(Type),
    /// An integer, with its value if that is written out.
    Constant(Option<i128>),
    /// A piece of the instruction's text: nvcc's `"C"`.
    Text,
    /// Anything: the constraint is computed, or is itself at fault.
    Unknown,
}

use OperandClass::{Constant, Register};

impl Language {
    /// The constraints that are worth suggesting, without `=` or `+`, and what each makes of an
    /// operand.
    pub fn usual_constraints(self) -> impl Iterator<Item = (&'static str, OperandClass)> {
        let all = self.constraints().iter().copied();
        all.take_while(|&(name, _)| name != "b")
    }

    /// The usual ones come before `b`.
    fn constraints(self) -> &'static [(&'static str, OperandClass)] {
        match self {
            Self::Cpp => &[
                ("h", Register(Type::B16)),
                ("r", Register(Type::B32)),
                ("l", Register(Type::B64)),
                ("q", Register(Type::B128)),
                ("f", Register(Type::F32)),
                ("d", Register(Type::F64)),
                ("n", Constant(None)),
                ("b", Register(Type::Pred)),
                ("C", OperandClass::Text),
            ],
            // LLVM's registers have only a size.
            Self::Python => &[
                ("h", Register(Type::B16)),
                ("r", Register(Type::B32)),
                ("l", Register(Type::B64)),
                ("q", Register(Type::B128)),
                ("f", Register(Type::B32)),
                ("d", Register(Type::B64)),
                ("n", Constant(None)),
                ("b", Register(Type::Pred)),
                ("c", Register(Type::B16)),
                ("N", Register(Type::B64)),
                ("i", Constant(None)),
            ],
            Self::Rust => &[
                ("reg16", Register(Type::B16)),
                ("reg32", Register(Type::B32)),
                ("reg64", Register(Type::B64)),
                ("const", Constant(None)),
            ],
        }
    }

    /// What a constraint without its `=` or `+` stands for, or why PTX has no such constraint.
    pub(crate) fn class(self, constraint: &str, span: Span) -> Result<OperandClass, Mistake> {
        let found = self
            .constraints()
            .iter()
            .find(|(name, _)| *name == constraint);
        found.map(|&(_, class)| class).ok_or_else(|| {
            let names = Vec::from_iter(
                self.usual_constraints()
                    .map(|(name, _)| format!("`{name}`")),
            );
            Mistake::new(
                span,
                format!("PTX has no constraint `{}`", constraint.escape_debug()),
                format!("use one of {}", names.join(", ")),
            )
        })
    }
}
