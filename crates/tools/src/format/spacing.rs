//! Where spaces go within a line.
//!
//! A space is the default, since leaving one out can join tokens: `7%2`, `.align 8.b8`.

use ptx_tree_syntax::{Field, Kind, Node};

/// The widest initializer list that stays on one line.
const SHORT_LIST: usize = 72;

/// Whether `next` follows its sibling `previous` without a space.
#[inline]
pub(super) fn touches(parent: Kind, previous: Node<'_>, next: Node<'_>) -> bool {
    use Kind::*;
    if is(next, ",") || is(next, ";") {
        return true;
    }
    match parent {
        Instruction => next.field() == Field::Modifier,
        Address
        | ArgumentList
        | ArrayElement
        | Attribute
        | AttributeList
        | CastExpression
        | Component
        | Dimension
        | GenericAddress
        | Guard
        | HandleAddress
        | InitializerList
        | Label
        | LabelDifference
        | LabelRange
        | Mask
        | Negation
        | OffsetExpression
        | Pair
        | ParameterList
        | ParenthesizedExpression
        | UnaryExpression
        | Vector => !is(previous, ",") && previous.kind() != IntegerRun,
        Declarator => !is(previous, "=") && !is(next, "="),
        Parameter | VariableDeclaration => next.kind() == Dimension,
        Function => next.field() == Field::Parameters,
        BranchTargets | CallPrototype | CallTargets | CodeBlock => is(next, ":"),
        Metadata => previous.kind() == OpenBrace || next.kind() == CloseBrace,
        _ => false,
    }
}

#[inline]
pub(super) fn is(node: Node<'_>, punctuation: &str) -> bool {
    node.kind() == Kind::Token && node.text() == punctuation
}

/// Whether an initializer list fits on a line, however it is spaced now.
pub(super) fn is_short(list: Node<'_>) -> bool {
    let bytes = list.text().bytes().filter(|&byte| byte > b' ');
    let mut widths = bytes.scan(0, |width, byte| {
        *width += 1 + usize::from(byte == b',');
        Some(*width)
    });
    widths.all(|width| width <= SHORT_LIST) && !list.tokens().any(|token| token.kind().is_trivia())
}
