//! Decides whether an operand fits what is expected of it, without allocating.

mod address;
mod vector;

use super::availability::shortfall;
use super::fault::{Fault, Flaw};
use super::operand::end_of;
use super::{Environment, Name, Operand, ParameterKind, Prefix, Suffix, Symbol, Variable};
use crate::expect::{Expected, ExpectedValue, Space, Way};
use crate::table::{CodeKind, Flags, List, Needs};
use crate::{Opcode, SpecialRegister, StateSpace, Type, TypeClass};
use vector::takes_elements;

pub(super) struct Fitter<'a> {
    pub operands: &'a [Operand],
    pub environment: Environment,
    pub opcode: Opcode,
    pub refuses_32_bit_addresses: bool,
    pub refuses_short_addresses: bool,
}

/// A flaw, and the position of the item that has it.
type Fit = Result<(), (Flaw, usize)>;

fn require(condition: bool, flaw: Flaw) -> Result<(), Flaw> {
    if condition { Ok(()) } else { Err(flaw) }
}

impl Fitter<'_> {
    pub fn at(&self, position: usize) -> Operand {
        self.operands
            .get(position)
            .copied()
            .unwrap_or(Operand::Unknown)
    }

    pub fn operand<'e>(&self, expected: &'e Expected, position: usize) -> Result<(), Fault<'e>> {
        let fault = |flaw| {
            Err(Fault {
                expected,
                flaw,
                position,
            })
        };
        match (self.at(position), &expected.partner) {
            (Operand::Unknown, _) => Ok(()),
            (operand, _) if expected.unchecked && self.passes_unchecked(expected, operand) => {
                Ok(())
            }
            (Operand::Pair, Some(partner)) => {
                let second = end_of(self.operands, position + 1);
                self.any_way(expected, position + 1)?;
                self.any_way(partner, second)?;
                let is_void = [position + 1, second].map(|it| self.at(it)) == [Operand::Sink; 2];
                if is_void {
                    fault(Flaw::OnlySinks)
                } else {
                    Ok(())
                }
            }
            // ptxas overlooks a discarded second result.
            (Operand::Pair, None)
                if self.at(end_of(self.operands, position + 1)) == Operand::Sink =>
            {
                self.any_way(expected, position + 1)
            }
            (_, Some(partner)) if !partner.optional => fault(Flaw::NotAPair),
            _ => self.any_way(expected, position),
        }
    }

    fn passes_unchecked(&self, expected: &Expected, operand: Operand) -> bool {
        match (operand, &expected.ways[..]) {
            (Operand::Float { .. }, _) => true,
            (
                Operand::Name(Name {
                    symbol: Symbol::Register { lanes: 1, .. },
                    prefix: None,
                    ..
                }),
                _,
            ) => true,
            (Operand::Name(_), [Way::Address { space, .. }]) => self.base(*space, operand).is_ok(),
            _ => false,
        }
    }

    /// Fits the operand any way it can, or gives the fault of the way that came nearest.
    fn any_way<'e>(&self, expected: &'e Expected, position: usize) -> Result<(), Fault<'e>> {
        let mut nearest: Option<Fault> = None;
        for way in &expected.ways {
            let Err(fault) = self.way(expected, way, position) else {
                return Ok(());
            };
            if nearest
                .as_ref()
                .is_none_or(|other| fault.flaw.nearness() > other.flaw.nearness())
            {
                nearest = Some(fault);
            }
        }
        nearest.map_or(Ok(()), Err)
    }

    fn way<'e>(&self, expected: &'e Expected, way: &'e Way, at: usize) -> Result<(), Fault<'e>> {
        let here = |flaw| (flaw, at);
        let fit = match (way, self.at(at)) {
            (_, Operand::Unknown) => Ok(()),
            (Way::Value(value), Operand::Vector(length)) => self.vector(value, length, at),
            (Way::Value(value), operand) => (self.scalar(value, operand))
                .and_then(|()| self.is_available(&value.rule.needs))
                .map_err(here),
            (Way::Address { space, unified }, _) => self.address(*space, *unified, at),
            (
                Way::Brackets(items),
                Operand::Address {
                    items: count,
                    unified: false,
                },
            ) => {
                return self.brackets(expected, items, count.into(), at);
            }
            (Way::Braces(items), Operand::Vector(length)) if items.len() == length.into() => {
                return self.brackets(expected, items, length.into(), at);
            }
            (Way::Braces(_), Operand::Vector(_)) => Err(here(Flaw::Length)),
            (Way::Brackets(_) | Way::Braces(_), _) => Err(here(Flaw::Kind)),
            (Way::Code(kind), operand) => {
                require(is_code(*kind, operand), Flaw::Kind).map_err(here)
            }
        };
        fit.map_err(|(flaw, position)| Fault {
            expected,
            flaw,
            position,
        })
    }

    fn brackets<'e>(
        &self,
        expected: &'e Expected,
        items: &'e [Expected],
        count: usize,
        at: usize,
    ) -> Result<(), Fault<'e>> {
        let fewest = items.iter().filter(|item| !item.optional).count();
        if !(fewest..=items.len()).contains(&count) {
            return Err(Fault {
                expected,
                flaw: Flaw::ItemCount,
                position: at,
            });
        }
        let (mut spare, mut position) = (count - fewest, at + 1);
        for item in items {
            if item.optional {
                let Some(left) = spare.checked_sub(1) else {
                    continue;
                };
                spare = left;
            }
            match &item.ways[..] {
                // An address among the items has no brackets of its own.
                [Way::Address { space, .. }] => {
                    self.base(*space, self.at(position)).map_err(|flaw| Fault {
                        expected: item,
                        flaw,
                        position,
                    })?
                }
                _ => self.operand(item, position)?,
            }
            position = end_of(self.operands, position);
        }
        Ok(())
    }

    fn is_available(&self, needs: &'static List<Needs>) -> Result<(), Flaw> {
        let unmet = needs
            .iter()
            .find_map(|needs| shortfall(needs, self.environment));
        unmet.map_or(Ok(()), |shortfall| {
            Err(Flaw::Unavailable(shortfall, needs.get()))
        })
    }

    fn scalar(&self, value: &ExpectedValue, operand: Operand) -> Result<(), Flaw> {
        match operand {
            Operand::Name(name) => self.name(value, name),
            Operand::Sink if value.has(Flags::SINK) => {
                require(value.length.takes_scalar(), Flaw::Kind)
            }
            Operand::Integer(_) | Operand::Float { .. } if value.length.takes_scalar() => {
                self.constant(value, operand)?;
                require(takes_constant_type(value, operand), Flaw::Type)
            }
            _ => Err(Flaw::Kind),
        }
    }

    fn constant(&self, value: &ExpectedValue, operand: Operand) -> Result<(), Flaw> {
        require(!value.is_written, Flaw::NotWritable)?;
        require(value.takes_constants(), Flaw::Kind)?;
        match (operand, value.rule.values.get()) {
            (Operand::Integer(constant), ranges @ [_, ..]) => {
                let range = ranges.iter().find(|range| range.contains(constant));
                self.is_available(&range.ok_or(Flaw::Range)?.needs)
            }
            _ => Ok(()),
        }
    }

    fn name(&self, value: &ExpectedValue, name: Name) -> Result<(), Flaw> {
        let is_plain_place = name.prefix.is_none() && name.suffix != Some(Suffix::Offset);
        let is_register = matches!(name.symbol, Symbol::Register { .. });
        require(
            !value.is_written || (is_register && is_plain_place),
            Flaw::NotWritable,
        )?;
        require(!value.has(Flags::CONSTANT), Flaw::Kind)?;
        match name.prefix {
            Some(Prefix::Minus) => require(value.has(Flags::NEGATE), Flaw::Prefix)?,
            Some(Prefix::Not) => require(value.ty == Type::Pred, Flaw::Prefix)?,
            None => {}
        }
        match name.symbol {
            Symbol::Register { ty, lanes } => register(value, ty, lanes, name.suffix),
            Symbol::Special(special) => self.special(value, special, name.suffix),
            _ if !value.length.takes_scalar() => Err(Flaw::Kind),
            Symbol::Variable(variable) => {
                variable_as_value(value, variable, name.suffix)?;
                let is_narrow = value.ty.bits() == 32
                    && variable.space == StateSpace::Global
                    && name.suffix.is_none();
                require(
                    !(is_narrow && self.refuses_32_bit_addresses),
                    Flaw::NarrowSymbol,
                )
            }
            Symbol::Function => function_as_value(value, name.suffix),
            Symbol::Label | Symbol::BranchTargets | Symbol::CallTargets => Err(Flaw::Kind),
        }
    }

    fn special(
        &self,
        value: &ExpectedValue,
        special: SpecialRegister,
        suffix: Option<Suffix>,
    ) -> Result<(), Flaw> {
        require(
            value.has(Flags::SPECIAL) || suffix == Some(Suffix::Offset),
            Flaw::Special,
        )?;
        self.is_available(&special.row().needs)?;
        let is_narrowed =
            special.row().narrow && (16..special.ty().bits()).contains(&value.ty.bits());
        let ty = special
            .ty()
            .with_bits(value.ty.bits())
            .filter(|_| is_narrowed);
        register(
            value,
            ty.unwrap_or(special.ty()),
            if special.has_axes() { 4 } else { 1 },
            suffix,
        )
    }
}

