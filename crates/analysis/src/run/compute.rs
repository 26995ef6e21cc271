//! Gives an instruction's results their values in a run.

use super::Run;
use super::cell::{Cell, Taint};
use super::group::Group;
use crate::data::DefId;
use crate::program::{Action, Leaf, Part, Program, Scalars, Source};
use crate::values::{Kind, Operation, Value, VectorId, Width};
use smallvec::SmallVec;

type Cells = SmallVec<[Cell; 4]>;

impl<'m> Run<'_, 'm> {
    /// What an instruction reads at one of its parts.
    #[inline(always)]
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

    #[inline(never)]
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
                taint: Taint::GRID,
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
        Some(self.read(program, frame, index, program.recipe(index).condition()?))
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

    pub(super) fn scramble(&mut self, key: Value) -> Value {
        self.algebra.binary(
            Width::S64.of(Kind::Scramble),
            key.vector_part(),
            Value::ZERO,
        )
    }
}
