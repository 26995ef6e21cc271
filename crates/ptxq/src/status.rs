//! Exit statuses.

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Matched, clean or equal.
    Success = 0,
    /// No match, findings or a difference.
    Negative = 1,
    /// Something could not be read or understood.
    Trouble = 2,
}

impl Status {
    pub fn success_if(condition: bool) -> Self {
        if condition {
            Self::Success
        } else {
            Self::Negative
        }
    }
}
