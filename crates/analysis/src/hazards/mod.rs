//! What makes a kernel wrong though it assembles. Each comes with a witness.

mod uninitialized;

use crate::run::{Run, Scenario};
use crate::{Analysis, BlockSource};
use ptx_isa_table::effect::Direction;
use ptx_tree_records::{Instruction, Name, Variable};

/// A larger kernel gets larger parameters only if a loop needs them for a second trip.
const SMALL_KERNEL: usize = 600;

/// The hazards of one function, each kind in the order found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Hazards<'m> {
    /// Barriers and warp operations that some threads miss.
    pub divergences: Vec<Divergence<'m>>,
    /// Accesses to shared memory that nothing orders.
    pub races: Vec<Race<'m>>,
    /// Accesses outside their variable.
    pub overflows: Vec<Overflow<'m>>,
    /// Accesses at no multiple of their size.
    pub misalignments: Vec<Misalignment<'m>>,
    /// Registers that are read before anything writes them.
    pub unset_registers: Vec<UnsetRegister<'m>>,
    /// Shared memory that is read before anything writes it.
    pub unset_memory: Vec<Touch<'m>>,
}

/// An instruction that a kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site<'m> {
    /// The kernel's own: that instruction, or the call that leads to it.
    pub outer: Instruction<'m>,
    /// The instruction itself.
    pub inner: Instruction<'m>,
}

/// One thread's access.
#[derive(Clone, Copy, Debug)]
pub struct Touch<'m> {
    /// What makes it.
    pub site: Site<'m>,
    /// The thread's number: see [`BlockShape::tid`](crate::BlockShape::tid).
    pub thread: usize,
    /// What it does.
    pub direction: Direction,
    /// The variable that it is in, or should be.
    pub variable: Variable<'m>,
    /// Where in that it starts.
    pub offset: i64,
    /// How long it is.
    pub bytes: u32,
}

/// The inputs that a witness needs, if any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Premise {
    /// The value of the integer parameters.
    pub parameters: Option<i64>,
    /// Whether it depends on what is loaded.
    pub data: bool,
}

/// Two threads touch one byte of shared memory, at least one of them writing.
#[derive(Clone, Copy, Debug)]
pub struct Race<'m> {
    /// The access that the program has first.
    pub first: Touch<'m>,
    /// The other, which may overtake it.
    pub second: Touch<'m>,
    /// Whether a loop goes round between them.
    pub across_trips: bool,
    /// Whether they collide only among the lanes of each warp.
    pub is_within_warps: bool,
    /// Whether each thread stores where it has just loaded, as in `s[i] += 1`.
    pub is_update: bool,
    /// What it takes.
    pub premise: Premise,
}

/// An instruction needs threads that do not run it.
#[derive(Clone, Copy, Debug)]
pub struct Divergence<'m> {
    /// The barrier or warp operation.
    pub site: Site<'m>,
    /// A thread that runs it.
    pub present: usize,
    /// A thread that it needs.
    pub absent: usize,
    /// What that thread does instead.
    pub absence: Absence<'m>,
    /// The lanes that it names, if it has a mask.
    pub mask: Option<u32>,
    /// The branch or guard that parted them.
    pub parted_at: Option<Site<'m>>,
    /// What it takes.
    pub premise: Premise,
}

/// Why a [`Divergence`] lacks a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence<'m> {
    /// It goes past.
    Skips,
    /// It waits at this other instruction.
    WaitsAt(Site<'m>),
    /// It runs the instruction, but its own mask leaves it out.
    Unnamed,
}

/// An access that is not all inside its variable.
#[derive(Clone, Copy, Debug)]
pub struct Overflow<'m> {
    /// The access.
    pub touch: Touch<'m>,
    /// The variable's size; none for dynamic shared memory.
    pub size: Option<u64>,
}

/// An access whose address is no multiple of what it must be.
#[derive(Clone, Copy, Debug)]
pub struct Misalignment<'m> {
    /// What makes it.
    pub site: Site<'m>,
    /// A thread for which it is so.
    pub thread: usize,
    /// The variable that it is in; none for a pointer parameter or an absolute address.
    pub variable: Option<Variable<'m>>,
    /// The bytes from there.
    pub offset: i64,
    /// What the address must be a multiple of.
    pub alignment: u32,
}

/// A read of a register that no path has written, whose result is then stored or decides something.
#[derive(Clone, Copy, Debug)]
pub struct UnsetRegister<'m> {
    /// The read.
    pub instruction: Instruction<'m>,
    /// The register, where that names it.
    pub register: Name<'m>,
    /// The instruction that depends on it, which may be the same.
    pub used_by: Instruction<'m>,
}

impl<'m> Hazards<'m> {
    /// Also says whether a run was cut short.
    pub(crate) fn of(analysis: &Analysis<'m>) -> (Self, bool) {
        let program = &analysis.program;
        let mut all = Self {
            unset_registers: uninitialized::registers(program),
            ..Self::default()
        };
        if !program.is_kernel {
            return (all, false);
        }
        let launch = analysis.launch();
        let fitted = analysis.fitted_run();
        let algebra = &mut *analysis.algebra();
        let threads = algebra.vectors.shape.threads();
        let is_stated = launch.source != BlockSource::Assumed;

        let mut run = |scenario| Run::kernel(&analysis.library, program, algebra, scenario);
        let is_worth_it = fitted.has_short_loop || program.len() <= SMALL_KERNEL;
        let larger =
            (fitted.reads_parameters && is_worth_it).then(|| run(Scenario::larger(threads)));
        let ragged = fitted.has_bounds_check.then(|| run(Scenario::RAGGED));

        let is_certain = |gap: &&crate::run::Gap<'m>| {
            (is_stated || gap.is_total) && uninitialized::is_used(program, gap.touch.site)
        };
        all.unset_memory
            .extend(fitted.gaps.iter().filter(is_certain).map(|gap| gap.touch));
        let mut was_cut_short = false;
        for outcome in [Some(fitted), larger.as_ref(), ragged.as_ref()]
            .into_iter()
            .flatten()
        {
            was_cut_short |= outcome.was_cut_short;
            add_new(&mut all.divergences, &outcome.found.divergences, |it| {
                it.site
            });
            add_new(&mut all.races, &outcome.found.races, |it| it.second.site);
            add_new(&mut all.overflows, &outcome.found.overflows, |it| {
                it.touch.site
            });
            add_new(&mut all.misalignments, &outcome.found.misalignments, |it| {
                it.site
            });
        }
        if launch.is_for_one_thread {
            all.races.clear();
        }
        (all, was_cut_short)
    }
}

/// Keeps one hazard of a kind for each instruction.
fn add_new<'m, T: Copy>(all: &mut Vec<T>, found: &[T], site: impl Fn(&T) -> Site<'m>) {
    let key = |hazard: &T| site(hazard).key();
    let mut seen = foldhash::HashSet::from_iter(all.iter().map(key));
    all.extend(
        found
            .iter()
            .copied()
            .filter(|hazard| seen.insert(key(hazard))),
    );
}

impl Site<'_> {
    pub(crate) fn key(self) -> (u32, u32) {
        (self.outer.item().index, self.inner.item().index)
    }
}
