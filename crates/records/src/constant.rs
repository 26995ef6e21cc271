//! Constant expressions, evaluated as ptxas does.

use crate::Span;
use ptx_isa_table::{Type, check};
use ptx_tree_syntax::{Field, Kind, Node};

const WARP_SIZE: i64 = 32;

/// The value of a constant expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// An integer of type `.s64`.
    Signed(i64),
    /// An integer of type `.u64`: marked `U`, too large to be signed, or computed from such.
    Unsigned(u64),
    /// A decimal or `0d` number, or the result of arithmetic on floats.
    Double(f64),
    /// The exact bits of a `0f` number.
    Single(u32),
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct ConstantError {
    /// The part at fault.
    pub span: Span,
    /// What is wrong with it.
    pub kind: ConstantErrorKind,
}

/// The kinds of [`ConstantError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConstantErrorKind {
    /// As in `1 / 0`.
    #[error("division by zero")]
    DivisionByZero,
    /// As in `1 + 2.0`.
    #[error("integers and floats do not mix in a constant expression")]
    MixedTypes,
    /// As in `~1.0`.
    #[error("this operator takes integers only")]
    IntegerOnly,
    /// As in `(.s32)1`.
    #[error("a constant can be cast to `.s64` or `.u64` only")]
    UnsupportedCast,
    /// As in `08`.
    #[error("a number that starts with 0 is octal, and has no digit 8 or 9")]
    BadOctal,
    /// A name, an inline assembly operand or damaged text.
    #[error("not a constant")]
    NotConstant,
}

impl Constant {
    /// Evaluates a node of the grammar's `expression` supertype.
    #[inline]
    pub fn evaluate(node: Node<'_>) -> Result<Self, ConstantError> {
        match node.kind() {
            Kind::Integer => Self::integer(node.text()),
            Kind::Float => Self::float(node.text()).ok_or(ConstantErrorKind::NotConstant),
            Kind::WarpSize => Ok(Self::Signed(WARP_SIZE)),
            _ => return Self::compute(node),
        }
        .map_err(|kind| ConstantError {
            span: node.span(),
            kind,
        })
    }

    /// The integer's 64 bits.
    #[inline]
    pub fn as_u64(self) -> Option<u64> {
        self.as_integer().map(|value| value as u64)
    }

