//! Barriers and warp operations: who waits for whom, and who never comes.

use super::Run;
use super::cell::Taint;
use super::clocks::Stamps;
use super::group::{Group, Position};
use crate::hazards::{Absence, Divergence, Site};
use crate::program::{Meeting, Program};
use crate::threads::{ThreadSet, WARP, lanes};
use crate::values::Value;
use ptx_isa_table::Opcode;
use ptx_isa_table::effect::{Barrier, Control, Memory, Threads};

const BARRIERS: usize = 16;
const WARPGROUP: usize = 4;
/// How many blocks that do nothing are looked through for the kernel's end.
const MAX_IDLE_BLOCKS: usize = 32;

#[derive(Default)]
pub(super) struct Meetings {
    /// Whether the run has come to any.
    pub any: bool,
    /// How many groups wait.
    pub waiting: usize,
    /// How many barriers of the whole block have been passed.
    pub barriers: usize,
    /// Whether, since the last of those, a guess may have sent some threads the wrong way.
    pub is_unsure: bool,
    /// Whether threads have been abandoned.
    pub is_lost: bool,
    /// By barrier: who has arrived without waiting, and what they have done before.
    arrived: [(ThreadSet, Stamps); BARRIERS],
}

/// What two groups must both be at to meet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Barrier(usize),
    /// From `sm_70`, any two instructions of one kind will do.
    Kind(Opcode),
    Instruction(u32),
}

