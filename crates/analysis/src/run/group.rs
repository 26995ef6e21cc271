//! Threads that are at one place, and the order in which such groups run.

use super::Run;
use super::cell::{Cell, Taint};
use super::meet::Wait;
use crate::hazards::Site;
use crate::program::Program;
use crate::threads::ThreadSet;
use smallvec::SmallVec;

/// A loop is left after this many trips, or after two if they took this many steps.
const MAX_TRIPS: u32 = 40;
const MAX_LOOP_STEPS: usize = 1500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Position {
    pub frame: usize,
    pub block: usize,
    /// Among the block's steps.
    pub step: usize,
}

/// The part of a function between a branch that rests on a choice and where its sides meet.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub frame: usize,
    pub end: Option<usize>,
    pub taint: Taint,
    /// A number for the guess that led here; 0 for none.
    pub guess: u32,
    /// The loop whose trips a parameter counts at the branch.
    pub counted: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Group<'m> {
    pub threads: ThreadSet,
    pub at: Position,
    /// The block that it has just left, if it has yet to enter the next.
    pub from: Option<usize>,
    pub regions: SmallVec<[Region; 2]>,
    /// The latest branch or guard that parted it from others.
    pub parted_at: Option<(Site<'m>, Taint)>,
    pub wait: Option<Box<Wait<'m>>>,
    /// Whether the threads that its next step needs have come.
    pub has_met: bool,
}

/// How far a loop has come since it was entered.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub trips: u32,
    /// The run's counts at that time.
    steps: usize,
    pub barriers: usize,
    /// The trips since its counters were forgotten, so that it would be left.
    pub overtime: u32,
}

impl Group<'_> {
    pub fn at_entry(threads: ThreadSet) -> Self {
        let at = Position {
            frame: 0,
            block: 0,
            step: 0,
        };
        Self {
            threads,
            at,
            from: None,
            regions: SmallVec::new(),
            parted_at: None,
            wait: None,
            has_met: false,
        }
    }

    /// What it rests on that these threads are here, and the latest guess among that.
    #[inline]
    pub fn way(&self) -> (Taint, u32) {
        let add = |(taint, guess), region: &Region| {
            (
                taint | region.taint,
                if region.guess > 0 {
                    region.guess
                } else {
                    guess
                },
            )
        };
        self.regions.iter().fold((Taint::empty(), 0), add)
    }

    pub fn open(&mut self, region: Region) {
        match self
            .regions
            .iter_mut()
            .find(|it| (it.frame, it.end) == (region.frame, region.end))
        {
            Some(same) => {
                *same = Region {
                    taint: same.taint | region.taint,
                    guess: same.guess.max(region.guess),
                    counted: region.counted.or(same.counted),
                    ..region
                }
            }
            None => self.regions.push(region),
        }
    }
}

