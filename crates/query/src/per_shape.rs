//! Matches that follow from a shape, and so are found once and placed in each of its statements.

use crate::document::{Document, Flags};
use crate::machine::Found;
use crate::matches::Listed;
use crate::meaning::NoMeaning;
use crate::pattern::Pattern;
use crate::{Match, Meaning, source_order};
use ptx_tree_syntax::Span;
use smallvec::SmallVec;

#[derive(Default)]
pub(crate) struct ShapeMatches {
    all: Vec<ShapeMatch>,
    /// Once arranged: by shape, where its matches start.
    starts: Vec<usize>,
}

pub(crate) struct ShapeMatch {
    shape: usize,
    /// As it is in the shape's sample.
    pub sample: Match,
    /// Of each capture, or else of the node that it started from: the index in its statement.
    nodes: SmallVec<[u32; 4]>,
    /// The pattern's predicates whose answers differ between statements.
    open_predicates: Box<[usize]>,
}

impl ShapeMatches {
    /// Keeps a match unless the text that all statements of the shape share fails a predicate.
    pub fn add(&mut self, shape: usize, found: &Found, pattern: &Pattern, document: &Document<'_>) {
        let captures = &found.matched.captures;
        let varies = |index: u16| {
            let mut nodes = captures
                .iter()
                .zip(&found.nodes)
                .filter(|(it, _)| it.index == u32::from(index));
            nodes.any(|(_, &node)| !document.facts(node).flags.contains(Flags::FIXED_TEXT))
        };
        let mut open_predicates = Vec::new();
        for (index, predicate) in pattern.predicates.iter().enumerate() {
            if predicate.needs_meaning() || predicate.captures().any(varies) {
                open_predicates.push(index);
            } else if !predicate.holds(captures, document.text, &mut NoMeaning) {
                return;
            }
        }
        open_predicates.sort_by_key(|&index| pattern.predicates[index].needs_meaning());
        let nodes = found
            .nodes
            .iter()
            .chain(captures.is_empty().then_some(&found.origin));
        self.all.push(ShapeMatch {
            shape,
            sample: found.matched.clone(),
            nodes: nodes
                .map(|node| node - document.shapes[shape].nodes.start)
                .collect(),
            open_predicates: open_predicates.into(),
        });
    }

    pub fn append(&mut self, mut other: Self) {
        self.all.append(&mut other.all);
    }

    /// Sorts them, which [`ShapeMatches::of`] needs.
    pub fn arrange(&mut self, document: &Document<'_>) {
        self.all.sort_by(|a, b| {
            a.shape
                .cmp(&b.shape)
                .then_with(|| source_order(&a.sample, &b.sample))
        });
        self.starts = vec![0; document.shapes.len() + 1];
        self.all
            .iter()
            .for_each(|each| self.starts[each.shape + 1] += 1);
        for shape in 0..document.shapes.len() {
            self.starts[shape + 1] += self.starts[shape];
        }
    }

    #[inline]
    pub fn of(&self, shape: u32) -> &[ShapeMatch] {
        &self.all[self.starts[shape as usize]..self.starts[shape as usize + 1]]
    }

    /// Each item with each match that it may have, in source order.
    pub fn by_item<'a>(
        &'a self,
        document: &'a Document<'_>,
    ) -> impl Iterator<Item = (u32, &'a ShapeMatch)> {
        let shapes = if self.all.is_empty() {
            &[]
        } else {
            document.shape_ids()
        };
        (0..)
            .zip(shapes)
            .flat_map(|(item, &shape)| self.of(shape).iter().map(move |each| (item, each)))
    }

    /// Places and lists the matches, which are all of one pattern.
    pub fn place_all(
        &self,
        document: &Document<'_>,
        pattern: &Pattern,
        meaning: &mut dyn Meaning,
        listed: &mut Listed,
    ) {
        let mut found = Match::default();
        self.by_item(document).for_each(|(item, each)| {
            if each.place(document, item, pattern, meaning, &mut found) {
                let first = document.shapes[each.shape].nodes.start;
                listed.push(
                    &found,
                    each.nodes
                        .iter()
                        .map(|node| document.facts(first + node).symbol),
                );
            }
        });
    }
}

impl ShapeMatch {
    pub fn always_holds(&self) -> bool {
        self.open_predicates.is_empty()
    }

    /// Writes this match in `item` to `found`. False if a predicate fails there.
    #[inline]
    pub fn place(
        &self,
        document: &Document<'_>,
        item: u32,
        pattern: &Pattern,
        meaning: &mut dyn Meaning,
        found: &mut Match,
    ) -> bool {
        let statement = document.tree.node(document.text, item);
        found.pattern = self.sample.pattern;
        found.span = statement.at(self.nodes[0]).span();
        found.captures.clear();
        for (capture, &node) in self.sample.captures.iter().zip(&self.nodes) {
            let span = statement.at(node).span();
            found.span = Span::cover(found.span, span);
            found.captures.push(crate::Capture { span, ..*capture });
        }
        let mut predicates = self
            .open_predicates
            .iter()
            .map(|&index| &pattern.predicates[index]);
        predicates.all(|predicate| predicate.holds(&found.captures, document.text, meaning))
    }
}
