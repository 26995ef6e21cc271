//! What can go wrong in reading text, and the limits that bound the work.

use crate::Span;
use serde::Serialize;

/// The longest text that is read: 2 GiB.
pub const MAX_TEXT_BYTES: usize = 1 << 31;

/// The deepest nesting of blocks, and of the nodes of one statement. Each operator of a chain
/// such as `1 + 1 + 1` is a level.
pub const MAX_NESTING: usize = 1000;

/// A place that did not parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{kind}")]
pub struct SyntaxError {
    /// The text that was skipped, or the empty span where a token is missing.
    pub span: Span,
    /// What is wrong there.
    pub kind: SyntaxErrorKind,
}

/// The kinds of [`SyntaxError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SyntaxErrorKind {
    /// Text that fits no statement.
    #[error("this text is not valid PTX")]
    Unexpected,
    /// A token that must be here, by its name in the grammar.
    #[error("missing `{0}`")]
    Missing(&'static str),
    /// Nesting beyond [`MAX_NESTING`].
    #[error("nested more than {MAX_NESTING} levels deep, which is the limit")]
    TooDeep,
    /// Text beyond [`MAX_TEXT_BYTES`].
    #[error("the text is longer than 2 GiB, which is the limit")]
    TooLarge,
    /// There were too many errors, or recovery took too many steps, so damaged text from here on was not read.
    #[error("too much damage to recover from; damaged text from here on was not read")]
    TooDamaged,
    /// A query was stopped at its limit on work, and gave no matches.
    #[error("a pattern of the query ran away, so the text was not searched")]
    QueryRanAway,
}

impl SyntaxErrorKind {
    /// Whether a limit was reached, so that part of the text went unread.
    pub fn is_limit(self) -> bool {
        matches!(
            self,
            Self::TooDeep | Self::TooLarge | Self::TooDamaged | Self::QueryRanAway
        )
    }
}
