//! Judges each access of a run: its alignment, its bounds, and what else touches its bytes.

use super::cell::{Cell, Taint};
use super::group::Group;
use super::races::{Logged, Races};
use super::{Run, Scenario};
use crate::facts::space_of;
use crate::hazards::{Misalignment, Overflow, Site, Touch};
use crate::program::{Program, Source};
use crate::threads::{ThreadSet, WARP, first_lanes};
use foldhash::HashMap;
use ptx_isa_table::MemoryOrder;
use ptx_isa_table::effect::{Asynchrony, Direction, Memory, MemoryEffect, Queue, Step};
use ptx_tree_records::Variable;

/// No GPU gives a block more shared memory.
const MAX_SHARED_BYTES: i64 = 1 << 18;
/// A wider access is a bulk copy.
const MAX_LANE_BYTES: u32 = 32;
const MAX_KEPT_TRIPS: usize = 12;
const BULK_ALIGNMENT: u32 = 16;

/// What a run remembers of memory.
pub(super) struct Watch<'m> {
    pub races: Races<'m>,
    /// The size that each variable declares, and whether it is `.extern`.
    sizes: HashMap<Variable<'m>, (Option<i64>, bool)>,
    /// The copies of `cp.async` in each group that is not done; the last is not committed.
    copies: Vec<Vec<Logged<'m>>>,
}

impl<'m> Watch<'m> {
    fn size(&mut self, variable: Variable<'m>) -> (Option<i64>, bool) {
        let size = || {
            variable
                .size()
                .and_then(|size| i64::try_from(size).ok())
                .filter(|&size| size > 0)
        };
        *self
            .sizes
            .entry(variable)
            .or_insert_with(|| (size(), variable.is_extern()))
    }

    pub fn new(scenario: Scenario) -> Self {
        Self {
            races: Races::new(scenario),
            sizes: HashMap::default(),
            copies: vec![Vec::new()],
        }
    }
}

/// One operand's access by the threads of a group.
struct Access<'m> {
    site: Site<'m>,
    effect: MemoryEffect,
    address: Cell,
    bytes: u32,
    threads: ThreadSet,
    way: Taint,
}

