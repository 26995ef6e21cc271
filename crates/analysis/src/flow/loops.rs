//! The loops of a graph, by Havlak's method with Ramalingam's bound on irreducible edges.

use super::BasicBlock;
use crate::lists::Lists;
use smallvec::SmallVec;

/// A cycle of basic blocks, with the cycles that share its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Loop {
    /// The block where control enters; for an irreducible loop, the first of several.
    pub header: usize,
    /// The loop around it.
    pub parent: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Whether control can also enter elsewhere than at the header.
    pub irreducible: bool,
}

/// Sets of blocks, each known by one member.
struct Sets(Vec<usize>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn absorb(&mut self, into: usize, set: usize) {
        self.0[set] = into;
    }
}

/// A depth-first search from the entry.
struct Search {
    preorder: Vec<usize>,
    /// For each block, the sources of the edges that return to it from below.
    latches: Lists<usize>,
    /// Every other edge, listed under the nearest common ancestor of its ends.
    edges_below: Lists<(usize, usize)>,
}

impl Search {
    fn of(blocks: &mut [BasicBlock<'_>]) -> Self {
        let (mut preorder, mut latches) = (Vec::with_capacity(blocks.len()), Vec::new());
        let mut edges_below = Vec::with_capacity(2 * blocks.len());
        preorder.push(0);
        // A finished block joins its parent, so each set is known by a block on the path.
        let mut ancestors = Sets::new(blocks.len());
        let mut path = vec![(0, 0)];
        blocks[0].reachable = true;
        while let Some((from, edge)) = path.pop() {
            let Some(to) = blocks[from].successors.get(edge).map(|edge| edge.to) else {
                if let Some(&(parent, _)) = path.last() {
                    ancestors.absorb(parent, from);
                }
                continue;
            };
            path.push((from, edge + 1));
            if !std::mem::replace(&mut blocks[to].reachable, true) {
                preorder.push(to);
                edges_below.push((from, (from, to)));
                path.push((to, 0));
            } else if ancestors.find(to) == to {
                blocks[from].successors[edge].back = true;
                latches.push((to, from));
            } else {
                edges_below.push((ancestors.find(to), (from, to)));
            }
        }
        Self {
            preorder,
            latches: Lists::grouped(blocks.len(), latches.iter().copied()),
            edges_below: Lists::grouped(blocks.len(), edges_below.iter().copied()),
        }
    }
}

/// The loops, outer before inner. Marks reachable blocks, back edges and each block's loop.
pub(super) fn find(blocks: &mut [BasicBlock<'_>]) -> Vec<Loop> {
    if blocks.is_empty() {
        return Vec::new();
    }
    let search = Search::of(blocks);
    // Each loop found is collapsed into its header.
    let mut collapsed = Sets::new(blocks.len());
    let mut sources = vec![SmallVec::<[usize; 2]>::new(); blocks.len()];
    let mut header_around = vec![None; blocks.len()];
    // How far up the search tree an edge into a block, or into its loop, comes from.
    let mut entered_from = vec![usize::MAX; blocks.len()];
    let mut irreducible = vec![false; blocks.len()];
    for (rank, &ancestor) in search.preorder.iter().enumerate().rev() {
        for &(_, to) in search.edges_below.get(ancestor) {
            entered_from[to] = rank;
        }
    }
    for (rank, &header) in search.preorder.iter().enumerate().rev() {
        for &(from, to) in search.edges_below.get(header) {
            sources[collapsed.find(to)].push(from);
        }
        let mut pending = search.latches.get(header).to_vec();
        while let Some(block) = pending.pop() {
            let member = collapsed.find(block);
            if member != header {
                collapsed.absorb(header, member);
                header_around[member] = Some(header);
                irreducible[header] |= entered_from[member] < rank;
                entered_from[header] = entered_from[header].min(entered_from[member]);
                pending.extend(sources[member].drain(..));
            }
        }
    }

    let mut loops: Vec<Loop> = Vec::new();
    for &block in &search.preorder {
        let parent = header_around[block].and_then(|header| blocks[header].innermost_loop);
        blocks[block].innermost_loop = parent;
        if !search.latches.get(block).is_empty() {
            blocks[block].innermost_loop = Some(loops.len());
            loops.push(Loop {
                header: block,
                parent,
                depth: parent.map_or(1, |parent| loops[parent].depth + 1),
                irreducible: irreducible[block],
            });
        }
    }
    loops
}
