//! The library's values in the protocol's types.

use lsp_types as lsp;
use ptx_tree::Span;
use ptx_tree::check::{Finding, Fix, Severity};
use ptx_tree::ide::{Completion, CompletionKind, Lines, OutlineEntry, OutlineKind, Snapshot};

/// Editors slow down under more, and no one reads that many.
const MAX_DIAGNOSTICS: usize = 1000;

pub fn offset(lines: &Lines, position: lsp::Position) -> u32 {
    lines.offset(position.line, position.character)
}

pub fn span(lines: &Lines, range: lsp::Range) -> Span {
    Span {
        start: offset(lines, range.start),
        end: offset(lines, range.end),
    }
}

pub fn range(lines: &Lines, span: Span) -> lsp::Range {
    let [start, end] = [span.start, span.end].map(|offset| {
        let (line, character) = lines.position(offset);
        lsp::Position { line, character }
    });
    lsp::Range { start, end }
}

pub fn diagnostics(uri: &lsp::Uri, snapshot: &Snapshot) -> Vec<lsp::Diagnostic> {
    let findings = snapshot.findings().iter().take(MAX_DIAGNOSTICS);
    findings
        .map(|finding| diagnostic(uri, &snapshot.lines, finding))
        .collect()
}

pub fn diagnostic(uri: &lsp::Uri, lines: &Lines, finding: &Finding) -> lsp::Diagnostic {
    let related = finding.related.as_ref().map(|related| {
        let location = lsp::Location::new(uri.clone(), range(lines, related.span));
        vec![lsp::DiagnosticRelatedInformation {
            location,
            message: related.message.clone(),
        }]
    });
    lsp::Diagnostic {
        range: range(lines, finding.span),
        severity: Some(match finding.severity {
            Severity::Error => lsp::DiagnosticSeverity::ERROR,
            Severity::Warning => lsp::DiagnosticSeverity::WARNING,
        }),
        code: Some(lsp::NumberOrString::String(finding.code.name().into())),
        source: Some("ptxq".into()),
        message: finding
            .help
            .iter()
            .fold(finding.message.clone(), |message, help| {
                message + "\n" + help
            }),
        related_information: related,
        ..lsp::Diagnostic::default()
    }
}

pub fn edits(uri: &lsp::Uri, lines: &Lines, fixes: &[Fix]) -> lsp::WorkspaceEdit {
    let edits = fixes
        .iter()
        .map(|fix| lsp::TextEdit::new(range(lines, fix.span), fix.replacement.clone()));
    lsp::WorkspaceEdit::new([(uri.clone(), edits.collect())].into())
}

pub fn completion(choice: Completion, replaced: lsp::Range) -> lsp::CompletionItem {
    lsp::CompletionItem {
        kind: Some(match choice.kind {
            CompletionKind::Opcode | CompletionKind::Directive => lsp::CompletionItemKind::KEYWORD,
            CompletionKind::Modifier => lsp::CompletionItemKind::ENUM_MEMBER,
            CompletionKind::Name => lsp::CompletionItemKind::VARIABLE,
            CompletionKind::Function => lsp::CompletionItemKind::FUNCTION,
        }),
        detail: Some(choice.detail).filter(|detail| !detail.is_empty()),
        text_edit: Some(lsp::TextEdit::new(replaced, choice.text.clone()).into()),
        label: choice.text,
        ..lsp::CompletionItem::default()
    }
}

pub fn symbol(lines: &Lines, entry: OutlineEntry<'_>) -> lsp::DocumentSymbol {
    #[expect(
        deprecated,
        reason = "the struct cannot be built without its `deprecated` field"
    )]
    lsp::DocumentSymbol {
        name: entry.name.into(),
        detail: entry.demangled,
        kind: match entry.kind {
            OutlineKind::Function => lsp::SymbolKind::FUNCTION,
            OutlineKind::Variable => lsp::SymbolKind::VARIABLE,
            OutlineKind::Label => lsp::SymbolKind::KEY,
            OutlineKind::Section => lsp::SymbolKind::NAMESPACE,
        },
        range: range(lines, entry.span),
        selection_range: range(lines, entry.name_span),
        children: Some(
            entry
                .children
                .into_iter()
                .map(|child| symbol(lines, child))
                .collect(),
        ),
        tags: None,
        deprecated: None,
    }
}
