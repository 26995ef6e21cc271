//! `register-spill`, `low-occupancy`, `register-pressure` and `shared-memory-use`

use crate::{Report, Subject};
use ptx_isa_table::Opcode;
use ptx_tree_check::Finding;
use ptx_tree_records::{FunctionKind, Instruction};
use ptx_tree_tools::stats::{Limit, Occupancy};

/// ptxas can reorder code to need fewer registers than are live in the PTX: up to about this many.
const SLACK: u32 = 40;
/// Below this occupancy, in percent, a multiprocessor often has no warp that is ready.
const LOW_OCCUPANCY: u32 = 25;
/// Below this one, it is worth knowing that shared memory is the limit.
const MODEST_OCCUPANCY: u32 = 50;
/// Above this many registers a thread, half the warps of most multiprocessors do not fit.
const MANY_REGISTERS: u32 = 64;

pub fn spill<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    const HELP: &str = "keep fewer values alive at once, by smaller tiles or less unrolling, or loosen the launch bounds";
    let resources = subject.resources();
    let budget = resources.register_budget();
    match resources.usage {
        Some(usage) if usage.spill_stores > 0 => {
            let message = format!(
                "ptxas spills {} bytes of registers to local memory",
                usage.spill_stores
            );
            let finding = at_peak(subject, report, message);
            finding.cost = usage.spill_stores;
            finding.note(
                "note",
                format!(
                    "it loads {} bytes back, with at most {budget} registers a thread",
                    usage.spill_loads
                ),
            );
            finding.help(HELP);
        }
        Some(_) => {}
        // Its warps trade registers, and each runs a part of it.
        None if subject.has(|it| it.opcode() == Opcode::Setmaxnreg) => {}
        None => {
            if let Some(live) = live_above(subject, budget + SLACK) {
                let message =
                    format!("{live} registers are live, but a thread has at most {budget}");
                let finding = at_peak(subject, report, message);
                finding.cost = live.into();
                finding.help(HELP);
            }
        }
    }
}

/// Matrix products hide latency by pipelining, and trade occupancy for registers on purpose.
pub fn low_occupancy<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let resources = subject.resources();
    if subject.function.kind() != FunctionKind::Entry || subject.has(|it| it.uses_tensor_cores()) {
        return;
    }
    let shared_bytes = subject.shared.shared_memory.used_by(subject.function).bytes;
    let Some(occupancy) = resources
        .occupancy(0, shared_bytes)
        .filter(|it| it.percent < LOW_OCCUPANCY)
    else {
        return;
    };
    let message = match occupancy.blocks {
        0 => format!(
            "a block does not fit on a multiprocessor, for lack of {}",
            occupancy.describe_limits()
        ),
        _ => format!(
            "occupancy is at most {}%, limited by {}",
            occupancy.percent,
            occupancy.describe_limits()
        ),
    };
    let finding = report.on_function(subject, message);
    note_demand(finding, &occupancy, resources.threads.is_none());
    finding.help(match occupancy.limited_by.first() {
        Some(Limit::Registers) => {
            "use fewer registers, or cap them with `__launch_bounds__(THREADS, BLOCKS)`"
        }
        Some(Limit::SharedMemory) => "use smaller tiles, or share each among more threads",
        _ => "use larger blocks",
    });
}

pub fn shared_memory<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let resources = subject.resources();
    let shared_bytes = subject.shared.shared_memory.used_by(subject.function).bytes;
    let is_capped = |it: &Occupancy| {
        it.percent < MODEST_OCCUPANCY && it.limited_by.contains(&Limit::SharedMemory)
    };
    if let Some(occupancy) = resources.occupancy(0, shared_bytes).filter(is_capped) {
        let message = format!("shared memory holds occupancy to {}%", occupancy.percent);
        let finding = report.on_function(subject, message);
        note_demand(finding, &occupancy, resources.threads.is_none());
        finding.help("use smaller tiles, or share each among more threads");
    }
}

pub fn pressure<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let (registers, what) = match subject.resources().usage.and_then(|usage| usage.registers) {
        Some(used) => (Some(used).filter(|&used| used > MANY_REGISTERS), "used"),
        None => (live_above(subject, MANY_REGISTERS), "live"),
    };
    if let Some(registers) = registers {
        let finding = at_peak(
            subject,
            report,
            format!("{registers} registers are {what} in each thread"),
        );
        finding.cost = registers.into();
        finding.help("load values closer to their use, unroll less, or set launch bounds");
    }
}

fn note_demand(finding: &mut Finding, occupancy: &Occupancy, is_assumed: bool) {
    let demand = occupancy.demand;
    let registers = match demand.registers {
        0 => String::new(),
        count => format!(" of {count} registers"),
    };
    finding.cost = (occupancy.max_warps - occupancy.warps).into();
    finding.note(
        "block",
        format!(
            "{} threads{registers}, {} bytes of shared memory",
            demand.threads, demand.shared_bytes
        ),
    );
    finding.note(
        "note",
        format!(
            "{} of {} warps are resident on {}",
            occupancy.warps, occupancy.max_warps, occupancy.target
        ),
    );
    if is_assumed {
        finding.note("note", "the block's size is assumed; `--block` gives it");
    }
}

fn peak<'m>(subject: &Subject<'_, 'm>) -> Option<(Instruction<'m>, u32)> {
    let analysis = subject.analysis()?;
    let (index, live) = analysis.liveness().ok()?.peak()?;
    Some((analysis.data().flow().instructions()[index], live))
}

fn live_above(subject: &Subject<'_, '_>, limit: u32) -> Option<u32> {
    peak(subject)
        .map(|(_, live)| live)
        .filter(|&live| live > limit)
}

fn at_peak<'r, 'm>(
    subject: &Subject<'_, 'm>,
    report: &'r mut Report<'m>,
    message: String,
) -> &'r mut Finding {
    match peak(subject) {
        Some((instruction, live)) => report
            .at(instruction, message)
            .note("peak", format!("{live} registers are live here")),
        None => report.on_function(subject, message),
    }
}
