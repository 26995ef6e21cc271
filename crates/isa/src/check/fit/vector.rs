//! Fits the elements of a vector.

use super::{Fit, Fitter, require, takes_constant_type};
use crate::check::fault::Flaw;
use crate::check::{Name, Operand, Suffix, Symbol, Variable};
use crate::expect::{ExpectedValue, Length};
use crate::table::Flags;
use crate::{Type, TypeClass};

impl Fitter<'_> {
    /// ptxas compares each element with the one before, then gives the whole a single type.
    pub(super) fn vector(&self, value: &ExpectedValue, length: u16, at: usize) -> Fit {
        if !value.length.takes_vector(length) {
            return Err((
                if value.length == Length::Scalar {
                    Flaw::Kind
                } else {
                    Flaw::Length
                },
                at,
            ));
        }
        let (mut previous, mut whole) = (None::<Type>, None);
        let (mut sinks, mut first_constant, mut written_variable) = (0, None, None);
        for position in at + 1..=at + usize::from(length) {
            let here = |flaw| (flaw, position);
            let ty = match self.at(position) {
                Operand::Unknown => return Ok(()),
                // This is only a warning, so the variable's type is still judged.
                Operand::Name(Name {
                    symbol: Symbol::Variable(it),
                    ..
                }) if value.is_written && !it.is_array => {
                    written_variable.get_or_insert(position);
                    it.ty
                }
                Operand::Name(name) => self.element(value, name).map_err(here)?,
                Operand::Sink if value.is_written && value.has(Flags::SINK) => {
                    sinks += 1;
                    continue;
                }
                constant @ (Operand::Integer(_) | Operand::Float { .. }) => {
                    self.constant(value, constant).map_err(here)?;
                    first_constant.get_or_insert(position);
                    continue;
                }
                _ => return Err(here(Flaw::Kind)),
            };
            if previous.is_some_and(|previous| !can_be_neighbours(previous, ty)) {
                return Err(here(Flaw::MixedElements));
            }
            if whole.is_none() || ty.class() == TypeClass::Bits {
                whole = Some((ty, position));
            }
            previous = Some(ty);
        }
        require(sinks < length, Flaw::OnlySinks).map_err(|flaw| (flaw, at))?;
        if let Some((ty, position)) = whole {
            require(takes_elements(value, ty), Flaw::Type).map_err(|flaw| (flaw, position))?;
        }
        written_variable.map_or(Ok(()), |position| Err((Flaw::WrittenVariable, position)))?;
        first_constant.map_or(Ok(()), |first| {
            self.constant_elements(
                value,
                whole.map(|(ty, _)| ty),
                first..=at + usize::from(length),
            )
        })
    }

    fn constant_elements(
        &self,
        value: &ExpectedValue,
        registers: Option<Type>,
        positions: std::ops::RangeInclusive<usize>,
    ) -> Fit {
        for position in positions {
            let fits = match (self.at(position), registers.map(Type::class)) {
                (Operand::Name(_) | Operand::Sink, _) | (_, Some(TypeClass::Bits)) => true,
                // An integer constant has 64 bits, so it passes as `takes_elements` would have it.
                (Operand::Integer(_), None) if value.ty == Type::F64 => true,
                (constant, None) => takes_constant_type(value, constant),
                (constant, Some(class)) => {
                    (class == TypeClass::Float) == matches!(constant, Operand::Float { .. })
                }
            };
            require(fits, Flaw::Type).map_err(|flaw| (flaw, position))?;
        }
        Ok(())
    }

    /// The type of a vector's element.
    fn element(&self, value: &ExpectedValue, name: Name) -> Result<Type, Flaw> {
        require(
            !value.has(Flags::CONSTANT) && name.prefix.is_none(),
            Flaw::Kind,
        )?;
        let (ty, is_vector) = match name.symbol {
            Symbol::Register { ty, lanes } => (ty, lanes > 1),
            _ if value.is_written => return Err(Flaw::NotWritable),
            Symbol::Special(special) => {
                self.is_available(&special.row().needs)?;
                (special.ty(), special.has_axes())
            }
            Symbol::Variable(Variable {
                ty,
                is_array: false,
                ..
            }) => (ty, false),
            _ => return Err(Flaw::Kind),
        };
        match name.suffix {
            Some(Suffix::Selector(it)) => require(it.is_element() == is_vector, Flaw::Selector)?,
            None => require(!is_vector, Flaw::Kind)?,
            Some(_) => return Err(Flaw::Kind),
        }
        Ok(ty)
    }
}

/// A vector of integers also passes for one of floats of their size.
pub(super) fn takes_elements(value: &ExpectedValue, ty: Type) -> bool {
    let is_reinterpreted = ty.is_integer() && ty.bits() == value.ty.bits();
    value.takes_register(ty)
        || (is_reinterpreted && value.ty.class() == TypeClass::Float && !value.has(Flags::EXACT))
}

fn can_be_neighbours(one: Type, other: Type) -> bool {
    let is_untyped = one.class() == TypeClass::Bits || other.class() == TypeClass::Bits;
    one.bits() == other.bits()
        && (is_untyped || one == other || (one.is_integer() && other.is_integer()))
}
