//! Sends a group on from the end of a block, and picks a way where the condition is not known.

use super::Run;
use super::cell::{Cell, Taint};
use super::group::{Group, Position, Region};
use crate::program::{Part, Program};
use crate::threads::ThreadSet;
use crate::values::Value;
use ptx_isa_table::effect::Control;

/// Who runs a guarded instruction, and what that rests on.
pub(super) struct Decision {
    pub threads: ThreadSet,
    pub taint: Taint,
    pub guess: u32,
}

impl<'m> Run<'_, 'm> {
    /// A guard that is not known gets the value `preferred`, here and wherever it is read again.
    pub(super) fn decide(
        &mut self,
        program: &Program<'m>,
        group: &Group<'m>,
        index: usize,
        preferred: bool,
    ) -> Decision {
        let Some(mut guard) = self.guard(program, group.at.frame, index) else {
            return Decision {
                threads: group.threads,
                taint: Taint::empty(),
                guess: 0,
            };
        };
        let definition = program.data.read_at(index, 0);
        if guard.known().is_none() {
            guard = Cell {
                value: i64::from(preferred).into(),
                taint: (guard.blurred(self.algebra) - Taint::UNKNOWN) | Taint::GUESSED,
            };
            if let Some(definition) = definition {
                let value = i64::from(Some(preferred) == program.recipe(index).guard).into();
                self.frames[group.at.frame].cells[definition.index()] = Cell { value, ..guard };
            }
        }
        let is_guessed = guard.taint.contains(Taint::GUESSED);
        self.meetings.is_unsure |=
            is_guessed && (group.threads != self.live || guard.taint.contains(Taint::VARYING));
        self.consulted |= guard.taint;
        let mut taint =
            guard.taint & (Taint::PARAMETERS | Taint::INPUT | Taint::DOUBTFUL | Taint::POLLED);
        if taint.intersects(Taint::PARAMETERS) {
            taint |= match (
                guard.taint.contains(Taint::THREAD),
                guard.taint.contains(Taint::BLOCK),
            ) {
                (true, true) => Taint::CHECKED,
                (true, false) => Taint::CHECKED | Taint::LIMITED,
                (false, _) => Taint::OPTIONAL,
            };
        }
        Decision {
            threads: group.threads & self.algebra.vectors.threads_where(guard.value),
            taint,
            guess: definition
                .filter(|_| is_guessed)
                .map_or(0, |it| it.index() as u32 + 1),
        }
    }

    pub(super) fn leave_block(&mut self, program: &Program<'m>, mut group: Group<'m>) {
        let Position { frame, block, .. } = group.at;
        let (flow, edges) = (
            program.data.flow(),
            &program.data.flow().blocks()[block].successors,
        );
        let Some(last) = program.terminator(block) else {
            return match edges.as_slice() {
                [] => self.return_from(group),
                [only] => self.go(program, group, only.to),
                // A table that several branches share.
                _ => self.abandon(&group),
            };
        };
        let recipe = program.recipe(last);
        let next = edges
            .last()
            .filter(|_| recipe.guard.is_some() && block + 1 < flow.blocks().len())
            .map(|edge| edge.to)
            .filter(|&to| to == block + 1);
        let target = edges
            .first()
            .filter(|_| recipe.control.is_some_and(Control::is_branch))
            .map(|edge| edge.to);
        let left_loop = flow.blocks()[block].innermost_loop.filter(|&it| {
            [target, next]
                .iter()
                .filter(|to| to.is_some_and(|to| flow.loop_contains(it, to)))
                .count()
                == 1
        });
        let prefers_jump = match left_loop {
            _ if recipe.guard.is_none() => true,
            Some(index) => {
                let progress = self.frames[frame].loops[index];
                let is_at_top = flow.loops()[index].header == block && target != Some(block);
                target.is_some_and(|to| flow.loop_contains(index, to))
                    == (progress.trips <= u32::from(is_at_top) && progress.overtime == 0)
            }
            None => self.weight(program, block, target) > self.weight(program, block, next),
        };
        let decision = self.decide(program, &group, last, prefers_jump);
        if !decision.taint.is_empty() {
            self.open_region(
                program,
                &mut group,
                &decision,
                left_loop.filter(|_| recipe.guard.is_some()),
            );
        }
        if let Some(index) = left_loop.filter(|_| decision.taint.intersects(Taint::PARAMETERS)) {
            let stays = target.is_some_and(|to| flow.loop_contains(index, to))
                != decision.threads.is_empty();
            self.outcome.has_short_loop |= !stays && self.frames[frame].loops[index].trips == 0;
        }
        // Most groups go one way, and need no copy.
        if let Some(next) = next.filter(|_| decision.threads.is_empty()) {
            return self.go(program, group, next);
        }
        if let Some(passing) = self.part(&mut group, &decision, last) {
            match next {
                Some(next) => self.go(program, passing, next),
                None => self.return_from(passing),
            }
        }
        match (recipe.control, target) {
            _ if group.threads.is_empty() => {}
            (Some(Control::BranchTable), _) => self.follow_table(program, group, last),
            (_, Some(target)) => self.go(program, group, target),
            (Some(Control::Return), _) => self.return_from(group),
            _ => self.exit(&group),
        }
    }

    /// Leaves in a group the threads that run an instruction, and gives the others.
    pub(super) fn part(
        &mut self,
        group: &mut Group<'m>,
        decision: &Decision,
        index: usize,
    ) -> Option<Group<'m>> {
        let others = group.threads - decision.threads;
        if others.is_empty() {
            return None;
        }
        if !decision.threads.is_empty() {
            group.parted_at = Some((self.site(group.at.frame, index), decision.taint));
        }
        group.threads = decision.threads;
        Some(Group {
            threads: others,
            ..group.clone()
        })
    }

    /// How much lies on one side of a branch alone.
    fn weight(&self, program: &Program<'m>, block: usize, side: Option<usize>) -> (usize, usize) {
        let own = side.filter(|&side| program.post_dominators().parent(block) != Some(side));
        own.map_or((0, 0), |side| {
            (
                program.data.dominators().count_below(side),
                program.slice().steps(side).len(),
            )
        })
    }

    fn open_region(
        &mut self,
        program: &Program<'m>,
        group: &mut Group<'m>,
        decision: &Decision,
        left_loop: Option<usize>,
    ) {
        let Position { frame, block, .. } = group.at;
        let taint = decision.taint - Taint::POLLED;
        if let Some(index) = left_loop {
            if decision.taint.contains(Taint::POLLED)
                && self.frames[frame].loops[index].barriers == self.meetings.barriers
            {
                self.memory.races.has_flags = true;
            }
            for &definition in program
                .escapes()
                .from(program.data.flow().loop_ranks(index))
            {
                let cell = &mut self.frames[frame].cells[definition.index()];
                *cell = cell.tainted(self.algebra, taint.of_result());
                self.steps += 1;
            }
        }
        self.steps += group.regions.len() / 4;
        // One more trip is no alternative to the trips before it.
        let guess = if left_loop.is_some() {
            0
        } else {
            decision.guess
        };
        let counted = left_loop.filter(|_| taint.intersects(Taint::PARAMETERS));
        group.open(Region {
            frame,
            end: program.post_dominators().parent(block),
            taint,
            guess,
            counted,
        });
    }

    fn go(&mut self, program: &Program<'m>, mut group: Group<'m>, to: usize) {
        debug_assert!(program.data.flow().blocks()[to].reachable);
        group.from = Some(group.at.block);
        group.at = Position {
            block: to,
            step: 0,
            ..group.at
        };
        self.groups.push(group);
    }

    /// Each thread goes to the label that its index names.
    fn follow_table(&mut self, program: &Program<'m>, mut group: Group<'m>, last: usize) {
        let part = program
            .recipe(last)
            .inputs
            .first()
            .copied()
            .unwrap_or(Part::Other);
        let index = self.read(program, group.at.frame, last, part);
        let targets = program.table_targets(last);
        self.steps += targets.len();
        let place =
            |value: Value, thread| usize::try_from(self.algebra.vectors.at(value, thread)).ok();
        let ways = index.known().and_then(|value| {
            group
                .threads
                .iter()
                .map(|thread| Some((*targets.get(place(value, thread)?)?, thread)))
                .collect::<Option<Vec<_>>>()
        });
        let Some(mut ways) = ways else {
            return self.abandon(&group);
        };
        ways.sort_unstable();
        let taint = index.taint & (Taint::PARAMETERS | Taint::INPUT | Taint::DOUBTFUL);
        self.consulted |= taint;
        self.open_region(
            program,
            &mut group,
            &Decision {
                threads: ThreadSet::EMPTY,
                taint: taint | Taint::LIMITED,
                guess: 0,
            },
            None,
        );
        group.parted_at = Some((self.site(group.at.frame, last), taint));
        // Where branches share a table, its block stands between them and the labels.
        let flow = program.data.flow();
        let first = flow.blocks()[group.at.block].successors[0].to;
        if flow.blocks()[first].table.is_some() {
            if program
                .data
                .joins(first)
                .any(|join| program.slice().needs(join))
            {
                return self.abandon(&group);
            }
            group.at.block = first;
        }
        for same in ways.chunk_by(|a, b| a.0 == b.0) {
            let mut threads = ThreadSet::EMPTY;
            same.iter().for_each(|&(_, thread)| threads.insert(thread));
            self.go(
                program,
                Group {
                    threads,
                    ..group.clone()
                },
                same[0].0,
            );
        }
    }

    pub(super) fn exit(&mut self, group: &Group<'m>) {
        self.live = self.live - group.threads;
        self.note_exit(group);
    }

    /// Stops following threads. What they would have done is not known, so little more can be said.
    pub(super) fn abandon(&mut self, group: &Group<'m>) {
        self.meetings.is_lost = true;
        self.memory.races.stop();
        self.exit(group);
    }
}
