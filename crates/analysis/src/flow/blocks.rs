//! Basic blocks and the edges between them.

use super::order::Order;
use super::split::Destination;
use super::{Loop, loops, split};
use crate::lists::Lists;
use foldhash::HashMap;
use ptx_tree_records::{Declaration, Function, Instruction, Label, Module, Name, Statement};
use std::ops::Range;
use std::sync::OnceLock;

/// The control-flow graph of one function. Blocks and loops are known by their indices.
#[derive(Clone, Debug)]
pub struct ControlFlow<'m> {
    instructions: Vec<Instruction<'m>>,
    blocks: Vec<BasicBlock<'m>>,
    loops: Vec<Loop>,
    predecessors: OnceLock<Lists<usize>>,
    order: OnceLock<Order>,
}

/// Instructions that run one after another. A guard on other than a branch, `ret`, `exit` or
/// `trap` does not end a block, nor does a call, nor a label that nothing branches to.
#[derive(Clone, Debug, Default)]
pub struct BasicBlock<'m> {
    /// The first of its labels that is branched to.
    pub label: Option<Label<'m>>,
    /// The `.branchtargets` list that this empty block stands for. The `brx.idx` that share a list
    /// all lead to its block, which spares an edge from each to every target.
    pub table: Option<Name<'m>>,
    /// Its part of [`ControlFlow::instructions`]; empty for a label at the end of the function.
    pub instructions: Range<usize>,
    /// Where control goes next: the targets of its branch, then the next block.
    pub successors: Vec<Edge>,
    /// Whether control can leave the function at its end.
    pub exits: bool,
    /// Whether a path leads here from the entry. Other blocks are in no loop.
    pub reachable: bool,
    /// The innermost loop that it is in.
    pub innermost_loop: Option<usize>,
}

/// A way out of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Edge {
    /// The block that it leads to.
    pub to: usize,
    /// Why control takes it.
    pub kind: EdgeKind,
    /// Whether it returns to the header of a loop.
    pub back: bool,
}

/// Why control takes an [`Edge`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    /// The block has no branch, or its guard fails.
    Next,
    /// A `bra`.
    Branch,
    /// A `brx.idx`: one edge for each distinct target.
    Table,
}

impl<'m> BasicBlock<'m> {
    /// The name of its label or table, where that is declared.
    pub fn name(&self) -> Option<Name<'m>> {
        self.label
            .map(|label| Declaration::Label(label).name())
            .or(self.table)
    }

    /// The blocks that it leads to, each once.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        // Only the last edge, to the next block, can repeat another.
        let edges = match self.successors.split_last() {
            Some((last, rest)) if rest.iter().any(|edge| edge.to == last.to) => rest,
            _ => &self.successors,
        };
        edges.iter().map(|edge| edge.to)
    }
}

impl<'m> ControlFlow<'m> {
    /// The graph of a function; empty if it has no body. A branch to a label that does not exist
    /// gives no edge.
    pub fn of(function: Function<'m>) -> Self {
        Self::resolved_by(function, split::destination)
    }

    /// The same, for a caller that knows already what each branch names.
    pub(crate) fn resolved_by(function: Function<'m>, destination: impl Destination<'m>) -> Self {
        let statements = function.body().into_iter();
        let statements = statements.flat_map(|body| body.all_statements());
        Self::of_statements(statements, function.item().extent().len(), destination)
    }

    /// The graph of the instructions that are in no function, as those of a fragment.
    pub fn of_fragment(module: &'m Module<'m>) -> Self {
        let statements = module.statements().flat_map(|statement| {
            let nested = match statement {
                Statement::Block(block) => Some(block.all_statements()),
                _ => None,
            };
            std::iter::once(statement).chain(nested.into_iter().flatten())
        });
        Self::of_statements(statements, 0, split::destination)
    }

    /// Every instruction, in source order.
    pub fn instructions(&self) -> &[Instruction<'m>] {
        &self.instructions
    }