fn register(
    value: &ExpectedValue,
    ty: Type,
    lanes: u8,
    suffix: Option<Suffix>,
) -> Result<(), Flaw> {
    match suffix {
        None | Some(Suffix::Offset) if lanes > 1 => {
            let flaw = if value.length.takes_scalar() {
                Flaw::Kind
            } else {
                Flaw::Length
            };
            require(value.length.takes_vector(lanes.into()), flaw)?;
            return require(takes_elements(value, ty), Flaw::Type);
        }
        _ if !value.length.takes_scalar() => return Err(Flaw::Kind),
        None => {}
        // An element of a register array.
        Some(Suffix::Index) => {}
        Some(Suffix::Offset) if value.has_own_type => {}
        // The sum has the register's kind of type, but no size.
        Some(Suffix::Offset) => {
            let sized = ty.with_bits(value.ty.bits()).unwrap_or(ty);
            return require(
                ty.class() == TypeClass::Bits || value.takes_register(sized),
                Flaw::Type,
            );
        }
        Some(Suffix::Selector(selector)) if lanes > 1 => {
            require(selector.is_element(), Flaw::Selector)?
        }
        Some(Suffix::Selector(selector)) => {
            let mut allowed = value.rule.selectors.iter();
            require(
                allowed.any(|pattern| selector.matches(pattern.get())),
                Flaw::Selector,
            )?;
        }
    }
    require(value.takes_register(ty), Flaw::Type)
}

