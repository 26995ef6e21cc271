//! Barriers and warp operations: who waits for whom, and who never comes.

use super::Run;
use super::absence::Absent;
use super::cell::Taint;
use super::clocks::Stamps;
use super::group::{Group, Position};
use crate::hazards::{Absence, Site};
use crate::program::{Meeting, Program};
use crate::threads::{ThreadSet, WARP, lanes};
use crate::values::Value;
use ptx_isa_table::Opcode;
use ptx_isa_table::effect::{Barrier, Threads};

const BARRIERS: usize = 16;
const WARPGROUP: usize = 4;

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
pub(super) enum Place {
    Barrier(usize),
    /// From `sm_70`, any two instructions of one kind will do.
    Kind(Opcode),
    Instruction(u32),
}

#[derive(Clone)]
pub(super) struct Wait<'m> {
    pub site: Site<'m>,
    pub place: Place,
    /// Those that must come unless they exit.
    pub needed: ThreadSet,
    /// Those of them that must come to this very instruction.
    pub aligned: ThreadSet,
    /// How many threads a barrier counts, if not all.
    pub count: Option<usize>,
    pub mask: Option<Value>,
    /// A thread that is needed and has gone past.
    pub passed_by: Option<Absent<'m>>,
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
        let at = |value: Option<Value>, thread| {
            value.map(|it| self.algebra.vectors.at(it, thread) as u32 as usize)
        };
        let first = group.threads.iter().next().unwrap_or(0);
        let own = (
            at(number, first).unwrap_or(0) % BARRIERS,
            at(count, first).filter(|&it| it > 0),
        );
        // Where warps name different barriers at one instruction, each is taken to order all.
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

    pub(super) fn waiters(&self) -> impl Iterator<Item = (usize, &Group<'m>, &Wait<'m>)> + Clone {
        self.groups
            .iter()
            .enumerate()
            .filter_map(|(place, group)| Some((place, group, &**group.wait.as_ref()?)))
    }

    pub(super) fn release(&mut self, place: usize) {
        self.groups[place].wait = None;
        self.groups[place].has_met = true;
        self.meetings.waiting -= 1;
    }

    /// Lets go the groups whose meetings have everyone.
    pub(super) fn release_complete(&mut self) {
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
}
