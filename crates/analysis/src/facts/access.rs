//! One operand's access to memory, for a whole block.

use super::cost::{Costs, Measure, Pattern};
use super::reach::Active;
use crate::Analysis;
use crate::threads::{MAX_WARPS, ThreadSet, WARP, first_lanes, lanes};
use crate::values::{Algebra, Spread, Value};
use ptx_isa_table::StateSpace;
use ptx_isa_table::effect::{Direction, Memory, MemoryEffect};
use ptx_tree_records::Variable;

/// A larger access is a bulk copy, which no warp makes lane by lane.
const MAX_BYTES: u32 = 128;

/// The least and the most that a cost may be, where that depends on a number that is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The worst warp pays at least this in some trip, if all the threads that may run it do.
    pub least: u32,
    /// No warp pays more.
    pub most: u32,
}

impl Bounds {
    /// The cost, if it is certain.
    pub fn exact(self) -> Option<u32> {
        (self.least == self.most).then_some(self.most)
    }
}

/// One operand's access to memory. Its costs are computed when asked for.
#[derive(Clone, Copy)]
pub struct Access<'a, 'm> {
    /// The index of its instruction.
    pub instruction: usize,
    /// The index of the address among the operands.
    pub operand: usize,
    /// The memory; for a generic address, the one that it is known to be in.
    pub space: Memory,
    /// What happens there.
    pub direction: Direction,
    /// The bytes that each thread touches.
    pub bytes: Option<u32>,
    /// Where each thread's bytes start.
    pub address: Value,
    /// The variable that the address is an offset from.
    pub variable: Option<Variable<'m>>,
    active: Active,
    analysis: &'a Analysis<'m>,
}

/// The memory that an address is in.
pub(crate) fn space_of(algebra: &Algebra<'_>, written: Memory, address: Value) -> Memory {
    if written != Memory::Generic {
        return written;
    }
    match algebra.variable(address).and_then(Variable::space) {
        Some(StateSpace::Shared) => Memory::Shared,
        Some(StateSpace::Global) => Memory::Global,
        Some(StateSpace::Local) => Memory::Local,
        Some(StateSpace::Const) => Memory::Const,
        Some(StateSpace::Param) => Memory::Param,
        _ if algebra.pointers_in(address) > 0 => Memory::Global,
        _ => Memory::Generic,
    }
}

impl<'a, 'm> Access<'a, 'm> {
    pub(crate) fn new(
        analysis: &'a Analysis<'m>,
        instruction: usize,
        effect: &MemoryEffect,
    ) -> Self {
        let (program, evaluation) = (&analysis.program, analysis.evaluation());
        let algebra = &mut *analysis.algebra();
        let address = evaluation.part(
            program,
            algebra,
            instruction,
            program.recipe(instruction).operands[effect.operand],
        );
        let (mut active, _) = evaluation.active(program, algebra, instruction);
        active.threads = active.threads & ThreadSet::of_lanes(first_lanes(effect.lanes.into()));
        Self {
            instruction,
            operand: effect.operand,
            space: space_of(algebra, effect.space, address),
            direction: effect.direction,
            bytes: program.bytes(instruction, effect),
            address,
            variable: algebra.variable(address),
            active,
            analysis,
        }
    }

    /// The 32-byte sectors that the worst warp touches, if it is in global memory.
    pub fn sectors(&self) -> Option<Bounds> {
        (self.space == Memory::Global).then(|| self.cost(Measure::Sectors))?
    }

    /// The sectors that the fullest warp would touch if its addresses were consecutive.
    pub fn ideal_sectors(&self) -> Option<u32> {
        let lanes = self
            .active
            .threads
            .warps()
            .map(|(_, lanes)| lanes.count_ones())
            .max()?;
        Some(
            lanes
                .saturating_mul(self.bytes?)
                .div_ceil(super::cost::SECTOR as u32),
        )
    }

    /// The most words that one phase needs from one bank, if it is in shared memory.
    pub fn bank_ways(&self) -> Option<Bounds> {
        (self.space == Memory::Shared).then(|| {
            self.cost(Measure::BankWays)
                .or_else(|| self.seen_bank_ways())
        })?
    }