fn variable_as_value(
    value: &ExpectedValue,
    variable: Variable,
    suffix: Option<Suffix>,
) -> Result<(), Flaw> {
    if value.ty.class() == TypeClass::Opaque {
        require(variable.ty.class() == TypeClass::Opaque, Flaw::Kind)?;
        return require(variable.ty == value.ty, Flaw::Type);
    }
    // With an offset, a variable is a constant expression.
    let is_sum = suffix == Some(Suffix::Offset) && value.takes_constants();
    require(value.has(Flags::SYMBOL) || is_sum, Flaw::Kind)?;
    require(value.takes_integer() && value.ty != Type::Pred, Flaw::Type)?;
    if let Some(Space::Named(word)) = value.symbol_space {
        require(
            StateSpace::from_modifier(word.text()) == Some(variable.space),
            Flaw::Space,
        )?;
    }
    require(
        variable.ty.class() != TypeClass::Opaque || value.ty.bits() == 64,
        Flaw::Type,
    )?;
    require(
        variable.parameter != Some(ParameterKind::Argument),
        Flaw::ArgumentAddress,
    )?;
    match suffix {
        Some(Suffix::Index) => require(variable.is_array, Flaw::NotAnArray),
        Some(Suffix::Selector(_)) => Err(Flaw::Selector),
        _ => Ok(()),
    }
}

fn function_as_value(value: &ExpectedValue, suffix: Option<Suffix>) -> Result<(), Flaw> {
    let is_number = !matches!(value.ty.class(), TypeClass::Opaque | TypeClass::Predicate);
    require(is_number && !value.has_own_type, Flaw::Kind)?;
    match suffix {
        None => Ok(()),
        Some(Suffix::Offset) => Err(Flaw::Kind),
        Some(Suffix::Index) => Err(Flaw::NotAnArray),
        Some(Suffix::Selector(_)) => Err(Flaw::Selector),
    }
}

fn takes_constant_type(value: &ExpectedValue, constant: Operand) -> bool {
    match constant {
        Operand::Float { bits } => value.takes_float(bits.into()),
        _ => value.takes_integer(),
    }
}

fn is_code(kind: CodeKind, operand: Operand) -> bool {
    let Operand::Name(Name {
        symbol,
        prefix: None,
        suffix: None,
    }) = operand
    else {
        return kind == CodeKind::List && operand == Operand::List;
    };
    matches!(
        (kind, symbol),
        (CodeKind::Label, Symbol::Label)
            | (CodeKind::BranchTargets, Symbol::BranchTargets)
            | (CodeKind::Function, Symbol::Function)
            | (
                CodeKind::CallTargets,
                Symbol::CallTargets | Symbol::Variable(_)
            )
    )
}
