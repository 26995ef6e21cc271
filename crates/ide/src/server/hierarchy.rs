//! Callers and callees, across the workspace's modules.

use super::rpc::{Answer, Failure, Parameters, answer};
use super::workspace::{Symbol, definitions_among, gather};
use super::{Client, Workspace, convert, uri};
use crate::{Calls, Snapshot};
use gen_lsp_types as lsp;
use ptx_tree_records::{Declaration, Function, Span, demangle};

pub(super) fn prepare(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let (uri, snapshot) = (request.uri()?, workspace.document(request)?.snapshot());
    let cursor = convert::cursor(&snapshot.lines, request)?;
    let function = crate::calls::function_for(&snapshot.module, cursor).ok_or(Failure::Silent)?;
    let symbol = symbol(&snapshot, function).ok_or(Failure::Silent)?;
    let mut found = match symbol.is_defined {
        true => Vec::new(),
        false => workspace.definitions(&symbol.name, uri)?,
    };
    if found.is_empty() {
        found.push((uri.to_owned(), symbol));
    }
    answer(Vec::from_iter(
        found.iter().map(|(uri, symbol)| item(uri, symbol)),
    ))
}

pub(super) fn incoming(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let (home, name) = subject(request)?;
    let snapshot = workspace.snapshot(&home)?.ok_or(Failure::Silent)?;
    let callee = snapshot.module.function(&name).ok_or(Failure::Silent)?;
    let mut calls = callers(&home, &snapshot, &name);
    if callee.linkage().is_some() {
        let modules = workspace.symbols()?;
        let importers = modules.iter().filter(|(uri, symbols)| {
            symbols
                .iter()
                .any(|symbol| !symbol.is_defined && symbol.name == name)
                && uri::identity(uri) != uri::identity(&home)
        });
        let of_importers = importers.map(|(uri, _)| {
            Ok(workspace
                .snapshot(uri)?
                .map(|snapshot| callers(uri, &snapshot, &name)))
        });
        calls.extend(gather(of_importers)?.into_iter().flatten().flatten());
    }
    answer(calls)
}

fn callers(uri: &str, snapshot: &Snapshot, name: &str) -> Vec<lsp::CallHierarchyIncomingCall> {
    let Some(callee) = snapshot.module.function(name) else {
        return Vec::new();
    };
    let callers = Calls::of(&snapshot.module).callers(callee).into_iter();
    let calls = callers.filter_map(|(caller, sites)| {
        Some(lsp::CallHierarchyIncomingCall {
            from: item(uri, &symbol(snapshot, caller)?),
            from_ranges: ranges(snapshot, &sites),
        })
    });
    calls.collect()
}

pub(super) fn outgoing(workspace: &mut Workspace, _: &Client, request: &Parameters) -> Answer {
    let (home, name) = subject(request)?;
    let snapshot = workspace.snapshot(&home)?.ok_or(Failure::Silent)?;
    let caller = snapshot.module.function(&name).ok_or(Failure::Silent)?;
    let callees = Calls::of(&snapshot.module).callees(caller).into_iter();
    let callees = callees.filter_map(|(callee, sites)| Some((symbol(&snapshot, callee)?, sites)));
    let callees = Vec::from_iter(callees);
    let modules = match callees.iter().all(|(callee, _)| callee.is_defined) {
        true => Vec::new(),
        false => workspace.symbols()?,
    };
    answer(Vec::from_iter(callees.iter().map(|(callee, sites)| {
        let elsewhere =
            (!callee.is_defined).then(|| definitions_among(&modules, &callee.name, &home));
        let to = match elsewhere.unwrap_or_default().first() {
            Some((uri, definition)) => item(uri, definition),
            None => item(&home, callee),
        };
        let from_ranges = ranges(&snapshot, sites);
        lsp::CallHierarchyOutgoingCall { to, from_ranges }
    })))
}

/// The URI and the mangled name of the request's item.
fn subject(request: &Parameters) -> Result<(String, String), Failure> {
    let item: lsp::CallHierarchyItem = request.get("item")?;
    let mangled = item.data.as_ref().and_then(|data| data.as_str());
    Ok((
        item.uri.to_string(),
        mangled.unwrap_or(&item.name).to_owned(),
    ))
}

fn symbol(snapshot: &Snapshot, function: Function<'_>) -> Option<Symbol> {
    Symbol::of(snapshot, Declaration::Function(function))
}

fn item(uri: &str, symbol: &Symbol) -> lsp::CallHierarchyItem {
    lsp::CallHierarchyItem {
        name: symbol.short_name().unwrap_or(&symbol.name).to_owned(),
        detail: demangle(&symbol.name),
        kind: symbol.kind,
        uri: uri.into(),
        range: symbol.range,
        selection_range: symbol.name_range,
        data: Some(symbol.name.clone().into()),
        tags: None,
    }
}

fn ranges(snapshot: &Snapshot, spans: &[Span]) -> Vec<lsp::Range> {
    spans
        .iter()
        .map(|&span| convert::range(&snapshot.lines, span))
        .collect()
}
