//! `division-in-loop`

use crate::{Report, Subject};
use ptx_isa_table::{Opcode, Type};
use ptx_tree_analysis::data::DefId;
use ptx_tree_records::Instruction;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let divisions = subject.indices(is_integer_division);
    let Some(analysis) = divisions.first().and_then(|_| subject.analysis()) else {
        return;
    };
    let (data, flow) = (analysis.data(), analysis.data().flow());
    for index in divisions {
        let instruction = flow.instructions()[index];
        let Some(around) = flow.blocks()[data.block_at(index)].innermost_loop else {
            continue;
        };
        let read = |operand| {
            let mut mentions = instruction.item().mentions().iter();
            data.read_at(index, mentions.position(|it| it.operand == Some(operand))?)
        };
        let is_inside = |it: DefId| {
            data.block_of(it)
                .is_some_and(|block| flow.loop_contains(around, block))
        };
        // ptxas multiplies in place of a constant divisor, and hoists what does not change.
        let Some(divisor) = read(2).filter(|&it| analysis.value(it).as_constant().is_none()) else {
            continue;
        };
        if !is_inside(divisor) && !read(1).is_some_and(is_inside) {
            continue;
        }
        let finding = report.at(
            instruction,
            "an integer division runs on every trip of a loop",
        );
        finding.cost = flow.loops()[around].depth.into();
        finding.note("divisor", analysis.expression(analysis.value(divisor)));
        finding.help(match is_inside(divisor) {
            false => "the divisor does not change: make it a constant or a power of two, or multiply by its precomputed reciprocal",
            true => "keep the quotient and the remainder as counters, or make the divisor a power of two",
        });
    }
}

fn is_integer_division(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode(), Opcode::Div | Opcode::Rem)
        && !matches!(instruction.types(), [Type::F32 | Type::F64])
}
