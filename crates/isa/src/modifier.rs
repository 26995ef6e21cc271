//! One dotted word of an instruction, and what kind of word it is.

use std::borrow::Cow;
use std::fmt;

use crate::table::Word;
use crate::{CacheOperator, Comparison, MemoryOrder, Opcode, Rounding, Scope, StateSpace, Type};

/// A modifier as written. It displays and serialises with its dot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Modifier {
    text: Cow<'static, str>,
    kind: ModifierKind,
    pub(crate) word: Option<Word>,
}

/// What a [`Modifier`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModifierKind {
    /// `.f32`
    Type(Type),
    /// `.global`, `.shared::cta`
    Space(StateSpace),
    /// `.v4`
    Vector(u8),
    /// `.rn`
    Rounding(Rounding),
    /// `.lt`
    Comparison(Comparison),
    /// `.acquire`
    MemoryOrder(MemoryOrder),
    /// `.gpu`
    Scope(Scope),
    /// `.cg`
    CacheOperator(CacheOperator),
    /// `.m16n8k16`
    Shape(Shape),
    /// Any other word that some instruction takes.
    Other,
    /// A word that the table does not hold.
    Unknown,
}

/// The dimensions of a matrix operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Shape {
    /// Rows of the result.
    pub m: u16,
    /// Columns of the result.
    pub n: u16,
    /// The length of each dot product; `None` for an instruction that only moves a matrix.
    pub k: Option<u16>,
}

impl Shape {
    fn from_name(name: &str) -> Option<Self> {
        let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
        let (n, k) = match rest.split_once('k') {
            Some((n, k)) => (n, Some(k.parse().ok()?)),
            None => (rest, None),
        };
        Some(Self {
            m: m.parse().ok()?,
            n: n.parse().ok()?,
            k,
        })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "m{}n{}", self.m, self.n)?;
        self.k.map_or(Ok(()), |k| write!(formatter, "k{k}"))
    }
}

impl Modifier {
    pub(crate) fn new(opcode: Opcode, text: &str) -> Self {
        match Word::find(text) {
            Some(word) => Self {
                text: word.text().into(),
                kind: classify(opcode, word),
                word: Some(word),
            },
            None => Self {
                text: text.to_owned().into(),
                kind: ModifierKind::Unknown,
                word: None,
            },
        }
    }

    /// The spelling of every modifier in the table, with its dot.
    pub fn spellings() -> impl Iterator<Item = &'static str> + Clone {
        Word::all().map(Word::text)
    }

    /// The spelling, with its dot.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What the modifier says.
    pub fn kind(&self) -> ModifierKind {
        self.kind
    }
}

pub(crate) fn classify(opcode: Opcode, word: Word) -> ModifierKind {
    if let Some(ty) = word.row().ty {
        return ModifierKind::Type(ty);
    }
    let name = &word.text()[1..];
    // Elsewhere `.lo` and `.hi` pick half of a product.
    let comparison = || Comparison::spelled(name).filter(|_| opcode.name().contains("set"));
    let scope = || Scope::spelled(name).or((name == "gl").then_some(Scope::Gpu));
    (StateSpace::from_modifier(word.text()).map(ModifierKind::Space))
        .or_else(|| {
            name.strip_prefix('v')?
                .parse()
                .ok()
                .map(ModifierKind::Vector)
        })
        .or_else(|| Rounding::spelled(name).map(ModifierKind::Rounding))
        .or_else(|| comparison().map(ModifierKind::Comparison))
        .or_else(|| MemoryOrder::spelled(name).map(ModifierKind::MemoryOrder))
        .or_else(|| scope().map(ModifierKind::Scope))
        .or_else(|| CacheOperator::spelled(name).map(ModifierKind::CacheOperator))
        .or_else(|| Shape::from_name(name).map(ModifierKind::Shape))
        .unwrap_or(ModifierKind::Other)
}

impl fmt::Display for Modifier {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl serde::Serialize for Modifier {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
