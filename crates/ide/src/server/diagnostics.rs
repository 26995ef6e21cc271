//! Findings, and their fixes.

use super::content::Judge;
use super::rpc::{Answer, Failure, Parameters, answer};
use super::sync::OpenFile;
use super::{Action, Client, Files, Pending, Phase, Server, Workspace, convert};
use crate::Lines;
use gen_lsp_types as lsp;
use ptx_tree_check::{Code, Finding, Fix, Severity};
use ptx_tree_records::Span;
use serde_json::json;
use std::sync::{Arc, LazyLock};

/// Editors slow down under more, and no one reads that many.
const MAX_DIAGNOSTICS: usize = 1000;
const MAX_COPIES_NAMED: usize = 8;

/// The command behind a fix, for clients whose code actions cannot carry an edit.
pub(super) const APPLY_FIX: &str = "ptxq.applyFix";

/// Worked out by the first thread that needs them.
pub(super) type Findings = Arc<LazyLock<Vec<Finding>, Judge>>;

/// The work of checking one state of one document.
pub struct Check {
    uri: String,
    findings: Findings,
}

/// A [`Check`] that has been run.
pub struct Checked(Check);

impl Check {
    /// Does the work, unless an edit has made it needless.
    pub fn run(self) -> Checked {
        if Arc::strong_count(&self.findings) > 1 {
            LazyLock::force(&self.findings);
        }
        Checked(self)
    }
}

impl OpenFile {
    fn findings(&mut self, uri: &str, files: &mut dyn Files) -> Result<Findings, Pending> {
        let findings = match self.findings.take() {
            Some(findings) => findings,
            None => Arc::new(LazyLock::new(self.content.judge(uri, files)?)),
        };
        Ok(Arc::clone(self.findings.insert(findings)))
    }
}

impl Server {
    pub(super) fn start_checks(&mut self) {
        let Workspace { open, files, .. } = &mut self.workspace;
        let is_running = self.phase == Phase::Running;
        for (uri, file) in open
            .iter_mut()
            .filter(|(_, file)| file.needs_check && is_running)
        {
            if let Ok(findings) = file.findings(uri, files.as_mut()) {
                file.needs_check = false;
                let uri = uri.clone();
                self.actions.push(Action::Run(Check { uri, findings }));
            }
        }
    }

    /// Findings of a text that has since changed are dropped.
    pub(super) fn publish(&mut self, Checked(Check { uri, findings }): Checked) {
        let is_current = |file: &&OpenFile| {
            let own = file.findings.as_ref();
            self.phase == Phase::Running && own.is_some_and(|own| Arc::ptr_eq(own, &findings))
        };
        let Some(file) = self.workspace.open.get(&uri).filter(is_current) else {
            return;
        };
        let diagnostics = diagnostics(&self.client, &uri, file.content.lines(), &findings);
        let parameters = json!({"uri": uri, "version": file.version, "diagnostics": diagnostics});
        self.notify("textDocument/publishDiagnostics", parameters);
    }

    pub(super) fn apply_fix(&mut self, parameters: &Parameters) -> Answer {
        let edit = &parameters.0["arguments"][0];
        if parameters.text("command")? != APPLY_FIX || !edit.is_object() {
            return Err(Failure::invalid(format!(
                "the one command is {APPLY_FIX}, with an edit"
            )));
        }
        self.ask("workspace/applyEdit", json!({"edit": edit}));
        Err(Failure::Silent)
    }
}

/// A mistake is marked in each of its places; the copies of a lint's finding are only named.
fn diagnostics(
    client: &Client,
    uri: &str,
    lines: &Lines,
    findings: &[Finding],
) -> Vec<lsp::Diagnostic> {
    let mut shown = Vec::from_iter(findings.iter().map(|finding| (finding, None)));
    if shown.len() > MAX_DIAGNOSTICS {
        shown.sort_by_key(|(finding, _)| finding.severity);
    }
    let mistakes = findings.iter().filter(|finding| !is_lint(finding));
    shown.extend(mistakes.flat_map(|it| it.copies.iter().map(move |&copy| (it, Some(copy)))));
    let convert = |(finding, copy): (&Finding, Option<Span>)| {
        let first = diagnostic(client, uri, lines, finding);
        let Some(copy) = copy else {
            return first;
        };
        lsp::Diagnostic {
            range: convert::range(lines, copy),
            message: format!(
                "as on line {}: {}",
                first.range.start.line + 1,
                finding.message
            )
            .into(),
            ..first
        }
    };
    shown
        .into_iter()
        .take(MAX_DIAGNOSTICS)
        .map(convert)
        .collect()
}