    /// The bytes from one lane's address to the next's, if that is one number.
    pub fn stride(&self) -> Option<i64> {
        let (algebra, costs) = (
            &mut *self.analysis.algebra(),
            &mut *self.analysis.costs.borrow_mut(),
        );
        let cases = algebra.cases(self.address)?;
        let mut strides = cases
            .into_iter()
            .map(|case| costs.stride(algebra, case, self.active.threads));
        let first = strides.next()??;
        strides.all(|other| other == Some(first)).then_some(first)
    }

    /// Where lanes are a uniform but unknown distance apart, as in `p[%tid.x * n]`: how many
    /// multiples of that distance the worst warp uses.
    pub fn scaled_rows(&self) -> Option<u32> {
        let algebra = self.analysis.algebra();
        let rows = algebra
            .scaled_part(self.address)
            .filter(|_| !self.active.is_picked)?;
        let count = |(warp, mask): (usize, u32)| {
            let row = |lane| algebra.vectors.at(rows, warp * WARP + lane);
            let mut rows = Vec::from_iter(lanes(mask).map(row));
            rows.sort_unstable();
            rows.chunk_by(i64::eq).count() as u32
        };
        self.active.threads.warps().map(count).max()
    }

    /// [`Access::bank_ways`] if each of the [`Access::offsets`] were put through `moved`.
    pub fn bank_ways_if(&self, moved: impl Fn(i64) -> i64) -> Option<u32> {
        let (bytes, algebra) = (self.bytes?, self.analysis.algebra());
        let ways = |(warp, mask): (usize, u32)| {
            let start = |lane| moved(algebra.vectors.at(self.address, warp * WARP + lane));
            super::cost::warp_bank_ways(mask, start, bytes).into()
        };
        let is_known = algebra.spread(self.address.symbolic_part()) <= Spread::Warp;
        (is_known && bytes <= MAX_BYTES).then(|| self.active.threads.warps().map(ways).max())?
    }

    /// Its distance from the start of its variable, if that is one number for every thread.
    pub fn fixed_offset(&self) -> Option<i64> {
        self.analysis.algebra().only_variable(self.address)?;
        self.address.known_part().as_constant()
    }

    /// The largest power of two, up to 256, that every address is known to be a multiple of.
    pub fn alignment(&self) -> u32 {
        let algebra = self.analysis.algebra();
        let known = self.active.threads.iter().fold(0, |any, thread| {
            any | algebra.vectors.at(self.address, thread)
        });
        1 << known
            .trailing_zeros()
            .min(known_bits(&algebra, self.address).into())
            .min(8)
    }

    /// Each thread that may make it, with its address less a part that its warp shares.
    pub fn offsets(&self) -> Option<Vec<(usize, i64)>> {
        let algebra = self.analysis.algebra();
        let offset = |thread| (thread, algebra.vectors.at(self.address, thread));
        (algebra.spread(self.address.symbolic_part()) <= Spread::Warp)
            .then(|| self.active.threads.iter().map(offset).collect())
    }

    /// Whether a byte of some thread's access is one of some thread's `other`; none if that is not
    /// known. Both are taken to be in the same trip of any loop around them.
    pub fn overlaps(&self, other: &Self) -> Option<bool> {
        let is_static = |variable: Variable<'_>| !variable.is_extern();
        let in_two = self
            .variable
            .zip(other.variable)
            .is_some_and(|(a, b)| a != b && (is_static(a) || is_static(b)));
        if in_two
            || self.space != other.space && ![self.space, other.space].contains(&Memory::Generic)
        {
            return Some(false);
        }
        let shared = self.analysis.algebra().spread(self.address.symbolic_part());
        if self.address.symbols != other.address.symbols || shared != Spread::Block {
            return None;
        }
        let (own, bytes) = (i64::from(self.bytes?), i64::from(other.bytes?));
        let mut starts = Vec::from_iter(self.offsets()?.into_iter().map(|(_, start)| start));
        starts.sort_unstable();
        Some(other.offsets()?.into_iter().any(|(_, start)| {
            let next = starts.partition_point(|&it| it.saturating_add(own) <= start);
            starts
                .get(next)
                .is_some_and(|&it| it < start.saturating_add(bytes))
        }))
    }

