//! Work is bounded by counting it, so that every machine gives one answer.

/// A function whose analysis would take work out of proportion to its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("too complex to analyse")]
pub struct TooComplex;

/// The steps that are left to a pass.
pub(crate) struct Budget(usize);

impl Budget {
    /// A step takes a few nanoseconds.
    const FOR_ANY_FUNCTION: usize = 1 << 23;
    const PER_INSTRUCTION: usize = 1 << 9;

    pub fn for_instructions(count: usize) -> Self {
        Self(Self::FOR_ANY_FUNCTION + Self::PER_INSTRUCTION * count)
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), TooComplex> {
        self.0 = self.0.checked_sub(steps).ok_or(TooComplex)?;
        Ok(())
    }
}
