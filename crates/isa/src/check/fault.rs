//! Puts an operand's fault into words.

use super::availability::{self, Shortfall};
use super::fit::Fitter;
use super::{Code, Name, Operand, Place, Prefix, Problem, Suffix, Symbol};
use crate::expect::{Expected, Way, describe_values, signature};
use crate::phrase::{either, quoted};
use crate::table::{Flags, Needs};
use crate::{Requirement, Type, TypeClass};

/// What is wrong with an item.
#[derive(Clone, Copy)]
pub(super) enum Flaw {
    Kind,
    Type,
    Length,
    Range,
    NotWritable,
    /// A variable in memory among a vector's destinations, which ptxas overlooks.
    WrittenVariable,
    NotAPair,
    NotAnArray,
    OnlySinks,
    MixedElements,
    ItemCount,
    Prefix,
    Selector,
    Special,
    Unified,
    AddressBase,
    NarrowAddress,
    /// A register of 8 or 16 bits, which ptxas widens for most instructions.
    ShortAddress {
        is_widened: bool,
    },
    NarrowSymbol,
    TensorAddress,
    ConstantAddress,
    Space,
    InputParameter,
    ArgumentAddress,
    Unavailable(Shortfall, &'static [Needs]),
}

impl Flaw {
    /// How far the item got. Of several ways to write an operand, the furthest is reported.
    pub fn nearness(self) -> u8 {
        match self {
            Self::Kind => 0,
            Self::Length | Self::ItemCount | Self::Special => 1,
            Self::Type => 2,
            _ => 3,
        }
    }
}

pub(super) struct Fault<'a> {
    pub expected: &'a Expected,
    pub flaw: Flaw,
    /// Of the item in the flat list.
    pub position: usize,
}

