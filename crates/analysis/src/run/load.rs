//! What a run takes memory to hold.

use super::Run;
use super::cell::{Cell, Taint};
use super::group::Group;
use crate::data::DefId;
use crate::facts::space_of;
use crate::program::{Program, integer_width};
use crate::values::Value;
use ptx_isa_table::MemoryOrder;
use ptx_isa_table::effect::Memory;
use ptx_tree_records::Variable;

impl<'m> Run<'_, 'm> {
    pub(super) fn load(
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
                        self.load_parameter(program, index, (variable, offset), definition)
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

    /// A pointer stays a symbol, and a whole number is the scenario's size, or 1 if it is a flag.
    fn load_parameter(
        &mut self,
        program: &Program<'m>,
        index: usize,
        (variable, offset): (Variable<'m>, i64),
        definition: DefId,
    ) -> Cell {
        let symbol = program.parameter(index, variable, offset, definition);
        if symbol.zeros > 0 {
            return Cell::clean(self.algebra.symbols.value(symbol));
        }
        match program.recipe(index).ty.and_then(integer_width) {
            Some(width) => Cell {
                value: if width.bits > 8 {
                    self.scenario.size
                } else {
                    1
                }
                .into(),
                taint: Taint::of_parameter(variable.syntax().index(), offset),
            },
            None => Cell {
                value: Value::ZERO,
                taint: Taint::STORED,
            },
        }
    }

    pub(super) fn unmodelled(&mut self, program: &Program<'m>, frame: usize, index: usize) -> Cell {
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
