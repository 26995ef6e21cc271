//! What each function is made of. The counts are of instructions as written, not as run.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
//! use ptx_tree::{Module, stats::Counter};
//!
//! let module = Module::parse(".entry k() { .local .f32 a[8]; add.f64 d, d, d; mov.f64 e, d; }");
//! let stats = Counter::new(&module).stats(module.function("k").unwrap());
//! assert_eq!((stats.instructions, stats.f64, stats.local_bytes), (2, 1, 32));
//! ```

mod lines;
mod occupancy;
mod ptxas_log;
mod record;
mod resources;
mod shared;
mod tally;

pub use lines::{Inlined, SourceLine, source_lines};
pub use occupancy::{Demand, Limit, Multiprocessor, Occupancy};
pub use ptxas_log::{NotAPtxasLog, PtxasLog, Usage};
pub use record::{LineCount, Options, Record, records};
pub use resources::{Launch, Resources};
pub use shared::{SharedBytes, SharedMemory};
pub use tally::Tally;

use ptx_isa_table::effect::{Direction, Memory};
use ptx_isa_table::{Access, Family, StateSpace};
use ptx_tree_records::{ByShape, Function, Instruction, Item, Module, Variable, Variables};
use ptx_tree_syntax::Kind;
use serde::Serialize;
use std::cell::LazyCell;
use std::collections::BTreeMap;

/// The figures of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stats<'m> {
    /// How many instructions it has.
    pub instructions: u64,
    /// The instructions by their first word.
    pub opcodes: Tally<&'m str>,
    /// The instructions by family.
    pub families: Tally<Family>,
    /// Its loads, stores, atomics and copies, sorted.
    pub accesses: Vec<Accesses>,
    /// The instructions that compute, compare or convert in double precision.
    pub f64: u64,
    /// The matrix products.
    pub tensor_core: u64,
    /// The bytes of the shared variables that it declares or names; for a kernel, with those of
    /// its callees. Padding is not counted.
    pub shared_bytes: u64,
    /// Whether one of those variables gets its size at launch.
    pub dynamic_shared: bool,
    /// The bytes of the local variables that it declares.
    pub local_bytes: u64,
    /// The virtual registers that it declares, by type. They do not tell how many ptxas will use.
    pub virtual_registers: Tally<&'static str>,
}

/// The memory accesses that are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Accesses {
    /// What they do.
    pub access: Access,
    /// A state space or `generic`; otherwise the family, such as `texture`.
    pub space: &'static str,
    /// The bits that one thread moves.
    pub width: Option<u32>,
    /// For a copy, which has a row for each side: whether this space is read or written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// How many there are.
    pub count: u64,
}

/// What the instructions of one shape add to the figures.
#[derive(Clone, Copy)]
struct ShapeFacts<'m> {
    opcode: &'m str,
    family: Family,
    /// With counts of 0.
    accesses: [Option<Accesses>; 2],
    f64: bool,
    tensor_core: bool,
}

impl<'m> ShapeFacts<'m> {
    fn of(instruction: Instruction<'m>) -> Self {
        let mut sides = LazyCell::new(|| instruction.memory());
        let mut row = |access| {
            let side = sides.next()?;
            let space = match side.space {
                Memory::Tensor if access != Access::Copy => instruction.family().name(),
                space => space.name(),
            };
            Some(Accesses {
                access,
                space,
                width: instruction.width(),
                direction: (access == Access::Copy).then_some(side.direction),
                count: 0,
            })
        };
        let access = instruction.access();
        let second = access.filter(|&access| access == Access::Copy);
        Self {
            opcode: instruction.decoded().opcode_name(),
            family: instruction.family(),
            accesses: [access.and_then(&mut row), second.and_then(&mut row)],
            f64: instruction.is_f64_arithmetic(),
            tensor_core: instruction.uses_tensor_cores(),
        }
    }
}

/// Works out [`Stats`], and keeps what the functions of one module have in common.
pub struct Counter<'m> {
    facts: ByShape<ShapeFacts<'m>>,
    /// For each shape whose statements are alike. Those of instructions are 0 between functions.
    counts: ByShape<Option<u64>>,
    shared: SharedMemory<'m>,
}

