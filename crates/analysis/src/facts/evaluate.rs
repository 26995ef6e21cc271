//! Gives each definition a value, in one pass over the blocks and a few over each nest of loops.

use super::joins::Drift;
use super::reach::{Active, Reach};
use crate::data::{DefId, Origin};
use crate::lists::Lists;
use crate::program::{Action, Part, Program, Scalars, Slice, Source, integer_width};
use crate::values::{Algebra, Meaning, Range, Spread, Symbol, Value};
use foldhash::HashMap;
use ptx_isa_table::StateSpace;
use ptx_isa_table::effect::{Control, Memory};

/// The passes over a nest of loops, after which nothing more is assumed of it.
const MAX_PASSES: usize = 8;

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
        let mut pass = Pass {
            program,
            slice,
            algebra,
            values: vec![Value::ZERO; program.data.definition_count()],
            reach: Reach::new(program),
            drifts: HashMap::default(),
            leftovers: HashMap::default(),
            exits: loop_exits(program),
        };
        pass.run();
        Self {
            values: pass.values,
            blocks: pass.reach.finish(),
            leftovers: pass.leftovers,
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

#[inline]
fn part_value<'m>(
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

/// By loop: the blocks from which it can be left for the rest of the function.
fn loop_exits(program: &Program<'_>) -> Lists<usize> {
    let (flow, mut pairs) = (program.data.flow(), Vec::new());
    for &from in flow.order() {
        let block = &flow.blocks()[from];
        let around = std::iter::successors(block.innermost_loop, |&it| flow.loops()[it].parent);
        let is_left =
            |&it: &usize| block.exits || block.targets().any(|to| !flow.loop_contains(it, to));
        pairs.extend(around.take(64).take_while(is_left).map(|it| (it, from)));
    }
    Lists::grouped(flow.loops().len(), pairs.iter().copied())
}

pub(super) struct Pass<'a, 'm> {
    pub program: &'a Program<'m>,
    slice: &'a Slice,
    pub algebra: &'a mut Algebra<'m>,
    values: Vec<Value>,
    pub reach: Reach<'a, 'm>,
    /// For each join of a loop's header: its first value, and the drift that is assumed.
    pub drifts: HashMap<DefId, (Value, Drift)>,
    leftovers: HashMap<(DefId, usize), Value>,
    pub exits: Lists<usize>,
}

impl<'m> Pass<'_, 'm> {
    fn run(&mut self) {
        let data = &self.program.data;
        for definition in data
            .definitions()
            .filter(|&it| data.origin(it) == Origin::Entry && self.slice.needs(it))
        {
            self.values[definition.index()] = self.held(definition, Spread::Unknown);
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
                    loops.clone().for_each(|it| self.reach.give_up_on_loop(it));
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

    fn block(&mut self, block: usize, is_hopeless: bool) {
        let (program, slice) = (self.program, self.slice);
        let choice = self.reach.enter(block, self.algebra.vectors.all);
        for join in program.data.joins(block).filter(|&join| slice.needs(join)) {
            self.values[join.index()] = self.join(join, block, choice, is_hopeless);
        }
        for index in slice.steps(block).iter().map(|&index| index as usize) {
            match slice.computes(index) {
                true => self.instruction(index, block),
                false if self.reach.has_uneven_exits => program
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
            self.reach.leave(block, self.algebra, guard, index);
        }
    }

    /// What a reader in `block` sees.
    #[inline]
    pub(super) fn read(&mut self, definition: DefId, block: usize) -> Value {
        read(
            self.program,
            self.algebra,
            &self.values,
            &self.reach,
            &mut self.leftovers,
            definition,
            block,
        )
    }

    #[inline]
    fn part(&mut self, index: usize, part: Part, block: usize) -> Value {
        part_value(
            self.program,
            self.algebra,
            index,
            part,
            |algebra, definition| {
                read(
                    self.program,
                    algebra,
                    &self.values,
                    &self.reach,
                    &mut self.leftovers,
                    definition,
                    block,
                )
            },
        )
    }

    /// The predicate on which an instruction runs.
    #[inline]
    fn guard(&mut self, index: usize, block: usize) -> Option<Value> {
        let runs_on = self.program.recipe(index).guard?;
        Some(self.part(
            index,
            if runs_on { Part::Name(0) } else { Part::Not(0) },
            block,
        ))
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
        for definition in program
            .data
            .writes(index)
            .filter(|&it| self.slice.needs(it))
        {
            let place = program
                .outputs(index)
                .find(|&(_, output)| output == definition)
                .map(|(place, _)| place);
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
            self.values[definition.index()] = match (guard, program.data.merged(definition)) {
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

#[inline]
fn read<'m>(
    program: &Program<'m>,
    algebra: &mut Algebra<'m>,
    values: &[Value],
    reach: &Reach<'_, 'm>,
    leftovers: &mut HashMap<(DefId, usize), Value>,
    definition: DefId,
    block: usize,
) -> Value {
    let value = values[definition.index()];
    if !reach.has_uneven_exits {
        return value;
    }
    let home = program
        .data
        .block_of(definition)
        .filter(|&home| home != block);
    let spread = home.map_or(Spread::Block, |home| reach.between(home, block));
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
    leftovers.insert((definition, block), seen);
    seen
}