    /// The integer's value.
    #[inline]
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Signed(value) => Some(value.into()),
            Self::Unsigned(value) => Some(value.into()),
            Self::Double(_) | Self::Single(_) => None,
        }
    }

    /// The float's value.
    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Double(value) => Some(value),
            Self::Single(bits) => Some(f32::from_bits(bits).into()),
            Self::Signed(_) | Self::Unsigned(_) => None,
        }
    }

    /// The bits that it gives a variable of type `ty`. Integers are truncated; floats are
    /// rounded, and have no bits for types of other than 32 or 64. As in ptxas, a `0f` number
    /// is not converted to 64 bits, but extended with zeros.
    pub fn bits(self, ty: Type) -> Option<u64> {
        match (self, ty.bits()) {
            (Self::Single(bits), 32 | 64) => Some(bits.into()),
            (Self::Double(value), 32) => Some((value as f32).to_bits().into()),
            (Self::Double(value), 64) => Some(value.to_bits()),
            (_, width) => self
                .as_u64()
                .map(|bits| bits & !u64::MAX.unbounded_shl(width)),
        }
    }

    /// The value of an integer or `WARP_SZ` child.
    pub fn literal(parent: Node<'_>, field: Field) -> Option<u64> {
        Self::evaluate(parent.child(field)?).ok()?.as_u64()
    }

    /// The integers in a node's `value` field.
    pub(super) fn literals(parent: Node<'_>) -> impl Iterator<Item = u64> + Clone {
        parent
            .children_in(Field::Value)
            .filter_map(|value| Self::evaluate(value).ok()?.as_u64())
    }

    /// The values of an `integer_run`.
    pub(super) fn run(text: &str) -> impl Iterator<Item = Result<Self, ConstantErrorKind>> + Clone {
        text.split_terminator(',')
            .map(|item| match item.trim_ascii_start().strip_prefix('-') {
                Some(magnitude) => Self::integer(magnitude)?.unary("-"),
                None => Self::integer(item.trim_ascii_start()),
            })
    }

    /// Literals wider than 64 bits wrap.
    #[inline]
    fn integer(text: &str) -> Result<Self, ConstantErrorKind> {
        if text.is_empty() {
            return Err(ConstantErrorKind::NotConstant);
        }
        let (radix, digits) = Self::radix_and_digits(text);
        let mut value = 0u64;
        for &digit in digits {
            let digit = char::from(digit)
                .to_digit(radix)
                .ok_or(ConstantErrorKind::BadOctal)?;
            value = value.wrapping_mul(radix.into()).wrapping_add(digit.into());
        }
        Ok(Self::typed(
            value,
            text.ends_with('U') || value > i64::MAX as u64,
        ))
    }

    /// The radix of an integer literal, and its digits without prefix or suffix.
    #[inline]
    pub fn radix_and_digits(integer: &str) -> (u32, &[u8]) {
        match integer.strip_suffix('U').unwrap_or(integer).as_bytes() {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', b'b' | b'B', digits @ ..] => (2, digits),
            [b'0', digits @ ..] => (8, digits),
            digits => (10, digits),
        }
    }

    fn float(text: &str) -> Option<Self> {
        Some(match text.as_bytes() {
            [b'0', b'f' | b'F', ..] => Self::Single(u32::from_str_radix(&text[2..], 16).ok()?),
            [b'0', b'd' | b'D', ..] => {
                Self::Double(f64::from_bits(u64::from_str_radix(&text[2..], 16).ok()?))
            }
            _ => Self::Double(text.parse().ok()?),
        })
    }

    #[inline]
    fn typed(bits: u64, unsigned: bool) -> Self {
        if unsigned {
            Self::Unsigned(bits)
        } else {
            Self::Signed(bits as i64)
        }
    }

    /// Recursion is bounded by the nesting limit of the syntax.
    fn compute(node: Node<'_>) -> Result<Self, ConstantError> {
        let fail = |kind| ConstantError {
            span: node.span(),
            kind,
        };
        let mut values = [Self::Signed(0); 3];
        let mut count = 0;
        let is_arithmetic = node.kind() != Kind::ParenthesizedExpression;
        let is_term = |child: &Node<'_>| child.kind() != Kind::Type;
        for (value, term) in values.iter_mut().zip(node.named_children().filter(is_term)) {
            *value = match Self::evaluate(term)? {
                // ptxas refuses a bare `0f` number as a term, and misreads `(0f…)` as the low
                // half of a double. The result is what runs.
                Self::Single(bits) if term.kind() != Kind::Float && is_arithmetic => {
                    Self::Double(f64::from_bits(bits.into()))
                }
                value => value,
            };
            count += 1;
        }
        Self::apply(node, &values[..count]).map_err(fail)
    }

    fn apply(node: Node<'_>, terms: &[Self]) -> Result<Self, ConstantErrorKind> {
        let text_of = |field| node.child(field).map_or("", Node::text);
        let integer = |term: &Self| term.as_u64().ok_or(ConstantErrorKind::IntegerOnly);
        match (node.kind(), terms) {
            _ if node.has_error() => Err(ConstantErrorKind::NotConstant),
            (Kind::ParenthesizedExpression, [inner]) => Ok(*inner),
            (Kind::UnaryExpression, [inner]) => inner.unary(text_of(Field::Operator)),
            (Kind::CastExpression, [inner]) => match text_of(Field::Type) {
                ty @ (".s64" | ".u64") => Ok(Self::typed(integer(inner)?, ty == ".u64")),
                _ => Err(ConstantErrorKind::UnsupportedCast),
            },
            (Kind::BinaryExpression, [left, right]) => {
                left.binary(text_of(Field::Operator), *right)
            }
            // The chosen arm keeps its own signedness.
            (Kind::ConditionalExpression, [condition, yes, no]) => {
                integer(yes).and(integer(no))?;
                Ok(if integer(condition)? != 0 { *yes } else { *no })
            }
            _ => Err(ConstantErrorKind::NotConstant),
        }
    }

    fn unary(self, operator: &str) -> Result<Self, ConstantErrorKind> {
        Ok(match (operator, self, self.as_u64()) {
            ("+", ..) => self,
            ("-", Self::Double(value), _) => Self::Double(-value),
            ("-", Self::Single(bits), _) => Self::Single(bits ^ 1 << 31),
            ("-", _, Some(bits)) => {
                Self::typed(bits.wrapping_neg(), matches!(self, Self::Unsigned(_)))
            }
            ("!", _, Some(bits)) => Self::Signed((bits == 0).into()),
            ("~", _, Some(bits)) => Self::Unsigned(!bits),
            _ => return Err(ConstantErrorKind::IntegerOnly),
        })
    }

    fn binary(self, operator: &str, right: Self) -> Result<Self, ConstantErrorKind> {
        let (a, b) = match (self.as_u64(), right.as_u64(), self.as_f64(), right.as_f64()) {
            (Some(a), Some(b), ..) => (a, b),
            (.., Some(a), Some(b)) => return Self::binary_on_floats(a, operator, b),
            _ => return Err(ConstantErrorKind::MixedTypes),
        };
        let left_unsigned = matches!(self, Self::Unsigned(_));
        let unsigned = left_unsigned || matches!(right, Self::Unsigned(_));
        let (signed_a, signed_b) = (a as i64, b as i64);
        let usual = |bits| Self::typed(bits, unsigned);
        Ok(match operator {
            "/" | "%" if b == 0 => return Err(ConstantErrorKind::DivisionByZero),
            "+" => usual(a.wrapping_add(b)),
            "-" => usual(a.wrapping_sub(b)),
            "*" => usual(a.wrapping_mul(b)),
            "/" if unsigned => Self::Unsigned(a / b),
            "/" => Self::Signed(signed_a.wrapping_div(signed_b)),
            "%" => Self::Unsigned(a % b),
            "&" => usual(a & b),
            "|" => usual(a | b),
            "^" => usual(a ^ b),
            "<<" => Self::typed(a.wrapping_shl(b as u32), left_unsigned),
            ">>" if left_unsigned => Self::Unsigned(a.wrapping_shr(b as u32)),
            ">>" => Self::Signed(signed_a.wrapping_shr(b as u32)),
            "&&" => Self::Signed((a != 0 && b != 0).into()),
            "||" => Self::Signed((a != 0 || b != 0).into()),
            _ if unsigned => return Self::compare(a, operator, b),
            _ => return Self::compare(signed_a, operator, signed_b),
        })
    }

    fn binary_on_floats(a: f64, operator: &str, b: f64) -> Result<Self, ConstantErrorKind> {
        Ok(Self::Double(match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" if b == 0.0 => return Err(ConstantErrorKind::DivisionByZero),
            "/" => a / b,
            _ => return Self::compare(a, operator, b),
        }))
    }

    fn compare<T: PartialOrd>(a: T, operator: &str, b: T) -> Result<Self, ConstantErrorKind> {
        let truth = match operator {
            "==" => a == b,
            "!=" => a != b,
            "<" => a < b,
            ">" => a > b,
            "<=" => a <= b,
            ">=" => a >= b,
            _ => return Err(ConstantErrorKind::IntegerOnly),
        };
        Ok(Self::Signed(truth.into()))
    }
}

impl From<Constant> for check::Operand {
    #[inline]
    fn from(constant: Constant) -> Self {
        match constant {
            Constant::Signed(value) => Self::Integer(value),
            Constant::Unsigned(value) => Self::Integer(value as i64),
            Constant::Single(_) => Self::Float { bits: 32 },
            Constant::Double(_) => Self::Float { bits: 64 },
        }
    }
}
