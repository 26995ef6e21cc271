//! The value of each definition, and the threads that may run each block.

use super::pass::Pass;
use super::reach::Active;
use crate::data::DefId;
use crate::program::{Part, Program, Slice, Source};
use crate::values::{Algebra, Meaning, Spread, Symbol, Value};
use foldhash::HashMap;

pub(crate) struct Evaluation {
    /// By definition.
    values: Vec<Value>,
    /// By block.
    blocks: Vec<(Active, Spread)>,
    /// What an instruction sees of a definition in a loop that threads left at different times.
    leftovers: HashMap<(DefId, usize), Value>,
}

impl Evaluation {
    pub fn of<'m>(program: &Program<'m>, slice: &Slice, algebra: &mut Algebra<'m>) -> Self {
        algebra.symbols.reserve(program.len());
        let Pass { known, .. } = Pass::over(program, slice, algebra);
        Self {
            values: known.values,
            blocks: known.reach.finish(),
            leftovers: known.leftovers,
        }
    }

    pub fn value(&self, definition: DefId) -> Value {
        self.values[definition.index()]
    }

    /// What an instruction reads at one of its parts.
    #[inline]
    pub fn part<'m>(
        &self,
        program: &Program<'m>,
        algebra: &mut Algebra<'m>,
        index: usize,
        part: Part,
    ) -> Value {
        part_value(program, algebra, index, part, |_, definition| {
            let leftover = || {
                self.leftovers
                    .get(&(definition, program.data.block_at(index)))
                    .copied()
            };
            (!self.leftovers.is_empty())
                .then(leftover)
                .flatten()
                .unwrap_or(self.value(definition))
        })
    }

    /// The threads that may run an instruction, and how far they agree on it.
    #[inline]
    pub fn active<'m>(
        &self,
        program: &Program<'m>,
        algebra: &mut Algebra<'m>,
        index: usize,
    ) -> (Active, Spread) {
        let (active, control) = self.blocks[program.data.block_at(index)];
        let Some(runs_on) = program.recipe(index).guard else {
            return (active, control);
        };
        let guard = self.part(program, algebra, index, Part::Name(0));
        let (sides, spread) = active.split(algebra, guard);
        (sides[usize::from(runs_on)], control.max(spread))
    }
}

#[inline(always)]
pub(super) fn part_value<'m>(
    program: &Program<'m>,
    algebra: &mut Algebra<'m>,
    index: usize,
    part: Part,
    mut read: impl FnMut(&mut Algebra<'m>, DefId) -> Value,
) -> Value {
    let (source, offset) = program.source(index, part);
    let base = match source {
        Source::Definition(definition) => Some(read(algebra, definition)),
        Source::Opposite(definition) => {
            let predicate = read(algebra, definition);
            Some(algebra.negate(predicate))
        }
        Source::Constant => Some(Value::ZERO),
        Source::Leaf(leaf) => leaf.value(algebra),
        Source::Unknown => None,
    };
    let unnamed = || {
        let place = part.mention().map_or(0, |mention| mention as u32 + 1);
        algebra.symbols.value(Symbol::new(
            Meaning::Other(index as u32, place),
            Spread::Unknown,
        ))
    };
    base.unwrap_or_else(unnamed).plus(offset)
}
