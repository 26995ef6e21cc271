//! Registers that `wgmma` or `tcgen05.ld` is still using.

use super::starts as is_start;
use crate::Report;
use crate::lints::timeline::{Run, Timeline, Unfinished};
use crate::lints::trail::{Trail, fragments};
use foldhash::{HashMap, HashSet};
use ptx_isa_table::Opcode;
use ptx_isa_table::effect::Queue;
use ptx_tree_analysis::TooComplex;
use ptx_tree_analysis::data::{DefId, User};

struct Pass<'a, 'r, 'm> {
    queue: Queue,
    starts: &'a [usize],
    timeline: Timeline<'a, 'm>,
    report: &'r mut Report<'m>,
    reported: HashSet<usize>,
    last_wait: Option<usize>,
}

pub fn run<'a, 'm>(
    queue: Queue,
    starts: &'a [usize],
    timeline: Timeline<'a, 'm>,
    report: &mut Report<'m>,
) -> Result<(), TooComplex> {
    let waits = timeline.events().iter().map(|&(index, _)| index);
    let mut pass = Pass {
        last_wait: waits.max_by_key(|&index| timeline.moment(index)),
        queue,
        starts,
        timeline,
        report,
        reported: HashSet::default(),
    };
    starts.iter().try_for_each(|&start| pass.reads_of(start))?;
    match queue {
        Queue::Wgmma => pass.overwrites(),
        _ => Ok(()),
    }
}

impl Pass<'_, '_, '_> {
    /// Follows the results through the copies that compilers put around inline assembly, which
    /// ptxas removes.
    fn reads_of(&mut self, start: usize) -> Result<(), TooComplex> {
        let data = self.timeline.data;
        let mut pending = Vec::from_iter(data.writes(start).map(|it| (it, Trail::default())));
        let mut seen = HashSet::default();
        while let Some((definition, trail)) = pending.pop() {
            if !seen.insert((definition, trail)) {
                continue;
            }
            self.timeline.spend(data.users(definition).len())?;
            for &user in data.users(definition) {
                let index = match user {
                    User::Instruction(index) => index as usize,
                    User::Merge(merge) => {
                        pending.extend(trail.through(data, merge, start).map(|it| (merge, it)));
                        continue;
                    }
                };
                let instruction = data.flow().instructions()[index];
                let is_own = |own| data.register(own) == data.register(definition);
                let accumulates =
                    || is_start(instruction, self.queue) && data.writes(index).any(is_own);
                let is_latest = || {
                    !trail.may_be_older()
                        || self.timeline.moment(index) < self.timeline.moment(start)
                };
                if instruction.opcode() == Opcode::Mov {
                    pending.extend(data.writes(index).map(|it| (it, trail.copied())));
                } else if is_latest() && !accumulates() && !self.may_read_early(index) {
                    self.judge(start, index, definition, "read")?;
                }
            }
        }
        Ok(())
    }

    /// The hardware lets the results of `tcgen05.ld` be read as they arrive, and compilers rely on
    /// that. Only the wait frees the tensor memory, so a read is wrong if none is still to come.
    fn may_read_early(&self, read: usize) -> bool {
        let (timeline, data) = (&self.timeline, self.timeline.data);
        let Some(last) = self.last_wait.filter(|_| self.queue == Queue::Tcgen05Ld) else {
            return false;
        };
        let around = data.flow().blocks()[data.block_at(last)].innermost_loop;
        timeline.moment(last) > timeline.moment(read)
            || around.is_some_and(|it| data.flow().loop_contains(it, data.block_at(read)))
    }

    fn overwrites(&mut self) -> Result<(), TooComplex> {
        let data = self.timeline.data;
        let mut holders = HashMap::<_, Vec<usize>>::default();
        for &start in self.starts {
            for definition in fragments(data, start) {
                holders
                    .entry(data.register(definition))
                    .or_default()
                    .push(start);
            }
        }
        for (index, &instruction) in data.flow().instructions().iter().enumerate() {
            for written in data.writes(index) {
                let Some(starts) = holders.get(&data.register(written)) else {
                    continue;
                };
                if instruction.opcode() == Opcode::Mov || is_start(instruction, self.queue) {
                    break;
                }
                // The nearest before it, and the last of all, which a loop may lead back from.
                let before = starts[..starts.partition_point(|&it| it < index)].last();
                for &start in before.into_iter().chain(starts.last()) {
                    self.judge(start, index, written, "overwritten")?;
                }
            }
        }
        Ok(())
    }

    fn judge(
        &mut self,
        start: usize,
        touch: usize,
        register: DefId,
        how: &str,
    ) -> Result<(), TooComplex> {
        if self.reported.contains(&touch) {
            return Ok(());
        }
        let Some(why) = self.timeline.unfinished(Some(start), Run::Latest, touch)? else {
            return Ok(());
        };
        self.reported.insert(touch);
        let (name, help) = match (self.queue, why) {
            (Queue::Wgmma, Unfinished::Unawaited) => (
                "wgmma",
                "put `wgmma.commit_group` and `wgmma.wait_group 0` between them",
            ),
            (Queue::Wgmma, Unfinished::Uncovered) => (
                "wgmma",
                "the wait between them does not cover it: commit it first, or leave fewer groups pending",
            ),
            _ => ("tcgen05.ld", "put `tcgen05.wait::ld` between them"),
        };
        let data = self.timeline.data;
        let instructions = data.flow().instructions();
        let message = format!("a register of `{name}` is {how} before the wait for it");
        (self.report.at(instructions[touch], message))
            .note(
                "register",
                data.names().first(data.register(register)).as_str(),
            )
            .related(instructions[start].span(), "started here")
            .help(help);
        Ok(())
    }
}
