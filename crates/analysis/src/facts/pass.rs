//! Gives each definition a value, in one pass over the blocks and a few over each nest of loops.

use super::evaluation::part_value;
use super::joins::Drift;
use super::reach::{MAX_CLIMB, Reach};
use crate::data::{DefId, Origin};
use crate::lists::Lists;
use crate::program::{Action, Part, Program, Scalars, Slice, integer_width};
use crate::values::{Algebra, Meaning, Range, Spread, Symbol, Value};
use foldhash::HashMap;
use ptx_isa_table::StateSpace;
use ptx_isa_table::effect::{Control, Memory};

/// The passes over a nest of loops, after which nothing more is assumed of it.
const MAX_PASSES: usize = 8;

/// By loop: the blocks from which it can be left for the rest of the function.
fn loop_exits(program: &Program<'_>) -> Lists<usize> {
    let (flow, mut pairs) = (program.data.flow(), Vec::new());
    for &from in flow.order() {
        let block = &flow.blocks()[from];
        let around = std::iter::successors(block.innermost_loop, |&it| flow.loops()[it].parent);
        let is_left =
            |&it: &usize| block.exits || block.targets().any(|to| !flow.loop_contains(it, to));
        pairs.extend(
            around
                .take(MAX_CLIMB)
                .take_while(is_left)
                .map(|it| (it, from)),
        );
    }
    Lists::grouped(flow.loops().len(), pairs.iter().copied())
}

pub(super) struct Pass<'a, 'm> {
    pub program: &'a Program<'m>,
    slice: &'a Slice,
    pub algebra: &'a mut Algebra<'m>,
    pub known: Known<'a, 'm>,
    /// For each join of a loop's header: its first value, and the drift that is assumed.
    pub drifts: HashMap<DefId, (Value, Drift)>,
    pub exits: Lists<usize>,
}

/// What a pass has found so far.
pub(super) struct Known<'a, 'm> {
    program: &'a Program<'m>,
    pub values: Vec<Value>,
    pub reach: Reach<'a, 'm>,
    pub leftovers: HashMap<(DefId, usize), Value>,
}

impl<'a, 'm> Pass<'a, 'm> {
    /// One that has run to its end.
    pub fn over(program: &'a Program<'m>, slice: &'a Slice, algebra: &'a mut Algebra<'m>) -> Self {
        let mut pass = Self {
            program,
            slice,
            algebra,
            known: Known {
                program,
                values: vec![Value::ZERO; program.data.definition_count()],
                reach: Reach::new(program),
                leftovers: HashMap::default(),
            },
            drifts: HashMap::default(),
            exits: loop_exits(program),
        };
        pass.run();
        pass
    }

    fn run(&mut self) {
        let data = &self.program.data;
        for definition in data
            .definitions()
            .filter(|&it| data.origin(it) == Origin::Entry && self.slice.needs(it))
        {
            self.known.values[definition.index()] = self.held(definition, Spread::Unknown);
        }
        let (flow, mut rank) = (data.flow(), 0);
        while let Some(&block) = flow.order().get(rank) {
            let Some(outermost) = flow.loop_headed_by(block) else {
                self.block(block, false);
                rank += 1;
                continue;
            };
            let nest = &flow.order()[flow.loop_ranks(outermost)];
            let loops = nest.iter().filter_map(|&block| flow.loop_headed_by(block));
            for pass in 0..=MAX_PASSES {
                if pass == MAX_PASSES {
                    loops
                        .clone()
                        .for_each(|it| self.known.reach.give_up_on_loop(it));
                }
                nest.iter()
                    .for_each(|&block| self.block(block, pass == MAX_PASSES));
                if loops
                    .clone()
                    .filter(|&it| self.close_loop(it, pass))
                    .count()
                    == 0
                {
                    break;
                }
            }
            rank += nest.len();
        }
    }

    fn block(&mut self, block: usize, assumes_nothing: bool) {
        let (program, slice) = (self.program, self.slice);
        let choice = self.known.reach.enter(block, self.algebra.vectors.all);
        for join in program.data.joins(block).filter(|&join| slice.needs(join)) {
            self.known.values[join.index()] = self.join(join, block, choice, assumes_nothing);
        }
        for index in slice.steps(block).iter().map(|&index| index as usize) {
            match slice.computes(index) {
                true => self.instruction(index, block),
                false if self.known.reach.has_uneven_exits => program
                    .data
                    .reads(index)
                    .filter(|&it| slice.needs(it))
                    .for_each(|it| {
                        self.read(it, block);
                    }),
                false => {}
            }
        }
        if let Some(last) = program.terminator(block) {
            let recipe = program.recipe(last);
            let guard = self.guard(last, block);
            let index = recipe
                .inputs
                .first()
                .filter(|_| recipe.control == Some(Control::BranchTable));
            let index = index.map(|&part| self.part(last, part, block));
            self.known.reach.leave(block, self.algebra, guard, index);
        }
    }

    /// What a reader in `block` sees.
    #[inline]
    pub(super) fn read(&mut self, definition: DefId, block: usize) -> Value {
        self.known.read(self.algebra, definition, block)
    }

    #[inline(always)]
    fn part(&mut self, index: usize, part: Part, block: usize) -> Value {
        let read = |algebra: &mut Algebra<'m>, it| self.known.read(algebra, it, block);
        part_value(self.program, self.algebra, index, part, read)
    }

