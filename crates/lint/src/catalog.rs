//! The list of built-in lints.

use crate::lints::*;
use crate::{Level, Report, Subject};

/// A built-in lint.
#[derive(Debug)]
pub struct Lint {
    /// Its stable name, such as `bank-conflict`.
    pub code: &'static str,
    /// What it does unless configured. Those at [`Level::Deny`] find bugs; the others, costs.
    pub level: Level,
    lesson: &'static str,
    pub(crate) run: for<'m> fn(&Subject<'_, 'm>, &mut Report<'m>),
}

macro_rules! lints {
    ($($code:literal $level:ident $run:expr;)*) => {
        const LINTS: &[Lint] = &[$(Lint {
            code: $code,
            level: Level::$level,
            lesson: include_str!(concat!("../lessons/", $code, ".txt")),
            run: $run,
        },)*];
    };
}

lints! {
    // It assembles, but is wrong.

    // It costs time.

    // Often meant, so off by default.
    "missing-launch-bounds" Allow launch_bounds::run;
}

impl Lint {
    /// Every lint, those that find bugs first.
    pub fn all() -> &'static [Self] {
        LINTS
    }

    /// The lint with that code.
    pub fn named(code: &str) -> Option<&'static Self> {
        LINTS.iter().find(|lint| lint.code == code)
    }

    pub(crate) fn finds_bugs(&self) -> bool {
        self.level == Level::Deny
    }

    /// What it finds, in one sentence.
    pub fn summary(&self) -> &'static str {
        self.lesson.lines().next().unwrap_or_default()
    }

    /// Why that matters, with an example and the cure.
    pub fn lesson(&self) -> &'static str {
        self.lesson[self.summary().len()..].trim_matches(['\r', '\n'])
    }
}
