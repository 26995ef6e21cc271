//! From a name to its other places.

use super::rpc::{Answer, Failure, Parameters, answer};
use super::{Client, Workspace, convert, links};
use crate::{Occurrence, Reach};
use gen_lsp_types as lsp;
use ptx_isa_table::Role;
use serde_json::json;

/// A picker shows the best few, and asks again with each letter.
const MAX_WORKSPACE_SYMBOLS: usize = 500;

pub(super) fn definition(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let (uri, document) = (request.uri()?, workspace.document(request)?);
    let cursor = convert::cursor(document.lines(), request)?;
    let Some(span) = document.definition(cursor) else {
        let snapshot = document.snapshot();
        return answer(links::source_at(workspace, uri, &snapshot, cursor)?);
    };
    let here = convert::location(uri, document.lines(), span);
    let elsewhere = match document.external_name(cursor) {
        Some(name) => workspace.definitions(&name, uri)?,
        None => Vec::new(),
    };
    let locations = elsewhere.into_iter();
    let locations =
        locations.map(|(uri, symbol)| lsp::Location::new(uri.into(), symbol.name_range));
    match &Vec::from_iter(locations)[..] {
        [] => answer(here),
        [only] => answer(only),
        several => answer(several),
    }
}

pub(super) fn references(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let (uri, snapshot) = (request.uri()?, workspace.document(request)?.snapshot());
    let cursor = convert::cursor(&snapshot.lines, request)?;
    let with_declaration = request.0["context"]["includeDeclaration"] != false;
    let found = crate::occurrences(&snapshot.module, cursor, Reach::Module);
    let wanted = found.iter().filter(|it| with_declaration || !it.declares);
    answer(Vec::from_iter(
        wanted.map(|it| convert::location(uri, &snapshot.lines, it.span)),
    ))
}

pub(super) fn highlights(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let snapshot = workspace.document(request)?.snapshot();
    let cursor = convert::cursor(&snapshot.lines, request)?;
    let highlight = |occurrence: &Occurrence| lsp::DocumentHighlight {
        range: convert::range(&snapshot.lines, occurrence.span),
        kind: Some(match occurrence.role {
            None => lsp::DocumentHighlightKind::Text,
            Some(Role::Read) => lsp::DocumentHighlightKind::Read,
            Some(Role::Write | Role::ReadWrite) => lsp::DocumentHighlightKind::Write,
        }),
    };
    let found = crate::occurrences(&snapshot.module, cursor, Reach::Scope);
    answer(Vec::from_iter(found.iter().map(highlight)))
}

pub(super) fn prepare_rename(
    workspace: &mut Workspace,
    _: &Client,
    request: &Parameters,
) -> Answer {
    let snapshot = workspace.document(request)?.snapshot();
    let name = crate::renamable(&snapshot.module, convert::cursor(&snapshot.lines, request)?);
    answer(name.map(|span| convert::range(&snapshot.lines, span)))
}

pub(super) fn rename(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let snapshot = workspace.document(request)?.snapshot();
    let (cursor, new_name) = (
        convert::cursor(&snapshot.lines, request)?,
        request.text("newName")?,
    );
    let edits = crate::rename(&snapshot.module, cursor, new_name).map_err(Failure::refused)?;
    answer(convert::edits(request.uri()?, &snapshot.lines, &edits))
}

pub(super) fn workspace_symbols(
    workspace: &mut Workspace,
    _: &Client,
    request: &Parameters,
) -> Answer {
    let query = request.text("query")?.to_lowercase();
    let modules = workspace.symbols()?;
    let mut found = Vec::new();
    for (uri, symbols) in &modules {
        for symbol in symbols.iter().filter(|symbol| symbol.is_defined) {
            let spellings = symbol
                .short_name()
                .into_iter()
                .chain([symbol.name.as_str()]);
            let fits = spellings.filter_map(|name| Some((distance(&query, name)?, name)));
            found.extend(
                fits.min_by_key(|fit| fit.0)
                    .map(|(distance, name)| (distance, name, uri, symbol)),
            );
        }
    }
    found.sort_by_key(|&(distance, name, ..)| (distance, name.len()));
    found.truncate(MAX_WORKSPACE_SYMBOLS);
    answer(Vec::from_iter(found.into_iter().map(
        |(_, name, uri, symbol)| {
            let mut entry = json!({
                "name": name,
                "kind": symbol.kind,
                "location": {"uri": uri, "range": symbol.name_range},
            });
            if let Some(demangled) = ptx_tree_records::demangle(&symbol.name) {
                entry["containerName"] = demangled.into();
            }
            entry
        },
    )))
}

/// How loosely `name` holds the lower-case `query`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Within,
    Scattered,
}

fn distance(query: &str, name: &str) -> Option<Distance> {
    let name = name.to_lowercase();
    if name.contains(query) {
        return Some(Distance::Within);
    }
    // A mangled name is long enough to hold nearly any letters in order.
    let mut letters = name.chars().take_while(|_| !name.starts_with("_z"));
    let is_scattered = query
        .chars()
        .all(|wanted| letters.any(|letter| letter == wanted));
    is_scattered.then_some(Distance::Scattered)
}
