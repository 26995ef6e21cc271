//! Keeps the matches of one search, and hands them out in source order.

use crate::document::Document;
use crate::meaning::NoMeaning;
use crate::per_shape::{ShapeMatch, ShapeMatches};
use crate::{Capture, Match, Query, QueryError};
use ptx_tree_syntax::{Field, Span, SyntaxError, SyntaxErrorKind, symbol_name};
use std::cmp::Reverse;
use std::convert::Infallible;

/// The matches of one search, in source order.
pub struct Matches<'a> {
    query: &'a Query,
    document: Document<'a>,
    by_shape: ShapeMatches,
    listed: Listed,
    runaway: Option<QueryError>,
}

/// Matches that were found in place, packed. By default they are only counted.
#[derive(Default)]
pub(crate) struct Listed {
    keeps: bool,
    count: usize,
    matches: Vec<Packed>,
    /// The span, the index and the grammar's number for the kind.
    captures: Vec<(Span, u16, u16)>,
}

struct Packed {
    span: Span,
    pattern: u32,
    captures: Span,
}

impl Listed {
    pub fn keeping() -> Self {
        Self {
            keeps: true,
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn truncate(&mut self, count: usize) {
        self.count = count;
        self.matches.truncate(count);
    }

    #[inline]
    pub fn push(&mut self, found: &Match, symbols: impl Iterator<Item = u16>) {
        self.count += 1;
        if self.keeps {
            let first = self.captures.len();
            let captures = found.captures.iter().zip(symbols);
            self.captures
                .extend(captures.map(|(it, symbol)| (it.span, it.index as u16, symbol)));
            let captures = (first..self.captures.len()).into();
            self.matches.push(Packed {
                span: found.span,
                pattern: found.pattern as u32,
                captures,
            });
        }
    }

    fn sort(&mut self) {
        let captures = |packed: &Packed| &self.captures[packed.captures.range()];
        self.matches.sort_unstable_by(|a, b| {
            a.order()
                .cmp(&b.order())
                .then_with(|| captures(a).cmp(captures(b)))
        });
    }

    fn unpack<'m>(&self, packed: &Packed, found: &'m mut Match) -> &'m Match {
        (found.span, found.pattern) = (packed.span, packed.pattern as usize);
        found.captures.clear();
        found
            .captures
            .extend(
                self.captures[packed.captures.range()]
                    .iter()
                    .map(|&(span, index, symbol)| Capture {
                        span,
                        index: index.into(),
                        kind: symbol_name(symbol),
                    }),
            );
        found
    }
}

impl Packed {
    fn order(&self) -> (u32, Reverse<u32>, usize) {
        crate::order(self.span, self.pattern as usize)
    }
}

impl<'a> Matches<'a> {
    pub(crate) fn new(
        query: &'a Query,
        document: Document<'a>,
        mut by_shape: ShapeMatches,
        mut listed: Listed,
    ) -> Self {
        by_shape.arrange(&document);
        listed.sort();
        Self {
            query,
            document,
            by_shape,
            listed,
            runaway: None,
        }
    }

    /// No matches, since some of them would pass for all.
    pub(crate) fn stopped(
        query: &'a Query,
        mut document: Document<'a>,
        runaway: QueryError,
    ) -> Self {
        let kind = SyntaxErrorKind::QueryRanAway;
        document.tree.errors.push(SyntaxError {
            span: Span::at(0),
            kind,
        });
        Self {
            runaway: Some(runaway),
            ..Self::new(query, document, ShapeMatches::default(), Listed::default())
        }
    }

    /// The same matches, or the pattern that ran away. If one did there are none, and
    /// [`Matches::errors`] says so too.
    pub fn complete(mut self) -> Result<Self, QueryError> {
        self.runaway.take().map_or(Ok(self), Err)
    }

    /// The places that did not parse. Matches may be absent there.
    pub fn errors(&self) -> &[SyntaxError] {
        self.document.errors()
    }

    /// How many matches there are.
    pub fn count(&self) -> usize {
        let (mut found, mut count) = (Match::default(), self.listed.len());
        self.by_shape
            .by_item(&self.document)
            .for_each(|(item, each)| {
                count += usize::from(each.always_holds() || self.place(item, each, &mut found));
            });
        count
    }

    #[inline]
    fn place(&self, item: u32, each: &ShapeMatch, found: &mut Match) -> bool {
        let pattern = &self.query.patterns[each.sample.pattern];
        each.place(&self.document, item, pattern, &mut NoMeaning, found)
    }

    /// Lends each match to `visit`, until that fails.
    pub fn try_for_each<E>(&self, mut visit: impl FnMut(&Match) -> Result<(), E>) -> Result<(), E> {
        let (mut placed, mut unpacked) = (Match::default(), Match::default());
        let mut listed = self.listed.matches.iter().peekable();
        self.by_shape
            .by_item(&self.document)
            .try_for_each(|(item, each)| {
                if !self.place(item, each, &mut placed) {
                    return Ok(());
                }
                while let Some(earlier) =
                    listed.next_if(|next| next.order() < crate::order(placed.span, placed.pattern))
                {
                    visit(self.listed.unpack(earlier, &mut unpacked))?;
                }
                visit(&placed)
            })?;
        listed.try_for_each(|later| visit(self.listed.unpack(later, &mut unpacked)))
    }

    /// All matches.
    pub fn to_vec(&self) -> Vec<Match> {
        let mut all = Vec::new();
        let Ok(()) = self.try_for_each::<Infallible>(|found| {
            all.push(found.clone());
            Ok(())
        });
        all
    }

    /// The name of the function whose text holds `offset`.
    pub fn function_at(&self, offset: u32) -> Option<&str> {
        let Document { text, tree, .. } = &self.document;
        let function = tree.node(text, tree.function_at(text, offset)?);
        Some(function.child(Field::Name)?.text())
    }
}
