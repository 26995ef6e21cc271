//! Finds accesses to shared memory that nothing orders, and reads of what nothing wrote.

use super::cell::Taint;
use super::clocks::Clocks;
use super::shadow::{Mark, Shadow, Sweep};
use super::{Gap, Run, Scenario};
use crate::hazards::{Race, Site, Touch};
use crate::threads::{ThreadSet, WARP};
use crate::values::{Value, VectorId};
use foldhash::{HashMap, HashSet};
use ptx_isa_table::effect::{Direction, Memory};
use ptx_tree_records::{Constant, OperandKind, Variable};
use smallvec::SmallVec;

/// How many earlier accesses one is judged against.
const MAX_RIVALS: usize = 8;

/// An access to a shared variable by some threads.
#[derive(Clone)]
pub(super) struct Logged<'m> {
    pub site: Site<'m>,
    pub variable: Variable<'m>,
    /// The offset at which that ends.
    pub end: i64,
    /// Whether it has bytes of its own, as dynamic shared memory has not.
    pub is_static: bool,
    pub direction: Direction,
    pub is_atomic: bool,
    /// From the variable.
    pub address: Value,
    pub bytes: u32,
    pub threads: ThreadSet,
    /// What the address rests on, and the way here.
    pub taint: Taint,
    pub way: Taint,
    pub guess: u32,
    pub time: u32,
    pub trips: usize,
}

#[derive(Default)]
pub(super) struct Races<'m> {
    pub clocks: Clocks,
    /// Whether the run has touched shared memory.
    pub any: bool,
    /// How many times any loop has gone round.
    pub trips: usize,
    /// Whether threads wait for each other by a flag or a lock, which is not modelled.
    pub has_flags: bool,
    is_on: bool,
    /// Whether every store so far is in the shadows, and reads are held to them.
    tracks_stores: bool,
    /// The accesses since the last barrier of the whole block, and how many came before them.
    log: Vec<Logged<'m>>,
    forgotten: u32,
    /// How many of the log are in the shadows. Loads wait there until something writes.
    swept: usize,
    has_writes: bool,
    has_atomics: bool,
    /// All dynamic shared memory is one variable.
    shadows: HashMap<Option<Variable<'m>>, (Shadow, i64)>,
    unwritten: Vec<Touch<'m>>,
    /// The stores that were come to, and whether any rested on a choice.
    stores: HashSet<u32>,
    has_chosen_stores: bool,
    reported: HashSet<(u32, u32)>,
}

impl<'m> Races<'m> {
    pub fn new(scenario: Scenario) -> Self {
        Self {
            is_on: scenario.watches_memory,
            tracks_stores: scenario.watches_gaps,
            ..Self::default()
        }
    }

    /// All accesses so far come before all later ones.
    pub fn forget(&mut self) {
        self.forgotten += self.log.len() as u32;
        self.log.clear();
        (self.swept, self.has_writes, self.has_atomics) = (0, false, false);
    }

    /// Anything may have been stored.
    pub fn lose_track(&mut self) {
        self.tracks_stores = false;
        self.has_chosen_stores = true;
    }

    /// What orders later accesses is not known.
    pub fn stop(&mut self) {
        self.lose_track();
        self.is_on = false;
    }

    pub fn note_store(&mut self, site: Site<'m>, taint: Taint) {
        if self.tracks_stores && site.inner.access() != Some(ptx_isa_table::Access::Atomic) {
            self.stores.insert(site.inner.item().index);
            self.has_chosen_stores |=
                taint.intersects(Taint::PARAMETERS | Taint::INPUT | Taint::GUESSED);
        }
    }
}

impl<'m> Logged<'m> {
    fn writes(&self) -> bool {
        self.direction != Direction::Read
    }

    /// Whether the run's choices could not have made up a conflict of the two.
    fn can_race(&self, other: &Self) -> bool {
        let parameters = [self, other].map(|it| it.taint & Taint::PARAMETERS);
        let is_data = |it: &Self| (it.taint | it.way).contains(Taint::INPUT);
        // Data that decides who stores, or where, is often such that no two collide.
        let is_scatter = self.direction == Direction::Write
            && other.direction == Direction::Write
            && (is_data(self) || is_data(other));
        (self.writes() || other.writes())
            && !(self.is_atomic && other.is_atomic)
            && !is_scatter
            && (self.guess == other.guess || self.guess == 0 || other.guess == 0)
            && (parameters[0].contains(parameters[1]) || parameters[1].contains(parameters[0]))
    }

