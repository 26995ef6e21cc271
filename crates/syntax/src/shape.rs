//! The tree that statements of one shape share, copied out of tree-sitter's.

use super::hole::Hole;
use super::node::{Point, RawNode};
use super::{Field, Kind, MAX_NESTING, Node};
use std::ops::Range;
use tree_sitter::TreeCursor;

/// Work that is done once for each shape.
pub trait Annotate: Sync {
    /// What is kept for each shape.
    type Note: Default + Send + Sync;

    /// The note serves every statement of the shape, so it must not depend on what its holes hold.
    fn annotate(&self, node: Node<'_>) -> Self::Note;
}

/// Keeps nothing.
impl Annotate for () {
    type Note = ();

    fn annotate(&self, _: Node<'_>) {}
}

pub struct Shape<N> {
    pub(super) nodes: Box<[RawNode]>,
    /// Whether the statement's last part is a block, whose braces and statements follow it.
    pub(super) has_body: bool,
    pub note: N,
}

/// A hole, and where its stand-in lies in the text that tree-sitter read.
pub(super) struct StandIn {
    pub hole: Hole,
    pub range: Range<usize>,
}

impl<N: Default> Shape<N> {
    /// A shape that is one token.
    pub(super) fn leaf(kind: Kind, length: u32) -> Self {
        let node = RawNode {
            kind,
            symbol: 0,
            field: Field::None,
            missing: length == 0,
            has_error: length == 0 || kind == Kind::Error,
            size: 1,
            start: Point::default(),
            end: Point {
                fixed: length,
                holes: 0,
            },
        };
        Self {
            nodes: Box::new([node]),
            has_body: false,
            note: N::default(),
        }
    }

    /// Copies the statement under `cursor`. Fails if it nests too deeply, or if a stand-in is
    /// not exactly one token of the kind that its hole promises.
    pub(super) fn copy<A: Annotate<Note = N>>(
        cursor: &mut TreeCursor<'_>,
        text: &str,
        stand_ins: &[StandIn],
        annotator: &A,
    ) -> Option<Self> {
        let mut shifts = Vec::with_capacity(stand_ins.len() + 1);
        shifts.push(0);
        for (index, stand_in) in stand_ins.iter().enumerate() {
            shifts.push(shifts[index] + stand_in.range.len() as u32);
        }
        let base = cursor.node().start_byte();
        let nodes = copy_nodes(cursor, stand_ins, |offset| {
            let holes = stand_ins.partition_point(|stand_in| stand_in.range.end <= offset);
            Point {
                fixed: (offset - base) as u32 - shifts[holes],
                holes: holes as u32,
            }
        })?;
        let statement = Node::root(text, &nodes, &shifts, base as u32);
        Some(Self::of(statement, annotator))
    }

    pub(super) fn of<A: Annotate<Note = N>>(statement: Node<'_>, annotator: &A) -> Self {
        Self {
            nodes: statement.nodes.into(),
            has_body: statement.child(Field::Body).is_some(),
            note: annotator.annotate(statement),
        }
    }
}

/// Leaves the cursor where it was.
fn copy_nodes(
    cursor: &mut TreeCursor<'_>,
    stand_ins: &[StandIn],
    point: impl Fn(usize) -> Point,
) -> Option<Vec<RawNode>> {
    let mut nodes = Vec::with_capacity(cursor.node().descendant_count().min(256));
    let mut ancestors = Vec::with_capacity(8);
    let mut unmatched = stand_ins;
    let damaged = cursor.node().has_error();
    let mut too_deep = false;
    loop {
        let node = cursor.node();
        let (kind, range) = (Kind::of(node), node.byte_range());
        let is_root = nodes.is_empty();
        let field = if is_root {
            Field::None
        } else {
            Field::at(cursor)
        };
        nodes.push(RawNode {
            kind,
            symbol: node.kind_id(),
            field,
            missing: damaged && node.is_missing(),
            has_error: damaged && (node.has_error() || kind == Kind::Error),
            size: 1,
            start: point(range.start),
            end: point(range.end),
        });
        too_deep |= ancestors.len() >= MAX_NESTING;
        if node.child_count() > 0 && field != Field::Body && !too_deep && cursor.goto_first_child()
        {
            ancestors.push(nodes.len() - 1);
            continue;
        }
        if let [next, rest @ ..] = unmatched
            && next.range == range
            && next.hole.admits(kind)
        {
            unmatched = rest;
        }
        loop {
            let Some(&parent) = ancestors.last() else {
                return (unmatched.is_empty() && !too_deep).then_some(nodes);
            };
            if !too_deep && cursor.goto_next_sibling() {
                break;
            }
            cursor.goto_parent();
            ancestors.pop();
            nodes[parent].size = (nodes.len() - parent) as u32;
        }
    }
}
