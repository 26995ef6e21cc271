//! `uncoalesced-access`

use super::evidence::{VECTOR_BYTES, note_address, verb};
use crate::{Report, Subject};
use foldhash::HashMap;
use ptx_isa_table::effect::Memory;
use ptx_tree_analysis::Access;

/// A thread may take this much in a row: the cache keeps the sectors for its next instructions.
const LONGEST_OWN_RUN: u64 = 32;
/// Misalignment, or a few active threads, waste fewer sectors than this.
const FEWEST_WASTED: u32 = 4;
/// Rows of unknown length waste at least this factor. Tiles of matrices waste less.
const SCALED_WASTE: u32 = 4;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let indices = subject.accesses_in(Memory::Global);
    let Some(analysis) = indices.first().and_then(|_| subject.analysis()) else {
        return;
    };
    let accesses = indices.iter().flat_map(|&index| analysis.accesses(index));
    let accesses = Vec::from_iter(accesses.filter(|access| access.space == Memory::Global));
    let mut neighbours = HashMap::<_, Vec<i64>>::default();
    let key = |access: &Access<'_, '_>| (access.address.split_constant().1, access.direction);
    for access in &accesses {
        let offsets = neighbours.entry(key(access)).or_default();
        offsets.push(access.address.split_constant().0);
    }
    for offsets in neighbours.values_mut() {
        offsets.sort_unstable();
        offsets.dedup();
    }
    for access in &accesses {
        let Some((sectors, ideal)) = waste(access, &neighbours[&key(access)]) else {
            continue;
        };
        let message = format!(
            "the threads of a warp {} {sectors} sectors of global memory, where {ideal} would do",
            verb(access.direction)
        );
        let instruction = analysis.data().flow().instructions()[access.instruction];
        if let Some(finding) = report.costly(instruction, message, (100 * sectors / ideal).into()) {
            note_address(finding, analysis, access);
            finding.help(cure(access));
        }
    }
}

/// The sectors that it touches and those that it needs, if the difference is worth a warning.
/// `offsets` are those of the accesses that differ from it only by a constant.
fn waste(access: &Access<'_, '_>, offsets: &[i64]) -> Option<(u32, u32)> {
    let (ideal, bytes) = (access.ideal_sectors().filter(|&it| it > 0)?, access.bytes?);
    let (sectors, factor) = match access.sectors() {
        Some(sectors) => (sectors.least, 2),
        None => (access.scaled_rows()?, SCALED_WASTE),
    };
    if sectors < factor * ideal || sectors < ideal + FEWEST_WASTED {
        return None;
    }
    // The other fields of a thread's structure, or the rest of its vector, use the same sectors.
    let own = access.address.split_constant().0;
    let used_within = |reach: u64| {
        let start = offsets.partition_point(|&it| it < own && own.abs_diff(it) >= reach);
        let near = offsets[start..]
            .iter()
            .take_while(|it| it.abs_diff(own) < reach);
        near.count() as u64 * u64::from(bytes)
    };
    let stride = access.stride().map(i64::unsigned_abs);
    let is_dense = match stride.filter(|&stride| stride <= LONGEST_OWN_RUN) {
        Some(stride) => 2 * used_within(stride) > stride,
        None => {
            let useful = used_within(VECTOR_BYTES.into()).min(VECTOR_BYTES.into());
            u64::from(sectors * bytes) < 2 * u64::from(ideal) * useful
        }
    };
    (!is_dense).then_some((sectors, ideal))
}

fn cure(access: &Access<'_, '_>) -> String {
    const SWAP: &str =
        "let `threadIdx.x` index the innermost dimension, or go through shared memory";
    match access.stride().map(i64::unsigned_abs) {
        Some(stride @ ..=LONGEST_OWN_RUN) => {
            format!("threads are {stride} bytes apart: give each field an array of its own")
        }
        Some(stride) => format!("threads are {stride} bytes apart: {SWAP}"),
        None if access.sectors().is_none() => format!("threads are whole rows apart: {SWAP}"),
        None => SWAP.to_owned(),
    }
}
