//! Numbers, strings and constant expressions.

use crate::context::Context;
use crate::finding::Code;
use ptx_tree_records::{Constant, ConstantErrorKind, Span};
use ptx_tree_syntax::{Field, Kind, Node};

/// No shorter integer can overflow.
const SHORTEST_OVERFLOW: usize = 19;

/// Checks every literal of a statement. True if all are sound.
pub(super) fn check_all(statement: Node<'_>, context: &mut Context<'_>) -> bool {
    let before = context.findings.len();
    for node in statement.descendants() {
        match node.kind() {
            Kind::Integer => integer(node.span(), context),
            Kind::IntegerRun => run(node).for_each(|item| integer(item, context)),
            Kind::Float => float(node, context),
            Kind::String => _ = is_ascii(node, context),
            Kind::UnaryExpression | Kind::BinaryExpression => bare_float_bits(node, context),
            _ => {}
        }
    }
    context.findings.len() == before
}

/// The value of a constant expression, or nothing after a report.
#[inline]
pub(super) fn evaluate(node: Node<'_>, context: &mut Context<'_>) -> Option<Constant> {
    check_all(node, context).then(|| value(node, context))?
}

/// As [`evaluate`], for an expression whose literals are known to be sound.
#[inline]
pub(super) fn value(node: Node<'_>, context: &mut Context<'_>) -> Option<Constant> {
    Constant::evaluate(node)
        .inspect_err(|error| {
            _ = context.report(Code::InvalidConstant, error.span, error.to_string())
        })
        .ok()
}

/// The value of an integer expression, with no report if it has none.
pub(super) fn unsigned(node: Node<'_>) -> Option<u64> {
    Constant::evaluate(node).ok()?.as_u64()
}

/// Reports a float where only an integer will do. `what` names the place.
pub(super) fn expect_integer(
    value: Constant,
    node: Node<'_>,
    what: &str,
    context: &mut Context<'_>,
) -> Option<u64> {
    if value.as_u64().is_none() {
        context.report(
            Code::InvalidConstant,
            node.span(),
            format!("{what} must be an integer"),
        );
    }
    value.as_u64()
}

/// The digits of each item of an `integer_run`.
pub(super) fn run(node: Node<'_>) -> impl Iterator<Item = Span> {
    let (bytes, origin) = (node.text().as_bytes(), node.span().start);
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
        at = start + bytes[start..].iter().position(|&byte| byte == b',')?;
        Some(Span {
            start: origin + start as u32,
            end: origin + at as u32,
        })
    })
}

#[inline]
fn integer(span: Span, context: &mut Context<'_>) {
    let bytes = &context.module.text().as_bytes()[span.range()];
    if is_unusual(bytes) {
        unusual_integer(span, context);
    }
}

/// Whether an integer is octal, or long enough to overflow.
#[inline]
pub(super) fn is_unusual(digits: &[u8]) -> bool {
    digits.len() >= SHORTEST_OVERFLOW || matches!(digits, [b'0', b'0'..=b'9', ..])
}

fn unusual_integer(span: Span, context: &mut Context<'_>) {
    let text = context.text(span);
    let (radix, digits) = Constant::radix_and_digits(text);
    let mut value = 0u64;
    for &digit in digits {
        let Some(digit) = char::from(digit).to_digit(radix) else {
            let message = ConstantErrorKind::BadOctal.to_string();
            context
                .report(Code::InvalidConstant, span, message)
                .suggest(Some(text.trim_start_matches('0')));
            return;
        };
        // ptxas lets the value wrap, and objects only to a digit after the top bit is set.
        if value > i64::MAX as u64 {
            context.report(
                Code::InvalidConstant,
                span,
                "this number does not fit in 64 bits",
            );
            return;
        }
        value = value.wrapping_mul(radix.into()).wrapping_add(digit.into());
    }
}

pub(super) fn is_bits(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'f' | b'F' | b'd' | b'D', ..])
}

fn float(node: Node<'_>, context: &mut Context<'_>) {
    let text = node.text();
    if is_bits(text) {
        return;
    }
    let mut mantissa = text.bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
    if text.parse().is_ok_and(|value: f64| !value.is_normal()) && mantissa.any(|it| it > b'0') {
        context
            .report(
                Code::InvalidConstant,
                node.span(),
                "this number is out of the range of `.f64`",
            )
            .help("write infinities and subnormal numbers as bits, such as `0d7FF0000000000000`");
    }
}

fn bare_float_bits(expression: Node<'_>, context: &mut Context<'_>) {
    let is_single = |term: &Node<'_>| matches!(term.text().as_bytes(), [b'0', b'f' | b'F', ..]);
    let Some(term) = expression.children_of(Kind::Float).find(is_single) else {
        return;
    };
    let span = expression.span();
    let finding = context.report(
        Code::InvalidConstant,
        span,
        "a `0f` number takes no operator",
    );
    let operator = expression.child(Field::Operator).map(Node::text);
    if let (Kind::UnaryExpression, Some("-"), Ok(Constant::Single(bits))) =
        (expression.kind(), operator, Constant::evaluate(term))
    {
        finding.suggest(Some(&format!("0f{:08X}", bits ^ 1 << 31)));
    }
}

/// Reports the first character of a token that is not ASCII. True if there is none.
pub(super) fn is_ascii(token: Node<'_>, context: &mut Context<'_>) -> bool {
    let Some((offset, character)) = token.text().char_indices().find(|(_, it)| !it.is_ascii())
    else {
        return true;
    };
    let start = token.span().start as usize + offset;
    let span = Span::from(start..start + character.len_utf8());
    context.report(
        Code::Encoding,
        span,
        "a string may hold only ASCII characters",
    );
    false
}
