//! Dominators and post-dominators, by Lengauer and Tarjan's method. The iterative method of the
//! graph libraries is quadratic on a kernel whose branches all lead to one exit.

use super::ControlFlow;
use crate::lists::Lists;

const NONE: u32 = u32::MAX;

/// A tree of the reachable blocks, in which every path to a block passes those above it.
#[derive(Clone, Debug)]
pub struct Dominators {
    /// By block. The root is an extra node after the blocks.
    parents: Vec<u32>,
    /// By block: the places in `preorder` of it and all below it.
    spans: Vec<(u32, u32)>,
    preorder: Vec<usize>,
}

impl Dominators {
    /// For paths from the entry.
    pub fn of(flow: &ControlFlow<'_>) -> Self {
        let entry = flow
            .order()
            .first()
            .map(|&block| (flow.blocks().len(), block));
        Self::of_edges(flow.blocks().len(), entry.into_iter().chain(edges(flow)))
    }

    /// For paths to an exit. A loop that never ends is taken to exit from its last block.
    pub fn post(flow: &ControlFlow<'_>) -> Self {
        let root = flow.blocks().len();
        let mut exits = Vec::new();
        let mut ends = vec![false; root];
        let real = flow
            .order()
            .iter()
            .filter(|&&block| flow.blocks()[block].exits);
        for &block in real.chain(flow.order().iter().rev()) {
            if ends[block] && !flow.blocks()[block].exits {
                continue;
            }
            exits.push((root, block));
            let mut pending = vec![block];
            while let Some(block) = pending.pop() {
                if !std::mem::replace(&mut ends[block], true) {
                    pending.extend(flow.predecessors(block));
                }
            }
        }
        let reversed = edges(flow).map(|(from, to)| (to, from));
        Self::of_edges(root, exits.iter().copied().chain(reversed))
    }

    /// The nearest other block that dominates `block`.
    #[inline]
    pub fn parent(&self, block: usize) -> Option<usize> {
        Some(self.parents[block] as usize).filter(|&parent| parent < self.parents.len() - 1)
    }

    /// Whether `above` dominates `below`, as each reachable block does itself.
    #[inline]
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let (start, end) = self.spans[above];
        (start..end).contains(&self.spans[below].0)
    }

    /// How many blocks it dominates.
    pub fn count_below(&self, block: usize) -> usize {
        (self.spans[block].1 - self.spans[block].0) as usize
    }

    /// The reachable blocks, each directly followed by those that it dominates.
    pub fn preorder(&self) -> &[usize] {
        &self.preorder[1..]
    }

    fn of_edges(root: usize, edges: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let successors =
            Lists::grouped(root + 1, edges.clone().map(|(from, to)| (from, to as u32)));
        let search = Search::from(root, &successors);
        let number = |node: usize| search.numbers[node];
        let count = search.nodes.len();
        let sources = Lists::grouped(
            count,
            edges.map(|(from, to)| (number(to) as usize, number(from))),
        );
        let above = immediate_dominators(&search.parents, &sources);

        let mut sizes = vec![1; count];
        for node in (1..count).rev() {
            sizes[above[node] as usize] += sizes[node];
        }
        let mut tree = Self {
            parents: vec![NONE; root + 1],
            spans: vec![(NONE, NONE); root + 1],
            preorder: vec![root; count],
        };
        let mut next_place = vec![1; count];
        for node in 1..count {
            let (block, parent) = (search.nodes[node] as usize, above[node] as usize);
            let place = next_place[parent];
            next_place[parent] += sizes[node];
            next_place[node] = place + 1;
            tree.parents[block] = search.nodes[parent];
            tree.spans[block] = (place, place + sizes[node]);
            tree.preorder[place as usize] = block;
        }
        tree
    }
}

fn edges<'a>(flow: &'a ControlFlow<'_>) -> impl Iterator<Item = (usize, usize)> + Clone + 'a {
    let from = |&block: &usize| {
        flow.blocks()[block]
            .successors
            .iter()
            .map(move |edge| (block, edge.to))
    };
    flow.order().iter().flat_map(from)
}

/// A depth-first search, which numbers nodes as it meets them.
struct Search {
    /// By node.
    numbers: Vec<u32>,
    /// By number.
    nodes: Vec<u32>,
    parents: Vec<u32>,
}

impl Search {
    fn from(root: usize, successors: &Lists<u32>) -> Self {
        let mut search = Self {
            numbers: vec![NONE; root + 1],
            nodes: Vec::new(),
            parents: Vec::new(),
        };
        let mut pending = vec![(root as u32, 0)];
        while let Some((node, parent)) = pending.pop() {
            if search.numbers[node as usize] == NONE {
                let number = search.nodes.len() as u32;
                search.numbers[node as usize] = number;
                search.nodes.push(node);
                search.parents.push(parent);
                pending.extend(
                    successors
                        .get(node as usize)
                        .iter()
                        .map(|&next| (next, number)),
                );
            }
        }
        search
    }
}

/// All nodes are numbers of a [`Search`].
fn immediate_dominators(parents: &[u32], sources: &Lists<u32>) -> Vec<u32> {
    let count = parents.len();
    let mut forest = Forest {
        ancestors: parents.to_vec(),
        semidominators: Vec::from_iter(0..count as u32),
        best: Vec::from_iter(0..count as u32),
        path: Vec::new(),
    };
    let mut above = vec![0; count];
    // Linked lists of the nodes that have each node for their semidominator.
    let (mut first, mut next) = (vec![NONE; count], vec![NONE; count]);
    for node in (0..count).rev() {
        let mut waiting = first[node] as usize;
        while waiting < count {
            let best = forest.least_above(waiting, node);
            let is_final = forest.semidominators[best] as usize == node;
            above[waiting] = if is_final { node } else { best } as u32;
            waiting = next[waiting] as usize;
        }
        for &source in sources.get(node) {
            let best = forest.least_above(source as usize, node);
            forest.semidominators[node] =
                forest.semidominators[node].min(forest.semidominators[best]);
        }
        next[node] = std::mem::replace(
            &mut first[forest.semidominators[node] as usize],
            node as u32,
        );
    }
    for node in 1..count {
        if above[node] != forest.semidominators[node] {
            above[node] = above[above[node] as usize];
        }
    }
    above
}

/// The part of the search tree that has been processed, with paths compressed.
struct Forest {
    ancestors: Vec<u32>,
    semidominators: Vec<u32>,
    best: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// Of `node` and its ancestors after `current`, the one with the least semidominator.
    fn least_above(&mut self, node: usize, current: usize) -> usize {
        let mut top = node;
        while self.ancestors[top] as usize > current {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            let rank = |node: usize| self.semidominators[self.best[node] as usize];
            if rank(top) < rank(below) {
                self.best[below] = self.best[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.best[node] as usize
    }
}
