//! A function's instructions, counted by kind.

use ptx_tree_records::{ByShape, Function, Instruction};

/// One instruction of each shape and width, in order of first use, with how many are like it.
pub(super) type Census<'m> = Vec<(Instruction<'m>, usize)>;

/// `places` is all empty between calls.
pub(super) fn census<'m>(function: Function<'m>, places: &mut ByShape<usize>) -> Census<'m> {
    let mut kinds = Census::new();
    function
        .instructions()
        .for_each(|instruction| match *places.slot(instruction) {
            Some(place) => kinds[place].1 += 1,
            None => {
                *places.slot(instruction) = instruction.width_is_fixed().then_some(kinds.len());
                kinds.push((instruction, 1));
            }
        });
    for &(first, _) in &kinds {
        *places.slot(first) = None;
    }
    kinds
}