    /// The predicate on which an instruction runs.
    #[inline]
    fn guard(&mut self, index: usize, block: usize) -> Option<Value> {
        Some(self.part(index, self.program.recipe(index).condition()?, block))
    }

    pub(super) fn held(&mut self, definition: DefId, spread: Spread) -> Value {
        let range = if self.program.data.bits(definition) == 1 {
            Range::up_to(1)
        } else {
            Range::ANY
        };
        self.algebra.symbols.value(Symbol {
            range,
            ..Symbol::new(Meaning::Held(definition), spread)
        })
    }

    fn instruction(&mut self, index: usize, block: usize) {
        let (program, recipe) = (self.program, self.program.recipe(index));
        let mut inputs = Scalars::new();
        if recipe.action != Action::Other {
            for &part in &recipe.inputs {
                inputs.push(self.part(index, part, block));
            }
        }
        let results = recipe
            .action
            .compute(self.algebra, &inputs, recipe.outputs.len());
        let guard = self.guard(index, block);
        let slots = program.data.slots(index);
        for &(mention, place) in &recipe.written {
            let written = slots[mention].written.get();
            let Some(definition) = written.filter(|&it| self.slice.needs(it)) else {
                continue;
            };
            let new = match (place.and_then(|place| results.get(place)), recipe.action) {
                (Some(&result), _) if program.data.bits(definition) <= 64 => result,
                (_, Action::Load) if !inputs.is_empty() => {
                    self.load(index, inputs[0], place.unwrap_or(0), definition)
                }
                (_, Action::Other) if !recipe.memory.is_empty() => {
                    self.held(definition, Spread::Thread)
                }
                _ => self.held(definition, recipe.action.spread(self.algebra, &inputs)),
            };
            self.known.values[definition.index()] = match (guard, program.data.merged(definition)) {
                (Some(guard), &[old]) if !program.data.is_unset(old) => {
                    let old = self.read(old, block);
                    self.algebra.select(guard, new, old)
                }
                _ => new,
            };
        }
    }

    fn load(&mut self, index: usize, address: Value, place: usize, definition: DefId) -> Value {
        let recipe = self.program.recipe(index);
        let narrow = recipe
            .ty
            .and_then(integer_width)
            .filter(|width| width.bits < 32);
        let range = narrow.map_or(Range::ANY, |width| Range {
            least: width.limits().0,
            most: width.limits().1,
        });
        let variable = self.algebra.variable(address);
        let is_parameter = self.program.is_kernel && variable.is_some_and(|it| it.is_parameter());
        let offset = address
            .known_part()
            .as_constant()
            .filter(|_| is_parameter && self.algebra.only_variable(address).is_some());
        let symbol = match variable.zip(offset) {
            Some((variable, offset)) => {
                let offset = offset.wrapping_add(place as i64 * recipe.element_bytes());
                self.program.parameter(index, variable, offset, definition)
            }
            None => {
                // Where memory may be each thread's own, one address need not give one value.
                let is_common = match recipe.memory.first().map(|effect| effect.space) {
                    Some(Memory::Global | Memory::Shared | Memory::Const) => true,
                    _ if variable.is_some() => {
                        is_parameter
                            || !matches!(
                                variable.and_then(|it| it.space()),
                                Some(StateSpace::Local | StateSpace::Param)
                            )
                    }
                    _ => self.algebra.pointers_in(address) > 0,
                };
                let floor = if is_common {
                    Spread::Block
                } else {
                    Spread::Unknown
                };
                Symbol::new(
                    Meaning::Held(definition),
                    self.algebra.spread(address).max(floor),
                )
            }
        };
        self.algebra.symbols.value(Symbol { range, ..symbol })
    }
}

impl<'m> Known<'_, 'm> {
    #[inline(always)]
    fn read(&mut self, algebra: &mut Algebra<'m>, definition: DefId, block: usize) -> Value {
        let value = self.values[definition.index()];
        let home = (self.reach.has_uneven_exits)
            .then(|| self.program.data.block_of(definition))
            .flatten();
        match home {
            Some(home) if home != block => self.read_from(algebra, definition, [home, block]),
            _ => value,
        }
    }

    /// Threads may have left the loops between the two blocks in different trips.
    #[inline(never)]
    fn read_from(
        &mut self,
        algebra: &mut Algebra<'m>,
        definition: DefId,
        [home, block]: [usize; 2],
    ) -> Value {
        let (value, spread) = (
            self.values[definition.index()],
            self.reach.between(home, block),
        );
        if spread == Spread::Block {
            return value;
        }
        let changing = algebra.symbols.filter(value, |symbol| !symbol.is_fixed());
        let seen = if changing == Value::ZERO {
            value
        } else {
            let symbol = Symbol {
                meaning: Meaning::Leftover(definition),
                spread: spread.max(algebra.spread(changing)),
                zeros: algebra.zeros(changing).min(63),
                range: algebra.range(changing),
            };
            let (fixed, leftover) = (
                algebra.subtract(value, changing),
                algebra.symbols.value(symbol),
            );
            algebra.add(fixed, leftover)
        };
        self.leftovers.insert((definition, block), seen);
        seen
    }
}
