//! Where an operand's value comes from.

use super::{Part, Program};
use crate::data::DefId;
use crate::threads::WARP;
use crate::values::{Algebra, Kind, Meaning, Range, Spread, Symbol, Value, Width};
use ptx_isa_table::{SpecialRegister, Type};
use ptx_tree_records::{Axis, Constant, Referent, Variable};

/// A kernel's pointer parameters are taken to be aligned as `cudaMalloc` aligns them.
pub(crate) const POINTER_ZEROS: u8 = 8;

#[derive(Clone, Copy)]
pub(crate) enum Source<'m> {
    Definition(DefId),
    /// The opposite of a predicate.
    Opposite(DefId),
    /// The offset alone.
    Constant,
    Leaf(Leaf<'m>),
    Unknown,
}

/// A name whose value no instruction gives.
#[derive(Clone, Copy)]
pub(crate) enum Leaf<'m> {
    Special(SpecialRegister, Option<Axis>),
    Variable(Variable<'m>),
}

impl<'m> Program<'m> {
    /// What a part of an instruction reads, and a number to add to that.
    #[inline(always)]
    pub fn source(&self, index: usize, part: Part) -> (Source<'m>, i64) {
        if let Part::Name(mention) = part
            && let Some(definition) = self.data.read_at(index, mention as usize)
        {
            return (Source::Definition(definition), 0);
        }
        self.other_source(index, part)
    }

    #[inline(never)]
    fn other_source(&self, index: usize, part: Part) -> (Source<'m>, i64) {
        let constant = |node| self.constant(index, node);
        let named = |mention: u32, selector| match self.data.read_at(index, mention as usize) {
            Some(definition) => Source::Definition(definition),
            None => self
                .leaf(index, mention, selector)
                .map_or(Source::Unknown, Source::Leaf),
        };
        let found = match part {
            Part::Name(mention) => Some((named(mention, None), 0)),
            Part::Offset(mention, node) => {
                constant(node).map(|offset| (named(mention, None), offset))
            }
            Part::Constant(node) => constant(node).map(|number| (Source::Constant, number)),
            Part::Not(_) => self
                .read(index, part)
                .map(|definition| (Source::Opposite(definition), 0)),
            Part::Component(mention, selector) if self.read(index, part).is_none() => {
                Some((named(mention, Some(selector)), 0))
            }
            Part::Component(..) | Part::Other => None,
        };
        found.unwrap_or((Source::Unknown, 0))
    }

    /// The bits of the constant at a node of an instruction.
    fn constant(&self, index: usize, node: u32) -> Option<i64> {
        let latest = &self.constants[index];
        if latest.get().0 != node {
            let constant = Constant::evaluate(self.instruction(index).syntax().at(node)).ok()?;
            let as_float = || constant.bits(self.recipe(index).ty.unwrap_or(Type::F64));
            latest.set((node, constant.as_u64().or_else(as_float)? as i64));
        }
        Some(latest.get().1)
    }

    /// What a load from a kernel's parameter gives to a definition.
    pub fn parameter(
        &self,
        index: usize,
        variable: Variable<'m>,
        offset: i64,
        definition: DefId,
    ) -> Symbol<'m> {
        let is_pointer = self.slice().is_pointer(definition) || variable.pointer().is_some();
        let bits = self.recipe(index).ty.map_or(0, Type::bits) as u8;
        let meaning = Meaning::Parameter {
            variable,
            offset,
            bits,
            is_pointer,
        };
        Symbol {
            zeros: if is_pointer { POINTER_ZEROS } else { 0 },
            ..Symbol::new(meaning, Spread::Block)
        }
    }

    #[inline(never)]
    fn leaf(&self, index: usize, mention: u32, selector: Option<u32>) -> Option<Leaf<'m>> {
        let name = self.data.slots(index)[mention as usize].name;
        let axis = selector.map(
            |node| match self.instruction(index).syntax().at(node).text() {
                ".x" | ".r" => Axis::X,
                ".y" | ".g" => Axis::Y,
                ".z" | ".b" => Axis::Z,
                _ => Axis::W,
            },
        );
        match self.data.names().referent(name) {
            Referent::Special(register) if register.has_axes() == axis.is_some() => {
                Some(Leaf::Special(register, axis))
            }
            referent @ Referent::Declared(_) if !referent.is_register() => {
                referent.variable().map(Leaf::Variable)
            }
            _ => None,
        }
    }
}

impl<'m> Leaf<'m> {
    /// None for a register that changes as the kernel runs, such as `%clock`.
    pub fn value(self, algebra: &mut Algebra<'m>) -> Option<Value> {
        let (register, axis) = match self {
            Self::Special(register, axis) => (register, axis),
            Self::Variable(variable) => return Some(algebra.symbols.address(variable)),
        };
        let along = axis.map(|axis| axis as usize).filter(|&axis| axis < 3);
        let mut lanes = |offset: i64, above: bool| {
            let count = algebra.lane.plus(offset);
            let below = algebra.binary(
                Width::U32.of(Kind::Mask { clamp: true }),
                Value::ZERO,
                count,
            );
            if above {
                algebra.subtract((-1).into(), below)
            } else {
                below
            }
        };
        let (spread, range) = match register.name() {
            "%tid" => return Some(algebra.tid[along?]),
            "%ntid" => return Some(i64::from(algebra.vectors.shape.sizes()[along?]).into()),
            "%laneid" => return Some(algebra.lane),
            "%lanemask_lt" => return Some(lanes(0, false)),
            "%lanemask_le" => return Some(lanes(1, false)),
            "%lanemask_ge" => return Some(lanes(0, true)),
            "%lanemask_gt" => return Some(lanes(1, true)),
            "%lanemask_eq" => {
                return Some(algebra.binary(
                    Width::U32.of(Kind::ShiftLeft),
                    1.into(),
                    algebra.lane,
                ));
            }
            "%warpid" => (Spread::Warp, Range::up_to(2 * WARP as i64 - 1)),
            name if ["%clock", "%globaltimer", "%pm"]
                .iter()
                .any(|stem| name.starts_with(stem)) =>
            {
                return None;
            }
            _ if register.has_axes() => (Spread::Block, Range::up_to(i32::MAX.into())),
            _ if register.ty() == Type::Pred => (Spread::Block, Range::up_to(1)),
            _ => (Spread::Block, Range::ANY),
        };
        Some(algebra.symbols.value(Symbol {
            range,
            ..Symbol::new(Meaning::Special(register, axis), spread)
        }))
    }
}
