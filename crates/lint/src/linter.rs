//! Runs the lints and rules over the functions of one module.

use crate::config::Settings;
use crate::report::Gathering;
use crate::rule::Runner;
use crate::subject::Shared;
use crate::{Config, Level, Lint, Outcome, Report, Skipped, Subject};
use foldhash::HashMap;
use ptx_tree_analysis::TooComplex;
use ptx_tree_records::{Function, FunctionKind, Module, Span};
use ptx_tree_tools::facts::Facts;

/// What any build without optimisation is full of.
const DEBUG_ARTEFACTS: [&str; 4] = [
    "local-memory",
    "generic-access",
    "unvectorized-access",
    "division-in-loop",
];

/// How the routines of CUDA's libraries start, whose costs no user can cure.
const LIBRARY_PREFIXES: [&str; 3] = ["__internal_", "__nv_", "__cuda_"];

pub(crate) struct Linter<'m> {
    module: &'m Module<'m>,
    config: &'m Config,
    shared: Shared<'m>,
    facts: Facts<'m>,
    /// The built-in lints, less those whose name a rule of the file has.
    lints: Vec<&'static Lint>,
    builtin_rules: HashMap<&'static str, Runner<'m>>,
    rules: Vec<Runner<'m>>,
    outcome: Outcome,
}

impl<'m> Linter<'m> {
    pub fn new(module: &'m Module<'m>, config: &'m Config) -> Self {
        let is_free = |lint: &&Lint| config.rules.iter().all(|rule| rule.id != lint.code);
        let runner = |rule| Runner::new(rule, module);
        Self {
            module,
            config,
            shared: Shared::new(module, config.log.as_ref()),
            facts: Facts::new(module),
            lints: Lint::all().iter().filter(is_free).collect(),
            builtin_rules: HashMap::default(),
            rules: config.rules.iter().map(runner).collect(),
            outcome: Outcome::default(),
        }
    }

    pub fn judge(&mut self, function: Function<'m>) {
        let settings = self.config.for_function(function.name());
        let subject = Subject::new(&self.shared, function, settings.block());
        let mut has_given_up = false;
        let mut gather = |report: Report<'m>, severity| {
            has_given_up |= report.has_given_up();
            (self.outcome.findings).extend(report.finish(Some(&subject), severity));
        };
        for &lint in &self.lints {
            let Some(severity) = level(lint, &settings, &subject).severity() else {
                continue;
            };
            let mut report = Report::new(lint.code, lint.gathering);
            match lint.run {
                Some(run) => run(&subject, &mut report),
                None => (self.builtin_rules.entry(lint.code))
                    .or_insert_with(|| Runner::new(lint.rule(), self.module))
                    .run(&subject, &mut self.facts, &mut report),
            }
            gather(report, severity);
        }
        for runner in &mut self.rules {
            if let Some(severity) = settings.level(runner.rule.id, runner.rule.level).severity() {
                let mut report = Report::new(runner.rule.id, Gathering::Matches);
                runner.run(&subject, &mut self.facts, &mut report);
                gather(report, severity);
            }
        }
        let is_unlogged = self.config.log.is_some()
            && function.kind() == FunctionKind::Entry
            && subject.resources().usage.is_none();
        if has_given_up || subject.was_given_up() {
            self.skip(Some(function), TooComplex.to_string());
        } else if is_unlogged {
            self.skip(Some(function), "the ptxas log lacks it".to_owned());
        }
    }

    pub fn finish(mut self) -> Outcome {
        for mut runner in std::mem::take(&mut self.rules) {
            let id = runner.rule.id;
            if let Some(severity) = self.config.level(id, runner.rule.level).severity() {
                let mut report = Report::new(id, Gathering::Matches);
                runner.run_outside_functions(&mut self.facts, &mut report);
                self.outcome.findings.extend(report.finish(None, severity));
                self.outcome
                    .idle_rules
                    .extend(runner.is_idle().then_some(id));
            }
            if let Some(failure) = runner.failure {
                self.skip(None, format!("the rule `{id}`: {failure}"));
            }
        }
        for function in self.facts.given_up() {
            self.skip(function, TooComplex.to_string());
        }
        let has_functions = self.module.functions().any(|it| it.body().is_some());
        if !has_functions && self.module.instructions().next().is_some() {
            self.skip(None, "its instructions are in no function".to_owned());
        }
        self.outcome.findings.sort_by_key(|it| it.span.start);
        self.outcome.skipped.sort_by_key(|it| it.span);
        self.outcome.skipped.dedup();
        self.outcome
    }

    fn skip(&mut self, function: Option<Function<'m>>, reason: String) {
        self.outcome.skipped.push(Skipped {
            function: function.map(|function| function.name().to_owned()),
            span: function.map_or(Span::at(0), |function| function.span()),
            reason,
        });
    }
}

/// Costs that the user cannot cure are not worth a warning, but a gate that denies them sees them.
fn level(lint: &Lint, settings: &Settings<'_>, subject: &Subject<'_, '_>) -> Level {
    let level = settings.level(lint.code, lint.level);
    let name = subject.function.name();
    let is_incurable = LIBRARY_PREFIXES.iter().any(|it| name.starts_with(it))
        || subject.shared.is_debug_build && DEBUG_ARTEFACTS.contains(&lint.code);
    match level {
        Level::Warn if is_incurable && !lint.finds_bugs() => Level::Allow,
        level => level,
    }
}
