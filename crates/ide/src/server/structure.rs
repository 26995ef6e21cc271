//! The outline, the folds and the layout of a whole module.

use super::rpc::{Answer, Failure, Parameters, answer};
use super::{Client, Workspace, convert};
use crate::{Fold, Lines, OutlineEntry, OutlineKind};
use gen_lsp_types as lsp;
use ptx_tree_tools::Indent;

pub(super) fn symbols(workspace: &mut Workspace, client: &Client, request: &Parameters) -> Answer {
    let (uri, snapshot) = (request.uri()?, workspace.document(request)?.snapshot());
    let (outline, lines) = (crate::outline(&snapshot.module), &snapshot.lines);
    if client.symbol_trees {
        return answer(symbol_trees(client, lines, &outline));
    }
    let flat = |entry: &OutlineEntry<'_>, container: Option<&str>| {
        let location = convert::location(uri, lines, entry.span);
        let (name, container) = (entry.name.into(), container.map(Into::into));
        let base = lsp::BaseSymbolInformation::new(name, kind(client, entry), None, container);
        lsp::SymbolInformation::new(None, location, base)
    };
    let mut list = Vec::new();
    for entry in &outline {
        list.push(flat(entry, None));
        list.extend(entry.children.iter().map(|it| flat(it, Some(entry.name))));
    }
    answer(list)
}

fn symbol_trees(
    client: &Client,
    lines: &Lines,
    entries: &[OutlineEntry<'_>],
) -> Vec<lsp::DocumentSymbol> {
    #[expect(
        deprecated,
        reason = "the struct cannot be built without its `deprecated` field"
    )]
    let tree = |entry: &OutlineEntry<'_>| lsp::DocumentSymbol {
        name: entry.name.into(),
        detail: entry.demangled.clone(),
        kind: kind(client, entry),
        range: convert::range(lines, entry.span),
        selection_range: convert::range(lines, entry.name_span),
        children: Some(symbol_trees(client, lines, &entry.children)),
        tags: None,
        deprecated: None,
    };
    entries.iter().map(tree).collect()
}

fn kind(client: &Client, entry: &OutlineEntry<'_>) -> lsp::SymbolKind {
    client.symbol_kind(match entry.kind {
        OutlineKind::Function => lsp::SymbolKind::Function,
        OutlineKind::Variable => lsp::SymbolKind::Variable,
        OutlineKind::Label => lsp::SymbolKind::Key,
        OutlineKind::Section => lsp::SymbolKind::Namespace,
    })
}

pub(super) fn folds(workspace: &mut Workspace, client: &Client, request: &Parameters) -> Answer {
    let snapshot = workspace.document(request)?.snapshot();
    let mut folds = crate::folds(&snapshot.module);
    let limit = client
        .fold_limit
        .and_then(|limit| usize::try_from(limit).ok());
    if let Some(limit) = limit.filter(|&limit| limit < folds.len()) {
        folds.sort_by_key(|fold| std::cmp::Reverse(fold.span.range().len()));
        folds.truncate(limit);
        folds.sort_by_key(|fold| fold.span);
    }
    let range = |fold: &Fold| {
        let lsp::Range { start, end } = convert::range(&snapshot.lines, fold.span);
        lsp::FoldingRange {
            start_line: start.line,
            end_line: end.line,
            kind: fold.is_comment.then_some(lsp::FoldingRangeKind::Comment),
            ..lsp::FoldingRange::default()
        }
    };
    answer(Vec::from_iter(folds.iter().map(range)))
}

pub(super) fn format(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let snapshot = workspace.document(request)?.snapshot();
    let (text, lines) = (snapshot.module.text(), &snapshot.lines);
    let options = request.get::<Option<lsp::FormattingOptions>>("options")?;
    let indent = options
        .as_ref()
        .map_or(Indent::default(), |options| Indent {
            width: options.tab_size as usize,
            tabs: !options.insert_spaces,
        });
    let formatted = ptx_tree_tools::format_with(&snapshot.module, indent).map_err(|error| {
        let line = lines.position(error.span.start).0 + 1;
        Failure::refused(format_args!("line {line} does not parse: {error}"))
    })?;
    let formatted = with_line_ends(&formatted, text, options.as_ref());
    let whole = convert::range(lines, crate::EVERYTHING);
    answer(Vec::from_iter(
        (formatted != text).then(|| lsp::TextEdit::new(whole, formatted)),
    ))
}

/// Ends the lines of `formatted` as the document does, and its last line as the options say.
fn with_line_ends(formatted: &str, text: &str, options: Option<&lsp::FormattingOptions>) -> String {
    let written = text[text.trim_end().len()..].matches('\n').count();
    let last_ends = match options {
        Some(options) if written == 0 && options.insert_final_newline == Some(false) => 0,
        Some(options) if written > 1 && options.trim_final_newlines == Some(false) => written,
        _ => usize::from(!formatted.is_empty()),
    };
    let ended = formatted.trim_end_matches('\n').to_owned() + &"\n".repeat(last_ends);
    match text
        .split_once('\n')
        .is_some_and(|(first, _)| first.ends_with('\r'))
    {
        true => ended.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => ended,
    }
}
