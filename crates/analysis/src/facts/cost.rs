//! What one access costs a warp, from the addresses of its lanes.

use crate::threads::{MAX_WARPS, ThreadSet, WARP, lanes};
use crate::values::{Algebra, Value, VectorId};
use foldhash::HashMap;
use smallvec::SmallVec;

pub(super) const SECTOR: i64 = 32;
const BANKS: usize = 32;
const WORD: i64 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Measure {
    Sectors,
    BankWays,
}

impl Measure {
    /// Moving every address by a multiple of this changes nothing.
    pub fn period(self) -> i64 {
        match self {
            Self::Sectors => SECTOR,
            Self::BankWays => WORD,
        }
    }
}

/// An access whose addresses are all known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub measure: Measure,
    pub vector: VectorId,
    /// Less than the measure's period.
    pub offset: u8,
    pub bytes: u32,
    pub threads: ThreadSet,
}

/// Unrolled code repeats a few patterns many times.
#[derive(Default)]
pub(crate) struct Costs {
    by_warp: HashMap<Pattern, [u16; MAX_WARPS]>,
    strides: HashMap<(VectorId, ThreadSet), Option<i64>>,
}

impl Costs {
    pub(super) fn by_warp(&mut self, algebra: &Algebra<'_>, pattern: Pattern) -> &[u16; MAX_WARPS] {
        self.by_warp.entry(pattern).or_insert_with(|| {
            let mut costs = [0; MAX_WARPS];
            let numbers = algebra.vectors.get(pattern.vector);
            for (warp, mask) in pattern.threads.warps() {
                let start =
                    |lane: usize| numbers[warp * WARP + lane].wrapping_add(pattern.offset.into());
                costs[warp] = match pattern.measure {
                    Measure::Sectors => {
                        units(lanes(mask).map(start), pattern.bytes, SECTOR).len() as u16
                    }
                    Measure::BankWays => warp_bank_ways(mask, start, pattern.bytes),
                };
            }
            costs
        })
    }

    /// The bytes from each lane's address to the next's, if that is one number.
    pub(super) fn stride(
        &mut self,
        algebra: &Algebra<'_>,
        address: Value,
        threads: ThreadSet,
    ) -> Option<i64> {
        *self
            .strides
            .entry((address.vector, threads))
            .or_insert_with(|| {
                let (numbers, mut stride) = (algebra.vectors.get(address.vector), None);
                for (warp, mask) in threads.warps() {
                    for (lane, next) in lanes(mask).zip(lanes(mask).skip(1)) {
                        let distance =
                            numbers[warp * WARP + next].wrapping_sub(numbers[warp * WARP + lane]);
                        let steps = (next - lane) as i64;
                        if stride.get_or_insert(distance / steps).wrapping_mul(steps) != distance {
                            return None;
                        }
                    }
                }
                stride
            })
    }
}

/// The distinct units of `size` bytes that the accesses touch.
fn units(starts: impl Iterator<Item = i64>, bytes: u32, size: i64) -> SmallVec<[i64; 2 * WARP]> {
    let (shift, mut units) = (size.ilog2(), SmallVec::<[i64; 2 * WARP]>::new());
    for start in starts {
        for unit in start >> shift..(start.wrapping_add(i64::from(bytes) - 1) >> shift) + 1 {
            units.push(unit);
        }
    }
    units.sort_unstable();
    units.dedup();
    units
}

/// For the lanes in `mask`, each of which touches `bytes` from its `start`.
pub(super) fn warp_bank_ways(mask: u32, start: impl Fn(usize) -> i64, bytes: u32) -> u16 {
    // A phase serves 128 bytes: a warp, a half or a quarter.
    let size = WARP / (bytes as usize / 4).clamp(1, WARP);
    let phases = (0..WARP)
        .step_by(size)
        .map(|first| crate::threads::first_lanes(size) << first);
    phases
        .map(|phase| bank_ways(lanes(mask & phase).map(&start), bytes))
        .max()
        .unwrap_or(0)
}

fn bank_ways(starts: impl Iterator<Item = i64>, bytes: u32) -> u16 {
    let mut words = [0; BANKS];
    units(starts, bytes, WORD)
        .into_iter()
        .for_each(|word| words[word as usize % BANKS] += 1);
    words.into_iter().max().unwrap_or(0)
}
