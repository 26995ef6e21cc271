//! The code with which `sinf` and its kin reduce a huge argument. It keeps an array in local
//! memory, is inlined at every call, and all but never runs.

use crate::Subject;
use ptx_isa_table::Opcode;
use ptx_isa_table::effect::Memory;
use ptx_tree_analysis::Analysis;
use ptx_tree_analysis::data::{DataFlow, Origin};
use ptx_tree_records::{Instruction, OperandKind};

/// The lowest word of the bits of 2/π, by which an unrolled reduction multiplies first.
const TWO_OVER_PI: u32 = 0x3C43_9041;
/// In the names of the tables of those bits.
const TABLE: &str = "i2opi";
/// In the name of the reduction for doubles, which is not inlined.
const ROUTINE: &str = "trig_reduction_slowpath";

/// For each block, whether it runs only after such a reduction has begun.
pub fn blocks<'m>(subject: &Subject<'_, 'm>, analysis: &Analysis<'m>) -> Vec<bool> {
    let (data, flow) = (analysis.data(), analysis.data().flow());
    let reads_table = |index| {
        let mut variables = analysis
            .accesses(index)
            .filter_map(|access| access.variable);
        variables.any(|variable| variable.name().contains(TABLE))
    };
    let is_marker = |index: usize| match flow.instructions()[index] {
        it if it.opcode() == Opcode::Ld => reads_table(index),
        it if it.opcode() == Opcode::Call => it
            .call()
            .is_some_and(|it| it.callee.as_str().contains(ROUTINE)),
        _ => constants(data, index).any(|constant| constant as u32 == TWO_OVER_PI),
    };
    let may_mark = |it: Instruction<'_>| match it.opcode() {
        Opcode::Ld => it
            .memory()
            .all(|it| matches!(it.space, Memory::Global | Memory::Const | Memory::Generic)),
        Opcode::Mul | Opcode::Mad => it.types().iter().all(|ty| !ty.name().starts_with('f')),
        opcode => opcode == Opcode::Call,
    };
    let mut is_slow = vec![false; flow.blocks().len()];
    for index in subject.indices(may_mark) {
        is_slow[data.block_at(index)] |= is_marker(index);
    }
    for &block in data.dominators().preorder() {
        is_slow[block] |= data
            .dominators()
            .parent(block)
            .is_some_and(|it| is_slow[it]);
    }
    is_slow
}

/// The bits of the constants that an instruction has as operands, or in registers that a `mov` set.
pub fn constants<'a>(data: &'a DataFlow<'_>, index: usize) -> impl Iterator<Item = u64> + 'a {
    let instructions = data.flow().instructions();
    let moves = data
        .reads(index)
        .filter_map(|read| match data.origin(read) {
            Origin::Instruction(writer) if data.merged(read).is_empty() => {
                Some(instructions[writer])
            }
            _ => None,
        });
    let moves = moves.filter(|writer| writer.opcode() == Opcode::Mov);
    let operands = std::iter::once(instructions[index])
        .chain(moves)
        .flat_map(Instruction::operands);
    operands.filter_map(|operand| match operand.kind() {
        OperandKind::Constant(constant) => {
            constant.as_u64().or(constant.as_f64().map(f64::to_bits))
        }
        _ => None,
    })
}