impl<'m> Counter<'m> {
    /// For the functions of `module`.
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            facts: ByShape::new(module),
            counts: ByShape::new(module),
            shared: SharedMemory::of(module),
        }
    }

    /// The figures of one of them.
    pub fn stats(&mut self, function: Function<'m>) -> Stats<'m> {
        match function.body() {
            Some(body) => self.count(function, body.items()),
            None => self.count(function, std::iter::empty()),
        }
    }

    /// As [`Counter::stats`], counting only these of its instructions.
    pub fn stats_of(
        &mut self,
        function: Function<'m>,
        instructions: impl Iterator<Item = Instruction<'m>>,
    ) -> Stats<'m> {
        self.count(function, instructions.map(Item::from))
    }

    fn count(
        &mut self,
        function: Function<'m>,
        items: impl Iterator<Item = Item<'m>>,
    ) -> Stats<'m> {
        let (mut firsts, mut shapes) = (Vec::new(), Vec::new());
        for item in items {
            let instruction = || Instruction::of(item);
            let uncounted = || {
                instruction()
                    .is_none_or(Instruction::width_is_fixed)
                    .then_some(0)
            };
            match self.counts.get(item, uncounted) {
                Some(count @ 0) => {
                    *count = 1;
                    firsts.extend(instruction());
                }
                Some(count) => *count += 1,
                None => shapes.extend(instruction().map(|it| (ShapeFacts::of(it), 1))),
            }
        }
        shapes.extend(firsts.into_iter().map(|first| {
            let facts = self.facts.get(first, || ShapeFacts::of(first));
            let count = self.counts.get(first, || None).replace(0);
            (*facts, count.unwrap_or_default())
        }));
        let variables = Vec::from_iter(declared(function));
        let in_space = |space| variables.iter().filter(move |it| it.space() == Some(space));
        let shared = self.shared.used_with(function, variables.iter().copied());
        Stats {
            shared_bytes: shared.bytes,
            dynamic_shared: shared.is_dynamic,
            local_bytes: (in_space(StateSpace::Local).map(|it| bytes(*it)))
                .fold(0, u64::saturating_add),
            virtual_registers: in_space(StateSpace::Reg)
                .map(|it| (it.ty().map_or("unknown", |ty| ty.name()), members(*it)))
                .collect(),
            ..instruction_stats(&shapes)
        }
    }
}

/// The variables that a function's body declares, at any depth.
pub(crate) fn declared(function: Function<'_>) -> impl Iterator<Item = Variable<'_>> {
    let item = function.item();
    (item.module.items(item.extent()))
        .filter(|item| item.kind() == Kind::VariableDeclaration)
        .flat_map(|item| Variables::from_item(item).iter())
}

fn members(variable: Variable<'_>) -> u64 {
    variable.count().unwrap_or(1)
}

pub(crate) fn bytes(variable: Variable<'_>) -> u64 {
    (variable.size().unwrap_or(0)).saturating_mul(members(variable))
}

fn instruction_stats<'m>(shapes: &[(ShapeFacts<'m>, u64)]) -> Stats<'m> {
    let count = |counts: fn(&ShapeFacts<'_>) -> bool| {
        shapes
            .iter()
            .filter(|(facts, _)| counts(facts))
            .map(|(_, count)| count)
            .sum()
    };
    let mut accesses = BTreeMap::new();
    for (facts, count) in shapes {
        for &key in facts.accesses.iter().flatten() {
            *accesses.entry(key).or_default() += count;
        }
    }
    let row = |(key, count)| Accesses { count, ..key };
    Stats {
        instructions: count(|_| true),
        opcodes: shapes
            .iter()
            .map(|(facts, count)| (facts.opcode, *count))
            .collect(),
        families: shapes
            .iter()
            .map(|(facts, count)| (facts.family, *count))
            .collect(),
        accesses: accesses.into_iter().map(row).collect(),
        f64: count(|facts| facts.f64),
        tensor_core: count(|facts| facts.tensor_core),
        ..Stats::default()
    }
}

/// The instructions by opcode and modifiers, as written.
pub fn mnemonics(function: Function<'_>) -> Tally<&str> {
    function
        .instructions()
        .map(|instruction| (instruction.mnemonic(), 1))
        .collect()
}
