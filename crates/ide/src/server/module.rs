//! An open file that is a PTX module.

use super::content::{Content, Judge};
use super::settings::Settings;
use super::{Files, Pending};
use crate::{Completions, Document, Hover, Lines, Signatures, Snapshot};
use ptx_tree_check::{Code, Finding, Severity};
use ptx_tree_records::{Function, Span, Statement, line_at};
use std::sync::Arc;

/// In a longer text, errors are shown without waiting for the other functions' lints.
const QUICKLY_LINTED_BYTES: usize = 1 << 20;

pub(super) struct ModuleFile {
    document: Document,
    settings: Arc<Settings>,
}

impl ModuleFile {
    pub fn new(text: &str) -> Self {
        Self {
            document: Document::new(text.to_owned()),
            settings: Arc::default(),
        }
    }

    /// The facts of the instruction whose opcode or modifier is `word`.
    fn facts(&mut self, word: Span) -> Option<String> {
        // They depend on the whole module, which other hovers need not wait for.
        self.document.is_mnemonic(word.start).then_some(())?;
        let snapshot = self.document.snapshot();
        let Statement::Instruction(instruction) = snapshot.module.statement_at(word.start)? else {
            return None;
        };
        let block = self
            .settings
            .config
            .block_of(instruction.function()?.name());
        crate::facts::describe(instruction, block)
    }
}

impl Content for ModuleFile {
    fn lines(&self) -> &Lines {
        self.document.lines()
    }

    fn edit(&mut self, span: Span, text: &str) {
        self.document.edit(span, text);
    }

    fn judge(&mut self, uri: &str, files: &mut dyn Files) -> Result<Judge, Pending> {
        if self.module().is_none() {
            return Ok(Box::new(Vec::new));
        }
        self.settings.update(uri, files)?;
        let (snapshot, settings) = (self.document.snapshot(), Arc::clone(&self.settings));
        Ok(Box::new(move || findings(&snapshot, &settings)))
    }

    fn hover(&mut self, offset: u32) -> Option<Hover> {
        let mut hover = self.module()?.hover(offset)?;
        if let Some(facts) = self.facts(hover.span) {
            hover.markdown = format!("{}\n\n{facts}", hover.markdown);
        }
        Some(hover)
    }

    fn completions(&mut self, offset: u32) -> Option<Completions> {
        Some(self.module()?.completions(offset))
    }

    fn signatures(&mut self, offset: u32) -> Option<Signatures> {
        self.module()?.signatures(offset)
    }

    fn module(&mut self) -> Option<&mut Document> {
        (!is_xml(self.lines().chars())).then_some(&mut self.document)
    }
}

/// PreTeXt's books are `.ptx` files too.
pub(super) fn is_xml(mut text: impl Iterator<Item = char>) -> bool {
    text.find(|&c| !c.is_whitespace() && c != '\u{FEFF}') == Some('<')
}

fn findings(snapshot: &Snapshot, settings: &Settings) -> Vec<Finding> {
    let mut findings = snapshot.findings().to_vec();
    settings.config.apply_to(&mut findings);
    findings.extend(settings.mistake.clone());
    findings.extend(lints(snapshot, settings));
    findings.sort_by_key(|finding| finding.span.start);
    findings
}

/// Lints take their function to be valid, so one with an error gets none.
fn lints(snapshot: &Snapshot, settings: &Settings) -> Vec<Finding> {
    let module = &snapshot.module;
    let errors = snapshot
        .findings()
        .iter()
        .filter(|it| it.severity == Severity::Error);
    let places = errors.flat_map(|error| error.copies.iter().chain([&error.span]));
    let broken = foldhash::HashSet::from_iter(places.map(|span| module.function_at(span.start)));
    if !broken.is_empty() && module.text().len() > QUICKLY_LINTED_BYTES {
        return Vec::new();
    }
    let is_sound = |function: &Function<'_>| !broken.contains(&Some(*function));
    let sound = module.functions().filter(is_sound);
    let outcome = ptx_tree_lint::lint_functions(module, sound, &settings.config);
    let skipped = outcome.skipped.into_iter().map(|skipped| {
        let line = line_at(module.text(), skipped.span.start);
        let mut finding = Finding::new(Code::Lint("not-linted"), line, skipped.reason);
        finding.severity = Severity::Warning;
        finding
    });
    outcome.findings.into_iter().chain(skipped).collect()
}
