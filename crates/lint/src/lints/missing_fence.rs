//! `missing-fence`

use super::missing_wait::starts as is_start;
use super::timeline::{Event, Run, Timeline};
use super::trail::{Trail, fragments};
use crate::{Report, Subject};
use foldhash::HashSet;
use ptx_isa_table::Opcode;
use ptx_isa_table::effect::{Control, Queue, Step};
use ptx_tree_analysis::TooComplex;
use ptx_tree_analysis::data::Origin;
use ptx_tree_records::{FunctionKind, Instruction};

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let products = subject.indices(|it| is_start(it, Queue::Wgmma));
    let Some(analysis) = products.first().and_then(|_| subject.analysis()) else {
        return;
    };
    let fences = subject.indices(may_fence).into_iter();
    let fences = fences.map(|index| (index, Event::Wait(0))).collect();
    let mut timeline = Timeline::new(analysis.data(), fences);
    let is_kernel = subject.function.kind() == FunctionKind::Entry;
    let judge = |product| judge(product, is_kernel, &mut timeline, report);
    if products.into_iter().try_for_each(judge).is_err() {
        report.give_up();
    }
}

fn may_fence(instruction: Instruction<'_>) -> bool {
    let part = instruction.asynchrony().map(|it| (it.queue, it.step));
    part == Some((Queue::Wgmma, Step::Fence)) || instruction.control() == Some(Control::Call)
}

fn judge<'m>(
    product: usize,
    is_kernel: bool,
    timeline: &mut Timeline<'_, 'm>,
    report: &mut Report<'m>,
) -> Result<(), TooComplex> {
    let instructions = timeline.data.flow().instructions();
    if is_kernel && timeline.unfinished(None, Run::Latest, product)?.is_some() {
        (report.at(
            instructions[product],
            "no `wgmma.fence` comes before this `wgmma`",
        ))
        .help("put `wgmma.fence` before the first `wgmma` of each batch");
    } else if let Some(writer) = unfenced_writer(product, timeline)? {
        let message = "a register of this `wgmma` is written after the last `wgmma.fence`";
        (report.at(instructions[product], message))
            .related(instructions[writer].span(), "written here")
            .help("put `wgmma.fence` between them, and name the registers as operands of its `asm` so that the compiler keeps that order");
    }
    Ok(())
}

/// Compilers put copies, constants and loads wherever they like, and ptxas orders those itself.
fn unfenced_writer(
    product: usize,
    timeline: &mut Timeline<'_, '_>,
) -> Result<Option<usize>, TooComplex> {
    let data = timeline.data;
    let mut pending = Vec::from_iter(fragments(data, product).map(|it| (it, Trail::default())));
    let mut seen = HashSet::default();
    while let Some((definition, trail)) = pending.pop() {
        if trail.may_be_older() || !seen.insert((definition, trail)) {
            continue;
        }
        timeline.spend(1 + data.merged(definition).len())?;
        if let Some(trail) = trail.through(data, definition, product) {
            pending.extend(data.merged(definition).iter().map(|&input| (input, trail)));
        }
        let Origin::Instruction(writer) = data.origin(definition) else {
            continue;
        };
        let instruction = data.flow().instructions()[writer];
        if instruction.opcode() == Opcode::Mov {
            let copied = data.reads(writer).filter(|&it| data.bits(it) > 1);
            pending.extend(copied.map(|it| (it, trail.copied())));
        } else if !is_start(instruction, Queue::Wgmma)
            && instruction.opcode() != Opcode::Ld
            && timeline
                .unfinished(Some(writer), Run::Latest, product)?
                .is_some()
        {
            return Ok(Some(writer));
        }
    }
    Ok(None)
}
