//! `unvectorized-access`

use super::evidence::{VECTOR_BYTES, note_address};
use crate::{Report, Subject};
use foldhash::HashMap;
use ptx_isa_table::Opcode;
use ptx_isa_table::effect::{Direction, Memory};
use ptx_tree_analysis::Access;
use ptx_tree_records::Instruction;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let indices = subject.indices(is_plain_and_narrow);
    let Some(analysis) = indices.get(1).and_then(|_| subject.analysis()) else {
        return;
    };
    let (data, mut alike) = (analysis.data(), HashMap::<_, Vec<_>>::default());
    let instructions = data.flow().instructions();
    for access in indices.iter().flat_map(|&index| analysis.accesses(index)) {
        let index = access.instruction;
        let guard = instructions[index].guard();
        let guard = guard.map(|guard| (data.read_at(index, 0), guard.negated));
        let (_, base) = access.address.split_constant();
        let key = (
            data.block_at(index),
            guard,
            access.direction,
            access.bytes,
            base,
        );
        if access.space == Memory::Global {
            alike.entry(key).or_default().push(access);
        }
    }
    let mut runs = Vec::new();
    for mut accesses in alike.into_values().filter(|all| all.len() > 1) {
        accesses.sort_by_key(|access| access.address.split_constant().0);
        accesses.dedup_by_key(|access| access.address);
        let mut rest = &accesses[..];
        while let Some(first) = rest.first() {
            let length = run_length(rest);
            runs.extend(length.map(|length| (*first, length as u32)));
            rest = &rest[length.unwrap_or(1)..];
        }
    }
    runs.sort_by_key(|(first, _)| first.instruction);
    for (first, length) in runs {
        let bytes = first.bytes.unwrap_or_default();
        let (what, whole) = (
            if first.direction == Direction::Read {
                "loads"
            } else {
                "stores"
            },
            length * bytes,
        );
        let message = format!("{length} neighbouring {what} could be one of {whole} bytes");
        if let Some(finding) =
            report.costly(instructions[first.instruction], message, length.into())
        {
            note_address(finding, analysis, &first);
            finding.help(format!(
                "access them as one type that is aligned to {whole} bytes, such as `{}`",
                match whole {
                    16 => "float4",
                    8 => "float2",
                    _ => "uchar4",
                }
            ));
        }
    }
}

fn is_plain_and_narrow(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode(), Opcode::Ld | Opcode::St)
        && instruction.memory_order().is_none()
        && instruction
            .memory()
            .all(|it| matches!(it.space, Memory::Global | Memory::Generic))
        && instruction
            .bits_moved()
            .is_some_and(|bits| bits < 8 * VECTOR_BYTES)
}

/// How many of the first accesses one aligned vector could replace.
fn run_length(accesses: &[Access<'_, '_>]) -> Option<usize> {
    let (first, bytes) = (accesses[0], accesses[0].bytes.filter(|&it| it > 0)?);
    let offset = |access: &Access<'_, '_>| access.address.split_constant().0;
    let is_next =
        |pair: &&[Access<'_, '_>]| offset(&pair[1]).abs_diff(offset(&pair[0])) == bytes.into();
    let most = (VECTOR_BYTES / bytes) as usize;
    let adjacent = 1 + accesses
        .windows(2)
        .take(most - 1)
        .take_while(is_next)
        .count();
    // One load serves a whole warp whose threads all want the same.
    if adjacent == 1 || first.stride() == Some(0) {
        return None;
    }
    let length = (1 << adjacent.ilog2()).min(first.alignment() / bytes);
    (length > 1 && length * bytes >= 4).then_some(length as usize)
}
