//! The tokens that a shape leaves out.

use crate::Kind;

/// A token whose spelling does not change the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hole {
    Register,
    Name,
    Integer,
    Float,
    IntegerRun,
    String,
    LineComment,
    BlockComment,
    /// The block of a function or section.
    Body,
}

/// UTF-8 uses no byte from here on.
const FIRST_MARKER: u8 = 0xF5;

impl Hole {
    pub(crate) const ALL: [Self; 9] = [
        Self::Register,
        Self::Name,
        Self::Integer,
        Self::Float,
        Self::IntegerRun,
        Self::String,
        Self::LineComment,
        Self::BlockComment,
        Self::Body,
    ];

    /// The byte that takes its place in a shape's key.
    pub(crate) fn marker(self) -> u8 {
        FIRST_MARKER + self as u8
    }

    pub(crate) fn from_marker(byte: u8) -> Option<Self> {
        let place = usize::from(byte.checked_sub(FIRST_MARKER)?);
        Self::ALL.get(place).copied()
    }

    /// The token that tree-sitter reads in its place.
    pub(crate) fn stand_in(self) -> &'static str {
        match self {
            Self::Register => "%r",
            Self::Name => "N",
            Self::Integer => "0",
            Self::Float => "0f00000000",
            Self::IntegerRun => "0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,",
            Self::String => "\"\"",
            Self::LineComment => "//",
            Self::BlockComment => "/**/",
            Self::Body => "{}",
        }
    }

    /// Whether the grammar may make this of the stand-in.
    pub(crate) fn admits(self, kind: Kind) -> bool {
        match self {
            Self::Register => matches!(kind, Kind::Register | Kind::Identifier),
            Self::Name => kind == Kind::Identifier,
            Self::Integer => kind == Kind::Integer,
            Self::Float => kind == Kind::Float,
            Self::IntegerRun => kind == Kind::IntegerRun,
            Self::String => kind == Kind::String,
            Self::LineComment | Self::BlockComment => kind == Kind::Comment,
            Self::Body => kind.is_block(),
        }
    }
}
