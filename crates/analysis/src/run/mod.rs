//! Runs one block of a kernel on chosen inputs, to find witnesses of what is wrong with it.
//!
//! Threads that are at one place run together as a group, and groups meet again as early as they
//! can. Only the [`Slice`](crate::program::Slice) is computed. Each value carries a
//! [`Taint`](cell::Taint) that says which choices it rests on, and a fault is reported only if no
//! doubtful choice could have made it up.

mod absence;
mod branch;
mod call;
mod cell;
mod clocks;
mod compute;
mod differ;
mod group;
mod load;
mod meet;
mod memory;
mod races;
mod shadow;
mod stack;

use crate::hazards::{Hazards, Premise, Site, Touch};
use crate::program::{Library, Program};
use crate::threads::ThreadSet;
use crate::values::{Algebra, Value};
use call::Frame;
use cell::Taint;
use group::{Group, Position};
use ptx_isa_table::effect::Control;
use std::rc::Rc;

/// The steps that any kernel may take, and those for each of its instructions. After half of
/// them, every loop makes one trip.
const STEPS: usize = 400_000;
const STEPS_PER_INSTRUCTION: usize = 8;
/// The parameters that are tried in turn if one for each thread overruns a shared array.
const SMALLER_SIZES: [i64; 2] = [32, 4];

/// The inputs of a run.
#[derive(Clone, Copy)]
pub(crate) struct Scenario {
    /// Every integer parameter.
    size: i64,
    /// `%ctaid` along each axis. It is the last block.
    block: i64,
    /// Whether shared memory is watched. Sizes that end inside a block break too many unstated
    /// preconditions for that.
    watches_memory: bool,
    /// Whether reads of what nothing wrote are looked for.
    watches_gaps: bool,
}

impl Scenario {
    /// Bounds checks part the first warp.
    pub const RAGGED: Self = Self {
        size: 5,
        block: 0,
        watches_memory: false,
        watches_gaps: false,
    };

    /// Loops over blocks or tiles make several trips.
    pub fn larger(threads: usize) -> Self {
        Self {
            size: 4 * threads as i64,
            block: 1,
            watches_memory: true,
            watches_gaps: false,
        }
    }
}

/// A read of shared memory that nothing had written.
pub(crate) struct Gap<'m> {
    pub touch: Touch<'m>,
    /// Whether nothing stores to its variable at all.
    pub is_total: bool,
}

pub(crate) type Trips = foldhash::HashMap<usize, Vec<(Value, ThreadSet)>>;

/// How well the block's shape suits the kernel's shared arrays.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fit {
    /// Signs of too many threads.
    pub stores_overflow: bool,
    pub loads_overflow: bool,
    pub stores_collide: bool,
    /// Signs of too few.
    pub has_gaps: bool,
    pub starves_barrier: bool,
    /// Whether the threads' stores cover some array exactly.
    pub is_exact: bool,
    /// Signs of whole warps: an index that starts again in each, as `%tid.x % 32` does.
    pub overflow_repeats: bool,
    pub has_warp_operation: bool,
    /// A sign of several.
    pub has_barrier: bool,
}

#[derive(Default)]
pub(crate) struct Outcome<'m> {
    pub found: Hazards<'m>,
    /// Those that no other parameters or data would fill.
    pub gaps: Vec<Gap<'m>>,
    pub fit: Fit,
    /// For each shared access in a loop of the kernel: its addresses and threads in the trips that
    /// rest on no choice.
    pub trips: Trips,
    /// Whether other parameters could change what happens to shared memory or at a barrier.
    pub reads_parameters: bool,
    /// Whether they ended a loop in its first trip.
    pub has_short_loop: bool,
    /// Whether they could part the threads that meet somewhere.
    pub has_bounds_check: bool,
    /// Whether the parameters were larger than a shared array allows.
    pub is_oversized: bool,
    pub was_cut_short: bool,
}

