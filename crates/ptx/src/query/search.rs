//! Chooses the path for a query and a text, and hands out the matches.

use super::per_shape::ShapeMatch;
use super::{Match, Query, Reach, plain};
use crate::Span;
use crate::syntax::{Field, ShapeCache, SyntaxError, SyntaxErrorKind, Tree};
use std::convert::Infallible;

/// Runs one [`Query`] on text after text.
pub struct Searcher<'q> {
    cache: ShapeCache<&'q Query>,
}

impl<'q> Searcher<'q> {
    pub(super) fn new(query: &'q Query) -> Self {
        Self {
            cache: ShapeCache::new(query),
        }
    }

    /// Lets one search use rayon's threads. The matches are the same.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.cache.parallel = parallel;
    }

    /// The matches in `text`, which may be damaged: see [`Matches::errors`].
    pub fn search<'a>(&mut self, text: &'a str) -> Matches<'a>
    where
        'q: 'a,
    {
        let query = self.cache.annotator;
        let mut tree = self.cache.parse(text);
        let by_shape = matches!(query.reach, Reach::Statement) && tree.errors.is_empty();
        let past_limit = tree.errors.iter().any(|error| error.kind.is_limit());
        let mut listed = None;
        if !by_shape && !past_limit {
            listed = plain::search(query, text, &tree, self.cache.parallel);
            if listed.is_none() {
                let span = tree.errors.first().map_or(Span::at(0), |error| error.span);
                tree.errors.push(SyntaxError {
                    span,
                    kind: SyntaxErrorKind::TooDamaged,
                });
            }
        }
        Matches {
            query,
            text,
            tree,
            listed,
        }
    }
}

/// The matches of one search, in source order.
pub struct Matches<'a> {
    query: &'a Query,
    text: &'a str,
    tree: Tree<Box<[ShapeMatch]>>,
    /// The plain path's result. Without it, the shapes hold the matches.
    listed: Option<Vec<Vec<Match>>>,
}

impl Matches<'_> {
    /// The places that did not parse. Matches may be absent there.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.tree.errors
    }

    /// How many matches there are.
    pub fn count(&self) -> usize {
        if let Some(listed) = &self.listed {
            return listed.iter().map(Vec::len).sum();
        }
        let mut found = Match::default();
        let count_in = |item| {
            let holds = |candidate: &&ShapeMatch| {
                candidate.always_holds()
                    || candidate.place(
                        self.query,
                        self.tree.node(self.text, item),
                        self.text,
                        &mut found,
                    )
            };
            self.tree.note(item).iter().filter(holds).count()
        };
        (0..self.tree.len()).map(count_in).sum()
    }

    /// Lends each match to `visit`, until that fails.
    pub fn try_for_each<E>(&self, mut visit: impl FnMut(&Match) -> Result<(), E>) -> Result<(), E> {
        if let Some(listed) = &self.listed {
            return listed.iter().flatten().try_for_each(visit);
        }
        let mut found = Match::default();
        for item in 0..self.tree.len() {
            for candidate in self.tree.note(item) {
                if candidate.place(
                    self.query,
                    self.tree.node(self.text, item),
                    self.text,
                    &mut found,
                ) {
                    visit(&found)?;
                }
            }
        }
        Ok(())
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
        let function = self
            .tree
            .node(self.text, self.tree.function_at(self.text, offset)?);
        Some(function.child(Field::Name)?.text())
    }
}
