//! A register's value in a run, and the choices that it rests on.

use crate::values::{Algebra, Value, VectorId};

bitflags::bitflags! {
    /// What a value, or the way to an instruction, depends on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Taint: u32 {
        const THREAD = 1;
        const BLOCK = 1 << 1;
        /// What is loaded from global memory, for which small numbers stand in.
        const INPUT = 1 << 2;
        /// Data that is not known. The value is a key: threads with equal keys hold the same.
        const STORED = 1 << 3;
        /// Nothing is known of it.
        const OPAQUE = 1 << 4;
        /// What is not known may differ between threads.
        const VARYING = 1 << 5;
        /// A way was picked at a branch whose condition is not known.
        const GUESSED = 1 << 6;
        /// It was read from shared memory in the way that flags and locks are.
        const POLLED = 1 << 7;
        /// Nothing has written it.
        const UNSET = 1 << 8;
        /// For a way: a parameter limits the threads or the trips, as in `%tid.x < n`.
        const LIMITED = 1 << 9;
        /// For a way: a parameter decides for the whole block.
        const OPTIONAL = 1 << 10;
        /// For a way: other parameters could part the threads on it.
        const CHECKED = 1 << 11;
        /// One bit for each parameter, shared if there are more.
        const PARAMETERS = 0xffff << 16;
        /// `%nctaid`, which counts as the last parameter.
        const GRID = 1 << 31;

        const UNKNOWN = Self::STORED.bits() | Self::OPAQUE.bits();
        const DOUBTFUL = Self::GUESSED.bits() | Self::VARYING.bits();
    }
}

impl Taint {
    /// For the word at `offset` of the parameter that is the node with this index.
    pub fn of_parameter(node: u32, offset: i64) -> Self {
        /// It has no factor in common with the number of bits, so neighbours get different ones.
        const SCATTER: u32 = 7;
        let bits = (Self::PARAMETERS - Self::GRID).bits();
        let number = node.wrapping_mul(SCATTER).wrapping_add(offset as u32 / 4);
        Self::from_bits_retain(1 << (bits.trailing_zeros() + number % bits.count_ones()))
    }

    /// What a way with this taint passes on to the values that it decides.
    pub fn of_result(self) -> Self {
        let own = self - Self::CHECKED - Self::LIMITED - Self::OPTIONAL - Self::GUESSED;
        if self.contains(Self::GUESSED) {
            own | Self::OPAQUE
        } else {
            own
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub value: Value,
    pub taint: Taint,
}

impl Cell {
    pub const UNSET: Self = Self::opaque(Taint::UNSET.union(Taint::VARYING));
    pub const ANY: Self = Self::opaque(Taint::VARYING);

    pub const fn opaque(taint: Taint) -> Self {
        Self {
            value: Value::ZERO,
            taint: taint.union(Taint::OPAQUE),
        }
    }

    pub fn clean(value: Value) -> Self {
        Self {
            value,
            taint: Taint::empty(),
        }
    }

    /// Whether its value is what the register holds, given the run's choices.
    #[inline]
    pub fn is_concrete(self) -> bool {
        !self.taint.intersects(Taint::UNKNOWN)
    }

    /// Its number in each thread, if they are known.
    #[inline]
    pub fn known(self) -> Option<Value> {
        (self.is_concrete() && self.value.is_known()).then_some(self.value)
    }

    /// What it passes on to a result that is not known.
    #[inline]
    pub fn blurred(self, algebra: &Algebra<'_>) -> Taint {
        let varies =
            self.value.vector != VectorId::ZERO || algebra.spread(self.value) != Default::default();
        let own = self.taint - Taint::UNSET - Taint::STORED;
        if varies { own | Taint::VARYING } else { own }
    }

    pub fn tainted(self, algebra: &Algebra<'_>, taint: Taint) -> Self {
        match taint.contains(Taint::OPAQUE) {
            true => Self::opaque(self.blurred(algebra) | taint),
            false => Self {
                taint: self.taint | taint,
                ..self
            },
        }
    }

    /// `self` where a predicate holds, and `other` elsewhere.
    pub fn or_else(self, algebra: &mut Algebra<'_>, condition: Self, other: Self) -> Self {
        let taint = self.taint | other.taint | condition.taint;
        match condition.known().map(Value::as_constant) {
            _ if other.taint.contains(Taint::UNSET) => self,
            _ if self.taint.contains(Taint::UNSET) => other,
            Some(Some(constant)) => if constant & 1 == 1 { self } else { other }
                .tainted(algebra, condition.taint.of_result()),
            Some(None) if self.is_concrete() && other.is_concrete() => Self {
                value: algebra.select(condition.value, self.value, other.value),
                taint,
            },
            // Data, or a number that stands in for data where there is none.
            Some(None) if !taint.contains(Taint::OPAQUE) => {
                let stored = if self.is_concrete() { other } else { self };
                let is_one_key =
                    self.value == other.value || [self, other].iter().any(|it| it.is_concrete());
                if is_one_key && stored.value.vector != VectorId::ZERO {
                    Self { taint, ..stored }
                } else {
                    Self::opaque(taint | Taint::VARYING)
                }
            }
            _ => Self::opaque(
                [self, other, condition]
                    .iter()
                    .fold(Taint::empty(), |all, it| all | it.blurred(algebra)),
            ),
        }
    }

    /// `self` in these threads, and `other` in the rest.
    pub fn in_threads(
        self,
        algebra: &mut Algebra<'_>,
        threads: &crate::threads::ThreadSet,
        other: Self,
    ) -> Self {
        let taint = self.taint | other.taint;
        match taint.contains(Taint::OPAQUE) {
            _ if other.taint.contains(Taint::UNSET) => self,
            _ if self.taint.contains(Taint::UNSET) => other,
            true => Self::opaque(taint | Taint::VARYING),
            false if self.value == other.value && self.is_concrete() == other.is_concrete() => {
                Self { taint, ..self }
            }
            false => match algebra.vectors.predicate(threads) {
                Some(value) => self.or_else(
                    algebra,
                    Self {
                        value,
                        taint: Taint::THREAD,
                    },
                    other,
                ),
                None => Self::ANY,
            },
        }
    }
}
