//! Shared memory that `cp.async` is still filling.
//!
//! A pipeline's addresses turn with its stages, and are seldom known to overlap. So a read is also
//! wrong if nothing that it could be reading has arrived, or if its loop never waits.

use super::starts as is_start;
use crate::lints::timeline::{Event, Run, Timeline, Unfinished};
use crate::{Report, Subject};
use foldhash::HashSet;
use ptx_isa_table::effect::{Control, Direction, Memory, Queue};
use ptx_tree_analysis::flow::{ControlFlow, Dominators};
use ptx_tree_analysis::{Access, Analysis, TooComplex};
use ptx_tree_records::{FunctionKind, Instruction};
use std::cell::OnceCell;

/// One mistake spoils many reads, and this many name it well enough.
const MOST_REPORTS: usize = 64;
/// Comparing two blocks' addresses costs about this many steps.
const STEPS_TO_COMPARE: usize = 4;

/// An access to shared memory.
#[derive(Clone, Copy)]
struct Touch<'a, 'm> {
    index: usize,
    /// None if a descriptor gives the addresses.
    access: Option<Access<'a, 'm>>,
    is_copy: bool,
}

struct Pass<'a, 'm> {
    timeline: Timeline<'a, 'm>,
    flow: &'a ControlFlow<'m>,
    post_dominators: OnceCell<Dominators>,
    /// In the order in which they first run.
    writes: Vec<Touch<'a, 'm>>,
    /// Whether the function's own instructions are all that fills its shared memory.
    sees_all_writes: bool,
    /// The outermost loops that wait, and those that commit.
    waiting_loops: HashSet<usize>,
    committing_loops: HashSet<usize>,
}

pub fn run<'a, 'm>(
    subject: &Subject<'_, 'm>,
    analysis: &'a Analysis<'m>,
    timeline: Timeline<'a, 'm>,
    report: &mut Report<'m>,
) -> Result<(), TooComplex> {
    let flow = analysis.data().flow();
    let (mut reads, mut writes) = touches(subject, analysis);
    writes.sort_by_key(|write| timeline.moment(write.index));
    reads.retain(|read| timeline.moment(read.index).0 != usize::MAX);
    let loops_with = |is_commit: bool| {
        let events = timeline.events().iter();
        let events = events.filter(|(_, event)| (*event == Event::Commit) == is_commit);
        (events.filter_map(|&(index, _)| loops_around(flow, index).last())).collect()
    };
    let hides_writes = |it: Instruction<'_>| {
        it.control() == Some(Control::Call)
            || it.mbarrier().is_some()
            || it.barrier().is_some_and(|barrier| barrier.count.is_some())
            || it.memory().any(|effect| effect.cluster)
    };
    let mut pass = Pass {
        sees_all_writes: subject.function.kind() == FunctionKind::Entry
            && !subject.has(hides_writes),
        waiting_loops: loops_with(false),
        committing_loops: loops_with(true),
        post_dominators: OnceCell::new(),
        timeline,
        flow,
        writes,
    };
    let mut reports = 0;
    for read in reads {
        let Some((copy, why)) = pass.unfinished_copy(read)? else {
            continue;
        };
        let message = "shared memory is read before the wait for the `cp.async` that fills it";
        let finding = report.at(flow.instructions()[read.index], message);
        if let Some(access) = read.access {
            finding.note("address", analysis.expression(access.address));
        }
        finding.related(flow.instructions()[copy].span(), "the copy starts here");
        finding.help(match why {
            Unfinished::Unawaited => "put `cp.async.wait_group` or `cp.async.wait_all` between them, before any barrier",
            Unfinished::Uncovered => "the wait between them does not cover the copy: commit it first, or leave fewer groups pending",
        });
        reports += 1;
        if reports == MOST_REPORTS {
            break;
        }
    }
    Ok(())
}

/// The reads of shared memory, and all that may write it.
fn touches<'a, 'm>(
    subject: &Subject<'_, 'm>,
    analysis: &'a Analysis<'m>,
) -> (Vec<Touch<'a, 'm>>, Vec<Touch<'a, 'm>>) {
    let may_be_shared = |space| matches!(space, Memory::Shared | Memory::Generic);
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for index in subject.indices(|it| it.memory().any(|effect| may_be_shared(effect.space))) {
        let instruction = analysis.data().flow().instructions()[index];
        for effect in instruction.memory() {
            let access = analysis
                .accesses(index)
                .find(|it| it.operand == effect.operand);
            let space = access.map_or(effect.space, |access| access.space);
            let is_copy = is_start(instruction, Queue::CpAsync);
            let touch = Touch {
                index,
                access,
                is_copy,
            };
            match effect.direction {
                Direction::Read if space == Memory::Shared => reads.push(touch),
                Direction::Write | Direction::Update if may_be_shared(space) => writes.push(touch),
                _ => {}
            }
        }
    }
    (reads, writes)
}

