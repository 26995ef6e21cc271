//! How many of a kernel's warps fit on one multiprocessor.

use ptx_isa_table::Target;
use serde::Serialize;

const WARP: u32 = 32;
const LARGEST_BLOCK: u32 = 1024;
const REGISTERS: u32 = 64 << 10;
/// A warp gets registers in units of this many, all from the file of one scheduler.
const REGISTER_UNIT: u32 = 256;
const SCHEDULERS: u32 = 4;

/// The targets' numbers, then a multiprocessor's warps, blocks, barriers and KiB of shared memory.
type Row = (&'static [u16], u32, u32, Option<u32>, u64);

#[rustfmt::skip]
const MULTIPROCESSORS: [Row; 13] = [
    (&[30, 35], 64, 16, None, 48),
    (&[50, 53, 60, 62], 64, 32, None, 64),
    (&[52, 61, 70, 72], 64, 32, None, 96),
    (&[75], 32, 16, None, 64),
    (&[80], 64, 32, None, 164),
    (&[86, 88], 48, 16, None, 100),
    (&[87], 48, 16, None, 164),
    (&[89], 48, 24, None, 100),
    (&[90, 100], 64, 32, Some(64), 228),
    (&[103], 64, 32, Some(32), 228),
    (&[107], 32, 16, Some(16), 228),
    (&[101, 110], 48, 24, Some(24), 228),
    (&[120, 121], 48, 24, Some(24), 100),
];

/// What one multiprocessor has to share among blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Multiprocessor {
    /// The architecture.
    pub target: Target,
    /// How many warps it holds.
    pub warps: u32,
    /// How many blocks it holds.
    pub blocks: u32,
    /// Its shared memory, with the cache at its smallest.
    pub shared_bytes: u64,
    /// How many barriers its blocks share, where that is a limit.
    barriers: Option<u32>,
}

/// What one block needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Demand {
    /// Its threads.
    pub threads: u32,
    /// The registers of each.
    pub registers: u32,
    /// Its static and dynamic shared memory.
    pub shared_bytes: u64,
    /// The barriers that it uses.
    pub barriers: u32,
}

/// What keeps another block off a multiprocessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// It has no room for more warps.
    Warps,
    /// It has no more registers.
    Registers,
    /// It has no more shared memory.
    SharedMemory,
    /// It holds no more blocks, however small.
    Blocks,
    /// It has no more barriers.
    Barriers,
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Warps => "warp slots",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
            Self::Blocks => "block slots",
            Self::Barriers => "barriers",
        })
    }
}

/// How full a kernel can keep a multiprocessor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Occupancy {
    /// `warps` as a share of `max_warps`, rounded down.
    pub percent: u32,
    /// The resident blocks; 0 if the launch would fail.
    pub blocks: u32,
    /// Their warps.
    pub warps: u32,
    /// The warps that the multiprocessor holds.
    pub max_warps: u32,
    /// Everything that allows no further block.
    pub limited_by: Vec<Limit>,
    /// The architecture that this is for.
    pub target: Target,
    /// What each block was taken to need.
    #[serde(flatten)]
    pub demand: Demand,
}

impl Occupancy {
    /// `registers and shared memory`
    pub fn describe_limits(&self) -> String {
        Vec::from_iter(self.limited_by.iter().map(Limit::to_string)).join(" and ")
    }
}

impl Multiprocessor {
    /// That of an architecture; nothing for most before `sm_50`.
    pub fn of(target: Target) -> Option<Self> {
        let mut rows = MULTIPROCESSORS.iter();
        let &(_, warps, blocks, barriers, kib) = rows.find(|it| it.0.contains(&target.number()))?;
        Some(Self {
            target,
            warps,
            blocks,
            shared_bytes: kib << 10,
            barriers,
        })
    }

    /// The shared memory that the driver keeps in each block.
    pub fn reserved_shared_bytes(&self) -> u64 {
        if self.target.number() >= 80 { 1024 } else { 0 }
    }

    pub(super) fn shares_barriers(&self) -> bool {
        self.barriers.is_some()
    }

    /// The most shared memory that a block can ask for.
    pub fn block_shared_bytes(&self) -> u64 {
        match self.target.number() {
            ..70 => 48 << 10,
            _ => self.shared_bytes - self.reserved_shared_bytes(),
        }
    }

    /// The most registers that one block can have.
    pub fn block_registers(&self) -> u32 {
        match self.target.number() {
            53 | 62 => REGISTERS / 2,
            _ => REGISTERS,
        }
    }

    /// The most registers a thread with which this many blocks of this size still fit.
    pub fn registers_for(&self, threads: u32, blocks: u32) -> u32 {
        let warps = threads.div_ceil(WARP).saturating_mul(blocks);
        let each = REGISTERS / SCHEDULERS / warps.div_ceil(SCHEDULERS).max(1);
        (each / REGISTER_UNIT * REGISTER_UNIT / WARP).min(255)
    }

    /// How many such blocks fit, and why no more.
    pub fn occupancy(&self, demand: Demand) -> Occupancy {
        let warps = demand.threads.div_ceil(WARP).max(1);
        let by_warps = match demand.threads {
            ..=LARGEST_BLOCK => self.warps / warps,
            _ => 0,
        };
        let by_barriers = self.barriers.and_then(|it| it.checked_div(demand.barriers));
        let limits = [
            (Limit::Warps, Some(by_warps)),
            (Limit::Registers, self.by_registers(demand.registers, warps)),
            (Limit::SharedMemory, self.by_shared(demand.shared_bytes)),
            (Limit::Blocks, Some(self.blocks)),
            (Limit::Barriers, by_barriers),
        ];
        let blocks = limits.iter().filter_map(|it| it.1).fold(by_warps, u32::min);
        let reached = limits.iter().filter(|it| it.1 == Some(blocks));
        Occupancy {
            percent: 100 * blocks * warps / self.warps,
            blocks,
            warps: blocks * warps,
            max_warps: self.warps,
            limited_by: reached.map(|it| it.0).collect(),
            target: self.target,
            demand,
        }
    }

    fn by_registers(&self, registers: u32, warps: u32) -> Option<u32> {
        if registers > 255 {
            return Some(0);
        }
        let a_warp = (registers * WARP).next_multiple_of(REGISTER_UNIT);
        // A launch is checked as though each scheduler got as many warps as the fullest.
        if a_warp.saturating_mul(warps.next_multiple_of(SCHEDULERS)) > self.block_registers() {
            return Some(0);
        }
        let schedulers = match self.target.number() {
            60 => SCHEDULERS / 2,
            _ => SCHEDULERS,
        };
        Some((REGISTERS / schedulers).checked_div(a_warp)? * schedulers / warps)
    }

    fn by_shared(&self, bytes: u64) -> Option<u32> {
        if bytes > self.block_shared_bytes() {
            return Some(0);
        }
        let unit = if self.target.number() >= 80 { 128 } else { 256 };
        let a_block = (bytes + self.reserved_shared_bytes()).next_multiple_of(unit);
        Some(self.shared_bytes.checked_div(a_block)? as u32)
    }
}
