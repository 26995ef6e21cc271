//! From `.loc` and `.file` to the program that was compiled.

use super::rpc::{Answer, Parameters, answer};
use super::workspace::gather;
use super::{Client, Pending, Workspace, convert, uri};
use crate::{Snapshot, SourceLink, source_links};
use foldhash::HashMap;
use gen_lsp_types as lsp;
use ptx_tree_records::line_at;

/// A client asks for all links again after each edit. Past these, a definition still leads there.
const MAX_LINKS: usize = 20_000;

pub(super) fn document_links(
    workspace: &mut Workspace,
    client: &Client,
    request: &Parameters,
) -> Answer {
    let (uri, snapshot) = (request.uri()?, workspace.document(request)?.snapshot());
    let files = snapshot.module.files().map(|file| {
        let path = file.full_path();
        Ok(find_source(workspace, uri, &path)?.map(|found| (file.index, (found, path))))
    });
    let sources: HashMap<_, _> = gather(files)?.into_iter().flatten().rev().collect();
    let links = source_links(&snapshot.module, crate::EVERYTHING).filter_map(|link| {
        let (source, path) = sources.get(&link.position.file)?;
        let (target, tooltip) = match (link.position.line, link.position.column.max(1)) {
            (0, _) => (source.clone(), path.clone()),
            (line, column) => (
                format!("{source}#L{line},{column}"),
                format!("{path}:{line}"),
            ),
        };
        Some(lsp::DocumentLink {
            range: convert::range(&snapshot.lines, link.span),
            target: Some(target.into()),
            tooltip: client.link_tooltips.then_some(tooltip),
            data: None,
        })
    });
    answer(Vec::from_iter(links.take(MAX_LINKS)))
}

/// Where the `.loc` or `.file` on the line of `cursor` leads.
pub(super) fn source_at(
    workspace: &mut Workspace,
    uri: &str,
    snapshot: &Snapshot,
    cursor: u32,
) -> Result<Option<lsp::Location>, Pending> {
    let module = &snapshot.module;
    let line = line_at(module.text(), cursor);
    let links = source_links(module, line).filter(|link| line.contains(link.span.start));
    let nearest = links.reduce(|first, next| {
        if next.span.start <= cursor {
            next
        } else {
            first
        }
    });
    let Some(SourceLink { position, .. }) = nearest else {
        return Ok(None);
    };
    let Some(file) = module.file(position.file) else {
        return Ok(None);
    };
    let [line, character] = [position.line, position.column]
        .map(|number| i32::try_from(number).unwrap_or(i32::MAX).max(1) as u32 - 1);
    let place = lsp::Position { line, character };
    let found = find_source(workspace, uri, &file.full_path())?;
    Ok(found.map(|found| lsp::Location::new(found.into(), lsp::Range::new(place, place))))
}

/// The file that the module at `user` calls `path`. The compiler may have run in another folder
/// or on another machine, so ever shorter ends of the path are tried beside the module and in the
/// workspace's folders.
fn find_source(
    workspace: &mut Workspace,
    user: &str,
    path: &str,
) -> Result<Option<String>, Pending> {
    const MAX_NAMES: usize = 32;
    let names = Vec::from_iter(path.split(['/', '\\']).filter(|name| !name.is_empty()));
    let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    let root = uri::folders(user).last().filter(|_| is_absolute);
    let mut candidates = Vec::from_iter(root.map(|root| uri::join(root, names.iter().copied())));
    let folders = uri::folders(user)
        .take(1)
        .chain(workspace.folders.iter().map(String::as_str));
    let folders = Vec::from_iter(folders);
    for first in names.len().saturating_sub(MAX_NAMES)..names.len() {
        candidates.extend(
            folders
                .iter()
                .map(|folder| uri::join(folder, names[first..].iter().copied())),
        );
    }
    let mut is_pending = false;
    for candidate in candidates {
        match workspace.files.stamp(&candidate) {
            Ok(Some(_)) if !is_pending => return Ok(Some(candidate)),
            stamp => is_pending |= stamp.is_err(),
        }
    }
    if is_pending { Err(Pending) } else { Ok(None) }
}