    fn stored_constant(&self) -> Option<Constant> {
        match self.site.inner.operands().nth(1)?.kind() {
            OperandKind::Constant(constant) => Some(constant),
            _ => None,
        }
    }
}

impl<'m> Run<'_, 'm> {
    /// `place` is the frame and index of the instruction, if it is running now.
    pub(super) fn touch(&mut self, logged: Logged<'m>, place: Option<(usize, usize)>) {
        let races = &mut self.memory.races;
        races.any = true;
        if !races.is_on {
            return;
        }
        races.has_writes |= logged.writes();
        races.log.push(Logged {
            time: races.clocks.now,
            trips: races.trips,
            ..logged
        });
        while let races = &mut self.memory.races
            && races.swept < races.log.len()
            && (races.has_writes || races.tracks_stores)
        {
            races.swept += 1;
            let current = races.swept - 1;
            self.steps += 4;
            for (thread, mark) in self.sweep(current) {
                self.judge(current, thread, mark, place);
            }
        }
    }

    /// Gives one unordered pair of threads for each earlier access that has any.
    fn sweep(&mut self, current: usize) -> SmallVec<[(usize, Mark); 2]> {
        let races = &mut self.memory.races;
        let (log, logged, first) = (&races.log, &races.log[current], races.forgotten + 1);
        races.has_atomics |= logged.is_atomic;
        let sweep = Sweep {
            number: first + current as u32,
            first_unordered: first,
            offsets: self.algebra.vectors.get(logged.address.vector),
            base: logged.address.constant,
            bytes: logged.bytes.into(),
            threads: &logged.threads,
            is_store: logged.writes() && !logged.is_atomic,
            minds_others: logged.writes() || races.has_atomics,
        };
        let reach = self
            .algebra
            .range(logged.address)
            .most
            .saturating_add(sweep.bytes)
            .clamp(0, logged.end);
        let (shadow, _) = races
            .shadows
            .entry(logged.is_static.then_some(logged.variable))
            .or_insert((Shadow::default(), logged.end));
        let mut rivals = SmallVec::<[(usize, Mark); 2]>::new();
        let unwritten = shadow.sweep(&sweep, reach, |thread, mark| {
            let (earlier, other) = (
                &log[(mark.access - first) as usize],
                usize::from(mark.thread),
            );
            let in_step = self.library.has_lockstep_warps
                && other / WARP == thread / WARP
                && mark.access != sweep.number;
            let is_ordered = in_step
                || mark.access != sweep.number
                    && races.clocks.are_ordered(other, earlier.time, thread);
            match rivals.iter().position(|(_, it)| it.access == mark.access) {
                _ if is_ordered => {}
                // Threads of two warps show that a barrier of the warp will not do.
                Some(place)
                    if other / WARP != thread / WARP
                        && rivals[place].0 / WARP == usize::from(rivals[place].1.thread) / WARP =>
                {
                    rivals[place] = (thread, mark);
                }
                None if rivals.len() < MAX_RIVALS && logged.can_race(earlier) => {
                    rivals.push((thread, mark))
                }
                _ => {}
            }
        });
        let is_sure = !(logged.taint | logged.way).intersects(Taint::GUESSED | Taint::LIMITED)
            && !logged.taint.intersects(Taint::PARAMETERS);
        if let Some(thread) = unwritten.filter(|_| races.tracks_stores && is_sure) {
            self.outcome.fit.has_gaps |= !(logged.taint | logged.way).contains(Taint::INPUT);
            let touch = self.touch_by(&self.memory.races.log[current], thread);
            self.memory.races.unwritten.extend(Some(touch));
        }
        rivals
    }

    fn touch_by(&self, logged: &Logged<'m>, thread: usize) -> Touch<'m> {
        let offset = self.algebra.vectors.at(logged.address, thread);
        Touch {
            site: logged.site,
            thread,
            direction: logged.direction,
            variable: logged.variable,
            offset,
            bytes: logged.bytes,
        }
    }

    fn judge(&mut self, current: usize, thread: usize, mark: Mark, place: Option<(usize, usize)>) {
        let races = &self.memory.races;
        let earlier_place = (mark.access - races.forgotten - 1) as usize;
        let (earlier, later, other) = (
            races.log[earlier_place].clone(),
            races.log[current].clone(),
            usize::from(mark.thread),
        );
        let (first, second) = (
            self.touch_by(&earlier, other),
            self.touch_by(&later, thread),
        );
        let are_stores =
            earlier.direction == Direction::Write && later.direction == Direction::Write;
        if are_stores && later.address.vector != VectorId::ZERO {
            // A larger block than the kernel is meant for makes copies of a pattern overlap.
            let is_shifted =
                earlier.address.vector == later.address.vector || self.algebra.vectors.shape.y > 1;
            self.outcome.fit.stores_collide |= is_shifted;
        }
        let is_harmless = match are_stores {
            true if earlier_place == current => {
                !place.is_some_and(|place| self.store_differs(place, [other, thread]))
            }
            true => {
                earlier.site == later.site && place.is_none()
                    || earlier
                        .stored_constant()
                        .is_some_and(|it| Some(it) == later.stored_constant())
            }
            // The reader stored there too, and that was found harmless or is reported.
            false => {
                earlier.direction == Direction::Write
                    && !(earlier.taint | earlier.way).contains(Taint::INPUT)
                    && !later.writes()
                    && earlier.threads.contains(thread)
                    && self.touch_by(&earlier, thread).offset == first.offset
            }
        };
        if !is_harmless && self.memory.races.reported.insert(later.site.key()) {
            let premise = self
                .premise(earlier.taint | later.taint | (earlier.way | later.way) & Taint::INPUT);
            let across_trips =
                earlier.trips < later.trips && earlier.site.key() >= later.site.key();
            let is_update = !earlier.writes()
                && earlier.address == later.address
                && earlier.trips == later.trips;
            self.outcome.found.races.push(Race {
                first,
                second,
                across_trips,
                is_within_warps: other / WARP == thread / WARP,
                is_update,
                premise,
            });
        }
    }

    pub(super) fn finish_watching(&mut self) {
        let races = std::mem::take(&mut self.memory.races);
        if races.has_flags || self.outcome.is_oversized {
            self.outcome.found.races.clear();
            self.outcome.fit.stores_collide = false;
        }
        let is_full = |(key, (shadow, end)): (&Option<Variable<'m>>, &(Shadow, i64))| {
            key.is_some() && *end >= WARP as i64 && shadow.stored_bytes() >= *end
        };
        self.outcome.fit.is_exact |=
            self.scenario.watches_gaps && races.shadows.iter().any(is_full);
        if races.unwritten.is_empty()
            || races.has_chosen_stores
            || self.consulted.contains(Taint::GUESSED)
        {
            return;
        }
        // A store that this run did not come to may be the one that is missing.
        let program = &self.frames[0].program;
        let is_missed = |index| {
            let recipe = program.recipe(index);
            let stores = recipe.memory.iter().any(|it| {
                it.direction == Direction::Write
                    && matches!(it.space, Memory::Shared | Memory::Generic)
            });
            let calls = recipe.control == Some(ptx_isa_table::effect::Control::Call);
            stores
                && !races
                    .stores
                    .contains(&program.instruction(index).item().index)
                || calls
        };
        if self
            .consulted
            .intersects(Taint::PARAMETERS | Taint::INPUT | Taint::BLOCK)
            && (0..program.len()).any(is_missed)
        {
            return;
        }
        let mut seen = HashSet::default();
        for touch in races
            .unwritten
            .into_iter()
            .filter(|it| seen.insert(it.variable))
        {
            let shadow = races
                .shadows
                .get(&Some(touch.variable))
                .or(races.shadows.get(&None));
            if let Some((shadow, _)) = shadow.filter(|(shadow, _)| !shadow.is_stored(touch.offset))
            {
                self.outcome.gaps.push(Gap {
                    touch,
                    is_total: shadow.stored_bytes() == 0,
                });
            }
        }
    }
}
