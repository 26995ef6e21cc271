//! Builds a [`Tree`] from the scan and the grammar's verdicts, and parses the rest as it stands.

use super::bounded::is_sound;
use super::doubts::{Doubts, with_continuations};
use super::flatten::flatten;
use super::shape::{Annotate, Shape};
use super::tree::Braces;
use super::{
    Budget, Kind, MAX_NESTING, MAX_TEXT_BYTES, ShapeCache, SyntaxError, SyntaxErrorKind, Tree,
};
use crate::Span;
use std::ops::Range;
use std::sync::Arc;

/// Recovery is slow even where it does not stall, so it is given up after more errors than this,
/// once it has read [`SAMPLE_BYTES`].
const MAX_ERRORS: usize = 1000;
const SAMPLE_BYTES: usize = 256 << 10;
/// Text that recovery skips counts as an error for every so many bytes.
const SKIPPED_BYTES_PER_ERROR: usize = 128;

impl<A: Annotate> ShapeCache<A> {
    /// The statements of `text`, which may be damaged.
    pub fn parse(&mut self, text: &str) -> Tree<A::Note> {
        let mut tree = Tree::default();
        if text.len() > MAX_TEXT_BYTES {
            tree.errors.push(SyntaxError {
                span: Span::at(0),
                kind: SyntaxErrorKind::TooLarge,
            });
            return tree;
        }
        let mut scan = super::scan::scan(text);
        let refused = Arc::new(Shape::leaf(Kind::Error, 0));
        let verdicts = self.judge(text, &mut scan).into_iter();
        tree.shapes = verdicts
            .map(|shape| shape.unwrap_or_else(|| Arc::clone(&refused)))
            .collect();
        (tree.items, tree.layouts, tree.shifts) = (scan.items, scan.layouts, scan.shifts);
        for layout in &mut tree.layouts {
            layout.kind = tree.shapes[layout.shape as usize].nodes[0].kind;
        }
        let doubts = link(&mut tree, text, true);
        if !doubts.is_empty() {
            let parser = self.parser.get_or_insert_with(super::parser);
            let doubts = with_continuations(doubts, &tree, text, |it| is_sound(parser, it));
            self.reparse(&mut tree, text, &doubts);
        }
        tree
    }

    /// Replaces each range of items by what tree-sitter makes of its text.
    fn reparse(&mut self, tree: &mut Tree<A::Note>, text: &str, doubts: &[Range<usize>]) {
        let scanned = std::mem::take(&mut tree.items);
        let offset = |item: usize| {
            scanned
                .get(item)
                .map_or(text.len(), |item| item.start as usize)
        };
        let mut budget = Budget::default();
        let (mut recovering, mut bytes_read, mut found, mut done) = (true, 0, 0, 0);
        for doubt in doubts {
            tree.items.extend_from_slice(&scanned[done..doubt.start]);
            done = doubt.end;
            if !recovering {
                continue;
            }
            let mut range = offset(doubt.start)..offset(doubt.end);
            let mut read = |tree: &mut _, range| {
                flatten(
                    tree,
                    text,
                    range,
                    self.parser.get_or_insert_with(super::parser),
                    &self.annotator,
                    &mut budget,
                )
            };
            let is_refused =
                |&item: &usize| tree.layouts[scanned[item].layout as usize].kind == Kind::Error;
            let first_refused = offset(doubt.clone().find(is_refused).unwrap_or(doubt.end));
            let sample = first_refused..text.floor_char_boundary(first_refused + SAMPLE_BYTES);
            if sample.end + SAMPLE_BYTES < range.end {
                let mut trial = Tree::default();
                if read(&mut trial, sample.clone()) && damage(&trial, 0, 0, text) > MAX_ERRORS {
                    (range.end, recovering) = (sample.end, false);
                }
            }
            bytes_read += range.len();
            let (earlier_items, earlier_errors) = (tree.len(), tree.errors.len());
            let finished = read(tree, range.clone());
            found += damage(tree, earlier_items, earlier_errors, text);
            if !finished {
                recovering = false;
            } else if !recovering || (bytes_read > SAMPLE_BYTES && found > MAX_ERRORS) {
                let span = Span::at(range.end as u32);
                tree.errors.push(SyntaxError {
                    span,
                    kind: SyntaxErrorKind::TooDamaged,
                });
                recovering = false;
            }
        }
        tree.items.extend_from_slice(&scanned[done..]);
        link(tree, text, false);
    }
}

/// Counts the errors from an item and an error on. Binary data and other languages make few and
/// long ones, so stray bytes and skipped text count too.
fn damage<N>(tree: &Tree<N>, first_item: u32, first_error: usize, text: &str) -> usize {
    let skipped = (first_item..tree.len()).filter(|&item| tree.kind(item) == Kind::Error);
    let skipped_bytes: usize = skipped.map(|item| tree.node(text, item).text().len()).sum();
    let stray_bytes = |error: &SyntaxError| {
        text[error.span.range()]
            .matches(char::REPLACEMENT_CHARACTER)
            .count()
    };
    let errors = tree.errors[first_error..].iter();
    errors.map(|error| 1 + stray_bytes(error)).sum::<usize>()
        + skipped_bytes / SKIPPED_BYTES_PER_ERROR
}

/// Pairs braces. With `scanned`, also gives headers the length of their bodies, and returns the
/// runs of top-level items that hold a refused shape or an unpaired brace.
fn link<N>(tree: &mut Tree<N>, text: &str, scanned: bool) -> Vec<Range<usize>> {
    let mut doubts = Doubts::default();
    let mut open: Vec<usize> = Vec::new();
    tree.blocks.clear();
    tree.functions.clear();
    for item in 0..tree.len() {
        match tree.kind(item) {
            Kind::Function => tree.functions.push(item),
            Kind::OpenBrace => {
                let parent = open.last().map(|&block| block as u32);
                open.push(tree.blocks.len());
                tree.blocks.push(Braces {
                    open: item,
                    close: tree.len() - 1,
                    parent,
                });
                if scanned && open.len() > MAX_NESTING {
                    doubts.add(tree, text, item, &open);
                }
            }
            Kind::CloseBrace => match open.pop() {
                Some(block) => {
                    tree.blocks[block].close = item;
                    if scanned {
                        close_body(tree, tree.blocks[block]);
                    }
                    if open.is_empty() {
                        doubts.close(tree.blocks[block]);
                    }
                }
                None => doubts.add_unpaired(tree, text, item),
            },
            Kind::Error if scanned => doubts.add(tree, text, item, &open),
            _ => {}
        }
    }
    if !open.is_empty() {
        doubts.add(tree, text, tree.len() - 1, &open);
    }
    doubts.ranges
}

/// A header's last hole is its body, whose length the scan could not know.
fn close_body<N>(tree: &mut Tree<N>, block: Braces) {
    let Some(header) = tree.header_of(block) else {
        return;
    };
    let layout = tree.layouts[tree.items[header as usize].layout as usize];
    let holes = tree.shapes[layout.shape as usize].nodes[0].end.holes;
    let length = tree.start(block.close) + 1 - tree.start(block.open);
    tree.shifts[(layout.shifts + holes) as usize] += length;
}
