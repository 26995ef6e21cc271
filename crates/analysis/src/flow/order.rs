//! An order of blocks in which one pass meets a block after what leads to it.

use super::{BasicBlock, Loop};
use crate::lists::Lists;

#[derive(Clone, Debug)]
pub(super) struct Order {
    pub blocks: Vec<usize>,
    /// By block.
    pub ranks: Vec<usize>,
    /// By loop: the rank after its last block.
    pub loop_ends: Vec<usize>,
}

impl Order {
    pub fn of(blocks: &[BasicBlock<'_>], loops: &[Loop]) -> Self {
        let forward = reverse_postorder(blocks);
        // A header stands for its whole loop among the members of the loop around it.
        let headed = |block: usize| {
            blocks[block]
                .innermost_loop
                .filter(|&it| loops[it].header == block)
        };
        let owner = |block: usize| {
            headed(block).map_or(blocks[block].innermost_loop, |it| loops[it].parent)
        };
        let pairs = forward
            .iter()
            .map(|&block| (owner(block).unwrap_or(loops.len()), block));
        let members = Lists::grouped(loops.len() + 1, pairs);

        let mut order = Self {
            blocks: Vec::with_capacity(forward.len()),
            ranks: vec![usize::MAX; blocks.len()],
            loop_ends: vec![0; loops.len() + 1],
        };
        let mut open = vec![(loops.len(), members.get(loops.len()).iter())];
        while let Some((current, rest)) = open.last_mut() {
            let Some(&block) = rest.next() else {
                order.loop_ends[*current] = order.blocks.len();
                open.pop();
                continue;
            };
            order.ranks[block] = order.blocks.len();
            order.blocks.push(block);
            open.extend(headed(block).map(|inner| (inner, members.get(inner).iter())));
        }
        order
    }
}

/// Branches are followed before the next block, which keeps to source order where that will do.
fn reverse_postorder(blocks: &[BasicBlock<'_>]) -> Vec<usize> {
    let mut finished = Vec::with_capacity(blocks.len());
    let mut seen = vec![false; blocks.len()];
    let mut path = Vec::from_iter(blocks.first().map(|entry| (0, entry.successors.iter())));
    while let Some((block, edges)) = path.last_mut() {
        match edges.find(|edge| !edge.back && !seen[edge.to]) {
            Some(edge) => {
                seen[edge.to] = true;
                path.push((edge.to, blocks[edge.to].successors.iter()));
            }
            None => {
                finished.push(*block);
                path.pop();
            }
        }
    }
    finished.reverse();
    finished
}
