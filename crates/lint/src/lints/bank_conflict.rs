//! `bank-conflict`

use super::evidence::{note_address, verb};
use crate::{Report, Subject};
use foldhash::HashMap;
use ptx_isa_table::effect::Memory;
use ptx_tree_analysis::Access;

const WORD: i64 = 4;
/// Fewer ways than this are often all that padding or a swizzle leaves.
const MANY_WAYS: u32 = 4;
/// Threads that are closer than this are not in different rows of an array.
const SHORTEST_ROW: i64 = 64;
/// The banks repeat after this many bytes, so more padding does nothing new.
const ALL_BANKS: i64 = 128;
/// Threads that are further apart are in no one array of shared memory.
const LONGEST_ROW: i64 = 1 << 24;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let indices = subject.accesses_in(Memory::Shared);
    let Some(analysis) = indices.first().and_then(|_| subject.analysis()) else {
        return;
    };
    for access in indices.iter().flat_map(|&index| analysis.accesses(index)) {
        let Some(ways) = access.bank_ways().map(|it| it.least).filter(|&it| it > 1) else {
            continue;
        };
        if ways < MANY_WAYS && access.stride().is_none() {
            continue;
        }
        let message = format!(
            "{ways} threads of a warp {} one bank",
            verb(access.direction)
        );
        let instruction = analysis.data().flow().instructions()[access.instruction];
        if let Some(finding) = report.costly(instruction, message, ways.into()) {
            note_address(finding, analysis, &access);
            finding.help(cure(&access));
        }
    }
}

/// Padding is offered only if the access is then free of conflicts.
fn cure(access: &Access<'_, '_>) -> String {
    let unit = access.bytes.map_or(WORD, i64::from).max(WORD);
    let padded = |row: i64| {
        let first = access.offsets()?.iter().map(|&(_, offset)| offset).min()?;
        let moved = |pad| {
            move |offset: i64| offset.saturating_add(offset.saturating_sub(first) / row * pad)
        };
        let mut pads = (unit..ALL_BANKS).step_by(unit as usize);
        let pad = pads.find(|&pad| access.bank_ways_if(moved(pad)) == Some(1))?;
        Some(format!("pad each row from {row} to {} bytes", row + pad))
    };
    match row_bytes(access)
        .filter(|&row| row >= SHORTEST_ROW.max(2 * unit))
        .and_then(padded)
    {
        Some(cure) => cure,
        None if access.stride().is_some() => {
            "give neighbouring threads neighbouring elements".into()
        }
        None => "pad the rows, or XOR each column with its row".into(),
    }
}

/// The commonest distance between neighbouring threads, of those that are more than an element.
fn row_bytes(access: &Access<'_, '_>) -> Option<i64> {
    let mut counts = HashMap::<i64, u32>::default();
    for pair in access.offsets()?.windows(2) {
        let distance = pair[1].1.checked_sub(pair[0].1)?.checked_abs()?;
        if distance > i64::from(access.bytes?) && distance < LONGEST_ROW {
            *counts.entry(distance).or_default() += 1;
        }
    }
    let commonest = counts
        .into_iter()
        .max_by_key(|&(distance, count)| (count, distance));
    commonest.map(|(distance, _)| distance)
}
