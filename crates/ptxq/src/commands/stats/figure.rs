//! The figures that functions can be sorted by.

use ptx_tree::isa::Access;
use ptx_tree::stats::{Accesses, Record};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Figure {
    Instructions,
    F64,
    #[value(alias = "tensor")]
    TensorCore,
    /// Accesses by a generic address
    Generic,
    Loads,
    Stores,
    #[value(alias = "shared")]
    SharedBytes,
    #[value(alias = "local")]
    LocalBytes,
    VirtualRegisters,
    #[value(alias = "live")]
    LiveRegisters,
    /// From --ptxas-log
    Registers,
    /// The bytes stored, from --ptxas-log
    Spills,
    /// The lowest first
    Occupancy,
}

impl Figure {
    pub fn of(self, record: &Record<'_>) -> Option<u64> {
        let stats = &record.stats;
        let accesses = |test: fn(&&Accesses) -> bool| {
            let rows = stats.accesses.iter().filter(test);
            rows.map(|row| row.count).sum()
        };
        Some(match self {
            Self::Instructions => stats.instructions,
            Self::F64 => stats.f64,
            Self::TensorCore => stats.tensor_core,
            Self::Generic => accesses(|row| row.space == "generic"),
            Self::Loads => accesses(|row| row.access == Access::Load),
            Self::Stores => accesses(|row| row.access == Access::Store),
            Self::SharedBytes => stats.shared_bytes,
            Self::LocalBytes => stats.local_bytes,
            Self::VirtualRegisters => stats.virtual_registers.total(),
            Self::LiveRegisters => record.live_registers?.into(),
            Self::Registers => record.ptxas?.registers?.into(),
            Self::Spills => record.ptxas?.spill_stores,
            Self::Occupancy => record.occupancy.as_ref()?.percent.into(),
        })
    }

    /// The worst first, and those without the figure last.
    pub fn sort(self, records: &mut [Record<'_>]) {
        let badness = |figure: u64| {
            if self == Self::Occupancy {
                !figure
            } else {
                figure
            }
        };
        records.sort_by_cached_key(|record| std::cmp::Reverse(self.of(record).map(badness)));
    }

    pub fn is_a_count(self) -> bool {
        self != Self::LiveRegisters && self != Self::Occupancy && !self.needs_log()
    }

    pub fn needs_log(self) -> bool {
        matches!(self, Self::Registers | Self::Spills)
    }

    /// Its heading in `--short`.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::F64 => "   f64",
            Self::TensorCore => "tensor",
            Self::Generic => "generic",
            Self::Loads => " loads",
            Self::Stores => "stores",
            Self::SharedBytes => "shared B",
            Self::LocalBytes => "local B",
            Self::VirtualRegisters => "virtual",
            Self::LiveRegisters => "live",
            Self::Registers => "registers",
            Self::Spills => "spill B",
            Self::Occupancy => "occupancy %",
        }
    }
}
