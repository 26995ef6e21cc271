//! Gives an instruction's results their values in a run.

use super::Run;
use super::cell::{Cell, Taint};
use super::group::Group;
use crate::data::DefId;
use crate::facts::space_of;
use crate::program::{Action, Leaf, Part, Program, Scalars, Source, integer_width};
use crate::values::{Kind, Operation, Value, VectorId, Width};
use ptx_isa_table::MemoryOrder;
use ptx_isa_table::effect::Memory;
use smallvec::SmallVec;

type Cells = SmallVec<[Cell; 4]>;

impl<'m> Run<'_, 'm> {
    /// What an instruction reads at one of its parts.
    #[inline]
    pub(super) fn read(
        &mut self,
        program: &Program<'m>,
        frame: usize,
        index: usize,
        part: Part,
    ) -> Cell {
        let (source, offset) = program.source(index, part);
        let cell = match source {
            Source::Definition(definition) => self.frames[frame].cells[definition.index()],
            Source::Constant => return Cell::clean(offset.into()),
            Source::Opposite(definition) => {
                let cell = self.frames[frame].cells[definition.index()];
                Cell {
                    value: if cell.is_concrete() {
                        self.algebra.negate(cell.value)
                    } else {
                        cell.value
                    },
                    ..cell
                }
            }
            Source::Leaf(leaf) => self.leaf(leaf),
            Source::Unknown => Cell::ANY,
        };
        Cell {
            value: cell.value.plus(offset),
            ..cell
        }
    }

    fn leaf(&mut self, leaf: Leaf<'m>) -> Cell {
        let name = match leaf {
            Leaf::Special(register, _) => register.name(),
            Leaf::Variable(_) => "",
        };
        match name {
            "%ctaid" => Cell {
                value: self.scenario.block.into(),
                taint: Taint::BLOCK,
            },
            "%nctaid" => Cell {
                value: (self.scenario.block + 1).into(),
                taint: Taint::of_parameter(15),
            },
            _ => leaf.value(self.algebra).map_or(Cell::ANY, |value| Cell {
                value,
                taint: if value.vector == VectorId::ZERO {
                    Taint::empty()
                } else {
                    Taint::THREAD
                },
            }),
        }
    }

    /// The predicate on which an instruction runs.
    #[inline]
    pub(super) fn guard(
        &mut self,
        program: &Program<'m>,
        frame: usize,
        index: usize,
    ) -> Option<Cell> {
        let runs_on = program.recipe(index).guard?;
        Some(self.read(
            program,
            frame,
            index,
            if runs_on { Part::Name(0) } else { Part::Not(0) },
        ))
    }

    pub(super) fn compute(&mut self, program: &Program<'m>, group: &Group<'m>, index: usize) {
        let (recipe, frame) = (program.recipe(index), group.at.frame);
        let (mut inputs, mut values) = (Cells::new(), Scalars::new());
        if recipe.action != Action::Other {
            for &part in &recipe.inputs {
                let cell = self.read(program, frame, index, part);
                inputs.push(cell);
                values.push(cell.value);
            }
        }
        let taint = inputs
            .iter()
            .fold(Taint::empty(), |all, input| all | input.taint);
        let is_data = taint.intersects(Taint::UNKNOWN)
            || taint.contains(Taint::INPUT) && !recipe.action.is_pure();
        let values = match is_data {
            true => Scalars::new(),
            false => recipe
                .action
                .compute(self.algebra, &values, recipe.outputs.len()),
        };
        let guard = self.guard(program, frame, index);
        for (place, definition) in program
            .outputs(index)
            .filter(|&(_, it)| program.slice().needs(it))
        {
            let mut cell = match (values.get(place), recipe.action) {
                _ if program.data.bits(definition) > 64 => Cell::ANY,
                (Some(&value), Action::Compare(_))
                    if value.as_constant().is_some() && taint.contains(Taint::INPUT) =>
                {
                    // Small numbers all fall on one side, as real data need not.
                    self.free_test(&inputs[..inputs.len().min(2)], taint)
                        .filter(|_| inputs.len() == 2)
                        .unwrap_or(Cell { value, taint })
                }
                (Some(&value), Action::Elect | Action::Shuffle(_)) => Cell {
                    value,
                    taint: taint | Taint::THREAD,
                },
                (Some(&value), _) => Cell { value, taint },
                (None, Action::Load) if !inputs.is_empty() => {
                    self.load(program, group, index, inputs[0], place, definition)
                }
                (None, Action::Other) => self.unmodelled(program, frame, index),
                (None, action) => self.of_data(action, &inputs, place, taint),
            };
            if let (Some(guard), &[old]) = (guard, program.data.merged(definition)) {
                cell = cell.or_else(self.algebra, guard, self.frames[frame].cells[old.index()]);
            }
            self.write(program, group, definition, cell);
        }
    }

    /// Other threads may still need what the definition held: those that left its loop earlier,
    /// and any that wait at a barrier.
    #[inline]
    pub(super) fn write(
        &mut self,
        program: &Program<'m>,
        group: &Group<'m>,
        definition: DefId,
        cell: Cell,
    ) {
        let is_shared = !self.groups.is_empty()
            && (self.meetings.waiting > 0 || program.escapes().contains(definition));
        let place = &mut self.frames[group.at.frame].cells[definition.index()];
        *place = if is_shared {
            cell.in_threads(self.algebra, &group.threads, *place)
        } else {
            cell
        };
    }

    /// A result that has data among its inputs, or that no rule computes.
    fn of_data(&mut self, action: Action, inputs: &[Cell], place: usize, taint: Taint) -> Cell {
        let is_data = |cell: &Cell| cell.taint.intersects(Taint::STORED | Taint::INPUT);
        let is_plain = !taint.contains(Taint::OPAQUE)
            && inputs
                .iter()
                .all(|it| is_data(it) || it.value.as_constant().is_some());
        let kept = match (action, inputs) {
            (Action::Copy(_), _) => inputs.get(place).copied(),
            (
                Action::Apply(Operation {
                    kind: Kind::Select, ..
                }),
                &[a, b, condition],
            ) => Some(a.or_else(self.algebra, condition, b)),
            (
                Action::Apply(Operation {
                    kind: kind @ (Kind::And | Kind::Or),
                    width: Width::PREDICATE,
                }),
                _,
            ) => {
                let decides =
                    |cell: &&Cell| cell.known() == Some(i64::from(kind == Kind::Or).into());
                inputs.iter().find(decides).copied()
            }
            _ if !is_plain => None,
            (Action::FloatTest, [_, _]) if place == 0 => self.free_test(inputs, taint),
            (Action::Compare(test), [_, _])
                if place == 0
                    && test.operation.kind == Kind::Less
                    && inputs.iter().all(is_data) =>
            {
                self.free_test(inputs, taint)
            }
            (Action::Pure | Action::Convert { .. } | Action::Pack(_) | Action::Unpack(_), _)
            | (
                Action::Apply(Operation {
                    kind: Kind::Min | Kind::Max,
                    ..
                }),
                _,
            ) => {
                let varying = inputs.iter().filter(|it| it.value.vector != VectorId::ZERO);
                let uniform = Cell {
                    value: Value::ZERO,
                    taint: taint | Taint::STORED,
                };
                Some(
                    varying
                        .max_by_key(|it| self.algebra.spread(it.value))
                        .copied()
                        .unwrap_or(uniform),
                )
            }
            _ => None,
        };
        kept.unwrap_or_else(|| {
            let own = if action.is_pure() {
                Taint::empty()
            } else {
                Taint::VARYING
            };
            Cell::opaque(
                inputs
                    .iter()
                    .fold(own, |all, input| all | input.blurred(self.algebra)),
            )
        })
    }

    /// A test of data that differs between threads can come out either way in each.
    fn free_test(&mut self, inputs: &[Cell], taint: Taint) -> Option<Cell> {
        let data = inputs.iter().filter(|it| {
            it.taint.intersects(Taint::STORED | Taint::INPUT) && it.value.vector != VectorId::ZERO
        });
        let data = data.max_by_key(|it| self.algebra.spread(it.value))?;
        let number = if data.is_concrete() {
            data.value.vector_part()
        } else {
            self.scramble(data.value)
        };
        let value = self
            .algebra
            .binary(Width::U32.of(Kind::And), number, 1.into());
        Some(Cell {
            value,
            taint: (taint - Taint::STORED - Taint::VARYING) | Taint::INPUT,
        })
    }

    fn scramble(&mut self, key: Value) -> Value {
        self.algebra.binary(
            Width::S64.of(Kind::Scramble),
            key.vector_part(),
            Value::ZERO,
        )
    }

    fn load(
        &mut self,
        program: &Program<'m>,
        group: &Group<'m>,
        index: usize,
        address: Cell,
        place: usize,
        definition: DefId,
    ) -> Cell {
        let recipe = program.recipe(index);
        let written = recipe
            .memory
            .first()
            .map_or(Memory::Generic, |effect| effect.space);
        let is_polled = recipe.order.is_some_and(|order| order != MemoryOrder::Weak);
        let space = if address.is_concrete() {
            space_of(self.algebra, written, address.value)
        } else {
            written
        };
        let polled = if is_polled && space != Memory::Global {
            Taint::POLLED
        } else {
            Taint::empty()
        };
        let unknown = Cell::opaque(address.blurred(self.algebra) | polled);
        if !address.is_concrete()
            || self.algebra.spread(address.value.symbolic_part()) != Default::default()
        {
            return Cell::opaque(unknown.taint | Taint::VARYING);
        }
        let key = address.value.vector_part();
        match space {
            Memory::Param | Memory::Local => {
                let offset = address
                    .value
                    .constant
                    .wrapping_add(place as i64 * recipe.element_bytes());
                let variable = self
                    .algebra
                    .only_variable(address.value)
                    .filter(|_| key == Value::ZERO);
                match variable {
                    Some(variable) if program.is_kernel && variable.is_parameter() => {
                        let symbol = program.parameter(index, variable, offset, definition);
                        let number = variable
                            .syntax()
                            .index()
                            .wrapping_mul(7)
                            .wrapping_add(offset as u32 / 4);
                        match recipe.ty.and_then(integer_width) {
                            _ if symbol.zeros > 0 => {
                                Cell::clean(self.algebra.symbols.value(symbol))
                            }
                            Some(width) => {
                                let size = if width.bits > 8 {
                                    self.scenario.size
                                } else {
                                    1
                                };
                                Cell {
                                    value: size.into(),
                                    taint: Taint::of_parameter(number % 15),
                                }
                            }
                            None => Cell {
                                value: Value::ZERO,
                                taint: Taint::STORED,
                            },
                        }
                    }
                    Some(variable) => {
                        self.load_from_frame(group.at.frame, variable, offset, recipe)
                    }
                    None => Cell::ANY,
                }
            }
            Memory::Shared => Cell {
                value: key,
                taint: Taint::STORED | polled,
            },
            Memory::Global | Memory::Const if is_polled => unknown,
            // One number for the block is a size or an offset, which small data would belie.
            Memory::Global | Memory::Const if key == Value::ZERO => Cell {
                value: key,
                taint: Taint::STORED,
            },
            // A table's contents are not the caller's to choose.
            Memory::Global
                if self
                    .algebra
                    .variable(address.value)
                    .is_none_or(|it| it.initializer().is_none()) =>
            {
                Cell {
                    value: self.scramble(key),
                    taint: Taint::INPUT,
                }
            }
            _ => Cell::opaque(unknown.taint | Taint::VARYING),
        }
    }

    fn unmodelled(&mut self, program: &Program<'m>, frame: usize, index: usize) -> Cell {
        let recipe = program.recipe(index);
        let is_shared = recipe.memory.iter().any(|effect| {
            let address = self.read(program, frame, index, recipe.operands[effect.operand]);
            matches!(
                space_of(self.algebra, effect.space, address.value),
                Memory::Shared | Memory::Generic
            )
        });
        Cell::opaque(if is_shared {
            Taint::POLLED | Taint::VARYING
        } else {
            Taint::VARYING
        })
    }
}