    /// The blocks in source order, then those of shared tables. The first is the entry.
    pub fn blocks(&self) -> &[BasicBlock<'m>] {
        &self.blocks
    }

    /// The loops, each after the one around it.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// The instructions of a block.
    pub fn instructions_of(&self, block: &BasicBlock<'_>) -> &[Instruction<'m>] {
        &self.instructions[block.instructions.clone()]
    }

    /// The block that holds an instruction of this graph.
    pub fn block_of(&self, instruction: Instruction<'_>) -> Option<&BasicBlock<'m>> {
        self.blocks.get(self.block_at(self.index_of(instruction)?))
    }

    /// An instruction's place in [`ControlFlow::instructions`].
    pub fn index_of(&self, instruction: Instruction<'_>) -> Option<usize> {
        let item = |instruction: &Instruction<'_>| instruction.item().index;
        self.instructions
            .binary_search_by_key(&item(&instruction), item)
            .ok()
    }

    /// The block that holds the instruction at `index`.
    pub fn block_at(&self, index: usize) -> usize {
        self.blocks
            .partition_point(|block| block.instructions.end <= index)
    }

    /// The reachable blocks that lead to `block`, ascending and each once.
    pub fn predecessors(&self, block: usize) -> &[usize] {
        let lists = self.predecessors.get_or_init(|| {
            let reachable = self
                .blocks
                .iter()
                .enumerate()
                .filter(|(_, block)| block.reachable);
            let edges =
                reachable.flat_map(|(from, block)| block.targets().map(move |to| (to, from)));
            Lists::grouped(self.blocks.len(), edges)
        });
        lists.get(block)
    }

    /// The reachable blocks, each loop's together and its header first. Every edge leads forward
    /// in it, but for back edges and side entries of irreducible loops.
    pub fn order(&self) -> &[usize] {
        &self.ordered().blocks
    }

    /// A block's place in [`ControlFlow::order`]; `usize::MAX` if it is unreachable.
    #[inline]
    pub fn rank(&self, block: usize) -> usize {
        self.ordered().ranks[block]
    }

    /// The part of [`ControlFlow::order`] that a loop takes, with the loops inside it.
    #[inline]
    pub fn loop_ranks(&self, index: usize) -> Range<usize> {
        self.rank(self.loops[index].header)..self.ordered().loop_ends[index]
    }

    /// Whether a block is in the loop at `index`, at any depth.
    #[inline]
    pub fn loop_contains(&self, index: usize, block: usize) -> bool {
        self.loop_ranks(index).contains(&self.rank(block))
    }

    /// The loop whose header is `block`.
    #[inline]
    pub fn loop_headed_by(&self, block: usize) -> Option<usize> {
        self.blocks[block]
            .innermost_loop
            .filter(|&index| self.loops[index].header == block)
    }

    #[inline]
    fn ordered(&self) -> &Order {
        self.order
            .get_or_init(|| Order::of(&self.blocks, &self.loops))
    }

    /// How many loops are around a block.
    pub fn loop_depth(&self, block: &BasicBlock<'_>) -> u32 {
        block
            .innermost_loop
            .map_or(0, |index| self.loops[index].depth)
    }

    fn of_statements(
        statements: impl Iterator<Item = Statement<'m>>,
        expected: usize,
        destination: impl Destination<'m>,
    ) -> Self {
        let mut instructions = Vec::with_capacity(expected);
        // For each label, the instruction that follows it.
        let mut places = HashMap::default();
        statements.for_each(|statement| match statement {
            Statement::Instruction(instruction) => instructions.push(instruction),
            Statement::Label(label) => drop(places.insert(label, instructions.len())),
            _ => {}
        });
        let mut blocks = split::blocks(&instructions, &places, destination);
        let loops = loops::find(&mut blocks);
        Self {
            instructions,
            blocks,
            loops,
            predecessors: OnceLock::new(),
            order: OnceLock::new(),
        }
    }
}