impl<'m> Outcome<'m> {
    /// Runs the first block with one element for each thread, or fewer if the arrays are smaller.
    pub fn fitted(
        library: &Library<'m>,
        program: &Rc<Program<'m>>,
        algebra: &mut Algebra<'m>,
        watches_gaps: bool,
    ) -> Self {
        let threads = algebra.vectors.shape.threads() as i64;
        let mut run = |size| {
            Run::kernel(
                library,
                program,
                algebra,
                Scenario {
                    size,
                    block: 0,
                    watches_memory: true,
                    watches_gaps,
                },
            )
        };
        let mut outcome = run(threads);
        for size in SMALLER_SIZES {
            if outcome.is_oversized && size < threads {
                outcome = run(size);
                outcome.fit.has_gaps = false;
            }
        }
        outcome.fit.loads_overflow |= outcome.is_oversized;
        outcome
    }
}

pub(crate) struct Run<'r, 'm> {
    library: &'r Library<'m>,
    algebra: &'r mut Algebra<'m>,
    scenario: Scenario,
    /// The kernel's first. One that every thread has left stays until it is the last.
    frames: Vec<Frame<'m>>,
    /// All but the one that is running.
    groups: Vec<Group<'m>>,
    /// The threads that have not exited.
    live: ThreadSet,
    meetings: meet::Meetings,
    memory: memory::Watch<'m>,
    steps: usize,
    allowed_steps: usize,
    /// Every choice that a branch or a guard has rested on, and the parameters of shared addresses.
    consulted: Taint,
    outcome: Outcome<'m>,
}

impl<'r, 'm> Run<'r, 'm> {
    pub fn kernel(
        library: &'r Library<'m>,
        program: &Rc<Program<'m>>,
        algebra: &'r mut Algebra<'m>,
        scenario: Scenario,
    ) -> Outcome<'m> {
        if program.len() == 0 {
            return Outcome::default();
        }
        let live = algebra.vectors.all;
        let mut run = Self {
            library,
            algebra,
            scenario,
            frames: vec![Frame::new(program.clone(), None, live)],
            groups: vec![Group::at_entry(live)],
            live,
            meetings: meet::Meetings::default(),
            memory: memory::Watch::new(scenario),
            steps: 0,
            allowed_steps: STEPS + STEPS_PER_INSTRUCTION * program.len(),
            consulted: Taint::empty(),
            outcome: Outcome::default(),
        };
        while let Some(group) = run.next_group() {
            if run.steps > run.allowed_steps {
                run.outcome.was_cut_short = true;
                break;
            }
            run.advance(group);
        }
        run.finish_watching();
        run.outcome.reads_parameters = run.consulted.intersects(Taint::PARAMETERS)
            && (run.meetings.any || run.memory.races.any);
        run.outcome
    }

    /// Runs a group to the end of its block, or until it must wait or calls.
    fn advance(&mut self, mut group: Group<'m>) {
        let Position { frame, block, .. } = group.at;
        let program = self.frames[frame].program.clone();
        let (slice, steps) = (program.slice(), program.slice().steps(block));
        self.steps += 1 + steps.len() - group.at.step;
        while let Some(index) = steps.get(group.at.step).map(|&index| index as usize) {
            let recipe = program.recipe(index);
            if let Some(meeting) = recipe
                .meeting
                .filter(|_| !std::mem::take(&mut group.has_met))
            {
                match self.meet(&program, group, index, meeting) {
                    Some(met) => group = met,
                    None => return,
                }
            }
            if !recipe.memory.is_empty() || recipe.asynchrony.is_some() {
                self.access(&program, &group, index);
            }
            if slice.computes(index) {
                self.compute(&program, &group, index);
            }
            if recipe.control == Some(Control::Call) {
                self.steps -= steps.len() - group.at.step - 1;
                return self.call(&program, group, index);
            }
            group.at.step += 1;
        }
        self.leave_block(&program, group);
    }

    fn is_hurried(&self) -> bool {
        self.steps > self.allowed_steps / 2
    }

    fn site(&self, frame: usize, index: usize) -> Site<'m> {
        let frame = &self.frames[frame];
        let inner = frame.program.instruction(index);
        Site {
            outer: frame.outermost_call.unwrap_or(inner),
            inner,
        }
    }

    fn premise(&self, taint: Taint) -> Premise {
        Premise {
            parameters: taint
                .intersects(Taint::PARAMETERS)
                .then_some(self.scenario.size),
            data: taint.contains(Taint::INPUT),
        }
    }
}
