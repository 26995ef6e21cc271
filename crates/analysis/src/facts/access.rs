//! One operand's access to memory, for a whole block.

use super::cost::{CostRange, Measure, Pattern, SECTOR, warp_bank_ways};
use super::reach::Active;
use crate::Analysis;
use crate::program::POINTER_ZEROS;
use crate::threads::{ThreadSet, WARP, first_lanes, lanes};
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
        Some(lanes.saturating_mul(self.bytes?).div_ceil(SECTOR as u32))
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
            warp_bank_ways(mask, start, bytes).into()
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
            .min(POINTER_ZEROS.into())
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
            most: WARP as u32,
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
        let mut range_of = |algebra: &Algebra<'_>, address| {
            let address = (address, known_bits(algebra, address));
            let pattern = Pattern::new(measure, address, bytes, self.active.threads);
            costs.range(algebra, pattern)
        };
        let is_lone = |(_, lanes): (usize, u32)| lanes.count_ones() == 1;
        let range = if algebra.spread(self.address.symbolic_part()) <= Spread::Warp {
            range_of(algebra, self.address)
        } else if i64::from(bytes) <= SECTOR && self.active.threads.warps().all(is_lone) {
            return Some(Bounds { least: 1, most: 1 });
        } else {
            let cases = algebra.cases(self.address)?.into_iter();
            cases
                .map(|it| range_of(algebra, it))
                .reduce(CostRange::or)?
        };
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
