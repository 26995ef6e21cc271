//! What a form with its slots filled expects of each operand.

use crate::binding::Binding;
use crate::phrase::either;
use crate::table::{
    Accept, CodeKind, Expression, Flags, Parameter, SpaceSource, TypeSource, Value, ValueRange,
    Word,
};
use crate::{Family, Requirement, Role, Type, TypeClass};

/// An operand, with every condition decided.
#[derive(Clone)]
pub(crate) struct Expected {
    pub name: &'static str,
    pub meaning: &'static str,
    pub role: Role,
    pub optional: bool,
    pub ways: Vec<Way>,
    pub unchecked: bool,
    /// The `p` of `d|p`.
    pub partner: Option<Box<Expected>>,
}

/// One way to write an operand.
#[derive(Clone)]
pub(crate) enum Way {
    Value(ExpectedValue),
    Address { space: Space, unified: bool },
    Brackets(Vec<Expected>),
    Braces(Vec<Expected>),
    Code(CodeKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    Named(Word),
    Tensor { exact: bool },
}

impl Space {
    pub fn spans_global(self) -> bool {
        self == Self::Generic || matches!(self, Self::Named(word) if word.text() == ".global")
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ExpectedValue {
    pub ty: Type,
    pub length: Length,
    pub rule: &'static Value,
    pub is_written: bool,
    /// ptxas lets an address or a sum take the instruction's type, but not an operand's own.
    pub has_own_type: bool,
    pub symbol_space: Option<Space>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Length {
    Scalar,
    /// `{a}` as well as `a`: the instruction could have had `.v2`, or ptxas counts only bits.
    ScalarOrSingle,
    Vector(u16),
}

impl Length {
    pub fn takes_scalar(self) -> bool {
        !matches!(self, Self::Vector(_))
    }

    pub fn takes_vector(self, count: u16) -> bool {
        self == Self::Vector(count) || (self == Self::ScalarOrSingle && count == 1)
    }
}

impl Binding {
    pub fn length(&self, value: &Value) -> Length {
        match value.length.first() {
            None if value.flags.has(Flags::SIZED) => Length::ScalarOrSingle,
            None if matches!(value.ty, TypeSource::Fixed(Type::B16)) => Length::ScalarOrSingle,
            None => Length::Scalar,
            Some(Expression::Count(slot)) if self.word(*slot).is_none() => Length::ScalarOrSingle,
            Some(length) => Length::Vector(self.number(length).unwrap_or(1) as u16),
        }
    }

    /// What is expected of `parameter`; `None` if the operand is absent.
    pub fn expected(&self, parameter: &Parameter) -> Option<Expected> {
        let case = self.case(parameter)?;
        Some(Expected {
            name: parameter.name.get(),
            meaning: case.meaning.get(),
            role: case.role,
            optional: parameter.optional,
            unchecked: case.unchecked,
            ways: case
                .accepts
                .get()
                .iter()
                .filter_map(|way| self.way(way, case.role))
                .collect(),
            partner: parameter
                .partner
                .first()
                .and_then(|p| self.expected(p))
                .map(Box::new),
        })
    }

    /// The operands that are not absent.
    pub fn all_expected(&self, parameters: &[Parameter]) -> Vec<Expected> {
        parameters
            .iter()
            .filter_map(|parameter| self.expected(parameter))
            .collect()
    }

    pub fn space(&self, source: &SpaceSource) -> Space {
        match source {
            SpaceSource::Slot(slot) => self.word(*slot).map_or(Space::Generic, Space::Named),
            SpaceSource::Fixed(word) => Space::Named(*word),
            SpaceSource::Tensor(exact) => Space::Tensor { exact: *exact },
        }
    }

    /// Whether the operand is a count, a mask or the like, whose type is not the instruction's.
    /// Video instructions have no other kind of operand, and ptxas treats theirs as usual.
    fn has_own_type(&self, rule: &Value, ty: Type) -> bool {
        matches!(rule.ty, TypeSource::Fixed(_))
            && (ty.is_integer() || matches!(ty, Type::B16 | Type::B32 | Type::B64 | Type::Pred))
            && !rule.flags.has(Flags::SYMBOL)
            && (self.form.family != Family::Video || rule.flags.has(Flags::REGISTER))
    }

    fn way(&self, accept: &'static Accept, role: Role) -> Option<Way> {
        Some(match accept {
            Accept::Code(kind) => Way::Code(*kind),
            Accept::Braces(items) => Way::Braces(self.all_expected(items)),
            Accept::Brackets(items) => Way::Brackets(self.all_expected(items)),
            Accept::Address { space, unified } => Way::Address {
                space: self.space(space),
                unified: *unified,
            },
            Accept::Value(rule) => {
                let ty = match rule.ty {
                    TypeSource::Fixed(ty) => ty,
                    TypeSource::Slot(slot) => self.ty(slot)?,
                    TypeSource::Wide(slot) => {
                        self.ty(slot).and_then(|ty| ty.with_bits(2 * ty.bits()))?
                    }
                };
                let (length, is_written) = (self.length(rule), role != Role::Read);
                Way::Value(ExpectedValue {
                    ty,
                    length,
                    rule,
                    is_written,
                    has_own_type: self.has_own_type(rule, ty),
                    symbol_space: rule.symbol_space.first().map(|space| self.space(space)),
                })
            }
        })
    }
}

impl ExpectedValue {
    pub fn has(&self, flag: u16) -> bool {
        self.rule.flags.has(flag)
    }

    /// Whether a register declared as `declared` may stand here.
    pub fn takes_register(&self, declared: Type) -> bool {
        use TypeClass::{Bits, Float, Opaque, Packed, Predicate, Signed, Unsigned};
        let (needed, has) = (self.ty.bits().max(8), declared.bits());
        let is_relaxed = self.has(Flags::RELAXED) && self.ty.class() != Packed;
        let is_wide_enough = has == needed || (is_relaxed && has > needed);
        match (self.ty.class(), declared.class()) {
            _ if self.has(Flags::CONSTANT) => false,
            (Opaque, _) | (_, Opaque) => false,
            _ if declared == self.ty => true,
            (_, Predicate) if self.has(Flags::SIZED) => needed == 32 && self.is_written,
            (Predicate, _) | (_, Predicate) => false,
            (_, Bits) => is_wide_enough,
            _ if self.has(Flags::EXACT) => false,
            (Bits, _) | (Signed | Unsigned, Signed | Unsigned) => is_wide_enough,
            // ptxas takes a `.f16x2` register for an integer.
            (Signed | Unsigned, Float) => declared == Type::F16x2 && is_wide_enough,
            _ => false,
        }
    }

    pub fn takes_constants(&self) -> bool {
        !self.is_written && !self.has(Flags::REGISTER)
    }

    pub fn takes_integer(&self) -> bool {
        use TypeClass::{Bits, Predicate, Signed, Unsigned};
        matches!(self.ty.class(), Bits | Predicate | Signed | Unsigned) && !self.has(Flags::SIZED)
    }

    /// Whether a float literal of `bits` has the right type: `0f…` has 32, the others 64.
    pub fn takes_float(&self, bits: u32) -> bool {
        matches!(self.ty, Type::F32 | Type::F64)
            || (self.ty.class() == TypeClass::Bits && self.ty.bits() == bits)
    }

    /// The type to declare a register for it with.
    pub fn register_type(&self) -> Type {
        let bits = self.ty.bits();
        let is_storable = self.ty.class() != TypeClass::Packed && bits >= 8;
        if is_storable || self.ty == Type::Pred {
            return self.ty;
        }
        Type::B8
            .with_bits(bits.next_power_of_two().max(8))
            .unwrap_or(self.ty)
    }

    /// One element, in words: `a .u32 register or constant`.
    pub fn describe_scalar(&self) -> String {
        let ty = self.register_type();
        let values = match self.rule.values.get() {
            [] => String::new(),
            values => format!(" ({})", describe_values(values)),
        };
        let takes_constant =
            self.takes_constants() && (self.takes_integer() || self.takes_float(0));
        let register = match ty.class() {
            TypeClass::Opaque => return format!("a `.{ty}` variable"),
            _ if self.has(Flags::CONSTANT) => return format!("a constant{values}"),
            TypeClass::Predicate => "a predicate".to_owned(),
            _ if self.has(Flags::RELAXED) && self.ty.class() != TypeClass::Packed => {
                format!("a `.{ty}` or wider register")
            }
            _ => format!("a `.{ty}` register"),
        };
        let others = [
            takes_constant.then(|| format!("a constant{values}")),
            self.has(Flags::SPECIAL)
                .then(|| "a special register".to_owned()),
            self.has(Flags::SYMBOL).then(|| match self.symbol_space {
                Some(Space::Named(word)) => format!("a variable in `{}`", word.text()),
                _ => "a variable's name".to_owned(),
            }),
            self.has(Flags::SINK).then(|| "`_`".to_owned()),
        ];
        either(std::iter::once(register).chain(others.into_iter().flatten()))
    }
}

pub(crate) fn describe_values(values: &[ValueRange]) -> String {
    either(values.iter().map(
        |ValueRange {
             first, last, step, ..
         }| match step {
            _ if first == last => first.to_string(),
            1 => format!("{first} to {last}"),
            _ => format!("{first} to {last} in steps of {step}"),
        },
    ))
}

impl Way {
    pub fn describe(&self) -> String {
        match self {
            Self::Value(value) => match value.length {
                Length::Vector(length) => {
                    format!("a vector of {length} `.{}`", value.register_type())
                }
                _ => value.describe_scalar(),
            },
            Self::Address {
                space: Space::Generic,
                ..
            } => "a generic address".to_owned(),
            Self::Address {
                space: Space::Tensor { .. },
                ..
            } => "an address in tensor memory".to_owned(),
            Self::Address {
                space: Space::Named(word),
                ..
            } => {
                format!("an address in `{}`", word.text())
            }
            Self::Braces(items) => format!("`{{{}}}`", signature(items)),
            Self::Brackets(items) => format!("`[{}]`", signature(items)),
            Self::Code(kind) => match kind {
                CodeKind::Label => "a label",
                CodeKind::BranchTargets => "the label of a `.branchtargets` list",
                CodeKind::Function => "a function",
                CodeKind::CallTargets => "a `.callprototype`, a `.calltargets` list or a table",
                CodeKind::List => "a list in parentheses",
            }
            .to_owned(),
        }
    }
}

impl Expected {
    /// The ways to write it as a register or constant.
    pub fn values(&self) -> impl Iterator<Item = &ExpectedValue> {
        self.ways.iter().filter_map(|way| match way {
            Way::Value(value) => Some(value),
            _ => None,
        })
    }

    /// What may be written, in words.
    pub fn describe(&self) -> String {
        self.ways
            .iter()
            .map(Way::describe)
            .collect::<Vec<_>>()
            .join(", or ")
    }

    /// The same, with what each way needs beyond the form.
    pub fn describe_with_needs(&self) -> String {
        let describe = |way: &Way| {
            let mut text = way.describe();
            let Way::Value(ExpectedValue { rule, .. }) = way else {
                return text;
            };
            if !rule.needs.is_empty() {
                text += &format!(" (with {})", Requirement::of(&rule.needs));
            }
            for range in rule.values.iter().filter(|it| !it.needs.is_empty()) {
                let values = describe_values(std::slice::from_ref(range));
                text += &format!(" ({values} with {})", Requirement::of(&range.needs));
            }
            text
        };
        Vec::from_iter(self.ways.iter().map(describe)).join(", or ")
    }
}

/// `d{|p}, a, {b}`
pub(crate) fn signature(operands: &[Expected]) -> String {
    let spell = |operand: &Expected| {
        let name = match &operand.partner {
            Some(partner) if partner.optional => format!("{}{{|{}}}", operand.name, partner.name),
            Some(partner) => format!("{}|{}", operand.name, partner.name),
            None => operand.name.to_owned(),
        };
        if operand.optional {
            format!("{{{name}}}")
        } else {
            name
        }
    };
    operands.iter().map(spell).collect::<Vec<_>>().join(", ")
}
