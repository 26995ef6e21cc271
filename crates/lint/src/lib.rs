//! Says why a kernel that assembles is slow or wrong.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_lint as lint, ptx_tree_records::*}; }
//! use ptx_tree::{Module, lint};
//!
//! let mut config = lint::Config::default();
//! config.set_level("missing-launch-bounds", lint::Level::Warn)?;
//! let outcome = lint::lint(&Module::parse(".entry k() { ret; }"), &config);
//! assert_eq!(outcome.findings[0].code.name(), "missing-launch-bounds");
//! # Ok::<(), lint::UnknownCode>(())
//! ```

mod baseline;
mod catalog;
mod config;
mod linter;
mod lints;
mod report;
mod rule;
mod subject;
mod trace;

pub use baseline::Baseline;
pub use catalog::Lint;
pub use config::{Config, ConfigError, Level, UnknownCode};
pub use trace::{Held, Step, Trace, TraceOptions, trace};

use ptx_tree_check::Finding;
use ptx_tree_records::{Function, Module, Span};
use report::Report;
use subject::Subject;

/// What linting a module gave.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The findings, in source order.
    pub findings: Vec<Finding>,
    /// What was not judged in full. A gate should not pass over it.
    pub skipped: Vec<Skipped>,
    /// The rules whose `kernel` selected no function.
    pub idle_rules: Vec<&'static str>,
}

/// Something that could not be judged in full.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// The function, as mangled; none for the module as a whole.
    pub function: Option<String>,
    /// Where it stands.
    pub span: Span,
    /// Why, in lower case with no full stop.
    pub reason: String,
}

/// Runs the lints and rules that `config` turns on. It takes the module to be valid.
pub fn lint(module: &Module<'_>, config: &Config) -> Outcome {
    lint_functions(module, module.functions(), config)
}

/// As [`lint`], for some of the module's functions.
pub fn lint_functions<'m>(
    module: &'m Module<'m>,
    functions: impl IntoIterator<Item = Function<'m>>,
    config: &'m Config,
) -> Outcome {
    let mut linter = linter::Linter::new(module, config);
    let defined = functions.into_iter().filter(|it| it.body().is_some());
    defined.for_each(|function| linter.judge(function));
    linter.finish()
}
