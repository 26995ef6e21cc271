//! The plain path: stock tree-sitter on the whole text, or on its top-level items apart.

use super::{Match, Query, source_order};
use crate::syntax::{self, Budget, Kind, RECOVERY_GRACE, Tree, parse_within};
use rayon::prelude::*;
use std::ops::Range;
use tree_sitter::{Parser, QueryCursor};

/// Large enough to hide the cost of a task, small enough for a tree to stay in the CPU's cache.
const PIECE_BYTES: usize = 16 << 10;

/// The matches in source order, or nothing if error recovery ran out of time.
pub(super) fn search<N>(
    query: &Query,
    text: &str,
    tree: &Tree<N>,
    parallel: bool,
) -> Option<Vec<Vec<Match>>> {
    let pieces = pieces(query, text, tree);
    let budget = Budget::new(RECOVERY_GRACE);
    let search = |parser: &mut Parser, piece: Range<usize>| {
        let parsed = parse_within(parser, &text.as_bytes()[piece.clone()], &budget).ok()?;
        let mut matches = Vec::new();
        query.candidates(
            &mut QueryCursor::new(),
            parsed.root_node(),
            piece.start,
            |found| {
                let mut predicates = query.predicates[found.pattern].iter();
                if predicates.all(|predicate| predicate.holds(&found.captures, text)) {
                    matches.push(found);
                }
            },
        );
        matches.sort_by(source_order);
        Some(matches)
    };
    let mut matches: Vec<_> = if parallel && pieces.len() > 1 {
        pieces
            .into_par_iter()
            .map_init(syntax::parser, search)
            .collect::<Option<_>>()?
    } else {
        let mut parser = syntax::parser();
        pieces
            .into_iter()
            .map(|piece| search(&mut parser, piece))
            .collect::<Option<_>>()?
    };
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
