//! The memory that belongs to one call: its parameters and its stack.

use super::Run;
use super::cell::{Cell, Taint};
use crate::program::{Action, Program, Recipe, integer_width};
use crate::threads::ThreadSet;
use crate::values::{Kind, Value};
use ptx_tree_records::Variable;
use std::collections::BTreeMap;

/// The bytes of a `.b128`.
const WIDEST_SCALAR: i64 = 16;

/// What was stored at each offset of a variable, and its bytes.
pub(super) type Contents = BTreeMap<i64, (Cell, i64)>;

impl<'m> Run<'_, 'm> {
    /// The frame whose function declares a variable.
    fn owner(&self, frame: usize, variable: Variable<'m>) -> Option<usize> {
        let mut frames =
            std::iter::successors(Some(frame), |&it| Some(self.frames[it].caller?.frame));
        frames.find(|&it| {
            self.frames[it]
                .program
                .items
                .contains(&variable.item().index)
        })
    }

    pub(super) fn load_from_frame(
        &mut self,
        frame: usize,
        variable: Variable<'m>,
        offset: i64,
        recipe: &Recipe,
    ) -> Cell {
        let stored = self
            .owner(frame, variable)
            .and_then(|owner| self.frames[owner].variables.get(&variable)?.get(&offset));
        let Some(&(cell, _)) = stored.filter(|(_, bytes)| *bytes >= recipe.element_bytes()) else {
            return Cell::ANY;
        };
        match recipe
            .ty
            .and_then(integer_width)
            .filter(|_| cell.is_concrete())
        {
            Some(width) => Cell {
                value: self
                    .algebra
                    .binary(width.of(Kind::Extend), cell.value, Value::ZERO),
                ..cell
            },
            None => cell,
        }
    }

    /// Follows a store to a parameter or the stack, by threads whose way has this taint.
    pub(super) fn store_to_frame(
        &mut self,
        program: &Program<'m>,
        frame: usize,
        index: usize,
        address: Cell,
        threads: &ThreadSet,
        way: Taint,
    ) {
        let variable = self
            .algebra
            .variable(address.value)
            .filter(|_| address.is_concrete());
        let Some((variable, owner)) = variable.and_then(|it| Some((it, self.owner(frame, it)?)))
        else {
            return self.forget_frame(frame);
        };
        let recipe = program.recipe(index);
        let is_placed = self.algebra.only_variable(address.value).is_some()
            && address.value.vector_part() == Value::ZERO;
        if !is_placed || recipe.action != Action::Store {
            return drop(self.frames[owner].variables.remove(&variable));
        }
        let is_partial = !((self.frames[owner].inside & self.live) - *threads).is_empty();
        let (bytes, count) = (
            recipe.element_bytes(),
            program.instruction(index).vector().unwrap_or(1),
        );
        for (place, &part) in recipe.inputs.iter().skip(1).take(count.into()).enumerate() {
            let offset = address.value.constant.wrapping_add(place as i64 * bytes);
            let mut cell = self.read(program, frame, index, part);
            let contents = self.frames[owner].variables.entry(variable).or_default();
            if let Some(&(old, _)) = contents.get(&offset) {
                // No join will say that the way decided between the two.
                cell = cell.tainted(self.algebra, way.of_result());
                cell = if is_partial {
                    cell.in_threads(self.algebra, threads, old)
                } else {
                    cell
                };
            }
            let near = contents.range(
                offset.saturating_sub(WIDEST_SCALAR - 1)..offset.saturating_add(bytes.max(1)),
            );
            let overlapped = Vec::from_iter(
                near.filter(|(start, (_, length))| start.saturating_add(*length) > offset)
                    .map(|(start, _)| *start),
            );
            for start in overlapped {
                contents.remove(&start);
            }
            contents.insert(offset, (cell, bytes));
        }
    }

    /// Anything may have been stored to the stacks of a frame and its callers.
    pub(super) fn forget_frame(&mut self, frame: usize) {
        let mut next = Some(frame);
        while let Some(frame) = next.map(|it| &mut self.frames[it]) {
            self.steps += frame.variables.capacity() / 8;
            frame
                .variables
                .retain(|variable, _| variable.is_parameter());
            next = frame.caller.map(|at| at.frame);
        }
    }
}
