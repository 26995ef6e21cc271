//! What a function asks of the hardware: registers, and room on a multiprocessor.

use super::{Demand, Multiprocessor, Occupancy, PtxasLog, Usage};
use ptx_isa_table::Target;
use ptx_tree_analysis::BlockShape;
use ptx_tree_records::{Function, FunctionKind, Instruction, OperandKind};

/// The size of a block that nothing gives.
const USUAL_THREADS: u32 = 256;
const MOST_REGISTERS: u32 = 255;
/// What ptxas typically uses beyond the live registers.
const OVERHEAD_REGISTERS: u32 = 2;

/// What is known of a kernel beyond its PTX.
#[derive(Clone, Copy, Debug, Default)]
pub struct Launch<'a> {
    /// The shape of a block.
    pub block: Option<BlockShape>,
    /// The shared memory that a block gets at launch.
    pub dynamic_shared_bytes: u64,
    /// What ptxas made of it.
    pub log: Option<&'a PtxasLog>,
}

/// Works out the occupancy of one function.
#[derive(Clone, Copy, Debug)]
pub struct Resources<'m> {
    function: Function<'m>,
    multiprocessor: Option<Multiprocessor>,
    dynamic_shared_bytes: u64,
    /// The threads of a block, if the launch or the kernel gives them.
    pub threads: Option<u32>,
    /// What the log says of it.
    pub usage: Option<Usage>,
}

impl<'m> Resources<'m> {
    /// For a function of a module with that `.target`.
    pub fn of(function: Function<'m>, target: Option<Target>, launch: Launch<'_>) -> Self {
        let usage = launch.log.and_then(|it| it.usage(function.name(), target));
        let target = usage.and_then(|usage| usage.target).or(target);
        let given = launch.block.map(|block| block.x * block.y * block.z);
        Self {
            function,
            multiprocessor: target.and_then(Multiprocessor::of),
            dynamic_shared_bytes: launch.dynamic_shared_bytes,
            threads: given.or_else(|| bounded_threads(function)),
            usage,
        }
    }

    /// The hardware that it is compiled for.
    pub fn multiprocessor(&self) -> Option<Multiprocessor> {
        self.multiprocessor
    }

    /// The most registers that its directives let ptxas give a thread.
    pub fn register_budget(&self) -> u32 {
        let by_bounds = || {
            let blocks = product(self.function, ".minnctapersm").unwrap_or(1);
            let threads = bounded_threads(self.function)?;
            let multiprocessor = self.multiprocessor?;
            // ptxas ignores a demand for more threads than fit.
            let fits = threads.saturating_mul(blocks) <= 32 * multiprocessor.warps;
            Some(multiprocessor.registers_for(threads, if fits { blocks } else { 1 }))
        };
        let limits = [product(self.function, ".maxnreg"), by_bounds()];
        limits.into_iter().flatten().fold(MOST_REGISTERS, u32::min)
    }

    /// A guess at what ptxas will use, from the peak of live registers.
    pub fn estimated_registers(&self, live: u32) -> u32 {
        (live + OVERHEAD_REGISTERS).min(self.register_budget())
    }

    /// That of a kernel with this much static shared memory. The log's figures come first.
    pub fn occupancy(&self, registers: u32, shared_bytes: u64) -> Option<Occupancy> {
        let multiprocessor = self.multiprocessor?;
        if self.function.kind() != FunctionKind::Entry {
            return None;
        }
        let logged = self.usage.filter(|usage| usage.registers.is_some());
        let shared_bytes = logged.map_or(shared_bytes, |usage| usage.shared_bytes);
        let barriers = logged.and_then(|usage| usage.barriers);
        let counted = || match multiprocessor.shares_barriers() {
            true => self.function.instructions().map(barriers_up_to).max(),
            false => None,
        };
        Some(multiprocessor.occupancy(Demand {
            threads: self.threads.unwrap_or(USUAL_THREADS),
            registers: logged.and_then(|it| it.registers).unwrap_or(registers),
            shared_bytes: shared_bytes.saturating_add(self.dynamic_shared_bytes),
            barriers: barriers.or_else(counted).unwrap_or(0),
        }))
    }
}

fn bounded_threads(function: Function<'_>) -> Option<u32> {
    product(function, ".reqntid").or_else(|| product(function, ".maxntid"))
}

fn product(function: Function<'_>, directive: &str) -> Option<u32> {
    let values = function.signature().directive(directive)?.values();
    let product = values.fold(1, u64::saturating_mul);
    u32::try_from(product).ok().filter(|&product| product > 0)
}

/// A block holds every barrier up to the highest that it names; all 16 if a register names one.
fn barriers_up_to(instruction: Instruction<'_>) -> u32 {
    let Some(number) = instruction.barrier().and_then(|barrier| barrier.number) else {
        return 0;
    };
    match instruction.operands().nth(number).map(|it| it.kind()) {
        Some(OperandKind::Constant(number)) => {
            number.as_u64().map_or(16, |it| it.min(15) as u32 + 1)
        }
        _ => 16,
    }
}
