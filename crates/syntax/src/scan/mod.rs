//! Cuts text into likely statements and finds those of one shape.
//!
//! Nothing here gives text a meaning. A wrong cut yields a shape that the grammar refuses, and
//! that text is then parsed as it stands. What must be right is each hole: it has to be a whole
//! token of its kind, whatever its digits are.

mod cut;
mod lines;
mod loose;
pub(super) mod tokens;

pub use loose::{Token, TokenKind};

use super::hole::Hole;
use super::node::RawNode;
use super::tree::{Item, Layout};
use super::{Kind, Node};
use hashbrown::HashTable;
use lines::LineCache;
use std::hash::BuildHasher;
use std::ops::Range;

pub(super) struct Scan {
    pub items: Vec<Item>,
    pub layouts: Vec<Layout>,
    pub shifts: Vec<u32>,
    pub proposals: Proposals,
    /// By shape.
    firsts: Vec<Item>,
}

/// The distinct shapes of a text. A key is the statement with a marker byte for each hole.
#[derive(Default)]
pub(super) struct Proposals {
    bytes: Vec<u8>,
    keys: Vec<Range<usize>>,
    ids: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
}

impl Proposals {
    pub(super) fn keys(&self) -> impl Iterator<Item = &[u8]> {
        self.keys.iter().map(|range| &self.bytes[range.clone()])
    }

    /// The id of the key that was appended to `bytes` from `start` on.
    fn intern(&mut self, start: usize) -> u32 {
        let Self {
            bytes,
            keys,
            ids,
            hasher,
        } = self;
        let key_of = |&id: &u32| &bytes[keys[id as usize].clone()];
        let hash = hasher.hash_one(&bytes[start..]);
        if let Some(&id) = ids.find(hash, |id| key_of(id) == &bytes[start..]) {
            bytes.truncate(start);
            return id;
        }
        let id = keys.len() as u32;
        ids.insert_unique(hash, id, |id| hasher.hash_one(key_of(id)));
        keys.push(start..bytes.len());
        id
    }
}

pub(super) fn scan(text: &str) -> Scan {
    let bytes = text.as_bytes();
    let mut scan = Scan {
        items: Vec::with_capacity(bytes.len() / 16),
        layouts: Vec::new(),
        shifts: vec![0],
        proposals: Proposals::default(),
        firsts: Vec::new(),
    };
    let mut lines = LineCache::default();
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
        let key = &mut self.proposals.bytes;
        let (key_start, shifts) = (key.len(), self.shifts.len() as u32);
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
        let shape = self.proposals.intern(key_start);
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
