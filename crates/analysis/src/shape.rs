//! The shape of the blocks that a function is analysed for.

use crate::BlockShape;
use crate::program::{Leaf, Library, Program, Source};
use crate::values::Algebra;
use std::cell::RefCell;
use std::rc::Rc;

/// The threads of a block about which nothing is said.
const USUAL_THREADS: u32 = 256;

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
    pub algebra: RefCell<Algebra<'m>>,
}

pub(crate) fn launch<'m>(
    _library: &Library<'m>,
    program: &Rc<Program<'m>>,
    given: Option<BlockShape>,
) -> Launch<'m> {
    let (shape, source) = match (given, directive(program, ".reqntid")) {
        (Some(shape), _) => (shape, BlockSource::Given),
        (_, Some(shape)) => (shape, BlockSource::Required),
        _ => (candidates(program)[0], BlockSource::Assumed),
    };
    Launch {
        source,
        algebra: RefCell::new(Algebra::new(shape, program.len())),
    }
}

fn directive(program: &Program<'_>, name: &str) -> Option<BlockShape> {
    BlockShape::new(&Vec::from_iter(
        program.function?.signature().directive(name)?.values(),
    ))
    .ok()
}

/// How many axes of `%tid` a function reads.
fn axes(program: &Program<'_>) -> usize {
    let axis = |index, part| match program.source(index, part) {
        (Source::Leaf(Leaf::Special(register, Some(axis))), _) if register.name() == "%tid" => {
            axis as usize % 3
        }
        _ => 0,
    };
    let components = (0..program.len()).flat_map(|index| {
        let inputs = program.recipe(index).inputs.iter();
        inputs
            .filter(|part| matches!(part, crate::program::Part::Component(..)))
            .map(move |&part| axis(index, part))
    });
    1 + components.max().unwrap_or(0)
}

/// The shapes that a kernel may be meant for, the likeliest first.
fn candidates(program: &Program<'_>) -> Vec<BlockShape> {
    let usual: &[&[u64]] = match axes(program) {
        1 => &[&[256]],
        2 => &[&[32, 8]],
        _ => &[&[8, 8, 4]],
    };
    let _ = USUAL_THREADS;
    directive(program, ".maxntid")
        .into_iter()
        .chain(usual.iter().filter_map(|it| BlockShape::new(it).ok()))
        .collect()
}
