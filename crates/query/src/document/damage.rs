//! Finds stock tree-sitter's nodes around syntax errors, by parsing little more than the damaged
//! functions.
//!
//! Recovery weighs how much was read since the last error, up to about 1,600 nodes. With more
//! than that on both sides, and a sound end, it goes as it does in the whole text.

use ptx_tree_syntax::{Budget, Span, SyntaxError, SyntaxErrorKind, Tree, line_at, parse_within};
use std::ops::Range;

const MARGIN_NODES: u32 = 4000;
/// Tokens that recovery may lex afresh, and that end wherever their closer is.
const LONG_TOKENS: [(&str, &str); 3] =
    [("\"", "\""), ("/*", "*/"), (".source_begin", ".source_end")];

/// Top-level items, and stock tree-sitter's tree of their text.
pub(super) struct Stretch {
    pub items: Range<u32>,
    pub origin: usize,
    pub parsed: tree_sitter::Tree,
}

/// Stretches that hold every error, in order. There are none once a limit is reached, which is
/// then among the tree's errors.
pub(super) fn parse_stretches(text: &str, tree: &mut Tree<()>) -> Vec<Stretch> {
    if tree.errors.is_empty()
        || tree.is_empty()
        || tree.errors.iter().any(|error| error.kind.is_limit())
    {
        return Vec::new();
    }
    let (mut parser, mut budget) = (ptx_tree_syntax::parser(), Budget::default());
    let mut pending = surroundings(text, tree).into_iter();
    let mut stretches = Vec::new();
    let mut next = pending.next();
    while let Some(items) = next {
        let origin = if items.start == 0 {
            0
        } else {
            tree.start(items.start) as usize
        };
        let is_last = items.end == tree.len();
        let end = if is_last {
            text.len()
        } else {
            tree.start(items.end) as usize
        };
        let Ok(parsed) = parse_within(&mut parser, &text.as_bytes()[origin..end], &mut budget)
        else {
            let span = Span::at(origin as u32);
            tree.errors.push(SyntaxError {
                span,
                kind: SyntaxErrorKind::TooDamaged,
            });
            return Vec::new();
        };
        if is_last || ends_soundly(parsed.root_node()) {
            stretches.push(Stretch {
                items,
                origin,
                parsed,
            });
            next = pending.next().filter(|_| !is_last);
        } else {
            next = Some(items.start..tree.len());
        }
    }
    stretches
}

fn ends_soundly(root: tree_sitter::Node<'_>) -> bool {
    let last = root.children(&mut root.walk()).last();
    !root.is_error() && last.is_some_and(|last| !last.has_error() && !last.is_error())
}

/// The top-level items within a margin of each error, merged where they meet.
fn surroundings(text: &str, tree: &Tree<()>) -> Vec<Range<u32>> {
    let is_statement = |&item: &u32| tree.kind(item).is_statement();
    let cuts = Vec::from_iter(tree.outermost(0..tree.len()).filter(is_statement));
    let mut ranges: Vec<Range<u32>> = Vec::new();
    let mut spans = Vec::from_iter(tree.errors.iter().map(|error| error.span));
    spans.sort_unstable();
    for span in spans {
        if ranges.last().is_some_and(|last| last.end == tree.len()) {
            break;
        }
        let before = past_margin(text, tree, (0..tree.items_before(span.start)).rev().skip(1));
        let after = past_margin(
            text,
            tree,
            tree.items_before(reach(text, span) + 1)..tree.len(),
        );
        let start = before.and_then(|item| cuts[..cuts.partition_point(|&cut| cut <= item)].last());
        let end = after.and_then(|item| cuts.get(cuts.partition_point(|&cut| cut <= item)));
        let mut range = start.map_or(0, |&cut| cut)..end.map_or(tree.len(), |&cut| cut);
        while let Some(earlier) = ranges.pop_if(|earlier| earlier.end >= range.start) {
            range = earlier.start.min(range.start)..earlier.end.max(range.end);
        }
        ranges.push(range);
    }
    ranges
}

fn past_margin(text: &str, tree: &Tree<()>, mut items: impl Iterator<Item = u32>) -> Option<u32> {
    let mut nodes = 0;
    items.find(|&item| {
        nodes += tree.node(text, item).descendant_count();
        nodes > MARGIN_NODES
    })
}

/// How far a token that starts on the lines of an error may run.
fn reach(text: &str, error: Span) -> u32 {
    let lines = line_at(text, error.start).cover(line_at(text, error.end));
    let (damaged, rest) = (&text[lines.range()], &text[lines.end as usize..]);
    let opened = LONG_TOKENS
        .iter()
        .filter(|(opener, _)| damaged.contains(opener));
    let farthest = opened.filter_map(|(_, closer)| rest.find(closer)).max();
    lines.end + farthest.unwrap_or(0) as u32
}
