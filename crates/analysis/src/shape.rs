//! The shape of the blocks that a function is analysed for.
//!
//! Where nothing states it, the kernel's shared arrays tell: too many threads overrun them or
//! store on top of each other, and too few leave parts unwritten that are then read.

use crate::BlockShape;
use crate::program::{Leaf, Library, Part, Program, Source};
use crate::run::{Fit, Outcome};
use crate::threads::WARP;
use crate::values::Algebra;
use ptx_isa_table::StateSpace;
use ptx_tree_records::{Declaration, Variable};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// For kernels that read one, two and three axes of `%tid`, the likeliest first.
#[rustfmt::skip]
const USUAL: [&[&[u64]]; 3] = [
    &[&[256], &[128], &[512], &[1024], &[64], &[32], &[192], &[384], &[96], &[16], &[8]],
    &[&[32, 8], &[32, 32], &[16, 16], &[32, 4], &[8, 8], &[32, 16], &[16, 8], &[64, 4], &[32, 2], &[16, 4], &[8, 32], &[8, 16], &[16, 32], &[64, 16], &[8, 4], &[4, 4], &[256], &[128], &[32]],
    // Libraries read all three to number the threads of any block.
    &[&[256], &[8, 8, 4], &[8, 8, 8], &[128], &[512], &[1024], &[64], &[32], &[32, 8], &[16, 16], &[32, 32], &[4, 4, 4], &[16, 4, 4], &[32, 4, 2], &[16, 8, 8]],
];
/// Shapes are tried until this many instructions have been, but at least two.
const TRIED_INSTRUCTIONS: usize = 100_000;
/// How many callees are searched for clues, and how many shared arrays suggest a shape.
const MAX_CALLEES: usize = 256;
const MAX_ARRAYS: usize = 4;

/// Where a block's shape comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BlockSource {
    /// The caller gave it.
    Given,
    /// The kernel's `.reqntid`.
    Required,
    /// It is assumed, from `.maxntid`, the axes of `%tid` that are read and the shared arrays.
    Assumed,
}

pub(crate) struct Launch<'m> {
    pub source: BlockSource,
    /// Whether no shape is stated and nothing tells threads apart, so that one is all it needs.
    pub is_for_one_thread: bool,
    pub algebra: RefCell<Algebra<'m>>,
    /// The run that showed the shape to fit, or that was made for a shape that is stated.
    pub fitted: OnceCell<Outcome<'m>>,
}

pub(crate) fn launch<'m>(
    library: &Library<'m>,
    program: &Rc<Program<'m>>,
    given: Option<BlockShape>,
) -> Launch<'m> {
    let mut is_for_one_thread = false;
    let untried = |shape| (Algebra::new(shape, program.len()), None);
    let ((algebra, trial), source) = match (given, directive(program, ".reqntid")) {
        (Some(shape), _) => (untried(shape), BlockSource::Given),
        (_, Some(shape)) => (untried(shape), BlockSource::Required),
        _ => {
            let clues = Clues::of(library, program);
            is_for_one_thread = !clues.reads_thread;
            let shapes = clues.candidates(directive(program, ".maxntid"));
            let found = (program.is_kernel && clues.has_shared)
                .then(|| search(library, program, &shapes))
                .flatten();
            (
                found.unwrap_or_else(|| untried(shapes[0])),
                BlockSource::Assumed,
            )
        }
    };
    Launch {
        source,
        is_for_one_thread,
        algebra: RefCell::new(algebra),
        fitted: trial.map(OnceCell::from).unwrap_or_default(),
    }
}

fn directive(program: &Program<'_>, name: &str) -> Option<BlockShape> {
    BlockShape::new(&Vec::from_iter(
        program.function?.signature().directive(name)?.values(),
    ))
    .ok()
}

