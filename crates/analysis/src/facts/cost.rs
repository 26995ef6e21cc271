//! What one access costs a warp, from the addresses of its lanes.

use crate::threads::{MAX_WARPS, ThreadSet, WARP, first_lanes, lanes};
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
    fn period(self) -> i64 {
        match self {
            Self::Sectors => SECTOR,
            Self::BankWays => WORD,
        }
    }
}

/// An access whose addresses are known but for an offset that each warp shares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    measure: Measure,
    vector: VectorId,
    /// The offset is this plus a multiple of `step`.
    least_offset: u8,
    step: u8,
    bytes: u32,
    threads: ThreadSet,
}

impl Pattern {
    /// The known part of `address` alone decides its lowest `known_bits`.
    pub fn new(
        measure: Measure,
        (address, known_bits): (Value, u8),
        bytes: u32,
        threads: ThreadSet,
    ) -> Self {
        let step = 1 << known_bits.min(measure.period().ilog2() as u8);
        Self {
            measure,
            vector: address.vector,
            least_offset: address.constant as u8 & (step - 1),
            step,
            bytes,
            threads,
        }
    }

    /// Those within a period. An access is aligned to its size, or it faults.
    fn offsets(&self, numbers: &[i64]) -> Vec<i64> {
        let period = self.measure.period();
        let all = (i64::from(self.least_offset)..period).step_by(self.step.into());
        let first = self.threads.iter().next().map_or(0, |it| numbers[it]);
        let is_aligned =
            |offset: &i64| offset.wrapping_add(first) % i64::from(self.bytes).min(period) == 0;
        match Vec::from_iter(all.clone().filter(is_aligned)) {
            aligned if aligned.is_empty() => all.collect(),
            aligned => aligned,
        }
    }

    fn costs(&self, numbers: &[i64]) -> CostRange {
        let (offsets, mut range) = (self.offsets(numbers), CostRange::default());
        let mut latest = None;
        for (warp, mask) in self.threads.warps() {
            let own = &numbers[warp * WARP..];
            // Most warps do what the one before does, a little further on.
            if let Some((other, _)) = latest.filter(|&(other, its_mask)| {
                its_mask == mask && self.is_moved(own, &numbers[other * WARP..], mask)
            }) {
                range.least[warp] = range.least[other];
                continue;
            }
            latest = Some((warp, mask));
            range.least[warp] = u16::MAX;
            for &offset in &offsets {
                let start = |lane: usize| own[lane].wrapping_add(offset);
                let cost = match self.measure {
                    Measure::Sectors => {
                        units(lanes(mask).map(start), self.bytes, SECTOR).len() as u16
                    }
                    Measure::BankWays => warp_bank_ways(mask, start, self.bytes),
                };
                range.least[warp] = range.least[warp].min(cost);
                range.most = range.most.max(cost);
            }
        }
        range
    }

    /// Whether the lanes of two warps are all the same number of periods apart.
    fn is_moved(&self, one: &[i64], other: &[i64], mask: u32) -> bool {
        let distance = |lane: usize| one[lane].wrapping_sub(other[lane]);
        let first = distance(mask.trailing_zeros() as usize);
        first % self.measure.period() == 0 && lanes(mask).all(|lane| distance(lane) == first)
    }
}

/// What an access costs over all the offsets that it may have.
#[derive(Clone, Copy, Default)]
pub(super) struct CostRange {
    /// By warp.
    pub least: [u16; MAX_WARPS],
    pub most: u16,
}

impl CostRange {
    /// For an access that is one of the two.
    pub fn or(self, other: Self) -> Self {
        Self {
            least: std::array::from_fn(|warp| self.least[warp].min(other.least[warp])),
            most: self.most.max(other.most),
        }
    }
}

/// Unrolled code repeats a few patterns many times.
#[derive(Default)]
pub(crate) struct Costs {
    ranges: HashMap<Pattern, CostRange>,
    strides: HashMap<(VectorId, ThreadSet), Option<i64>>,
}

impl Costs {
    pub(super) fn range(&mut self, algebra: &Algebra<'_>, pattern: Pattern) -> CostRange {
        let costs = |pattern: &Pattern| pattern.costs(algebra.vectors.get(pattern.vector));
        *self.ranges.entry(pattern).or_insert_with_key(costs)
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
    let size = WARP / (bytes as usize / WORD as usize).clamp(1, WARP);
    let phases = (0..WARP)
        .step_by(size)
        .map(|first| first_lanes(size) << first);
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
