//! A pattern as a graph of steps, each of which takes one node.
//!
//! Which matches a pattern has depends on how tree-sitter joins its parts: where an anchor next to
//! an optional part applies, or which node a wildcard's pattern starts from. This graph has the
//! same edges, and the property test holds its matches to those of stock tree-sitter.

mod graph;
mod judge;
mod plan;
mod read;
mod scanner;

use crate::document::{Flags, NodeFacts};
use crate::predicate::Predicate;
use ptx_tree_syntax::{Field, Span};

pub(crate) use read::read;

/// The depth of the step that ends a pattern.
pub(crate) const END: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(crate) struct Pattern {
    /// Its place in the query.
    pub span: Span,
    pub steps: Vec<Step>,
    /// In the order in which they are tried on a node.
    pub entries: Vec<Entry>,
    /// Whether it may match nothing, which it then does at every node.
    pub matches_nothing: bool,
    /// The depth of its deepest entry: 0 or 1.
    pub entry_depth: u32,
    pub predicates: Vec<Predicate>,
    /// The predicates that wait for a whole match. The others are some step's `checks`.
    pub final_checks: Vec<usize>,
    /// Whether no match looks at a sibling of the node that it starts from.
    pub stays_in_node: bool,
    pub always_captures: bool,
}

/// A step that a match can start with.
#[derive(Debug)]
pub(crate) struct Entry {
    pub step: u32,
    /// For a start at the child of a wildcard, the wildcard's captures.
    pub parent_captures: Vec<u16>,
    /// Only a pattern of one node starts at the child of an error.
    pub starts_in_errors: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    pub test: NodeTest,
    /// Below the pattern's outermost nodes.
    pub depth: u32,
    pub absent_fields: Vec<Field>,
    pub captures: Vec<u16>,
    /// No named node may be passed over before it.
    pub is_anchored: bool,
    /// No named node may follow it.
    pub is_last: bool,
    /// Where a match goes once this step has taken a node.
    pub moves: Vec<Move>,
    /// Whether, having taken a node, it also tries the later siblings.
    pub tries_all: bool,
    /// Whether every match captures exactly one node under a name that this step gives. Matches
    /// that differ in that node never compete, so each can be followed alone.
    pub forks: bool,
    /// The predicates that can be tested when this step has taken its node.
    pub checks: Vec<usize>,
    /// A predicate that ties something in this step's node to an earlier capture.
    pub join: Option<Join>,
    /// Steps that must take a later sibling.
    pub later_needs: Vec<u32>,
}

/// What a step asks of the node itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeTest {
    /// The grammar's number for the kind, or 0 for any.
    pub symbol: u16,
    pub flags: Flags,
    pub field: Field,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Move {
    pub step: u32,
    /// The step must take the very next node, named or not.
    pub is_strict: bool,
    /// The step's anchor has nothing to hold on to, since the optional part before it is absent.
    pub ignores_anchor: bool,
    /// Only if no named node follows the one just taken.
    pub needs_last: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Join {
    pub predicate: usize,
    /// The capture that is made before the step.
    pub known: u16,
    /// What may make the other capture.
    pub sought: Vec<NodeTest>,
}

impl Default for NodeTest {
    fn default() -> Self {
        Self {
            symbol: 0,
            flags: Flags::SOUND_KIND,
            field: Field::None,
        }
    }
}

impl NodeTest {
    #[inline]
    pub fn passes(self, node: &NodeFacts) -> bool {
        (self.symbol == node.symbol || self.symbol == 0)
            && node.flags.contains(self.flags)
            && (self.field == node.field || self.field == Field::None)
    }
}

impl Pattern {
    #[inline]
    pub fn step(&self, index: u32) -> &Step {
        &self.steps[index as usize]
    }

    /// Whether some path from the step `from`, through steps that are `passable`, comes to the end
    /// or to a step that is shallower than `floor`.
    pub fn can_rise(&self, from: u32, floor: u32, mut passable: impl FnMut(u32) -> bool) -> bool {
        if !passable(from) {
            return false;
        }
        let mut is_seen = vec![false; self.steps.len()];
        let mut pending = vec![from];
        while let Some(step) = pending.pop() {
            for next in &self.step(step).moves {
                let depth = self.step(next.step).depth;
                if depth == END || depth < floor {
                    return true;
                }
                if !std::mem::replace(&mut is_seen[next.step as usize], true) && passable(next.step)
                {
                    pending.push(next.step);
                }
            }
        }
        false
    }
}
