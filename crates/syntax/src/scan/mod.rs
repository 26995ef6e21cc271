//! Cuts text into likely statements and finds those of one shape.
//!
//! Nothing here gives text a meaning. A wrong cut yields a shape that the grammar refuses, and
//! that text is then parsed as it stands. What must be right is each hole: it has to be a whole
//! token of its kind, whatever its digits are.

mod cut;
mod keys;
mod lines;
mod loose;
pub(super) mod tokens;

pub(super) use keys::Keys;
pub use loose::{Token, TokenKind};

use super::hole::Hole;
use super::node::RawNode;
use super::tree::{Item, Layout};
use super::{Kind, Node};
use lines::LineCache;
use std::ops::Range;

pub(super) struct Scan {
    pub items: Vec<Item>,
    pub layouts: Vec<Layout>,
    pub shifts: Vec<u32>,
    /// Those of the distinct shapes.
    pub keys: Keys,
    /// By shape.
    firsts: Vec<Item>,
}

pub(super) fn scan(text: &str) -> Scan {
    let bytes = text.as_bytes();
    // A guess, which spares a small text most regrowing.
    let new_lines = (bytes.len() / 24).min(896);
    let mut scan = Scan {
        items: Vec::with_capacity(bytes.len() / 16),
        layouts: Vec::with_capacity(new_lines),
        shifts: Vec::with_capacity(4 * new_lines),
        keys: Keys::with_capacity(new_lines / 2),
        firsts: Vec::with_capacity(new_lines / 2),
    };
    scan.shifts.push(0);
    let mut lines = LineCache::with_capacity(new_lines);
    let mut holes = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        at = lines.replay(bytes, at, &mut scan.items);
        let (line, first_item) = (at, scan.items.len());
        let mut repeatable = true;
        holes.clear();
        while at < bytes.len() && bytes[at] != b'\n' {
            if tokens::is_space(bytes[at]) {
                at += 1;
                continue;
            }
            let first_hole = holes.len();
            let (end, is_open_header) = cut::statement(bytes, at, &mut holes);
            scan.push(bytes, at..end, &holes[first_hole..]);
            // Its end depends on the next line, and its layout takes the length of any body.
            repeatable &= !is_open_header;
            at = end;
        }
        at += 1;
        if repeatable {
            lines.remember(bytes, line..at, &holes, &scan.items[first_item..]);
        }
    }
    scan
}

impl Scan {
    /// The first statement of a shape that has these nodes.
    pub fn first_of_shape<'a>(
        &'a self,
        shape: usize,
        text: &'a str,
        nodes: &'a [RawNode],
    ) -> Node<'a> {
        let first = self.firsts[shape];
        let shifts = self.layouts[first.layout as usize].shifts;
        Node::root(text, nodes, &self.shifts[shifts as usize..], first.start)
    }

    fn push(&mut self, bytes: &[u8], statement: Range<usize>, holes: &[(Hole, Range<usize>)]) {
        let (key, shifts) = (self.keys.draft(), self.shifts.len() as u32);
        let (mut copied, mut shift) = (statement.start, 0);
        self.shifts.push(0);
        for (hole, range) in holes {
            key.extend_from_slice(&bytes[copied..range.start]);
            key.push(hole.marker());
            copied = range.end;
            shift += range.len() as u32;
            self.shifts.push(shift);
        }
        key.extend_from_slice(&bytes[copied..statement.end]);
        let item = Item {
            start: statement.start as u32,
            layout: self.layouts.len() as u32,
        };
        self.items.push(item);
        let shape = self.keys.finish_draft();
        if shape as usize == self.firsts.len() {
            self.firsts.push(item);
        }
        self.layouts.push(Layout {
            shape,
            shifts,
            kind: Kind::Error,
        });
    }
}
