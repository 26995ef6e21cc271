//! Chooses the path for a query and a text, and hands out the matches.

use super::per_shape::ShapeMatch;
use super::{Match, Query, Reach, plain};
use ptx_tree_syntax::Span;
use ptx_tree_syntax::{Field, ShapeCache, SyntaxError, SyntaxErrorKind, Tree};
use std::convert::Infallible;
use std::ops::Range;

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
        let found = self.search_plainly(text, &tree);
        let (listed_items, listed) = found.unwrap_or_else(|| {
            let span = tree.errors.first().map_or(Span::at(0), |error| error.span);
            tree.errors.push(SyntaxError {
                span,
                kind: SyntaxErrorKind::TooDamaged,
            });
            (0..0, Vec::new())
        });
        Matches {
            query,
            text,
            tree,
            listed_items,
            listed,
        }
    }

    /// The items that shapes cannot answer for, and their matches. Nothing if recovery ran out
    /// of time.
    fn search_plainly(
        &self,
        text: &str,
        tree: &Tree<Box<[ShapeMatch]>>,
    ) -> Option<(Range<u32>, Vec<Vec<Match>>)> {
        let query = self.cache.annotator;
        let by_shape = matches!(query.reach, Reach::Statement);
        let past_limit = tree.errors.iter().any(|error| error.kind.is_limit());
        if past_limit || (by_shape && tree.errors.is_empty()) {
            return Some((0..0, Vec::new()));
        }
        if by_shape && let Some((items, matches)) = plain::search_damage(query, text, tree) {
            return Some((items, vec![matches]));
        }
        let matches = plain::search(query, text, tree, self.cache.parallel)?;
        Some((0..tree.len(), matches))
    }
}

/// The matches of one search, in source order.
pub struct Matches<'a> {
    query: &'a Query,
    text: &'a str,
    tree: Tree<Box<[ShapeMatch]>>,
    /// The items that the plain path searched. The shapes hold the matches of the others.
    listed_items: Range<u32>,
    listed: Vec<Vec<Match>>,
}

impl Matches<'_> {
    /// The places that did not parse. Matches may be absent there.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.tree.errors
    }

    /// How many matches there are.
    pub fn count(&self) -> usize {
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
        let others = (0..self.listed_items.start).chain(self.listed_items.end..self.tree.len());
        others
            .map(count_in)
            .chain(self.listed.iter().map(Vec::len))
            .sum()
    }

    /// Lends each match to `visit`, until that fails.
    pub fn try_for_each<E>(&self, mut visit: impl FnMut(&Match) -> Result<(), E>) -> Result<(), E> {
        self.visit_shapes(0..self.listed_items.start, &mut visit)?;
        self.listed.iter().flatten().try_for_each(&mut visit)?;
        self.visit_shapes(self.listed_items.end..self.tree.len(), &mut visit)
    }

    fn visit_shapes<E>(
        &self,
        items: Range<u32>,
        visit: &mut impl FnMut(&Match) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut found = Match::default();
        for item in items {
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
