//! The list of built-in lints.

use crate::lints::*;
use crate::report::Gathering;
use crate::rule::Rule;
use crate::{Config, Level, Report, Subject};
use std::sync::LazyLock;

/// A built-in lint.
#[derive(Debug)]
pub struct Lint {
    /// Its stable name, such as `bank-conflict`.
    pub code: &'static str,
    /// What it does unless configured. Those at [`Level::Deny`] find bugs; the others, costs.
    pub level: Level,
    lesson: &'static str,
    pub(crate) gathering: Gathering,
    /// None for one that is a rule in `rules.toml`.
    pub(crate) run: Option<for<'m> fn(&Subject<'_, 'm>, &mut Report<'m>)>,
}

macro_rules! lints {
    (@run) => { None };
    (@run $run:path) => { Some($run) };
    ($($code:literal $level:ident $gathering:ident $($run:path)?;)*) => {
        const LINTS: &[Lint] = &[$(Lint {
            code: $code,
            level: Level::$level,
            lesson: include_str!(concat!("../lessons/", $code, ".txt")),
            gathering: Gathering::$gathering,
            run: lints!(@run $($run)?),
        },)*];
    };
}

// A code is never removed or renamed, because users' files name it.
lints! {
    // It assembles, but is wrong.
    "divergent-barrier" Deny Bugs divergent_barrier::run;
    "missing-barrier" Deny Bugs missing_barrier::run;
    "missing-wait" Deny Bugs missing_wait::run;
    "missing-fence" Deny Bugs missing_fence::run;
    "uninitialized-read" Deny Bugs uninitialized_read::run;
    "out-of-bounds" Deny Bugs out_of_bounds::run;
    "misaligned-access" Deny Bugs misaligned_access::run;

    // It costs time.
    "uncoalesced-access" Warn Costs uncoalesced::run;
    "bank-conflict" Warn Costs bank_conflict::run;
    "unvectorized-access" Warn Costs unvectorized::run;
    "local-memory" Warn Function local_memory::run;
    "double-promotion" Warn Costs double_promotion::run;
    "division-in-loop" Warn Costs division::run;
    "generic-access" Warn Function;
    "register-spill" Warn Function resources::spill;
    "low-occupancy" Warn Function resources::low_occupancy;

    // Often meant, so off by default.
    "double-precision" Allow Function;
    "integer-division" Allow Function;
    "register-pressure" Allow Function resources::pressure;
    "shared-memory-use" Allow Function resources::shared_memory;
    "narrow-access" Allow Function;
    "function-call" Allow Function;
    "missing-launch-bounds" Allow Function launch_bounds::run;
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

    /// The rule of one that has no code of its own.
    pub(crate) fn rule(&self) -> &'static Rule {
        static RULES: LazyLock<Config> = LazyLock::new(|| {
            Config::parse(include_str!("../rules.toml")).expect("the built-in rules are valid")
        });
        let rule = RULES.rules.iter().find(|rule| rule.id == self.code);
        rule.expect("each lint has code or a rule")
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
