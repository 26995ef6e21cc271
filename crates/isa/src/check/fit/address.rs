//! Fits an address: its base, and the state space that it reaches.

use super::{Fit, Fitter, require};
use crate::check::fault::Flaw;
use crate::check::{Name, Operand, ParameterKind, Suffix, Symbol, Variable};
use crate::expect::Space;
use crate::{Opcode, StateSpace, Type, TypeClass};

impl Fitter<'_> {
    pub(super) fn address(&self, space: Space, takes_unified: bool, at: usize) -> Fit {
        match self.at(at) {
            Operand::Address { items: 1, unified } => {
                require(takes_unified || !unified, Flaw::Unified).map_err(|flaw| (flaw, at))?;
                self.base(space, self.at(at + 1))
                    .map_err(|flaw| (flaw, at + 1))
            }
            Operand::Address { .. } => Err((Flaw::ItemCount, at)),
            Operand::Name(Name {
                symbol: Symbol::Variable(variable),
                prefix: None,
                suffix: Some(Suffix::Index),
            }) => require(variable.is_array, Flaw::NotAnArray)
                .and_then(|()| self.variable_address(space, variable))
                .map_err(|flaw| (flaw, at)),
            _ => Err((Flaw::Kind, at)),
        }
    }

    /// What stands within an address's brackets.
    pub(super) fn base(&self, space: Space, base: Operand) -> Result<(), Flaw> {
        let is_address =
            |ty: Type| ty.bits() <= 64 && (ty.is_integer() || ty.class() == TypeClass::Bits);
        let symbol = match base {
            Operand::Unknown => return Ok(()),
            Operand::Integer(_) => {
                let is_local = matches!(space, Space::Named(word) if word.text() == ".local");
                return require(is_local, Flaw::ConstantAddress);
            }
            Operand::Name(Name {
                symbol,
                prefix: None,
                suffix: None | Some(Suffix::Offset),
            }) => symbol,
            _ => return Err(Flaw::AddressBase),
        };
        match symbol {
            Symbol::Register { ty, lanes: 1 } => {
                let is_narrow = ty.bits() == 32;
                if let Space::Tensor { exact } = space {
                    let fits = ty == Type::B32 || (!exact && is_narrow && is_address(ty));
                    require(fits, Flaw::TensorAddress)?;
                }
                require(is_address(ty), Flaw::AddressBase)?;
                let wants_64_bits = self.refuses_32_bit_addresses && space.spans_global();
                let is_widened = !self.refuses_short_addresses;
                require(
                    ty.bits() >= 32 || (is_widened && !wants_64_bits),
                    Flaw::ShortAddress { is_widened },
                )?;
                require(!(is_narrow && wants_64_bits), Flaw::NarrowAddress)
            }
            Symbol::Special(special) if !special.has_axes() && is_address(special.ty()) => {
                self.is_available(&special.row().needs)
            }
            Symbol::Variable(variable) => self.variable_address(space, variable),
            _ => Err(Flaw::AddressBase),
        }
    }

    fn variable_address(&self, space: Space, variable: Variable) -> Result<(), Flaw> {
        use ParameterKind::{Input, Kernel};
        use StateSpace::{Global, Local, Shared};
        require(variable.ty.class() != TypeClass::Opaque, Flaw::AddressBase)?;
        let is_reachable = match space {
            Space::Generic => matches!(variable.space, Global | Local | Shared),
            Space::Tensor { .. } => false,
            Space::Named(word) => match (word.text(), variable.parameter) {
                (".param::entry", Some(kind)) => kind == Kernel,
                (".param::func", Some(kind)) => kind != Kernel,
                (text, _) => StateSpace::from_modifier(text) == Some(variable.space),
            },
        };
        require(is_reachable, Flaw::Space)?;
        match (self.opcode, variable.parameter) {
            (Opcode::St, Some(Kernel | Input)) => Err(Flaw::InputParameter),
            _ => Ok(()),
        }
    }
}
