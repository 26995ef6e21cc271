//! Basic blocks and the edges between them.

use super::{Loop, loops};
use crate::isa::Opcode;
use crate::{
    Declaration, Directive, DirectiveKind, Function, Instruction, Label, Module, Statement,
};
use foldhash::HashMap;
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
    /// Its part of [`ControlFlow::instructions`]; empty only at the end of the function.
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

    /// The blocks in source order. The first is the entry.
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
        let item = instruction.item.index;
        let index = self
            .instructions
            .binary_search_by_key(&item, |it| it.item.index)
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
        let mut blocks = split(&instructions, &places);
        let loops = loops::find(&mut blocks);
        Self {
            instructions,
            blocks,
            loops,
        }
    }
}

fn split<'m>(
    instructions: &[Instruction<'m>],
    places: &HashMap<Label<'m>, usize>,
) -> Vec<BasicBlock<'m>> {
    let mut starts: Vec<(usize, Option<Label<'m>>)> = Vec::new();
    let mut jumps = Vec::new();
    starts.extend((!instructions.is_empty()).then_some((0, None)));
    for (index, &instruction) in instructions.iter().enumerate() {
        if !ends_block(instruction) {
            continue;
        }
        starts.extend((index + 1 < instructions.len()).then_some((index + 1, None)));
        for label in targets(instruction) {
            if let Some(&place) = places.get(&label) {
                starts.push((place, Some(label)));
                jumps.push((index, place));
            }
        }
    }
    starts.sort_unstable_by_key(|&(place, label)| {
        (place, label.map_or(u32::MAX, |label| label.0.index))
    });
    starts.dedup_by_key(|(place, _)| *place);
    jumps.sort_unstable();
    jumps.dedup();

    let mut jumps = jumps.into_iter().peekable();
    let block = |(index, &(start, label)): (usize, &(usize, Option<Label<'m>>))| {
        let next = starts.get(index + 1);
        let end = next.map_or(instructions.len(), |&(place, _)| place);
        let last = instructions[start..end].last().copied();
        let last = last.filter(|&last| ends_block(last));
        let edge = |to, kind| Edge {
            to,
            kind,
            back: false,
        };
        let kind = match last.map(Instruction::opcode) {
            Some(Opcode::Brx) => EdgeKind::Table,
            _ => EdgeKind::Branch,
        };
        let mut successors = Vec::new();
        while let Some((_, place)) = jumps.next_if(|&(from, _)| from < end) {
            successors.push(edge(starts.partition_point(|start| start.0 < place), kind));
        }
        let goes_on = last.is_none_or(|last| last.guard().is_some());
        successors.extend((goes_on && next.is_some()).then(|| edge(index + 1, EdgeKind::Next)));
        BasicBlock {
            label,
            instructions: start..end,
            successors,
            exits: last.is_some_and(leaves) || goes_on && next.is_none(),
            ..BasicBlock::default()
        }
    };
    starts.iter().enumerate().map(block).collect()
}

fn leaves(instruction: Instruction<'_>) -> bool {
    matches!(
        instruction.opcode(),
        Opcode::Ret | Opcode::Exit | Opcode::Trap
    )
}

fn ends_block(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode(), Opcode::Bra | Opcode::Brx) || leaves(instruction)
}

fn targets(branch: Instruction<'_>) -> Vec<Label<'_>> {
    let last = branch.operands().last();
    // The operand's kind is not asked for, since that would look the name up twice.
    let name = last.filter(|operand| operand.syntax().kind().is_name());
    match name.and_then(|name| branch.scope().resolve(name.text())) {
        Some(Declaration::Label(label)) => vec![label],
        Some(Declaration::Directive(list)) => listed_labels(list),
        _ => Vec::new(),
    }
}

fn listed_labels(list: Directive<'_>) -> Vec<Label<'_>> {
    let DirectiveKind::BranchTargets(_, targets) = list.kind() else {
        return Vec::new();
    };
    let label = |name: &str| match list.scope().resolve(name)? {
        Declaration::Label(label) => Some(label),
        _ => None,
    };
    let mut labels = Vec::new();
    for (name, count) in targets {
        let stem = name.as_str();
        match count {
            None => labels.extend(label(stem)),
            // Stopping at the first gap bounds the work by the labels that exist.
            Some(count) => labels.extend((0..count).map_while(|n| label(&format!("{stem}{n}")))),
        }
    }
    labels
}
