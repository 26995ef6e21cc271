//! Whether a code is off, a warning or an error.

use ptx_tree_check::Severity;

/// Stands for every lint and rule.
pub(super) const ALL: &str = "all";
/// Stands for every code that would otherwise warn.
pub(super) const WARNINGS: &str = "warnings";

/// What becomes of a code's findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// They are not looked for.
    Allow,
    /// They are warnings.
    Warn,
    /// They are errors.
    Deny,
}

impl Level {
    /// The severity of its findings, if there are any.
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Allow => None,
            Self::Warn => Some(Severity::Warning),
            Self::Deny => Some(Severity::Error),
        }
    }
}

impl From<Severity> for Level {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Warning => Self::Warn,
            Severity::Error => Self::Deny,
        }
    }
}

/// The levels that one place sets: a file, one of its kernels, or the caller.
#[derive(Clone, Debug, Default)]
pub(super) struct Levels(Vec<(String, Level)>);

impl Levels {
    pub fn set(&mut self, code: &str, level: Level) {
        self.0.push((code.to_owned(), level));
    }

    /// The strictest level that is set for this very word.
    pub fn of(&self, word: &str) -> Option<Level> {
        let named = self.0.iter().filter(|(code, _)| code == word);
        named.map(|(_, level)| *level).max()
    }

    /// The level of `code`, given what it was so far. A code's own setting beats its groups'.
    pub fn apply(&self, code: &str, level: Level) -> Level {
        // Turning on all lints does not make a bug a mere warning.
        let level = match self.of(ALL) {
            Some(Level::Warn) => level.max(Level::Warn),
            all => all.unwrap_or(level),
        };
        self.apply_named(code, level)
    }

    /// The same, for a code that `all` does not stand for.
    pub fn apply_named(&self, code: &str, level: Level) -> Level {
        let as_warning = self.of(WARNINGS).filter(|_| level == Level::Warn);
        self.of(code).or(as_warning).unwrap_or(level)
    }
}