    /// Where a loop scales the index, as in `s[2 * d * %tid.x]`, its trips show what it costs at least.
    fn seen_bank_ways(&self) -> Option<Bounds> {
        let is_scaled =
            self.analysis.program.is_kernel && !self.analysis.algebra().has_data(self.address);
        let trips =
            is_scaled.then(|| self.analysis.fitted_run().trips.get(&self.instruction))??;
        let ways = trips.iter().filter_map(|&(address, threads)| {
            Self {
                address,
                active: Active {
                    threads,
                    is_picked: false,
                },
                ..*self
            }
            .cost(Measure::BankWays)
        });
        let least = ways.map(|bounds| bounds.least).max()?;
        Some(Bounds {
            least,
            most: crate::threads::WARP as u32,
        })
    }

    fn cost(&self, measure: Measure) -> Option<Bounds> {
        let bytes = self
            .bytes
            .filter(|&bytes| bytes <= MAX_BYTES && !self.active.threads.is_empty())?;
        let (algebra, costs) = (
            &mut *self.analysis.algebra(),
            &mut *self.analysis.costs.borrow_mut(),
        );
        let mut range = CostRange {
            least: [u16::MAX; MAX_WARPS],
            most: 0,
        };
        if algebra.spread(self.address.symbolic_part()) <= Spread::Warp {
            range.add(
                algebra,
                costs,
                measure,
                self.address,
                bytes,
                self.active.threads,
            );
        } else if i64::from(bytes) <= super::cost::SECTOR
            && self
                .active
                .threads
                .warps()
                .all(|(_, lanes)| lanes.count_ones() == 1)
        {
            return Some(Bounds { least: 1, most: 1 });
        } else {
            for case in algebra.cases(self.address)? {
                range.add(algebra, costs, measure, case, bytes, self.active.threads);
            }
        }
        let least = if self.active.is_picked {
            1
        } else {
            range.least.into_iter().max()?
        };
        Some(Bounds {
            least: least.into(),
            most: range.most.into(),
        })
    }
}

/// Of two parameters that are added, only one can be a pointer.
fn known_bits(algebra: &Algebra<'_>, address: Value) -> u8 {
    if algebra.pointers_in(address) > 1 {
        0
    } else {
        algebra.known_bits(address)
    }
}

struct CostRange {
    /// By warp.
    least: [u16; MAX_WARPS],
    most: u16,
}

impl CostRange {
    /// Tries each offset that the unknown part of the address may add.
    fn add(
        &mut self,
        algebra: &Algebra<'_>,
        costs: &mut Costs,
        measure: Measure,
        address: Value,
        bytes: u32,
        threads: ThreadSet,
    ) {
        let period = measure.period();
        let step = 1 << known_bits(algebra, address).min(period.ilog2() as u8);
        let offsets = (0..period)
            .step_by(step)
            .map(|it| it.wrapping_add(address.constant) & (period - 1));
        // An access is aligned to its size, or it faults.
        let first = threads
            .iter()
            .next()
            .map_or(0, |thread| algebra.vectors.get(address.vector)[thread]);
        let is_aligned =
            |offset: &i64| offset.wrapping_add(first) % i64::from(bytes).min(period) == 0;
        let any_aligned = offsets.clone().any(|offset| is_aligned(&offset));
        for offset in offsets.filter(|offset| is_aligned(offset) || !any_aligned) {
            let pattern = Pattern {
                measure,
                vector: address.vector,
                offset: offset as u8,
                bytes,
                threads,
            };
            for (least, &cost) in self.least.iter_mut().zip(costs.by_warp(algebra, pattern)) {
                (*least, self.most) = (cost.min(*least), cost.max(self.most));
            }
        }
    }
}