/// From the innermost outward.
fn loops_around<'a>(flow: &'a ControlFlow<'_>, index: usize) -> impl Iterator<Item = usize> + 'a {
    let innermost = flow.blocks()[flow.block_at(index)].innermost_loop;
    std::iter::successors(innermost, |&it| flow.loops()[it].parent)
}

fn overlap<'a, 'm>(a: Touch<'a, 'm>, b: Touch<'a, 'm>) -> Option<bool> {
    match (a.access, b.access) {
        (Some(a), Some(b)) => a.overlaps(&b),
        _ => None,
    }
}

impl<'a, 'm> Pass<'a, 'm> {
    fn unfinished_copy(
        &mut self,
        read: Touch<'a, 'm>,
    ) -> Result<Option<(usize, Unfinished)>, TooComplex> {
        let outermost = loops_around(self.flow, read.index).last();
        let never_waits = outermost.filter(|it| !self.waiting_loops.contains(it));
        let careless_loop = never_waits.filter(|it| self.committing_loops.contains(it));
        // Otherwise it may first run on a later trip, once more has been written.
        let mut nothing_arrived = self.sees_all_writes && self.runs_on_first_trip(read.index);
        let mut awaited = None;
        let finished =
            (self.timeline.finished_before(read.index)).filter(|_| careless_loop.is_none());
        let first_open =
            (self.writes).partition_point(|it| Some(self.timeline.moment(it.index)) < finished);
        let is_earlier =
            |it: &Touch<'_, '_>| self.timeline.moment(it.index) <= self.timeline.moment(read.index);
        if careless_loop.is_none() && !self.writes.get(first_open).is_some_and(is_earlier) {
            return Ok(None);
        }
        let mut next = 0;
        loop {
            // What has finished only says whether anything has arrived.
            next = next.max(if nothing_arrived { 0 } else { first_open });
            let Some(&write) = self.writes.get(next) else {
                break;
            };
            next += 1;
            self.timeline.spend(1)?;
            if self.timeline.moment(write.index) > self.timeline.moment(read.index)
                && careless_loop.is_none()
            {
                break;
            }
            let block = self.timeline.data.block_at(write.index);
            if write.is_copy && careless_loop.is_some_and(|it| self.flow.loop_contains(it, block)) {
                let variable = |touch: Touch<'a, 'm>| touch.access?.variable;
                let is_related = || variable(write).is_some() && variable(write) == variable(read);
                if overlap(write, read).unwrap_or_else(is_related) {
                    return Ok(Some((write.index, Unfinished::Unawaited)));
                }
            }
            if self.timeline.moment(write.index) > self.timeline.moment(read.index) {
                continue;
            }
            let why = match write.is_copy {
                true => self
                    .timeline
                    .unfinished(Some(write.index), Run::Earliest, read.index)?,
                false => None,
            };
            if why.is_none() && !nothing_arrived {
                continue;
            }
            self.timeline.spend(STEPS_TO_COMPARE)?;
            match (overlap(write, read), why) {
                (Some(false), _) => {}
                (Some(true), Some(why)) if self.both_run(write.index, read.index) => {
                    return Ok(Some((write.index, why)));
                }
                (_, Some(why)) => awaited = awaited.or(Some((write.index, why))),
                (_, None) => nothing_arrived = false,
            }
        }
        Ok(awaited.filter(|_| nothing_arrived))
    }

    fn runs_on_first_trip(&self, index: usize) -> bool {
        let (flow, data) = (self.flow, self.timeline.data);
        loops_around(flow, index).all(|around| {
            let sources = flow.predecessors(flow.loops()[around].header).iter();
            let mut latches = sources.filter(|&&block| flow.loop_contains(around, block));
            flow.instructions()[index].guard().is_none()
                && latches.all(|&latch| data.dominators().dominates(data.block_at(index), latch))
        })
    }

    /// Whether one of them runs whenever the other does.
    fn both_run(&self, first: usize, second: usize) -> bool {
        let data = self.timeline.data;
        let is_unguarded = |index: usize| self.flow.instructions()[index].guard().is_none();
        let (from, to) = (data.block_at(first), data.block_at(second));
        let post = || {
            self.post_dominators
                .get_or_init(|| Dominators::post(self.flow))
        };
        is_unguarded(first) && data.dominators().dominates(from, to)
            || is_unguarded(second) && post().dominates(to, from)
    }
}
