//! Reads of what nothing has written. Compilers copy, pack and select such values on purpose, so
//! one counts only if it surely reaches memory, an address or a guard.

use super::{Site, UnsetRegister};
use crate::budget::Budget;
use crate::data::{DefId, Origin, User};
use crate::program::{Action, Program};
use crate::values::{Kind, Operation};
use foldhash::HashSet;
use ptx_isa_table::effect::{Direction, Memory};
use std::cell::LazyCell;

/// Following a use takes about this many of a budget's steps.
const STEPS_PER_USE: usize = 16;

pub(super) fn registers<'m>(program: &Program<'m>) -> Vec<UnsetRegister<'m>> {
    let (data, flow) = (&program.data, program.data.flow());
    let mut budget = Budget::for_instructions(program.len());
    let mut found = Vec::new();
    // Most only meet a written value at a join, and are not worth listing every use for.
    let is_used = LazyCell::new(|| data.read_or_looped());
    let is_suspect = |&it: &DefId| data.is_unset(it) && is_used[it.index()];
    for unset in data.definitions().filter(is_suspect) {
        // A loop's first trip sees it too, if that is all that comes in from before the loop.
        let first_trips = data.users(unset).iter().filter_map(|&user| match user {
            User::Merge(join) => {
                let Origin::Join(block) = data.origin(join) else {
                    return None;
                };
                let around = flow.loop_headed_by(block)?;
                let mut ways = flow.predecessors(block).iter().zip(data.merged(join));
                ways.all(|(&from, &input)| input == unset || flow.loop_contains(around, from))
                    .then_some((join, Some(block)))
            }
            User::Instruction(_) => None,
        });
        let reads =
            std::iter::once((unset, None))
                .chain(first_trips)
                .flat_map(|(definition, header)| {
                    let readers = data
                        .users(definition)
                        .iter()
                        .filter_map(|&user| match user {
                            User::Instruction(index) => Some(index as usize),
                            User::Merge(_) => None,
                        });
                    let is_sure = move |&index: &usize| {
                        header.is_none_or(|header| surely_follows(program, index, header))
                    };
                    readers
                        .filter(is_sure)
                        .map(move |index| (index, definition))
                });
        let used = reads.into_iter().find_map(|(index, definition)| {
            Some((
                index,
                definition,
                sink(program, index, definition, &mut budget)?,
            ))
        });
        found.extend(used.and_then(|(index, definition, used_by)| {
            let (instruction, item) = (
                program.instruction(index),
                program.instruction(index).item(),
            );
            let mention = (0..item.mentions().len())
                .find(|&it| data.read_at(index, it) == Some(definition))?;
            Some(UnsetRegister {
                instruction,
                register: item.name(item.mentions()[mention]),
                used_by: program.instruction(used_by),
            })
        }));
    }
    found
}

/// Whether what an access finds in memory surely matters.
pub(super) fn is_used(program: &Program<'_>, site: Site<'_>) -> bool {
    let data = &program.data;
    let is_update = site
        .inner
        .memory()
        .any(|effect| effect.direction == Direction::Update)
        && !site.inner.has(".exch");
    let Some(index) = data.flow().index_of(site.inner) else {
        return is_update;
    };
    let mut budget = Budget::for_instructions(0);
    let mut is_sunk = |definition| {
        let readers = data
            .readers(index)
            .into_iter()
            .filter(|&reader| surely_follows(program, reader, data.block_at(index)));
        readers
            .into_iter()
            .any(|reader| sink(program, reader, definition, &mut budget).is_some())
    };
    is_update || data.writes(index).any(&mut is_sunk)
}

fn surely_follows(program: &Program<'_>, index: usize, block: usize) -> bool {
    program.recipe(index).guard.is_none()
        && program
            .post_dominators()
            .dominates(program.data.block_at(index), block)
}

/// The first instruction that stores, or decides by, what `first` makes of a definition.
fn sink(
    program: &Program<'_>,
    first: usize,
    definition: DefId,
    budget: &mut Budget,
) -> Option<usize> {
    let (data, home) = (&program.data, program.data.block_at(first));
    let (mut pending, mut seen) = (vec![(first, definition)], HashSet::default());
    while let Some((index, definition)) = pending.pop() {
        let recipe = program.recipe(index);
        let is_guard = recipe.guard.is_some() && data.read_at(index, 0) == Some(definition);
        let is_address = recipe
            .memory
            .iter()
            .any(|it| program.read(index, recipe.operands[it.operand]) == Some(definition));
        let is_lasting = |space| {
            matches!(space, Memory::Global | Memory::Shared)
                || space == Memory::Generic && !program.has_stack()
        };
        // The rest of a vector may be padding, and what is on the stack may go unused.
        let is_stored = recipe.inputs.len() == 2
            && program.read(index, recipe.inputs[1]) == Some(definition)
            && recipe
                .memory
                .iter()
                .any(|it| it.direction != Direction::Read && is_lasting(it.space));
        if is_guard || is_address || is_stored {
            return Some(index);
        }
        let passes_on = match recipe.action {
            Action::Apply(Operation {
                kind: Kind::Select, ..
            }) => program.read(index, *recipe.inputs.last()?) == Some(definition),
            Action::Apply(Operation {
                kind: Kind::And | Kind::Or | Kind::Permute | Kind::Table(_) | Kind::Funnel { .. },
                ..
            }) => false,
            Action::Pack(_) | Action::Insert(_) => false,
            Action::Copy(_) => recipe.inputs.len() == 1,
            Action::Compare(test) => test.joined.is_none(),
            action => action.is_pure(),
        };
        if !passes_on || recipe.guard.is_some() {
            continue;
        }
        for result in data.writes(index).filter(|&result| seen.insert(result)) {
            budget
                .spend(STEPS_PER_USE * data.users(result).len())
                .ok()?;
            // What a loop leaves behind is merged with what it would have been without the loop.
            let merges = data.users(result).iter().filter_map(|&user| match user {
                User::Merge(join) if is_sum_of_loop(program, join, home) => Some(join),
                _ => None,
            });
            for held in std::iter::once(result).chain(merges) {
                pending.extend(data.users(held).iter().filter_map(|&user| match user {
                    User::Instruction(next) => {
                        let block = data.block_at(next as usize);
                        let is_guard = data.read_at(next as usize, 0) == Some(held)
                            || program.recipe(next as usize).guard.is_none();
                        (is_guard && program.post_dominators().dominates(block, home))
                            .then_some((next as usize, held))
                    }
                    User::Merge(_) => None,
                }));
            }
        }
    }
    None
}

/// Whether a join follows the loop around `block`, and has nothing else but what is unset.
fn is_sum_of_loop(program: &Program<'_>, join: DefId, block: usize) -> bool {
    let (data, flow) = (&program.data, program.data.flow());
    let (Origin::Join(meeting), Some(around)) =
        (data.origin(join), flow.blocks()[block].innermost_loop)
    else {
        return false;
    };
    let is_inside = |input| {
        data.block_of(input)
            .is_some_and(|home| flow.loop_contains(around, home))
    };
    !flow.loop_contains(around, meeting)
        && data
            .merged(join)
            .iter()
            .all(|&input| data.is_unset(input) || is_inside(input))
}
