//! Basic blocks and the edges between them.

use super::{Loop, loops, split};
use foldhash::HashMap;
use ptx_tree_records::{Declaration, Function, Instruction, Label, Module, Name, Statement};
use std::ops::Range;

/// The control-flow graph of one function. Blocks and loops are known by their indices.
#[derive(Clone, Debug)]
pub struct ControlFlow<'m> {
    instructions: Vec<Instruction<'m>>,
    blocks: Vec<BasicBlock<'m>>,
    loops: Vec<Loop>,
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
}

impl<'m> ControlFlow<'m> {
    /// The graph of a function; empty if it has no body. A branch to a label that does not exist
    /// gives no edge.
    pub fn of(function: Function<'m>) -> Self {
        Self::of_statements(
            function
                .body()
                .into_iter()
                .flat_map(|body| body.all_statements()),
        )
    }

    /// The graph of the instructions that are in no function, as those of a fragment.
    pub fn of_fragment(module: &'m Module<'m>) -> Self {
        Self::of_statements(module.statements().flat_map(|statement| {
            let nested = match statement {
                Statement::Block(block) => Some(block.all_statements()),
                _ => None,
            };
            std::iter::once(statement).chain(nested.into_iter().flatten())
        }))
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
        let item = instruction.item().index;
        let index = self
            .instructions
            .binary_search_by_key(&item, |it| it.item().index)
            .ok()?;
        self.blocks.get(
            self.blocks
                .partition_point(|block| block.instructions.end <= index),
        )
    }

    /// How many loops are around a block.
    pub fn loop_depth(&self, block: &BasicBlock<'_>) -> u32 {
        block
            .innermost_loop
            .map_or(0, |index| self.loops[index].depth)
    }

    fn of_statements(statements: impl Iterator<Item = Statement<'m>>) -> Self {
        let mut instructions = Vec::new();
        // For each label, the instruction that follows it.
        let mut places = HashMap::default();
        for statement in statements {
            match statement {
                Statement::Instruction(instruction) => instructions.push(instruction),
                Statement::Label(label) => drop(places.insert(label, instructions.len())),
                _ => {}
            }
        }
        let mut blocks = split::blocks(&instructions, &places);
        let loops = loops::find(&mut blocks);
        Self {
            instructions,
            blocks,
            loops,
        }
    }
}
