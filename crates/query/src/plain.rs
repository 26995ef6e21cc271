//! The plain path: stock tree-sitter on the whole text, or on its top-level items apart.

use super::{Match, Query, source_order};
use ptx_tree_syntax::{self as syntax, Budget, Kind, Tree, parse_within};
use ptx_tree_syntax::{Span, line_at};
use std::ops::Range;
use tree_sitter::{Parser, QueryCursor};

/// Large enough to hide the cost of a task, small enough for a tree to stay in the CPU's cache.
const PIECE_BYTES: usize = 16 << 10;
/// How many sound items are parsed on each side of damage.
const MARGIN_ITEMS: u32 = 2000;
const MAX_WINDOW_ERRORS: usize = 100;

/// The matches in source order, or nothing if error recovery ran out of steps.
pub(super) fn search<N: Send + Sync>(
    query: &Query,
    text: &str,
    tree: &Tree<N>,
    parallel: bool,
) -> Option<Vec<Vec<Match>>> {
    let pieces = pieces(query, text, tree);
    let search = |parser: &mut Parser, piece: Range<usize>| {
        let parsed = parse_within(
            parser,
            &text.as_bytes()[piece.clone()],
            &mut Budget::default(),
        )
        .ok()?;
        Some(matches_in(
            query,
            text,
            &parsed,
            piece.start,
            deepest_start(query, tree, &piece),
        ))
    };
    let found = syntax::map_with_parser(&mut syntax::parser(), parallel, pieces, search);
    let mut matches: Vec<_> = found.into_iter().collect::<Option<_>>()?;
    // A match of siblings that captured nothing has no place, and sorts first.
    if matches
        .iter()
        .skip(1)
        .filter_map(|piece| piece.first())
        .any(|first| first.span.end == 0)
    {
        matches = vec![matches.concat()];
        matches[0].sort_by(source_order);
    }
    Some(matches)
}

/// For a query that stays within statements: the items around all errors, and their matches.
///
/// Recovery weighs how much was read since the last error, up to about 1,600 nodes. With more
/// than that on both sides, and a sound end, it goes as it does in the whole text.
pub(super) fn search_damage<N>(
    query: &Query,
    text: &str,
    tree: &Tree<N>,
) -> Option<(Range<u32>, Vec<Match>)> {
    let damage = tree
        .errors
        .iter()
        .map(|error| error.span)
        .reduce(Span::cover)?;
    let first = tree.items_before(damage.start).saturating_sub(MARGIN_ITEMS);
    let last = tree.items_before(damage.end).saturating_add(MARGIN_ITEMS);
    let functions = tree
        .outermost(0..tree.len())
        .filter(|&item| tree.kind(item) == Kind::Function);
    let start = functions.clone().take_while(|&item| item <= first).last();
    let end = functions.clone().find(|&item| item > last);
    let offset =
        |item: Option<u32>, otherwise| item.map_or(otherwise, |item| tree.start(item) as usize);
    let window = offset(start, 0)..offset(end, text.len());
    // Recovery may lex a quote or a comment afresh, and find its end anywhere.
    let lines = |span: Span| line_at(text, span.start).cover(line_at(text, span.end));
    let may_reach_out = |span| text[lines(span).range()].contains(['"', '*']);
    if window.len() == text.len()
        || tree.errors.len() > MAX_WINDOW_ERRORS
        || tree.errors.iter().any(|error| may_reach_out(error.span))
    {
        return None;
    }
    let parsed = parse_within(
        &mut syntax::parser(),
        &text.as_bytes()[window.clone()],
        &mut Budget::default(),
    )
    .ok()?;
    let root = parsed.root_node();
    let ends_soundly = !root.is_error()
        && root
            .children(&mut root.walk())
            .last()
            .is_some_and(|last| !last.has_error());
    let items = start.unwrap_or(0)..end.unwrap_or(tree.len());
    (end.is_none() || ends_soundly)
        .then(|| (items, matches_in(query, text, &parsed, window.start, None)))
}

/// The sorted matches in the tree of the part of `text` that starts at `origin`.
fn matches_in(
    query: &Query,
    text: &str,
    parsed: &tree_sitter::Tree,
    origin: usize,
    deepest_start: Option<u32>,
) -> Vec<Match> {
    let (mut matches, mut cursor) = (Vec::new(), QueryCursor::new());
    cursor.set_max_start_depth(deepest_start);
    query.candidates(&mut cursor, parsed.root_node(), origin, |found| {
        let mut predicates = query.predicates[found.pattern].iter();
        if predicates.all(|predicate| predicate.holds(&found.captures, text)) {
            matches.push(found);
        }
    });
    matches.sort_by(source_order);
    matches
}

/// How deep in a piece's tree a match can start. Knowing it keeps the cursor out of statements.
fn deepest_start<N>(query: &Query, tree: &Tree<N>, piece: &Range<usize>) -> Option<u32> {
    let kinds = query
        .starts_at
        .as_ref()
        .filter(|_| tree.errors.is_empty())?;
    let (mut depths, mut deepest) = (vec![1], 1);
    for item in tree.items_before(piece.start as u32)..tree.items_before(piece.end as u32) {
        let is_body = tree.kind(item) == Kind::OpenBrace && item > 0 && tree.has_body(item - 1);
        let depth = depths.last()? + u32::from(is_body);
        match tree.kind(item) {
            Kind::OpenBrace => depths.push(depth + 1),
            Kind::CloseBrace => drop(depths.pop()),
            _ => {}
        }
        if kinds.contains(&tree.kind(item)) {
            deepest = deepest.max(depth);
        }
    }
    Some(deepest)
}

/// Cuts the text before top-level functions and sections, where that changes no match.
fn pieces<N>(query: &Query, text: &str, tree: &Tree<N>) -> Vec<Range<usize>> {
    let top = tree.outermost(0..tree.len());
    let is_at_top = |kind| top.clone().any(|item| tree.kind(item) == kind);
    let mut starts = vec![0];
    if tree.errors.is_empty() && query.reach.allows_splitting(is_at_top) {
        for item in top.filter(|&item| matches!(tree.kind(item), Kind::Function | Kind::Section)) {
            let start = tree.start(item) as usize;
            if starts
                .last()
                .is_some_and(|last| start - last >= PIECE_BYTES)
            {
                starts.push(start);
            }
        }
    }
    starts.push(text.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