impl<'m> Run<'_, 'm> {
    pub(super) fn access(&mut self, program: &Program<'m>, group: &Group<'m>, index: usize) {
        let (recipe, frame) = (program.recipe(index), group.at.frame);
        let decision = self.decide(program, group, index, true);
        let (way, guess) = group.way();
        let (way, guess) = (
            way | decision.taint,
            if decision.guess > 0 {
                decision.guess
            } else {
                guess
            },
        );
        for mut effect in recipe.memory.iter().copied() {
            let address = self.read(program, frame, index, recipe.operands[effect.operand]);
            let space = if address.is_concrete() {
                space_of(self.algebra, effect.space, address.value)
            } else {
                effect.space
            };
            effect.space = space;
            let threads = decision.threads & ThreadSet::of_lanes(first_lanes(effect.lanes.into()));
            let writes = effect.direction != Direction::Read;
            if writes && matches!(space, Memory::Shared | Memory::Generic) {
                self.memory
                    .races
                    .note_store(self.site(frame, index), way | address.taint);
            }
            if threads.is_empty() {
                continue;
            }
            if writes && matches!(space, Memory::Param | Memory::Local | Memory::Generic) {
                self.store_to_frame(program, frame, index, address, &threads, way);
            }
            let bytes = program
                .bytes(index, &effect)
                .filter(|_| address.is_concrete() && space != Memory::Param);
            let mut is_logged = false;
            if let Some(bytes) = bytes.filter(|_| !way.contains(Taint::DOUBTFUL)) {
                let access = Access {
                    site: self.site(frame, index),
                    effect,
                    address,
                    bytes,
                    threads,
                    way,
                };
                self.check_alignment(&access, recipe.asynchrony);
                if let Some(variable) = self
                    .algebra
                    .only_variable(address.value)
                    .filter(|_| !effect.cluster)
                {
                    let end = self.check_bounds(&access, variable);
                    is_logged = space == Memory::Shared
                        && self.log(program, (frame, index), &access, variable, end, guess);
                }
            }
            if writes && !is_logged && matches!(space, Memory::Shared | Memory::Generic) {
                self.memory.races.lose_track();
            }
        }
        if let Some(asynchrony) = recipe
            .asynchrony
            .filter(|it| it.queue == Queue::CpAsync && !decision.threads.is_empty())
        {
            self.step_copies(program, index, asynchrony, &decision.threads);
        }
    }

    fn check_alignment(&mut self, access: &Access<'m>, asynchrony: Option<Asynchrony>) {
        let Access { address, bytes, .. } = *access;
        let alignment = if bytes > MAX_LANE_BYTES || asynchrony.is_some() {
            bytes.min(BULK_ALIGNMENT)
        } else {
            bytes
        };
        let is_chosen = address.taint.intersects(Taint::PARAMETERS | Taint::INPUT)
            || access.way.intersects(Taint::GUESSED | Taint::INPUT);
        if self.algebra.zeros(address.value.known_part()) >= alignment.ilog2() as u8
            || is_chosen
            || !alignment.is_power_of_two()
        {
            return;
        }
        // A variable may be placed at any multiple of its alignment, so 0 is among its places.
        let variable = self.algebra.only_variable(address.value);
        let is_based = self.algebra.known_bits(address.value) >= alignment.ilog2() as u8
            && self.algebra.pointers_in(address.value) < 2;
        let offset = |thread| self.algebra.vectors.at(address.value, thread);
        let found = access
            .threads
            .iter()
            .find(|&thread| offset(thread) % i64::from(alignment) != 0);
        if let Some(thread) = found.filter(|_| variable.is_some() || is_based) {
            self.outcome.found.misalignments.push(Misalignment {
                site: access.site,
                thread,
                variable,
                offset: offset(thread),
                alignment,
            });
        }
    }

    /// Gives the offset at which the variable ends.
    fn check_bounds(&mut self, access: &Access<'m>, variable: Variable<'m>) -> i64 {
        let (size, is_extern) = self.memory.size(variable);
        let size = size.filter(|_| !is_extern);
        let is_shared = access.effect.space == Memory::Shared;
        let end = size.unwrap_or(if is_shared {
            MAX_SHARED_BYTES
        } else {
            i64::MAX
        });
        let (range, bytes) = (
            self.algebra.range(access.address.value.known_part()),
            i64::from(access.bytes),
        );
        let writes = access.effect.direction != Direction::Read;
        self.outcome.fit.is_exact |= is_shared
            && writes
            && range.most.checked_sub(range.least) == Some(end - bytes)
            && bytes < end;
        // Compilers widen a load over the padding after its last element.
        let last = end - if writes { bytes } else { 1 };
        if range.least >= 0 && range.most <= last || size.is_none() && !is_shared {
            return end;
        }
        let offset = |thread| self.algebra.vectors.at(access.address.value, thread);
        let is_outside = |&thread: &usize| !(0..=last).contains(&offset(thread));
        let Some(thread) = access.threads.iter().find(is_outside) else {
            return end;
        };
        let (taint, way) = (access.address.taint, access.way);
        // An unrolled copy that a parameter switches on is usually outside for all its threads.
        let is_spare =
            way.contains(Taint::OPTIONAL) && access.threads.iter().all(|it| is_outside(&it));
        let is_chosen = taint.intersects(Taint::PARAMETERS)
            || way.contains(Taint::LIMITED)
            || is_spare
            || taint.contains(Taint::BLOCK) && way.intersects(Taint::PARAMETERS);
        if is_chosen {
            self.outcome.is_oversized |= is_shared;
        } else if !(taint | way).intersects(Taint::INPUT | Taint::GUESSED) {
            let fit = &mut self.outcome.fit;
            *if writes {
                &mut fit.stores_overflow
            } else {
                &mut fit.loads_overflow
            } |= taint.contains(Taint::THREAD);
            fit.overflow_repeats |= self
                .algebra
                .vectors
                .get(access.address.value.vector)
                .get(WARP)
                == Some(&0);
            let touch = Touch {
                site: access.site,
                thread,
                direction: access.effect.direction,
                variable,
                offset: offset(thread),
                bytes: access.bytes,
            };
            self.outcome.found.overflows.push(Overflow {
                touch,
                size: size.map(|size| size as u64),
            });
        }
        end
    }

    /// False if the access is of a kind that is not followed.
    fn log(
        &mut self,
        program: &Program<'m>,
        place: (usize, usize),
        access: &Access<'m>,
        variable: Variable<'m>,
        end: i64,
        guess: u32,
    ) -> bool {
        let recipe = program.recipe(place.1);
        let queue = recipe.asynchrony.map(|it| it.queue);
        self.consulted |= access.address.taint & Taint::PARAMETERS;
        if access.bytes > MAX_LANE_BYTES || queue.is_some_and(|it| it != Queue::CpAsync) {
            return false;
        }
        let flow = program.data.flow();
        let is_in_loop = place.0 == 0
            && flow.blocks()[program.data.block_at(place.1)]
                .innermost_loop
                .is_some();
        if is_in_loop
            && !(access.address.taint | access.way)
                .intersects(Taint::PARAMETERS | Taint::INPUT | Taint::GUESSED)
        {
            let (seen, address) = (
                self.outcome.trips.entry(place.1).or_default(),
                access.address.value,
            );
            if seen.len() < MAX_KEPT_TRIPS
                && seen
                    .last()
                    .is_none_or(|(last, _)| last.vector != address.vector)
            {
                seen.push((address, access.threads));
            }
        }
        let is_ordered = recipe
            .order
            .is_some_and(|it| !matches!(it, MemoryOrder::Weak | MemoryOrder::Volatile));
        let logged = Logged {
            site: access.site,
            variable,
            end: end.min(MAX_SHARED_BYTES),
            is_static: self.memory.size(variable).0.is_some(),
            direction: access.effect.direction,
            is_atomic: is_ordered || access.effect.direction == Direction::Update,
            address: access.address.value.known_part(),
            bytes: access.bytes,
            threads: access.threads,
            taint: access.address.taint,
            way: access.way,
            guess,
            time: 0,
            trips: 0,
        };
        if let (Some(_), Some(open)) = (queue, self.memory.copies.last_mut()) {
            open.push(logged.clone());
        }
        self.touch(logged, Some(place));
        true
    }

    /// A copy may write at any time until it is awaited, so it counts as a write then too.
    fn step_copies(
        &mut self,
        program: &Program<'m>,
        index: usize,
        asynchrony: Asynchrony,
        threads: &ThreadSet,
    ) {
        let copies = &mut self.memory.copies;
        let pending = asynchrony
            .pending
            .and_then(|it| program.recipe(index).operands.get(it));
        let kept = match (
            asynchrony.step,
            pending.map(|&part| program.source(index, part)),
        ) {
            (Step::Commit, _) => return copies.push(Vec::new()),
            (Step::Wait, Some((Source::Constant, groups))) => (groups as usize).saturating_add(1),
            (Step::WaitAll, _) => 0,
            _ => return,
        };
        let done = Vec::from_iter(copies.drain(..copies.len().saturating_sub(kept)).flatten());
        copies.extend(copies.is_empty().then(Vec::new));
        for copy in done {
            self.touch(
                Logged {
                    threads: copy.threads & *threads,
                    ..copy
                },
                None,
            );
        }
    }
}
