//! What the checker and the linter report.

mod code;
mod record;
mod source;

pub use code::Code;
pub use record::FindingRecord;
pub use source::{Frame, Frames};

use ptx_tree_records::{Module, Span};
use serde::Serialize;

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of mistake.
    pub code: Code,
    /// Whether it fails a gate.
    pub severity: Severity,
    /// The text at fault, or the empty span where something is missing.
    pub span: Span,
    /// What is wrong, in lower case with no full stop. Code is in backticks.
    pub message: String,
    /// How to fix it, or the accepted alternatives.
    pub help: Option<String>,
    /// An edit that fixes it.
    pub fix: Option<Fix>,
    /// Another place that bears on it, such as a declaration.
    pub related: Option<Related>,
    /// The evidence, such as an address.
    pub notes: Vec<Note>,
    /// The function that it is in, as mangled.
    pub function: Option<String>,
    /// The line that was compiled to it, and the calls that this was inlined at.
    pub source: Option<Frames>,
    /// For a lint: how many loops are around it.
    pub loop_depth: Option<u32>,
    /// For a lint: how bad it is among those of its code, such as the ways of a bank conflict.
    pub cost: u64,
    /// The other places that it stands for, such as unrolled copies.
    pub copies: Vec<Span>,
    /// Other readings of the mistake, each with a fix, for when its own fix does not work.
    #[serde(skip)]
    pub(crate) alternatives: Vec<Finding>,
}

/// A piece of evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// What kind it is, such as `address` or `note`.
    pub label: &'static str,
    /// The evidence, on one line.
    pub text: String,
}

/// How sure a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// ptxas refuses it; for a lint, it assembles but is wrong, or is denied.
    Error,
    /// ptxas may accept it; for a lint, it costs time.
    Warning,
}

/// An edit to the text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fix {
    /// What to replace; empty to insert.
    pub span: Span,
    /// What to put there; empty to delete.
    pub replacement: String,
}

/// A second place, with a few words on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Related {
    /// The place.
    pub span: Span,
    /// What it is, such as `declared here`.
    pub message: String,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

impl Finding {
    /// An error with nothing but its message.
    pub fn new(code: impl Into<Code>, span: Span, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            severity: Severity::Error,
            span,
            message: message.into(),
            help: None,
            fix: None,
            related: None,
            notes: Vec::new(),
            function: None,
            source: None,
            loop_depth: None,
            cost: 0,
            copies: Vec::new(),
            alternatives: Vec::new(),
        }
    }

    /// Fills in the function and the source line from its place in `module`.
    pub fn locate(&mut self, module: &Module<'_>) {
        let start = self.span.start;
        let function = module.function_at(start);
        self.function = function.map(|function| function.name().to_owned());
        let item = module.items_before(start.saturating_add(1)).checked_sub(1);
        let location = item.and_then(|index| module.item(index).location());
        self.source = location.and_then(Frames::of);
    }

    /// Puts each of its places through `map`, such as from an excerpt to the whole text.
    pub fn move_places(&mut self, map: impl Fn(Span) -> Span) {
        let map: &dyn Fn(Span) -> Span = &map;
        self.alternatives
            .iter_mut()
            .for_each(|it| it.move_places(map));
        let spans = std::iter::once(&mut self.span)
            .chain(self.fix.iter_mut().map(|fix| &mut fix.span))
            .chain(self.related.iter_mut().map(|it| &mut it.span))
            .chain(&mut self.copies);
        spans.for_each(|span| *span = map(*span));
    }

    /// Adds a piece of evidence.
    pub fn note(&mut self, label: &'static str, text: impl Into<String>) -> &mut Self {
        let text = text.into();
        self.notes.push(Note { label, text });
        self
    }

    /// Says how to fix it.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Offers an edit.
    pub fn fix(&mut self, span: Span, replacement: impl Into<String>) -> &mut Self {
        let replacement = replacement.into();
        self.fix = Some(Fix { span, replacement });
        self
    }

    /// Offers `spelling`, if there is one, in place of the text at fault.
    pub(super) fn suggest(&mut self, spelling: Option<&str>) -> &mut Self {
        if let Some(spelling) = spelling {
            self.help(format!("did you mean `{spelling}`?"));
            self.fix(self.span, spelling);
        }
        self
    }

    /// Adds an edit that is offered, with `help`, only if it works and those before it do not.
    pub(crate) fn or_fix(
        &mut self,
        span: Span,
        replacement: impl Into<String>,
        help: Option<String>,
    ) -> &mut Self {
        let others = std::mem::take(&mut self.alternatives);
        let mut alternative = self.clone();
        alternative.help = help.or(alternative.help);
        alternative.fix(span, replacement);
        self.alternatives = others;
        self.alternatives.push(alternative);
        self
    }

    /// Points at a second place.
    pub fn related(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        let message = message.into();
        self.related = Some(Related { span, message });
        self
    }
}
