//! `local-memory`

use super::slow_paths;
use crate::{Report, Subject};
use ptx_isa_table::effect::{Direction, Memory};
use ptx_tree_records::Instruction;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let indices = subject.accesses_in(Memory::Local);
    let Some(analysis) = indices.first().and_then(|_| subject.analysis()) else {
        return;
    };
    let accesses = indices.iter().flat_map(|&index| analysis.accesses(index));
    let accesses = Vec::from_iter(accesses.filter(|access| access.space == Memory::Local));
    if accesses.is_empty() {
        return;
    }
    let (data, is_slow) = (analysis.data(), slow_paths::blocks(subject, analysis));
    let calls = subject.matching(|it| it.call().is_some());
    let passes_buffers = calls.into_iter().any(takes_local_buffer);
    for access in accesses {
        let is_indexed = access.variable.is_some() && access.fixed_offset().is_none();
        let is_argument = passes_buffers && !is_indexed && access.direction == Direction::Write;
        if is_argument || is_slow[data.block_at(access.instruction)] {
            continue;
        }
        let (message, help) = match is_indexed {
            true => (
                "an array that is indexed at run time lives in local memory, not in registers",
                "index it by constants, unrolling its loops, or move it to shared memory",
            ),
            false => (
                "a variable lives in local memory, not in registers",
                "inline the function that gets its address, or pass it by value",
            ),
        };
        let instruction = data.flow().instructions()[access.instruction];
        let Some(finding) = report.costly(instruction, message, is_indexed.into()) else {
            continue;
        };
        finding
            .note("address", analysis.expression(access.address))
            .help(help);
        if let Some(bytes) = access.variable.and_then(|variable| variable.size()) {
            finding.note(
                "note",
                format!("the frame has {bytes} bytes for each thread"),
            );
        }
    }
}

/// `printf` gets its arguments in local memory, and some routines of the math library a result.
fn takes_local_buffer(instruction: Instruction<'_>) -> bool {
    let callee = instruction.call().map(|call| call.callee.as_str());
    callee.is_some_and(|name| name == "vprintf" || name.starts_with("__internal_"))
}