fn is_lint(finding: &Finding) -> bool {
    matches!(finding.code, Code::Lint(_))
}

fn diagnostic(client: &Client, uri: &str, lines: &Lines, finding: &Finding) -> lsp::Diagnostic {
    let mut message = vec![finding.message.clone()];
    message.extend(
        finding
            .notes
            .iter()
            .map(|note| format!("{}: {}", note.label, note.text)),
    );
    message.extend(finding.help.clone());
    let source = finding.source.as_ref().map(|frames| frames.own());
    message.extend(source.map(|frame| format!("from {}:{}", frame.file, frame.line)));
    let related = finding
        .related
        .iter()
        .map(|related| (related.span, related.message.as_str()));
    let copies = finding
        .copies
        .iter()
        .filter(|_| is_lint(finding))
        .take(MAX_COPIES_NAMED);
    let places = related.chain(copies.map(|&copy| (copy, "also here")));
    let mut related = Vec::new();
    for (span, text) in places {
        let location = convert::location(uri, lines, span);
        match client.related_information {
            true => related.push(lsp::DiagnosticRelatedInformation::new(
                location,
                text.into(),
            )),
            false => message.push(format!("line {}: {text}", location.range.start.line + 1)),
        }
    }
    lsp::Diagnostic {
        range: convert::range(lines, finding.span),
        severity: Some(match finding.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
        }),
        code: Some(finding.code.to_string().into()),
        source: Some("ptxq".into()),
        message: message.join("\n").into(),
        related_information: Some(related).filter(|related| !related.is_empty()),
        ..lsp::Diagnostic::default()
    }
}

/// Offers the fixes of the findings on the lines of the range.
pub(super) fn quick_fixes(
    workspace: &mut Workspace,
    client: &Client,
    request: &Parameters,
) -> Answer {
    let (uri, range) = (request.uri()?, request.get::<lsp::Range>("range")?);
    let Workspace { open, files, .. } = workspace;
    let file = open.get_mut(uri).ok_or_else(|| Failure::not_open(uri))?;
    // The empty kind is the root of all kinds.
    let only = request.0["context"]["only"].as_array();
    let is_wanted = only.is_none_or(|kinds| kinds.iter().any(|it| it == "quickfix" || it == ""));
    if !is_wanted || !(client.action_literals || client.applies_edits) {
        return answer(json!([]));
    }
    let findings = file.findings(uri, files.as_mut())?;
    let lines = file.content.lines();
    let (start, end) = (
        lines.offset(range.start.line, 0),
        lines.offset(range.end.line, u32::MAX),
    );
    let near = findings
        .iter()
        .filter(|found| found.span.start <= end && start <= found.span.end);
    let actions = near.filter_map(|finding| {
        let fix = finding.fix.as_ref()?;
        let (title, edit) = (
            title(lines, fix),
            convert::edits(uri, lines, std::slice::from_ref(fix)),
        );
        if !client.action_literals {
            return Some(json!({"title": title, "command": APPLY_FIX, "arguments": [edit]}));
        }
        Some(json!(lsp::CodeAction {
            title,
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic(client, uri, lines, finding)]),
            edit: Some(edit),
            is_preferred: client.preferred_actions.then_some(true),
            ..lsp::CodeAction::default()
        }))
    });
    answer(Vec::from_iter(actions))
}

fn title(lines: &Lines, fix: &Fix) -> String {
    match (lines.text(fix.span).trim(), fix.replacement.trim()) {
        ("", new) => format!("Insert `{new}`"),
        (old, "") => format!("Remove `{old}`"),
        (old, new) => format!("Replace `{old}` with `{new}`"),
    }
}
