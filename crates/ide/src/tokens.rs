//! Tells words apart by what they are declared to be, which no query can do.

use super::occurrence::Word;
use ptx_isa_table::StateSpace;
use ptx_tree_records::{Declaration, Module, Span};
use ptx_tree_syntax::Kind;

/// What a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    /// A comment, or debug text.
    Comment,
    /// A string.
    String,
    /// A number, or a run of them.
    Number,
    /// A directive.
    Directive,
    /// An opcode.
    Opcode,
    /// A type.
    Type,
    /// A state space or any other modifier.
    Modifier,
    /// A register.
    Register,
    /// A special register, or `WARP_SZ`.
    Special,
    /// A parameter or result.
    Parameter,
    /// A variable in memory.
    Variable,
    /// A kernel or function.
    Function,
    /// A label, target list or prototype.
    Label,
}

/// The words of the statements that touch `within`, in order.
pub fn classify<'m>(
    module: &'m Module<'_>,
    within: Span,
) -> impl Iterator<Item = (Span, TokenClass)> + 'm {
    let items = crate::items_near(module, within);
    let words = items.flat_map(|item| item.node().tokens().map(move |node| Word { item, node }));
    words.filter_map(|word| Some((word.node.span(), class(word)?)))
}

fn class(word: Word<'_>) -> Option<TokenClass> {
    Some(match word.node.kind() {
        Kind::Comment | Kind::LineMarker | Kind::DwarfDirective | Kind::SourceText => {
            TokenClass::Comment
        }
        Kind::String => TokenClass::String,
        Kind::Integer | Kind::IntegerRun | Kind::Float | Kind::VersionNumber => TokenClass::Number,
        Kind::Linkage | Kind::DirectiveName | Kind::SectionName => TokenClass::Directive,
        Kind::Token if word.node.text().starts_with('.') => TokenClass::Directive,
        Kind::Opcode => TokenClass::Opcode,
        Kind::Type | Kind::VectorSize => TokenClass::Type,
        Kind::Modifier | Kind::StateSpace | Kind::Selector => TokenClass::Modifier,
        Kind::WarpSize => TokenClass::Special,
        kind if kind.is_name() => match word.declaration() {
            Some(Declaration::Variable(variable)) if variable.is_parameter() => {
                TokenClass::Parameter
            }
            Some(Declaration::Variable(variable)) if variable.space() == Some(StateSpace::Reg) => {
                TokenClass::Register
            }
            Some(Declaration::Variable(_)) => TokenClass::Variable,
            Some(Declaration::Function(_)) => TokenClass::Function,
            Some(Declaration::Label(_) | Declaration::Directive(_)) => TokenClass::Label,
            None if kind == Kind::SpecialRegister => TokenClass::Special,
            None if kind == Kind::Identifier => return None,
            None => TokenClass::Register,
        },
        _ => return None,
    })
}
