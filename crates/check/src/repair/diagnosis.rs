//! A syntax error, and the edits that undo it.

use crate::finding::{Code, Finding, Fix};
use ptx_tree_records::Span;
use ptx_tree_syntax::Token;

pub(super) struct Diagnosis {
    pub findings: Vec<Finding>,
    /// What makes the text parse; nothing if the statement has to be dropped.
    pub edits: Option<Vec<Fix>>,
    /// Whether the author may have meant something else.
    pub is_guess: bool,
}

impl From<Finding> for Diagnosis {
    fn from(finding: Finding) -> Self {
        Self {
            edits: finding.fix.clone().map(|fix| vec![fix]),
            findings: vec![finding],
            is_guess: true,
        }
    }
}

impl Diagnosis {
    pub fn replace(span: Span, replacement: &str, message: impl Into<String>) -> Self {
        let mut finding = Finding::new(Code::Syntax, span, message);
        finding.fix(span, replacement);
        finding.into()
    }

    pub fn append(token: Token<'_>, insertion: &str, message: impl Into<String>) -> Self {
        Self::replace(Span::at(token.span.end), insertion, message)
    }

    /// The edit only stands in for what the author must write.
    pub fn without_fix(mut self) -> Self {
        self.findings[0].fix = None;
        self
    }

    pub fn edits(&self) -> &[Fix] {
        self.edits.as_deref().unwrap_or_default()
    }
}
