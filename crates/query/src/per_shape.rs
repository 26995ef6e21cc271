//! The fast path: runs a query once on each shape, and places its matches in every statement.

use super::{Capture, Match, Query, Reach, source_order};
use ptx_tree_syntax::Span;
use ptx_tree_syntax::{Annotate, Field, Node, Point};
use tree_sitter::QueryCursor;

/// A match in terms of its shape.
pub struct ShapeMatch {
    pattern: usize,
    span: (Point, Point),
    captures: Box<[(Capture, Point, Point)]>,
    /// The pattern's predicates that read a hole, and so differ between statements.
    open_predicates: Box<[usize]>,
}

impl ShapeMatch {
    pub(super) fn always_holds(&self) -> bool {
        self.open_predicates.is_empty()
    }

    /// Writes this match in `statement` to `found`. False if a predicate fails there.
    #[inline]
    pub(super) fn place(
        &self,
        query: &Query,
        statement: Node<'_>,
        text: &str,
        found: &mut Match,
    ) -> bool {
        found.pattern = self.pattern;
        found.span = statement.span_between(self.span.0, self.span.1);
        found.captures.clear();
        found
            .captures
            .extend(self.captures.iter().map(|&(capture, start, end)| Capture {
                span: statement.span_between(start, end),
                ..capture
            }));
        let predicates = &query.predicates[self.pattern];
        self.open_predicates
            .iter()
            .all(|&index| predicates[index].holds(&found.captures, text))
    }
}

impl Annotate for &Query {
    type Note = Box<[ShapeMatch]>;
    type Scratch = QueryCursor;

    fn annotate(
        &self,
        node: Node<'_>,
        parsed: tree_sitter::Node<'_>,
        cursor: &mut QueryCursor,
    ) -> Self::Note {
        if !matches!(self.reach, Reach::Statement) {
            return Box::default();
        }
        // The body's statements are shapes of their own.
        let header_end = node
            .child(Field::Body)
            .map_or(u32::MAX, |body| body.span().start);
        cursor.set_byte_range(0..header_end as usize);
        let mut candidates = Vec::new();
        self.candidates(cursor, parsed, 0, |found| candidates.push(found));
        if candidates.is_empty() {
            return Box::default();
        }
        candidates.sort_by(source_order);

        let points = |span: Span| Some((node.point_at(span.start)?, node.point_at(span.end)?));
        let for_shape = |found: Match| {
            let captures: Box<[_]> = (found.captures.iter())
                .map(|capture| points(capture.span).map(|(start, end)| (*capture, start, end)))
                .collect::<Option<_>>()?;
            let mut open_predicates = Vec::new();
            for (index, predicate) in self.predicates[found.pattern].iter().enumerate() {
                if captures
                    .iter()
                    .any(|(c, start, end)| start.holes != end.holes && predicate.reads(c.index))
                {
                    open_predicates.push(index);
                } else if !predicate.holds(&found.captures, node.source()) {
                    return None;
                }
            }
            let (pattern, span) = (found.pattern, points(found.span)?);
            Some(ShapeMatch {
                pattern,
                span,
                captures,
                open_predicates: open_predicates.into(),
            })
        };
        candidates.into_iter().filter_map(for_shape).collect()
    }
}
