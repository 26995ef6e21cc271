//! What a register holds in each thread of a block.
//!
//! Affine forms cannot follow the masks and swizzles of real addresses, but a block has at most
//! 1,024 threads, so whatever depends on the thread alone is simply evaluated for each.

mod algebra;
mod bitwise;
mod cases;
mod expression;
mod operation;
mod symbols;
mod vectors;

pub(crate) use algebra::Algebra;
pub use expression::variable_name;
pub(crate) use operation::{Kind, Operation, Width, ones};
pub(crate) use symbols::{Meaning, SumId, Symbol};
pub(crate) use vectors::VectorId;

/// A sum of symbols, plus a known number for each thread. It means something only to the
/// [`Analysis`](crate::Analysis) that gave it; two that are equal hold the same number.
///
/// The register has the low bits of that sum, and each operation reads it at its own width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub(crate) symbols: SumId,
    pub(crate) vector: VectorId,
    pub(crate) constant: i64,
}

impl Value {
    pub(crate) const ZERO: Self = Self::of_constant(0);

    const fn of_constant(constant: i64) -> Self {
        Self {
            symbols: SumId::EMPTY,
            vector: VectorId::ZERO,
            constant,
        }
    }

    /// The number, if it is known and the same in every thread.
    #[inline]
    pub fn as_constant(self) -> Option<i64> {
        (self.is_known() && self.vector == VectorId::ZERO).then_some(self.constant)
    }

    /// The constant in it, and all the rest. Unrolled accesses differ only in the first.
    #[inline]
    pub fn split_constant(self) -> (i64, Self) {
        (
            self.constant,
            Self {
                constant: 0,
                ..self
            },
        )
    }

    /// Whether every thread's number is known.
    #[inline]
    pub fn is_known(self) -> bool {
        self.symbols == SumId::EMPTY
    }

    #[inline]
    pub(crate) fn known_part(self) -> Self {
        Self {
            symbols: SumId::EMPTY,
            ..self
        }
    }

    #[inline]
    pub(crate) fn symbolic_part(self) -> Self {
        Self {
            symbols: self.symbols,
            ..Self::ZERO
        }
    }

    #[inline]
    pub(crate) fn vector_part(self) -> Self {
        Self {
            vector: self.vector,
            ..Self::ZERO
        }
    }

    #[inline]
    pub(crate) fn plus(self, constant: i64) -> Self {
        Self {
            constant: self.constant.wrapping_add(constant),
            ..self
        }
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(constant: i64) -> Self {
        Self::of_constant(constant)
    }
}

impl std::hash::Hash for Value {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.symbols, self.vector, self.constant).hash(state);
    }
}

/// The threads that agree on something, from the most to the fewest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Spread {
    #[default]
    Block,
    Warp,
    /// A caller or an instruction that is not modelled decides.
    Unknown,
    Thread,
}

/// The numbers that something may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub least: i64,
    pub most: i64,
}

impl Range {
    pub const ANY: Self = Self {
        least: i64::MIN,
        most: i64::MAX,
    };

    pub fn up_to(most: i64) -> Self {
        Self { least: 0, most }
    }

    #[inline]
    pub fn only(number: i64) -> Self {
        Self {
            least: number,
            most: number,
        }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self::between(
            self.least.checked_add(other.least),
            self.most.checked_add(other.most),
        )
    }

    pub fn times(self, factor: i64) -> Self {
        Self::between(
            self.least.checked_mul(factor),
            self.most.checked_mul(factor),
        )
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }

    #[inline]
    fn between(one: Option<i64>, other: Option<i64>) -> Self {
        one.zip(other).map_or(Self::ANY, |(a, b)| Self {
            least: a.min(b),
            most: a.max(b),
        })
    }

    /// Whether each of its numbers reads as itself at that width.
    #[inline]
    pub fn fits(self, width: Width) -> bool {
        let (least, most) = width.limits();
        least <= self.least && self.most <= most
    }

    /// The bits that its largest number has, if none is negative.
    pub fn bits(self) -> Option<u8> {
        (self.least >= 0).then(|| 64 - self.most.leading_zeros() as u8)
    }
}