/// The first shape that fits; failing that, the one whose misfit is likeliest to be a fault.
fn search<'m>(
    library: &Library<'m>,
    program: &Rc<Program<'m>>,
    shapes: &[BlockShape],
) -> Option<(Algebra<'m>, Option<Outcome<'m>>)> {
    let has_limit = directive(program, ".maxntid").is_some();
    let misfit = |fit: Fit| {
        let signs = [
            fit.stores_overflow,
            fit.stores_collide,
            fit.loads_overflow,
            fit.starves_barrier,
            fit.has_gaps,
        ];
        signs.contains(&true).then_some((!fit.is_exact, signs))
    };
    let mut needs_warps = false;
    let mut best: Option<(Algebra<'m>, Outcome<'m>)> = None;
    for (place, &shape) in shapes
        .iter()
        .enumerate()
        .take((TRIED_INSTRUCTIONS / program.len().max(1)).max(2))
    {
        if shape.threads() < WARP && needs_warps && best.is_some() {
            continue;
        }
        let mut algebra = Algebra::new(shape, program.len());
        // No larger block than the limit could fill a gap.
        let is_largest = has_limit && best.is_none() && shape.y == 1;
        let outcome = Outcome::fitted(library, program, &mut algebra, !is_largest);
        needs_warps |= outcome.fit.overflow_repeats || outcome.fit.has_warp_operation;
        let rank = |fit: Fit| (misfit(fit), !fit.is_exact);
        // One row suits any array of a kernel in three dimensions, but fills none.
        let may_be_deep = !has_limit
            && !outcome.fit.is_exact
            && shapes.get(place + 1).is_some_and(|next| next.z > 1);
        if best
            .as_ref()
            .is_none_or(|(_, best)| rank(outcome.fit) < rank(best.fit))
        {
            best = Some((algebra, outcome));
        }
        if !may_be_deep
            && best
                .as_ref()
                .is_some_and(|(_, best)| misfit(best.fit).is_none())
        {
            break;
        }
    }
    let (algebra, outcome) = best?;
    // A kernel that orders only a warp's lanes, and never asks which warp it is, may be for one.
    let orders_lanes = outcome.fit.has_warp_operation && !outcome.fit.has_barrier && !has_limit;
    if orders_lanes && !outcome.found.races.is_empty() && !algebra.vectors.tell_warps_apart() {
        let mut algebra = Algebra::new(
            BlockShape {
                x: WARP as u32,
                y: 1,
                z: 1,
            },
            program.len(),
        );
        let outcome = Outcome::fitted(library, program, &mut algebra, true);
        if misfit(outcome.fit).is_none() && outcome.found.races.is_empty() && shapes[0].y == 1 {
            return Some((algebra, Some(outcome)));
        }
    }
    Some((algebra, Some(outcome)))
}

#[derive(Default)]
struct Clues {
    /// The last axis of `%tid` that is read.
    axis: usize,
    reads_thread: bool,
    has_shared: bool,
    /// The words in each shared array.
    arrays: Vec<u64>,
}

impl Clues {
    /// Those of a function and of what it calls.
    fn of<'m>(library: &Library<'m>, program: &Rc<Program<'m>>) -> Self {
        let (mut clues, mut pending) = (Self::default(), vec![program.clone()]);
        let mut seen = foldhash::HashSet::default();
        while let Some(program) = pending.pop() {
            for index in 0..program.len() {
                let components = program
                    .recipe(index)
                    .inputs
                    .iter()
                    .filter(|part| matches!(part, Part::Component(..)));
                for &part in components {
                    if let (Source::Leaf(Leaf::Special(register, Some(axis))), _) =
                        program.source(index, part)
                    {
                        clues.axis = clues.axis.max(if register.name() == "%tid" {
                            axis as usize % 3
                        } else {
                            0
                        });
                    }
                }
            }
            let is_own = |name| {
                ["%tid", "%lane", "%warpid"]
                    .iter()
                    .any(|stem| program.data.names().first(name).as_str().starts_with(stem))
            };
            clues.reads_thread = clues.reads_thread || program.data.other_names().any(is_own);
            for &declaration in program.named() {
                match declaration {
                    Declaration::Variable(variable) => clues.note(variable),
                    Declaration::Function(callee)
                        if Some(callee) != program.function
                            && seen.len() < MAX_CALLEES
                            && seen.insert(callee) =>
                    {
                        pending.extend(library.callee(callee));
                    }
                    _ => {}
                }
            }
        }
        clues
    }

    fn note(&mut self, variable: Variable<'_>) {
        if variable.space() == Some(StateSpace::Shared) {
            self.has_shared = true;
            self.arrays.extend(
                variable
                    .size()
                    .map(|size| size / 4)
                    .filter(|_| self.arrays.len() < MAX_ARRAYS),
            );
        }
    }

    /// There is always one.
    fn candidates(&self, limit: Option<BlockShape>) -> Vec<BlockShape> {
        let of_arrays = self.arrays.iter().map(|&words| match self.axis {
            1 => vec![words.isqrt(); 2],
            _ => vec![words],
        });
        let usual = USUAL[self.axis].iter().map(|sizes| sizes.to_vec());
        let all = usual
            .chain(of_arrays)
            .filter_map(|sizes| BlockShape::new(&sizes).ok())
            .filter(|it| it.threads() >= 4);
        let mut shapes = Vec::from_iter(
            all.filter(|it| limit.is_none_or(|limit| it.threads() <= limit.threads())),
        );
        if let Some(limit) = limit {
            // `__launch_bounds__` gives only the product, as `x`.
            shapes.sort_by_key(|it| std::cmp::Reverse(it.threads()));
            let is_as_written = self.axis != 1 || limit.y > 1 || limit.z > 1;
            let rows = BlockShape::new(&[WARP as u64, (limit.threads() / WARP) as u64])
                .ok()
                .filter(|_| !is_as_written);
            let is_met = shapes
                .first()
                .is_some_and(|it| it.threads() == limit.threads());
            if is_as_written || !is_met {
                shapes.insert(0, rows.unwrap_or(limit));
            }
        }
        let mut seen = foldhash::HashSet::default();
        shapes.retain(|&shape| seen.insert(shape));
        shapes
    }
}