impl<'m> Run<'_, 'm> {
    /// Earlier places sort first. A loop's next trip waits for the rest of this one.
    fn order(&self, group: &Group<'m>) -> impl Iterator<Item = (usize, usize)> + use<'_, 'm> {
        let frame = &self.frames[group.at.frame];
        let flow = frame.program.data.flow();
        let returns = group.from.and_then(|from| {
            flow.loop_headed_by(group.at.block)
                .filter(|&it| flow.loop_contains(it, from))
        });
        let own = match returns {
            Some(index) => (
                flow.loop_ranks(index).end - 1,
                usize::MAX - flow.loops()[index].depth as usize,
            ),
            None => (
                flow.rank(group.at.block),
                group.at.step + usize::from(group.from.is_none()),
            ),
        };
        frame.path.iter().copied().chain([own])
    }

    /// Takes the threads that are furthest behind and do not wait.
    pub(super) fn next_group(&mut self) -> Option<Group<'m>> {
        loop {
            self.steps += self.groups.len() / 4;
            let ready = (0..self.groups.len()).filter(|&it| self.groups[it].wait.is_none());
            let Some(first) =
                ready.min_by(|&a, &b| self.order(&self.groups[a]).cmp(self.order(&self.groups[b])))
            else {
                self.break_deadlock()?;
                continue;
            };
            if self.meetings.waiting > 0 && self.is_passing(first) {
                continue;
            }
            let mut group = self.groups.swap_remove(first);
            let mut ways = SmallVec::<[(Option<usize>, ThreadSet); 2]>::new();
            ways.push((group.from, group.threads));
            for place in (0..self.groups.len()).rev() {
                let other = &self.groups[place];
                let is_here =
                    other.at == group.at && other.wait.is_none() && other.has_met == group.has_met;
                if is_here && self.order(other).eq(self.order(&group)) {
                    let other = self.groups.swap_remove(place);
                    ways.push((other.from, other.threads));
                    group.threads = group.threads | other.threads;
                    other
                        .regions
                        .into_iter()
                        .for_each(|region| group.open(region));
                }
            }
            if group.from.is_none() || self.enter_block(&mut group, &ways) {
                return Some(group);
            }
        }
    }

    /// Gives a block's joins their values. False if the threads are in a loop that has no end.
    fn enter_block(&mut self, group: &mut Group<'m>, ways: &[(Option<usize>, ThreadSet)]) -> bool {
        let Position { frame, block, .. } = group.at;
        let program = self.frames[frame].program.clone();
        let mut decided_by = Taint::empty();
        group.regions.retain(|region| {
            let ends = (region.frame, region.end) == (frame, Some(block));
            decided_by |= if ends {
                region.taint.of_result()
            } else {
                Taint::empty()
            };
            !ends
        });
        let overtime = self.count_trip(&program, group);
        if overtime > 2 {
            self.abandon(group);
            return false;
        }
        if overtime > 0 {
            decided_by |= Taint::OPAQUE;
            self.memory.races.lose_track();
            self.forget_frame(frame);
        }
        let data = &program.data;
        let mut joined = SmallVec::<[_; 8]>::new();
        for join in data
            .joins(block)
            .filter(|&join| program.slice().needs(join))
        {
            let mut cell = Cell::UNSET;
            for (from, threads) in ways {
                let way = data
                    .flow()
                    .predecessors(block)
                    .partition_point(|&it| Some(it) < *from);
                cell = self.frames[frame].cells[data.merged(join)[way].index()].in_threads(
                    self.algebra,
                    threads,
                    cell,
                );
            }
            self.steps += ways.len();
            joined.push((join, cell.tainted(self.algebra, decided_by)));
        }
        for (join, cell) in joined {
            self.write(&program, group, join, cell);
        }
        group.from = None;
        true
    }

    /// Gives the overtime of the loop whose header a group enters, if it does.
    fn count_trip(&mut self, program: &Program<'m>, group: &mut Group<'m>) -> u32 {
        let flow = program.data.flow();
        let Some(index) = flow.loop_headed_by(group.at.block) else {
            return 0;
        };
        let (is_hurried, steps) = (self.is_hurried(), self.steps);
        let progress = &mut self.frames[group.at.frame].loops[index];
        if group
            .from
            .is_some_and(|from| flow.loop_contains(index, from))
        {
            progress.trips += 1;
            let counted = group
                .regions
                .iter_mut()
                .filter(|it| (it.frame, it.counted) == (group.at.frame, Some(index)));
            counted.for_each(|region| region.taint |= Taint::LIMITED);
            self.memory.races.trips += 1;
        } else {
            *progress = Progress {
                steps,
                barriers: self.meetings.barriers,
                ..Progress::default()
            };
        }
        let is_long = progress.trips >= MAX_TRIPS
            || progress.trips >= 2 && steps - progress.steps > MAX_LOOP_STEPS;
        progress.overtime += u32::from(is_long || is_hurried);
        progress.overtime
    }
}
