//! The loops of a graph, by Havlak's method with Ramalingam's bound on irreducible edges.

use super::BasicBlock;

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
    latches: Vec<Vec<usize>>,
    /// Every other edge, listed under the nearest common ancestor of its ends.
    edges_below: Vec<Vec<(usize, usize)>>,
}

impl Search {
    fn of(blocks: &mut [BasicBlock<'_>]) -> Self {
        let mut search = Self {
            preorder: vec![0],
            latches: vec![Vec::new(); blocks.len()],
            edges_below: vec![Vec::new(); blocks.len()],
        };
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
                search.preorder.push(to);
                search.edges_below[from].push((from, to));
                path.push((to, 0));
            } else if ancestors.find(to) == to {
                blocks[from].successors[edge].back = true;
                search.latches[to].push(from);
            } else {
                search.edges_below[ancestors.find(to)].push((from, to));
            }
        }
        search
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
    let mut sources = vec![Vec::new(); blocks.len()];
    let mut header_around = vec![None; blocks.len()];
    // How far up the search tree an edge into a block, or into its loop, comes from.
    let mut entered_from = vec![usize::MAX; blocks.len()];
    let mut irreducible = vec![false; blocks.len()];
    for (rank, &ancestor) in search.preorder.iter().enumerate().rev() {
        for &(_, to) in &search.edges_below[ancestor] {
            entered_from[to] = rank;
        }
    }
    for (rank, &header) in search.preorder.iter().enumerate().rev() {
        for &(from, to) in &search.edges_below[header] {
            sources[collapsed.find(to)].push(from);
        }
        let mut pending = search.latches[header].clone();
        while let Some(block) = pending.pop() {
            let member = collapsed.find(block);
            if member != header {
                collapsed.absorb(header, member);
                header_around[member] = Some(header);
                irreducible[header] |= entered_from[member] < rank;
                entered_from[header] = entered_from[header].min(entered_from[member]);
                pending.append(&mut sources[member]);
            }
        }
    }

    let mut loops: Vec<Loop> = Vec::new();
    for &block in &search.preorder {
        let parent = header_around[block].and_then(|header| blocks[header].innermost_loop);
        blocks[block].innermost_loop = parent;
        if !search.latches[block].is_empty() {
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
