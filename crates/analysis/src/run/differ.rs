//! Whether two threads that store to one place can be seen to disagree.

use super::Run;
use super::cell::Taint;
use crate::data::Origin;
use crate::program::Action;
use crate::values::{Kind, Operation, Value};
use ptx_isa_table::effect::Memory;

/// How many of the operands behind a stored value are looked at.
const MAX_VISITS: usize = 48;

impl Run<'_, '_> {
    /// Whether two threads surely store different numbers at a frame's instruction. Threads often
    /// store one number to one place on purpose.
    pub(super) fn store_differs(
        &mut self,
        (frame, index): (usize, usize),
        threads: [usize; 2],
    ) -> bool {
        let program = self.frames[frame].program.clone();
        let recipe = program.recipe(index);
        let mut pending = Vec::from_iter(recipe.inputs.iter().skip(1).map(|&part| (index, part)));
        let (mut differs, mut visits) = (false, 0);
        let is_apart = |run: &Self, value: Value| {
            run.algebra.vectors.at(value, threads[0]) != run.algebra.vectors.at(value, threads[1])
        };
        while let Some((index, part)) = pending.pop().filter(|_| recipe.action == Action::Store) {
            let cell = self.read(&program, frame, index, part);
            let origin = program.read(index, part).map(|it| program.data.origin(it));
            visits += 1;
            match origin {
                _ if visits > MAX_VISITS => return false,
                _ if cell.is_concrete() && !cell.taint.contains(Taint::INPUT) => {
                    differs |= is_apart(self, cell.value)
                }
                Some(Origin::Instruction(index)) if program.recipe(index).guard.is_none() => {
                    let recipe = program.recipe(index);
                    match recipe.action {
                        Action::Load
                            if recipe.memory.iter().all(|it| it.space != Memory::Shared) =>
                        {
                            let address = self.read(&program, frame, index, recipe.inputs[0]);
                            differs |= address.is_concrete() && is_apart(self, address.value);
                        }
                        Action::Copy(_)
                        | Action::Convert { .. }
                        | Action::Pure
                        | Action::Product(..)
                        | Action::Apply(Operation {
                            kind: Kind::Add | Kind::Subtract | Kind::Xor | Kind::ShiftLeft,
                            ..
                        }) => {
                            pending.extend(recipe.inputs.iter().map(|&part| (index, part)));
                        }
                        _ => return false,
                    }
                }
                _ => return false,
            }
        }
        differs
    }
}