impl Fault<'_> {
    #[cold]
    pub fn problem(&self, fitter: &Fitter, mnemonic: &str, index: usize) -> Problem {
        let place = Place::Operand {
            index,
            item: Some(self.position),
        };
        let operand = fitter.at(self.position);
        let (found, wanted) = (describe(operand), self.expected.describe());
        let subject = format!("operand `{}` of `{mnemonic}`", self.expected.name);
        let mismatch = format!("{subject} cannot be {found}");
        let usual_help = format!("use {wanted}");
        let (code, message, help) = match self.flaw {
            Flaw::Unavailable(shortfall, needs) => {
                let subject = match operand {
                    Operand::Name(Name {
                        symbol: Symbol::Special(it),
                        ..
                    }) => quoted(it.name()),
                    _ => format!("{found} as {subject}"),
                };
                let requirement = Requirement::of(needs);
                return availability::problem(
                    &subject,
                    place,
                    shortfall,
                    &requirement,
                    fitter.environment,
                );
            }
            Flaw::Kind => (
                Code::OperandKind,
                mismatch,
                self.kind_help(operand).unwrap_or(usual_help),
            ),
            Flaw::Type => (
                Code::OperandType,
                mismatch,
                self.type_help(operand).unwrap_or(usual_help),
            ),
            Flaw::Length => (Code::VectorLength, mismatch, usual_help),
            Flaw::Range => (
                Code::ConstantRange,
                mismatch,
                format!("use {}", self.values()),
            ),
            Flaw::NotWritable | Flaw::WrittenVariable => (
                Code::NotWritable,
                format!("`{mnemonic}` cannot write to {found}"),
                usual_help,
            ),
            Flaw::NotAPair => {
                let pair = signature(std::slice::from_ref(self.expected));
                (
                    Code::OperandKind,
                    format!("{subject} must be a pair"),
                    format!("write `{pair}`"),
                )
            }
            Flaw::NotAnArray => {
                let help = "write `[name]` or `[name+offset]`";
                (
                    Code::OperandKind,
                    "only an array can be indexed".into(),
                    help.into(),
                )
            }
            Flaw::OnlySinks => {
                let message = format!("{subject} cannot be all `_`");
                (
                    Code::OperandKind,
                    message,
                    "keep at least one register".into(),
                )
            }
            Flaw::MixedElements => {
                let message = format!("{found} does not go with the element before it");
                (
                    Code::OperandType,
                    message,
                    "give a vector's elements one type".into(),
                )
            }
            Flaw::ItemCount => {
                let message = format!("{subject} has the wrong number of items in its brackets");
                (Code::OperandCount, message, usual_help)
            }
            Flaw::Prefix => (
                Code::OperandKind,
                format!("{subject} cannot be negated"),
                negation_help(operand),
            ),
            Flaw::Selector => {
                let message = format!("{subject} cannot take this selector");
                (Code::InvalidSelector, message, self.selector_help(operand))
            }
            Flaw::Special => (
                Code::OperandKind,
                mismatch,
                "`mov` it to a register first".into(),
            ),
            Flaw::Unified => (
                Code::OperandKind,
                format!("{subject} cannot be `.unified`"),
                "remove it".into(),
            ),
            Flaw::AddressBase => {
                let help = "use an integer register or a variable, with an optional `+offset`";
                (
                    Code::OperandType,
                    format!("{found} cannot serve as this address"),
                    help.into(),
                )
            }
            Flaw::TensorAddress => (
                Code::OperandType,
                format!("{found} cannot hold this address in tensor memory"),
                "use a `.b32` register".into(),
            ),
            Flaw::NarrowAddress => (
                Code::AddressSize,
                format!("{found} is too narrow for this address under `.address_size 64`"),
                "use a 64-bit register".into(),
            ),
            Flaw::ShortAddress { .. } => (
                Code::AddressSize,
                format!("{found} is too narrow for this address"),
                "use a 64-bit register, or for shared memory a 32-bit one".into(),
            ),
            Flaw::NarrowSymbol => (
                Code::AddressSize,
                format!("the address of {found} has 64 bits under `.address_size 64`"),
                "use `.u64` and a 64-bit register".into(),
            ),
            Flaw::ConstantAddress => {
                let message = "only an address in `.local` can be a constant";
                (
                    Code::AddressSpace,
                    message.into(),
                    "`mov` it to a register first".into(),
                )
            }
            Flaw::Space => (
                Code::AddressSpace,
                format!("`{mnemonic}` cannot reach {found}"),
                usual_help,
            ),
            Flaw::InputParameter => {
                let message = format!("`{mnemonic}` cannot write to an input parameter");
                (
                    Code::NotWritable,
                    message,
                    "copy it to a register or to `.local` first".into(),
                )
            }
            Flaw::ArgumentAddress => {
                let message = "a `.param` variable declared for a call has no address";
                (
                    Code::OperandKind,
                    message.into(),
                    "use `ld.param` or `st.param`".into(),
                )
            }
        };
        Problem {
            is_warning: matches!(
                self.flaw,
                Flaw::WrittenVariable | Flaw::ShortAddress { is_widened: true }
            ),
            ..Problem::new(code, place, message).with_help(help)
        }
    }

    fn value(&self) -> Option<&crate::expect::ExpectedValue> {
        self.expected.values().next()
    }

    fn values(&self) -> String {
        let ranged = self.expected.ways.iter().find_map(|way| match way {
            Way::Value(value) if !value.rule.values.is_empty() => Some(value.rule.values.get()),
            _ => None,
        });
        describe_values(ranged.unwrap_or_default())
    }

    fn kind_help(&self, operand: Operand) -> Option<String> {
        let help = match (self.expected.ways.first()?, operand) {
            (Way::Address { .. }, Operand::Name(_)) => "put the address in brackets: `[a]`",
            (
                Way::Value(value),
                Operand::Name(Name {
                    symbol: Symbol::Variable(_),
                    ..
                }),
            ) if value.ty.class() != TypeClass::Opaque => {
                "`ld` its value, or `mov` its address, into a register first"
            }
            (
                _,
                Operand::Name(Name {
                    symbol: Symbol::Special(it),
                    suffix: None | Some(Suffix::Offset),
                    ..
                }),
            ) if it.has_axes() => "add `.x`, `.y` or `.z`",
            _ => return None,
        };
        Some(help.to_owned())
    }

    fn type_help(&self, operand: Operand) -> Option<String> {
        match (self.value()?.ty, operand) {
            (Type::F32 | Type::F64, Operand::Integer(value)) => Some(format!("write `{value}.0`")),
            // The usual help would ask for a wider register.
            (
                wanted,
                Operand::Name(Name {
                    symbol: Symbol::Register { ty, .. },
                    ..
                }),
            ) if wanted.is_integer()
                && ty.class() == TypeClass::Float
                && self.value()?.has(Flags::RELAXED) =>
            {
                Some(
                    "use an integer register: `cvt` converts the value, and `mov` copies its bits"
                        .into(),
                )
            }
            _ => None,
        }
    }

    fn selector_help(&self, operand: Operand) -> String {
        let is_vector = match operand {
            Operand::Name(Name {
                symbol: Symbol::Register { lanes, .. },
                ..
            }) => lanes > 1,
            Operand::Name(Name {
                symbol: Symbol::Special(it),
                ..
            }) => it.has_axes(),
            _ => false,
        };
        match self
            .value()
            .map_or(&[][..], |value| value.rule.selectors.get())
        {
            _ if is_vector => "use `.x`, `.y`, `.z` or `.w`".to_owned(),
            [] => "remove it".to_owned(),
            allowed => format!(
                "use {}",
                either(allowed.iter().map(|text| quoted(text.get())))
            ),
        }
    }
}

