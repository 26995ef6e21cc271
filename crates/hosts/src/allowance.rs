//! Bounds the work on one source. A macro or a name can have the same text read again and again.

use std::cell::Cell;

/// The steps that are left. A step is about a byte that is read again.
pub(crate) struct Allowance(Cell<usize>);

impl Allowance {
    const FOR_ANY_SOURCE: usize = 1 << 21;
    const PER_BYTE: usize = 8;

    pub fn for_source(source: &str) -> Self {
        let in_proportion = source.len().saturating_mul(Self::PER_BYTE);
        Self(in_proportion.saturating_add(Self::FOR_ANY_SOURCE).into())
    }

    /// Nothing once it is used up.
    pub fn spend(&self, steps: usize) -> Option<()> {
        self.0.set(self.0.get().saturating_sub(steps));
        (!self.is_spent()).then_some(())
    }

    /// Whether some work was refused, so that what was read since may be incomplete.
    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
