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

mod catalog;
mod config;
mod lints;
mod report;
mod subject;

pub use catalog::Lint;
pub use config::{Config, Level, UnknownCode};

use ptx_tree_check::{Code, Finding};
use ptx_tree_records::{Function, Module, Span};
use report::Report;
use subject::{Shared, Subject};

/// What linting a module gave.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The findings, in source order.
    pub findings: Vec<Finding>,
    /// The functions that were not judged in full.
    pub skipped: Vec<Skipped>,
}

/// A function that took more work than is allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Its name, as mangled.
    pub function: String,
    /// Where it stands.
    pub span: Span,
    /// The codes that may have missed something in it.
    pub codes: Vec<Code>,
}

/// Runs the lints and rules that `config` turns on. It takes the module to be valid.
pub fn lint(module: &Module<'_>, config: &Config) -> Outcome {
    lint_functions(module, module.functions(), config)
}

/// As [`lint`], for some of the module's functions.
pub fn lint_functions<'m>(
    module: &'m Module<'m>,
    functions: impl IntoIterator<Item = Function<'m>>,
    config: &Config,
) -> Outcome {
    let shared = Shared::new(module);
    let mut outcome = Outcome::default();
    for function in functions.into_iter().filter(|it| it.body().is_some()) {
        let settings = config.for_function(function.name());
        let subject = Subject::new(&shared, function, settings.block());
        let mut given_up = Vec::new();
        for lint in Lint::all() {
            let Some(severity) = settings.level(lint.code, lint.level).severity() else {
                continue;
            };
            let mut report = Report::new(lint.code);
            (lint.run)(&subject, &mut report);
            given_up.extend(report.has_given_up().then_some(Code::Lint(lint.code)));
            outcome.findings.extend(report.finish(&subject, severity));
        }
        if !given_up.is_empty() {
            outcome.skipped.push(Skipped {
                function: function.name().to_owned(),
                span: function.span(),
                codes: given_up,
            });
        }
    }
    outcome.findings.sort_by_key(|finding| finding.span.start);
    outcome
}