fn negation_help(operand: Operand) -> String {
    let is_minus = matches!(
        operand,
        Operand::Name(Name {
            prefix: Some(Prefix::Minus),
            ..
        })
    );
    format!(
        "compute it with `{}` first",
        if is_minus { "neg" } else { "not" }
    )
}

fn describe(operand: Operand) -> String {
    match operand {
        Operand::Name(name) => describe_name(name),
        Operand::Integer(value) => format!("the integer {value}"),
        Operand::Float { bits } => format!("a {bits}-bit float constant"),
        Operand::Sink => "`_`".to_owned(),
        Operand::Vector(length) => format!("a vector of {length}"),
        Operand::Address { .. } => "an address".to_owned(),
        Operand::Pair => "a pair".to_owned(),
        Operand::List => "a list in parentheses".to_owned(),
        Operand::Unknown => "this".to_owned(),
    }
}

fn describe_name(
    Name {
        symbol,
        prefix,
        suffix,
    }: Name,
) -> String {
    let is_element = matches!(suffix, Some(Suffix::Selector(_)));
    let thing = match symbol {
        Symbol::Register { ty: Type::Pred, .. } => "a predicate".to_owned(),
        Symbol::Register { ty, lanes } if lanes == 1 || is_element => format!("a `.{ty}` register"),
        Symbol::Register { ty, lanes } => format!("a `.v{lanes} .{ty}` register"),
        Symbol::Special(it) if it.has_axes() && !is_element => format!("all of `{it}`"),
        Symbol::Special(it) => format!("the `.{}` special register `{it}`", it.ty()),
        Symbol::Variable(it) if it.ty.class() == TypeClass::Opaque => format!("a `.{}`", it.ty),
        Symbol::Variable(it) => format!("a `.{}` variable", it.space),
        Symbol::Function => "a function".to_owned(),
        Symbol::Label => "a label".to_owned(),
        Symbol::BranchTargets => "a list of branch targets".to_owned(),
        Symbol::CallTargets => "a prototype or list of call targets".to_owned(),
    };
    match (prefix, suffix) {
        (Some(_), _) => format!("the negation of {thing}"),
        (_, Some(Suffix::Offset)) => format!("{thing} plus an offset"),
        _ => thing,
    }
}
