//! Runs each pattern over each list of siblings that it can start in: once a shape for the lists
//! within a statement, and in place for the rest.

use crate::document::{Cursor, Document, Form, OUTSIDE, Shape};
use crate::machine::{Extent, Found, Machine, Runaway};
use crate::matches::{Listed, Matches};
use crate::meaning::NoMeaning;
use crate::pattern::Pattern;
use crate::per_shape::ShapeMatches;
use crate::{Meaning, Query, QueryError};
use ptx_tree_syntax::{ShapeCache, SyntaxError, Tree};

/// Runs one [`Query`] on text after text.
pub struct Searcher<'q> {
    query: &'q Query,
    cache: ShapeCache<()>,
}

/// How many matches a text has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Count {
    /// The number.
    pub matches: usize,
    /// The places that did not parse.
    pub errors: Vec<SyntaxError>,
}

impl<'q> Searcher<'q> {
    pub(crate) fn new(query: &'q Query) -> Self {
        Self {
            query,
            cache: ShapeCache::new(()),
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
        self.query
            .search_tree(text, self.cache.parse(text), &mut NoMeaning)
    }

    /// Counts the matches in `text` without keeping them.
    pub fn count(&mut self, text: &str) -> Result<Count, QueryError> {
        self.query
            .count_in_tree(text, self.cache.parse(text), &mut NoMeaning)
    }
}

impl Query {
    /// The matches in a text that is already parsed. `meaning` answers for [`Query::calls`].
    pub fn search_tree<'a>(
        &'a self,
        text: &'a str,
        tree: Tree<()>,
        meaning: &mut dyn Meaning,
    ) -> Matches<'a> {
        self.run(Document::new(text, tree), meaning, Listed::keeping())
    }

    /// As [`Query::search_tree`], without keeping the matches.
    pub fn count_in_tree(
        &self,
        text: &str,
        tree: Tree<()>,
        meaning: &mut dyn Meaning,
    ) -> Result<Count, QueryError> {
        let matches = self
            .run(Document::new(text, tree), meaning, Listed::default())
            .complete()?;
        Ok(Count {
            matches: matches.count(),
            errors: matches.errors().to_vec(),
        })
    }

    fn run<'a>(
        &'a self,
        document: Document<'a>,
        meaning: &mut dyn Meaning,
        mut listed: Listed,
    ) -> Matches<'a> {
        let mut by_shape = ShapeMatches::default();
        for (index, pattern) in self.patterns.iter().enumerate() {
            let mut search = PatternSearch {
                document: &document,
                pattern,
                machine: Machine::new(&document, pattern, index, meaning),
                by_shape: ShapeMatches::default(),
                listed: &mut listed,
            };
            match search.all() {
                Ok(()) => by_shape.append(search.by_shape),
                Err(runaway) => return Matches::stopped(self, document, explain(runaway, pattern)),
            }
        }
        Matches::new(self, document, by_shape, listed)
    }
}

fn explain(runaway: Runaway, pattern: &Pattern) -> QueryError {
    let message = match runaway {
        Runaway::Steps => {
            "this pattern ran away: it can match the same nodes in too many ways".into()
        }
        Runaway::Matches(most) => {
            format!("this pattern ran away: it has more than {most} matches, which is the limit")
        }
    };
    let help =
        "tie its parts together with `.` or a predicate, and capture less inside repetitions";
    QueryError::new(pattern.span, message).with_help(help)
}

struct PatternSearch<'a> {
    document: &'a Document<'a>,
    pattern: &'a Pattern,
    machine: Machine<'a>,
    by_shape: ShapeMatches,
    listed: &'a mut Listed,
}

impl PatternSearch<'_> {
    fn all(&mut self) -> Result<(), Runaway> {
        let earlier = self.listed.len();
        let mut items_apart = self.pattern.stays_in_node;
        if !self.within_items(items_apart)? {
            items_apart = false;
            self.by_shape = ShapeMatches::default();
            self.listed.truncate(earlier);
            self.within_items(items_apart)?;
        }
        let document = self.document;
        if !items_apart {
            let mut firsts = document
                .first_child(document.root())
                .into_iter()
                .chain(document.braces());
            firsts.try_for_each(|first| self.run_in_place(first, Extent::List))?;
        }
        self.run_in_place(document.root(), Extent::List)?;
        // Meaning is at hand only now.
        if self
            .pattern
            .predicates
            .iter()
            .any(|predicate| predicate.needs_meaning())
        {
            let mut by_shape = std::mem::take(&mut self.by_shape);
            by_shape.arrange(document);
            by_shape.place_all(document, self.pattern, self.machine.meaning, self.listed);
        }
        Ok(())
    }

    /// Searches the lists that lie within an item and, with `items_apart`, each item as a list of
    /// its own. False if that last would change the matches.
    fn within_items(&mut self, items_apart: bool) -> Result<bool, Runaway> {
        let document = self.document;
        let mut is_exact = true;
        let mut lists_by_shape = Vec::with_capacity(document.shapes.len());
        for (id, shape) in document.shapes.iter().enumerate() {
            let lists = self.lists_in(shape, items_apart);
            if shape.form == Form::Holder {
                lists_by_shape.push(lists);
                continue;
            }
            for &node in &lists {
                let first = Cursor {
                    item: shape.sample,
                    node,
                    list: OUTSIDE,
                    depth: 0,
                };
                is_exact &= self.run_within(first, (shape.form == Form::Whole).then_some(id))?;
            }
            lists_by_shape.push(Vec::new());
        }
        for brace in document.braces() {
            let holder = document.holder(brace.list);
            for &node in &lists_by_shape[document.shape_ids()[holder.item as usize] as usize] {
                is_exact &= self.run_within(Cursor { node, ..holder }, None)?;
            }
            if items_apart && self.machine.may_start(brace) {
                is_exact &= self.run_within(brace, None)?;
            }
        }
        Ok(is_exact)
    }

    /// The first node of each list in the shape that a match may start in.
    fn lists_in(&self, shape: &Shape, items_apart: bool) -> Vec<u32> {
        let first_sibling = |node: u32| match self.document.facts(node).parent {
            OUTSIDE => items_apart.then_some(shape.nodes.start),
            parent => Some(parent + 1),
        };
        let may_start = |&node: &u32| {
            self.machine.may_start(Cursor {
                item: shape.sample,
                node,
                list: OUTSIDE,
                depth: 0,
            })
        };
        let mut firsts = Vec::from_iter(
            shape
                .nodes
                .clone()
                .filter(may_start)
                .filter_map(first_sibling),
        );
        firsts.sort_unstable();
        firsts.dedup();
        firsts
    }

    /// False if the next item could have changed the matches.
    fn run_within(&mut self, first: Cursor, shape: Option<usize>) -> Result<bool, Runaway> {
        let (document, pattern) = (self.document, self.pattern);
        self.machine.left_undecided = false;
        match shape {
            Some(shape) => {
                let mut keep = |found: &Found| self.by_shape.add(shape, found, pattern, document);
                self.machine.run(first, Extent::Shape, &mut keep)?;
            }
            None => self.run_in_place(first, Extent::Item)?,
        }
        Ok(!self.machine.left_undecided || document.facts(first.node).parent != OUTSIDE)
    }

    fn run_in_place(&mut self, first: Cursor, extent: Extent) -> Result<(), Runaway> {
        let symbol = |&node: &u32| self.document.facts(node).symbol;
        let mut keep = |found: &Found| {
            self.listed
                .push(&found.matched, found.nodes.iter().map(symbol))
        };
        self.machine.run(first, extent, &mut keep)
    }
}
