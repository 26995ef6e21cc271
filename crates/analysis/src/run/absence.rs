//! Tells threads that will yet come to a meeting, or exit, from those that miss it.

use super::Run;
use super::cell::Taint;
use super::group::{Group, Position};
use super::meet::Wait;
use crate::hazards::{Absence, Divergence, Site};
use crate::threads::{ThreadSet, WARP, lanes};
use ptx_isa_table::effect::{Control, Memory};

/// How many blocks that do nothing are looked through for the kernel's end.
const MAX_IDLE_BLOCKS: usize = 32;

/// A thread, with the branch that parted it from the others and what that rests on.
pub(super) type Absent<'m> = (usize, Option<(Site<'m>, Taint)>);

impl<'m> Run<'_, 'm> {
    /// Threads may meet at two instructions, unless those are aligned or one follows the other.
    pub(super) fn judge_meeting(&mut self, place: usize, met: &[usize]) {
        let group = &self.groups[place];
        let Some(wait) = group.wait.as_deref().filter(|_| !self.meetings.is_unsure) else {
            return;
        };
        let found = met
            .iter()
            .filter(|&&other| other != place)
            .find_map(|&other| {
                let (other, site) = (&self.groups[other], self.groups[other].wait.as_ref()?.site);
                let is_next = wait.passed_by.is_some() && self.surely_leads(group.at, other.at);
                let wanted = if is_next {
                    wait.needed
                } else if site.inner != wait.site.inner {
                    wait.aligned
                } else {
                    ThreadSet::EMPTY
                };
                let absence = if is_next {
                    Absence::Skips
                } else {
                    Absence::WaitsAt(site)
                };
                Some((
                    ((wanted & other.threads).iter().next()?, other.parted_at),
                    absence,
                ))
            });
        if let Some((absent, absence)) = found {
            self.report(&wait.clone(), &group.clone(), absent, absence);
        }
    }

    /// The places of two groups within the innermost frame that both are in.
    fn in_common_frame(&self, one: Position, other: Position) -> (Position, Position) {
        let common =
            |one: Position| Some((one, self.callers(other).find(|it| it.frame == one.frame)?));
        self.callers(one).find_map(common).unwrap_or((one, other))
    }

    fn surely_leads(&self, from: Position, to: Position) -> bool {
        let (from, to) = self.in_common_frame(from, to);
        self.frames[from.frame]
            .program
            .post_dominators()
            .dominates(to.block, from.block)
    }

    /// Looks at the group that is to run next, and says whether that let a waiting group go.
    pub(super) fn is_passing(&mut self, next: usize) -> bool {
        let (threads, at, parted_at) = (
            self.groups[next].threads,
            self.groups[next].at,
            self.groups[next].parted_at,
        );
        let is_owed = |wait: &Wait<'m>| {
            !(if wait.passed_by.is_none() {
                wait.needed
            } else {
                wait.aligned
            } & threads)
                .is_empty()
        };
        let waiting = Vec::from_iter(
            self.waiters()
                .filter(|(_, _, wait)| is_owed(wait))
                .map(|(place, ..)| place),
        );
        if waiting.is_empty() || self.is_done(at) {
            return false;
        }
        for place in waiting {
            if !self.has_passed(self.groups[place].at, next) {
                continue;
            }
            let is_doubtful = self.groups[next].way().0.contains(Taint::DOUBTFUL);
            let Some(wait) = &mut self.groups[place].wait else {
                continue;
            };
            wait.passed_by = (wait.needed & threads)
                .iter()
                .next()
                .map(|thread| (thread, parted_at));
            if let Some(absent) = (wait.aligned & threads).iter().next() {
                self.give_up_waiting(
                    place,
                    (!is_doubtful).then_some(((absent, parted_at), Absence::Skips)),
                );
                return true;
            }
        }
        false
    }

    /// Whether the group at `next` is where one at `waiting` could get to within this trip.
    fn has_passed(&mut self, waiting: Position, next: usize) -> bool {
        let (from, to) = self.in_common_frame(waiting, self.groups[next].at);
        let is_entering = to == self.groups[next].at && self.groups[next].from.is_some();
        if from.block == to.block && !is_entering {
            return to.step > from.step;
        }
        let flow = self.frames[from.frame].program.data.flow();
        let (mut pending, mut seen) = (vec![from.block], foldhash::HashSet::default());
        while let Some(block) = pending.pop() {
            self.steps += 1;
            for edge in &flow.blocks()[block].successors {
                let goes_round = edge.back
                    && flow
                        .loop_headed_by(edge.to)
                        .is_some_and(|it| flow.loop_contains(it, to.block));
                if edge.to == to.block && (is_entering || !goes_round) {
                    return true;
                }
                if !goes_round && (flow.rank(edge.to) < flow.rank(to.block)) && seen.insert(edge.to)
                {
                    pending.push(edge.to);
                }
            }
        }
        false
    }

    /// Whether threads have nothing left to do but exit.
    fn is_done(&self, at: Position) -> bool {
        self.callers(at).all(|position| {
            let program = &self.frames[position.frame].program;
            let (mut block, mut step) =
                (position.block, position.step + usize::from(position != at));
            for _ in 0..MAX_IDLE_BLOCKS {
                let is_idle = |&index: &u32| {
                    let recipe = program.recipe(index as usize);
                    let is_silent = recipe
                        .memory
                        .iter()
                        .all(|it| matches!(it.space, Memory::Param | Memory::Local));
                    is_silent && recipe.meeting.is_none() && recipe.control != Some(Control::Call)
                };
                match program.data.flow().blocks()[block].successors.as_slice() {
                    _ if !program.slice().steps(block)[step..].iter().all(is_idle) => return false,
                    [] => return true,
                    [only] => (block, step) = (only.to, 0),
                    _ => return false,
                }
            }
            false
        })
    }

    /// Threads that exit hold up nobody, but may have gone past a meeting on the way.
    pub(super) fn note_exit(&mut self, group: &Group<'m>) {
        let is_left = |wait: &Wait<'m>| {
            wait.passed_by
                .filter(|(thread, _)| group.threads.contains(*thread))
        };
        while let Some((place, absent)) = {
            self.waiters()
                .find_map(|(place, _, wait)| Some((place, is_left(wait)?)))
        } {
            self.give_up_waiting(
                place,
                (!self.meetings.is_unsure).then_some((absent, Absence::Skips)),
            );
        }
        self.release_complete();
    }

    /// Every group waits. None if there are no groups.
    pub(super) fn break_deadlock(&mut self) -> Option<()> {
        let was_passed = |(_, _, wait): &(usize, &Group<'m>, &Wait<'m>)| wait.passed_by.is_some();
        let (place, _, wait) = self.waiters().find(was_passed).or(self
            .waiters()
            .min_by_key(|(_, group, _)| group.threads.len()))?;
        let elsewhere = self
            .waiters()
            .filter(|(_, _, it)| it.place != wait.place)
            .find_map(|(_, other, its)| {
                Some((
                    (
                        (wait.needed & other.threads).iter().next()?,
                        other.parted_at,
                    ),
                    Absence::WaitsAt(its.site),
                ))
            });
        let found = wait
            .passed_by
            .map(|absent| (absent, Absence::Skips))
            .or(elsewhere);
        if wait.count.is_some() {
            self.outcome.fit.starves_barrier |= !self.meetings.is_unsure && !self.meetings.is_lost;
            self.memory.races.stop();
            self.meetings.is_lost |= found.is_none();
        }
        self.give_up_waiting(place, found.filter(|_| !self.meetings.is_unsure));
        Some(())
    }

    fn give_up_waiting(&mut self, place: usize, found: Option<(Absent<'m>, Absence<'m>)>) {
        let group = self.groups[place].clone();
        if let (Some(wait), Some((absent, absence))) = (&group.wait, found) {
            self.report(wait, &group, absent, absence);
        }
        self.release(place);
        // One fault is enough: what the meeting was to order is taken to be ordered.
        self.memory.races.forget();
    }

    pub(super) fn report(
        &mut self,
        wait: &Wait<'m>,
        group: &Group<'m>,
        (absent, parted): Absent<'m>,
        absence: Absence<'m>,
    ) {
        let way = group.way().0 | parted.map_or(Taint::empty(), |(_, taint)| taint);
        if self.meetings.is_lost || way.contains(Taint::DOUBTFUL) {
            return;
        }
        let neighbour = lanes(group.threads.0[absent / WARP])
            .next()
            .map(|lane| absent / WARP * WARP + lane);
        let present = if absence == Absence::Unnamed {
            absent
        } else {
            neighbour.or(group.threads.iter().next()).unwrap_or(0)
        };
        self.outcome.found.divergences.push(Divergence {
            site: wait.site,
            present,
            absent,
            absence,
            mask: wait
                .mask
                .map(|mask| self.algebra.vectors.at(mask, present) as u32),
            parted_at: parted.map(|(site, _)| site),
            premise: self.premise(parted.map_or(Taint::empty(), |(_, taint)| taint)),
        });
    }
}
