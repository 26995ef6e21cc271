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

/// What a run is for, which decides what a closed pipe and unread input mean to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Output to read: it stops when the reader does, and what was not read is a warning.
    Search,
    /// A verdict, or files to write: it runs to the end, and does not pass over what was not read.
    Gate,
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
