//! `divergent-barrier`

use super::witness::Witnesses;
use crate::{Report, Subject};
use ptx_isa_table::effect::Threads;
use ptx_tree_analysis::hazards::Absence;

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let Some(witnesses) = Witnesses::of(subject) else {
        return;
    };
    for divergence in &witnesses.hazards.divergences {
        let instruction = divergence.site.inner;
        let is_barrier = instruction
            .barrier()
            .is_some_and(|it| it.threads == Threads::Block);
        let (message, help) = match (divergence.absence, divergence.mask) {
            (Absence::Unnamed, _) => (
                "a thread runs this with a mask that leaves it out",
                "name every lane that runs it, or let only the named lanes run it",
            ),
            (_, Some(_)) => (
                "the mask names threads that are elsewhere",
                "move it out of the branch, or get the mask from `__ballot_sync` before the branch",
            ),
            (Absence::WaitsAt(_), _) if is_barrier => (
                "threads of one block wait at different barriers",
                "let the branches meet again, and have one barrier there",
            ),
            _ if is_barrier => (
                "only some of the block's threads reach this barrier",
                "move the barrier out of the branch, or give every thread the same trips of its loop",
            ),
            _ => (
                "only some of the threads that must run this together reach it",
                "branch by whole warps, and mask the data instead",
            ),
        };
        let (present, absent) = (
            witnesses.thread(divergence.present),
            witnesses.thread(divergence.absent),
        );
        let evidence = match divergence.absence {
            Absence::Skips => format!("{present} waits here, and {absent} goes past"),
            Absence::WaitsAt(_) => format!("{present} waits here, and {absent} elsewhere"),
            Absence::Unnamed => format!("{present} runs it"),
        };
        let mask = divergence
            .mask
            .map(|mask| format!("; the mask is {mask:#010x}"));
        let finding = witnesses.report(report, divergence.site, message);
        finding
            .note("witness", evidence + &mask.unwrap_or_default())
            .help(help);
        if let Some(branch) = divergence.parted_at {
            finding.related(branch.inner.span(), "the threads part here");
        }
        if let Absence::WaitsAt(other) = divergence.absence {
            finding.related(other.inner.span(), format!("{absent} waits here"));
        }
        witnesses.note_premise(finding, divergence.premise);
    }
}
