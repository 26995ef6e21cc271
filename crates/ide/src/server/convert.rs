//! Spans and edits in the protocol's terms.

use super::rpc::{Failure, Parameters};
use crate::Lines;
use gen_lsp_types as lsp;
use ptx_tree_check::Fix;
use ptx_tree_records::Span;

/// The offset of the request's position.
pub(super) fn cursor(lines: &Lines, request: &Parameters) -> Result<u32, Failure> {
    let position: lsp::Position = request.get("position")?;
    Ok(lines.offset(position.line, position.character))
}

pub(super) fn span(lines: &Lines, range: lsp::Range) -> Span {
    let [start, end] = [range.start, range.end].map(|it| lines.offset(it.line, it.character));
    Span { start, end }
}

pub(super) fn position(lines: &Lines, offset: u32) -> lsp::Position {
    let (line, character) = lines.position(offset);
    lsp::Position { line, character }
}

pub(super) fn range(lines: &Lines, span: Span) -> lsp::Range {
    let [start, end] = [span.start, span.end].map(|offset| position(lines, offset));
    lsp::Range { start, end }
}

pub(super) fn location(uri: &str, lines: &Lines, span: Span) -> lsp::Location {
    lsp::Location::new(uri.into(), range(lines, span))
}

pub(super) fn edits(uri: &str, lines: &Lines, fixes: &[Fix]) -> lsp::WorkspaceEdit {
    let edit = |fix: &Fix| lsp::TextEdit::new(range(lines, fix.span), fix.replacement.clone());
    lsp::WorkspaceEdit {
        changes: Some([(uri.into(), fixes.iter().map(edit).collect())].into()),
        ..lsp::WorkspaceEdit::default()
    }
}
