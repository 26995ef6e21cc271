//! The parts of a variable's declaration, and its first fault.

use crate::context::Context;
use crate::finding::Code;
use ptx_isa_table::TypeClass;
use ptx_tree_records::{Span, Variable};
use ptx_tree_syntax::{Field, Node};

/// What is wrong with a declaration: the place, the message and any help.
pub(super) struct Fault(pub Span, pub String, pub Option<String>);

pub(super) fn ensure(is_sound: bool, span: Span, message: &str) -> Result<(), Fault> {
    if is_sound {
        Ok(())
    } else {
        Err(Fault(span, message.to_owned(), None))
    }
}

impl Fault {
    pub fn report(self, context: &mut Context<'_>) {
        context
            .report(Code::InvalidDeclaration, self.0, self.1)
            .help = self.2;
    }
}

pub(super) fn name_of(variable: Variable<'_>) -> Span {
    variable
        .syntax()
        .child(Field::Name)
        .map_or(variable.span(), Node::span)
}

/// A word of the declaration, such as its type.
pub(super) fn word(variable: Variable<'_>, field: Field) -> Span {
    variable
        .declaration()
        .child(field)
        .map_or(variable.span(), Node::span)
}

pub(super) fn is_opaque(variable: Variable<'_>) -> bool {
    variable
        .ty()
        .is_some_and(|ty| ty.class() == TypeClass::Opaque)
}

/// ptxas reads `[0]` as `[]`.
pub(super) fn is_unsized(variable: Variable<'_>) -> bool {
    matches!(variable.dimensions().next(), Some(None | Some(0)))
}

/// Where the variable ends if it is laid out after `offset`.
pub(super) fn end_after(offset: u64, variable: Variable<'_>) -> u64 {
    let start = offset
        .checked_next_multiple_of(variable.align())
        .unwrap_or(u64::MAX);
    start.saturating_add(variable.size().unwrap_or(0))
}
