//! The facts that an instruction's own words give. Conditions, JSON and `dump` all read this list.

use crate::Instruction;
use ptx_isa_table::{
    Access, CacheOperator, Comparison, Family, MemoryOrder, Opcode, Rounding, Scope, Shape,
    StateSpace, Type,
};
use std::fmt;

/// What a fact is for one instruction.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum FactValue {
    /// Yes or no.
    Flag(bool),
    /// A count or a size.
    Number(i64),
    /// A word of the instruction set.
    Word(&'static str),
    /// Several, in their written order.
    Words(Vec<&'static str>),
    /// The dimensions of a matrix operation.
    Shape(Shape),
}

impl FactValue {
    /// A number, or a flag as 0 or 1.
    pub fn as_number(&self) -> Option<i64> {
        match *self {
            Self::Flag(flag) => Some(flag.into()),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}

impl fmt::Display for FactValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
            Self::Words(words) => words.join(",").fmt(f),
            Self::Shape(shape) => shape.fmt(f),
        }
    }
}

/// The values that a fact can have.
#[derive(Clone, Copy, Debug)]
pub enum FactKind {
    /// Yes or no.
    Flag,
    /// A number.
    Number,
    /// A number that is 1 where the instruction does not give it.
    Count,
    /// One or more of these words.
    Word(fn() -> Vec<&'static str>),
    /// Any text.
    Text,
}

/// A fact that needs no other statement. All but a copy's `width` follow from the shape.
#[derive(Debug)]
pub struct OwnFact {
    /// What a condition calls it.
    pub name: &'static str,
    /// Its key in an instruction's record, if it is part of that.
    pub key: Option<&'static str>,
    /// Its values.
    pub kind: FactKind,
    /// Its value, if the instruction has one.
    pub read: fn(Instruction<'_>) -> Option<FactValue>,
}

macro_rules! fact {
    ($name:literal $(as $key:literal)?, $kind:expr, |$it:ident| $read:expr) => {
        OwnFact {
            name: $name,
            key: [$(Some($key),)? None][0],
            kind: $kind,
            read: |$it| $read,
        }
    };
}

macro_rules! words_of {
    ($all:ty) => {
        FactKind::Word(|| <$all>::ALL.iter().map(|word| word.name()).collect())
    };
}

use FactValue::{Flag, Number, Word, Words};

impl OwnFact {
    /// All of them, those of a record in its order.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        fact!("opcode", words_of!(Opcode), |it| Some(Word(it.opcode().name()))),
        fact!("family" as "family", words_of!(Family), |it| Some(Word(it.family().name()))),
        fact!("type" as "types", words_of!(Type), |it| Some(Words(it.types().iter().map(|ty| ty.name()).collect()))),
        fact!("access", words_of!(Access), |it| Some(Word(it.access()?.name()))),
        fact!("space" as "space", FactKind::Word(space_names), |it| it.space_name().map(Word)),
        fact!("width" as "width", FactKind::Number, |it| Some(Number(it.width()?.into()))),
        fact!("vector" as "vector", FactKind::Count, |it| Some(Number(it.vector()?.into()))),
        fact!("rounding" as "rounding", words_of!(Rounding), |it| Some(Word(it.rounding()?.name()))),
        fact!("comparison" as "comparison", words_of!(Comparison), |it| Some(Word(it.comparison()?.name()))),
        fact!("order" as "memory_order", words_of!(MemoryOrder), |it| Some(Word(it.memory_order()?.name()))),
        fact!("scope" as "scope", words_of!(Scope), |it| Some(Word(it.memory_scope()?.name()))),
        fact!("cache" as "cache_operator", words_of!(CacheOperator), |it| Some(Word(it.cache_operator()?.name()))),
        fact!("shape" as "shape", FactKind::Text, |it| it.shape().map(FactValue::Shape)),
        fact!("generic", FactKind::Flag, |it| Some(Flag(it.is_generic()))),
        fact!("f64", FactKind::Flag, |it| Some(Flag(it.is_f64_arithmetic()))),
        fact!("tensor_core", FactKind::Flag, |it| Some(Flag(it.uses_tensor_cores()))),
        fact!("guarded", FactKind::Flag, |it| Some(Flag(it.guard().is_some()))),
    ];
}

fn space_names() -> Vec<&'static str> {
    let spaces = StateSpace::ALL.iter().map(|space| space.name());
    spaces.chain(["generic"]).collect()
}

impl Instruction<'_> {
    /// The facts of its record that it has, each with its key.
    pub fn keyed_facts(self) -> impl Iterator<Item = (&'static str, FactValue)> {
        (OwnFact::ALL.iter()).filter_map(move |fact| Some((fact.key?, (fact.read)(self)?)))
    }
}