#[derive(Clone)]
pub(super) struct Wait<'m> {
    site: Site<'m>,
    place: Place,
    /// Those that must come unless they exit.
    needed: ThreadSet,
    /// Those of them that must come to this very instruction.
    aligned: ThreadSet,
    /// How many threads a barrier counts, if not all.
    count: Option<usize>,
    mask: Option<Value>,
    /// A thread that is needed and has gone past, with what parted it from the others.
    passed_by: Option<(usize, Option<(Site<'m>, Taint)>)>,
}

impl<'m> Run<'_, 'm> {
    /// Gives the group back if it can go on at once.
    pub(super) fn meet(
        &mut self,
        program: &Program<'m>,
        mut group: Group<'m>,
        index: usize,
        meeting: Meeting,
    ) -> Option<Group<'m>> {
        if let Meeting::NotModelled = meeting {
            self.memory.races.lose_track();
            self.memory.races.forget();
            return Some(group);
        }
        self.meetings.any = true;
        let decision = self.decide(program, &group, index, true);
        self.outcome.has_bounds_check |= (group.way().0 | decision.taint).contains(Taint::CHECKED);
        self.outcome.fit.has_barrier |= matches!(meeting, Meeting::Barrier { .. });
        self.outcome.fit.has_warp_operation |= !matches!(meeting, Meeting::Barrier { .. });
        if let Some(passing) = self.part(&mut group, &decision, index) {
            self.groups.push(Group {
                at: Position {
                    step: group.at.step + 1,
                    ..group.at
                },
                ..passing
            });
        }
        if group.threads.is_empty() {
            return None;
        }
        let site = self.site(group.at.frame, index);
        let place = Place::Instruction(site.inner.item().index);
        let mut wait = Wait {
            site,
            place,
            needed: group.threads,
            aligned: ThreadSet::EMPTY,
            count: None,
            mask: None,
            passed_by: None,
        };
        match meeting {
            Meeting::Barrier { barrier, aligned } => {
                if !self.at_barrier(program, &group, index, barrier, aligned, &mut wait) {
                    return Some(group);
                }
            }
            Meeting::Members(operand) => self.at_mask(program, &group, index, operand, &mut wait),
            Meeting::Aligned(threads) => {
                wait.needed = group.threads.whole_warps();
                if threads == Threads::Warpgroup {
                    wait.needed
                        .0
                        .chunks_mut(WARPGROUP)
                        .for_each(|warps| warps.fill(warps.iter().fold(0, |any, it| any | it)));
                }
                wait.aligned = wait.needed;
            }
            Meeting::NotModelled => {}
        }
        if self.is_complete(&wait, group.threads) {
            self.order_memory(&wait, group.threads);
            return Some(group);
        }
        group.wait = Some(Box::new(wait));
        self.meetings.waiting += 1;
        self.groups.push(group);
        self.release_complete();
        None
    }

    /// False if the group need not wait.
    fn at_barrier(
        &mut self,
        program: &Program<'m>,
        group: &Group<'m>,
        index: usize,
        barrier: Barrier,
        aligned: bool,
        wait: &mut Wait<'m>,
    ) -> bool {
        let mut operand = |operand: Option<usize>| {
            let Some(&part) = operand.and_then(|it| program.recipe(index).operands.get(it)) else {
                return Some(None);
            };
            let cell = self.read(program, group.at.frame, index, part);
            let value = cell
                .known()
                .filter(|_| !cell.taint.intersects(Taint::PARAMETERS | Taint::INPUT))?;
            Some(Some(value))
        };
        let (Some(number), Some(count)) = (operand(barrier.number), operand(barrier.count)) else {
            self.meetings.is_lost = true;
            self.memory.races.stop();
            return false;
        };
        // Warps may name different barriers at one instruction: those of the first come first.
        let at = |value: Option<Value>, thread| {
            value.map(|it| self.algebra.vectors.at(it, thread) as u32 as usize)
        };
        let first = group.threads.iter().next().unwrap_or(0);
        let own = (
            at(number, first).unwrap_or(0) % BARRIERS,
            at(count, first).filter(|&it| it > 0),
        );
        if number.is_some_and(|it| it.as_constant().is_none())
            && group
                .threads
                .iter()
                .any(|it| at(number, it) != at(number, first))
        {
            self.memory.races.forget();
            self.meetings.is_lost = true;
            return false;
        }
        (wait.place, wait.count) = (Place::Barrier(own.0), own.1);
        let warps = group.threads.whole_warps();
        wait.needed = match wait.count {
            None => self.algebra.vectors.all,
            Some(_) if aligned => warps,
            Some(_) => group.threads,
        };
        wait.aligned = if aligned {
            wait.needed
        } else {
            ThreadSet::EMPTY
        };
        if !barrier.waits {
            let (threads, stamps) = &mut self.meetings.arrived[own.0];
            *threads = *threads | group.threads;
            self.memory.races.clocks.publish(&group.threads, stamps);
            self.release_complete();
        }
        barrier.waits
    }

    fn at_mask(
        &mut self,
        program: &Program<'m>,
        group: &Group<'m>,
        index: usize,
        operand: usize,
        wait: &mut Wait<'m>,
    ) {
        wait.place = Place::Kind(wait.site.inner.opcode());
        let Some(&part) = program.recipe(index).operands.get(operand) else {
            return;
        };
        let cell = self.read(program, group.at.frame, index, part);
        wait.mask = cell.known().filter(|_| {
            !cell
                .taint
                .intersects(Taint::PARAMETERS | Taint::INPUT | Taint::GUESSED)
        });
        let Some(mask) = wait.mask else { return };
        let mut unnamed = ThreadSet::EMPTY;
        if let Some(lanes) = mask.as_constant().map(|it| ThreadSet::of_lanes(it as u32)) {
            (wait.needed, unnamed) = (group.threads.whole_warps() & lanes, group.threads - lanes);
        } else {
            for thread in group.threads.iter() {
                let named = self.algebra.vectors.at(mask, thread) as u32;
                wait.needed.0[thread / WARP] |= named;
                unnamed.0[thread / WARP] |= !named & 1 << (thread % WARP);
            }
        }
        // A parameter or data may be what keeps the other lanes out.
        if let Some(thread) = unnamed
            .iter()
            .next()
            .filter(|_| (group.way().0 - Taint::OPTIONAL - Taint::PARAMETERS).is_empty())
        {
            self.report(wait, group, (thread, None), Absence::Unnamed);
        }
    }

    fn is_complete(&self, wait: &Wait<'m>, present: ThreadSet) -> bool {
        let present = match wait.place {
            Place::Barrier(number) => present | self.meetings.arrived[number].0,
            _ => present,
        };
        ((wait.needed & self.live) - present).is_empty()
            && wait
                .count
                .is_none_or(|count| present.whole_warps().len() >= count)
    }

    /// What the threads did before a meeting comes before what they do after it.
    fn order_memory(&mut self, wait: &Wait<'m>, present: ThreadSet) {
        let Place::Barrier(number) = wait.place else {
            for (warp, present) in present.warps() {
                let mut rest = present;
                while let Some(lane) = lanes(rest).next() {
                    let named = wait.mask.map_or(u32::MAX, |mask| {
                        self.algebra.vectors.at(mask, warp * WARP + lane) as u32
                    });
                    let together = present & named | 1 << lane;
                    self.memory
                        .races
                        .clocks
                        .join_lanes(warp, together, self.live.0[warp]);
                    rest &= !together;
                }
            }
            return;
        };
        let (_, mut stamps) = std::mem::take(&mut self.meetings.arrived[number]);
        if (self.live - present).is_empty() {
            self.meetings.barriers += 1;
            self.meetings.is_unsure = false;
            return self.memory.races.forget();
        }
        self.memory.races.clocks.publish(
            &(present | (self.algebra.vectors.all - self.live.whole_warps())),
            &mut stamps,
        );
        self.memory.races.clocks.acquire(&present, &stamps);
    }

    fn waiters(&self) -> impl Iterator<Item = (usize, &Group<'m>, &Wait<'m>)> + Clone {
        self.groups
            .iter()
            .enumerate()
            .filter_map(|(place, group)| Some((place, group, &**group.wait.as_ref()?)))
    }

    fn release(&mut self, place: usize) {
        self.groups[place].wait = None;
        self.groups[place].has_met = true;
        self.meetings.waiting -= 1;
    }

    /// Lets go the groups whose meetings have everyone.
    fn release_complete(&mut self) {
        while self.meetings.waiting > 0 {
            self.steps += self.groups.len() * self.meetings.waiting / 4;
            let at = |place: Place| {
                self.waiters()
                    .filter(move |(_, _, wait)| wait.place == place)
            };
            let present =
                |place| at(place).fold(ThreadSet::EMPTY, |all, (_, group, _)| all | group.threads);
            let Some((_, _, wait)) = self
                .waiters()
                .find(|(_, _, wait)| self.is_complete(wait, present(wait.place)))
            else {
                return;
            };
            let (wait, present) = (wait.clone(), present(wait.place));
            let met = Vec::from_iter(
                at(wait.place)
                    .filter(|(_, _, it)| self.is_complete(it, present))
                    .map(|(place, ..)| place),
            );
            for &place in &met {
                self.judge_meeting(place, &met);
            }
            met.into_iter().for_each(|place| self.release(place));
            self.order_memory(&wait, present);
        }
    }

    /// Threads may meet at two instructions, unless those are aligned or one follows the other.
    fn judge_meeting(&mut self, place: usize, met: &[usize]) {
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

    fn give_up_waiting(
        &mut self,
        place: usize,
        found: Option<((usize, Option<(Site<'m>, Taint)>), Absence<'m>)>,
    ) {
        let group = self.groups[place].clone();
        if let (Some(wait), Some((absent, absence))) = (&group.wait, found) {
            self.report(wait, &group, absent, absence);
        }
        self.release(place);
        // One fault is enough: what the meeting was to order is taken to be ordered.
        self.memory.races.forget();
    }

    fn report(
        &mut self,
        wait: &Wait<'m>,
        group: &Group<'m>,
        (absent, parted): (usize, Option<(Site<'m>, Taint)>),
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
