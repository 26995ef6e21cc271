//! What every part of the checker reads, and where it reports.

use crate::doubts::Doubts;
use crate::finding::{Code, Finding, Severity};
use crate::options::Options;
use crate::undeclared::Undeclared;
use crate::wording::quoted;
use foldhash::HashMap;
use ptx_isa_table::check::{Code as IsaCode, Environment};
use ptx_isa_table::directive::Availability;
use ptx_isa_table::{Requirement, Version};
use ptx_tree_records::{Function, FunctionKind, Module, Span};
use ptx_tree_syntax::Node;
use std::cell::OnceCell;

/// The oldest target that has a stack.
const FIRST_WITH_STACK: u16 = 20;

pub(super) struct Context<'m> {
    pub module: &'m Module<'m>,
    pub options: Options,
    /// The header so far. A later `.target` replaces an earlier one.
    pub environment: Environment,
    /// Whether the header has `texmode_independent`.
    pub has_samplers: bool,
    /// Whether the header has `debug`.
    pub is_for_debugging: bool,
    has_single_results: OnceCell<bool>,
    pub findings: Vec<Finding>,
    pub undeclared: Undeclared<'m>,
    pub doubts: Doubts<'m>,
    /// When requirements are gathered rather than judged: each, with its first use.
    pub needs: Option<HashMap<Requirement, Span>>,
}

/// Where a statement stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Module,
    Body(FunctionKind),
    Section,
}

impl<'m> Context<'m> {
    pub fn new(module: &'m Module<'m>, options: &Options) -> Self {
        Self {
            module,
            options: *options,
            environment: Environment {
                version: options.version,
                target: options.target,
                ..Environment::default()
            },
            has_samplers: false,
            is_for_debugging: false,
            has_single_results: OnceCell::new(),
            findings: Vec::new(),
            undeclared: Undeclared::default(),
            doubts: Doubts::default(),
            needs: None,
        }
    }

    #[cold]
    pub fn report(
        &mut self,
        code: impl Into<Code>,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.findings.push(Finding::new(code, span, message));
        self.findings.last_mut().expect("one was just added")
    }

    /// Reports what ptxas lets pass with a warning.
    pub fn warn(
        &mut self,
        code: impl Into<Code>,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        let finding = self.report(code, span, message);
        finding.severity = Severity::Warning;
        finding
    }

    /// Reports something that a version newer than the table may well allow.
    pub fn report_unknown(
        &mut self,
        code: impl Into<Code>,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        let is_newer = self.environment.version > Some(Version::LATEST);
        let finding = self.report(code, span, message);
        if is_newer {
            finding.severity = Severity::Warning;
        }
        finding
    }

    pub fn text(&self, span: Span) -> &'m str {
        &self.module.text()[span.range()]
    }

    /// Whether the version is known, and below `major.minor`.
    pub fn is_before(&self, major: u8, minor: u8) -> bool {
        self.environment
            .version
            .is_some_and(|own| own < Version::new(major, minor))
    }

    /// Whether the version is known, and at least `major.minor`.
    pub fn is_at_least(&self, major: u8, minor: u8) -> bool {
        self.environment.version >= Some(Version::new(major, minor))
    }

    /// It takes a stack, and one function with several results makes ptxas do without it too.
    pub fn has_calling_convention(&self) -> bool {
        let has_one_result =
            |function: Function<'_>| function.signature().results().nth(1).is_none();
        self.environment
            .target
            .is_some_and(|target| target.number() >= FIRST_WITH_STACK)
            && *self
                .has_single_results
                .get_or_init(|| self.module.functions().all(has_one_result))
    }

    /// Notes that the word at `span` needs a version and a target.
    pub fn require(&mut self, span: Span, feature: impl Into<Availability>) {
        self.require_as(None, span, feature.into());
    }

    /// As [`Context::require`], for a feature that its spelling does not name.
    pub fn require_for(&mut self, subject: &str, span: Span, feature: impl Into<Availability>) {
        self.require_as(Some(subject), span, feature.into());
    }

    fn require_as(&mut self, subject: Option<&str>, span: Span, feature: Availability) {
        let needed = feature.version;
        if let Some(needs) = &mut self.needs {
            needs.entry(feature.requirement()).or_insert(span);
        }
        let Environment {
            version, target, ..
        } = self.environment;
        let subject = || subject.map_or_else(|| quoted(self.text(span)), str::to_owned);
        if let Some(target) =
            target.filter(|own| feature.target.is_some_and(|it| !own.provides(it)))
        {
            let message = format!("{} is not available on {target}", subject());
            self.report(IsaCode::NeedsTarget, span, message)
                .help(format!(
                    "it needs {}",
                    feature.requirement().describe_targets()
                ));
        } else if let Some(version) = version.filter(|version| !version.provides(needed)) {
            let message = format!("{} needs PTX {needed}, not {version}", subject());
            self.report(IsaCode::NeedsVersion, span, message)
                .help(format!("use `.version {needed}` or later"));
        }
    }

    /// Reports the word at `span` if the version no longer has it, and says whether it did.
    pub fn refuse_if_removed(&mut self, span: Span, feature: impl Into<Availability>) -> bool {
        let removal = feature.into().removal();
        let Some((since, advice)) = removal.filter(|it| self.environment.version >= Some(it.0))
        else {
            return false;
        };
        let message = format!("{} was removed in PTX {since}", quoted(self.text(span)));
        self.report(IsaCode::Removed, span, message).help(advice);
        true
    }
}

/// The first token of a statement, which names it.
pub(super) fn keyword(node: Node<'_>) -> Span {
    node.tokens().next().unwrap_or(node).span()
}
