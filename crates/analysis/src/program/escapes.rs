//! The definitions that are read outside their loops.

use super::Program;
use crate::data::DefId;
use std::ops::Range;

pub(crate) struct Escapes {
    /// By definition.
    escapes: Vec<bool>,
    /// Those definitions, in the order of their blocks' ranks.
    ranks: Vec<usize>,
    definitions: Vec<DefId>,
}

impl Escapes {
    pub fn of(program: &Program<'_>) -> Self {
        let (data, flow, slice) = (&program.data, program.data.flow(), program.slice());
        let (mut escapes, mut found) = (vec![false; data.definition_count()], Vec::new());
        for &block in flow.order().iter().filter(|_| !flow.loops().is_empty()) {
            let mut note = |definition: DefId| {
                let Some(home) = data.block_of(definition).filter(|&home| home != block) else {
                    return;
                };
                let is_outside = flow.blocks()[home]
                    .innermost_loop
                    .is_some_and(|it| !flow.loop_contains(it, block));
                if is_outside
                    && slice.needs(definition)
                    && !std::mem::replace(&mut escapes[definition.index()], true)
                {
                    found.push((flow.rank(home), definition));
                }
            };
            data.joins(block)
                .flat_map(|join| data.merged(join))
                .for_each(|&input| note(input));
            for index in slice.steps(block).iter().map(|&index| index as usize) {
                data.reads(index).for_each(&mut note);
                if program.recipe(index).guard.is_some() {
                    data.writes(index)
                        .flat_map(|it| data.merged(it))
                        .for_each(|&kept| note(kept));
                }
            }
        }
        found.sort_unstable();
        let (ranks, definitions) = found.into_iter().unzip();
        Self {
            escapes,
            ranks,
            definitions,
        }
    }

    #[inline]
    pub fn contains(&self, definition: DefId) -> bool {
        self.escapes[definition.index()]
    }

    /// Those of the blocks with these ranks.
    pub fn from(&self, ranks: Range<usize>) -> &[DefId] {
        let place = |rank| self.ranks.partition_point(|&it| it < rank);
        &self.definitions[place(ranks.start)..place(ranks.end)]
    }
}
