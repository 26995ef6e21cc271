//! The form of the table of phrases, which the build script writes and the library reads.
//!
//! It holds no pointers, so loading a program does no work for it.

use crate::{Field, Kind};

/// Words that stand for all of their kind, as a hole's stand-in does.
pub const OPCODE: &str = "op";
pub const TYPE: &str = ".u32";
pub const STATE_SPACE: &str = ".reg";
pub const SPECIAL_REGISTER: &str = "%tid";
pub const ASM_OPERAND: &str = "%0";
pub const DECIMAL: &str = "0.0";

/// Where a phrase stands: alone, or in a list whose members the grammar reads each by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Statement,
    Modifiers,
    Operands,
    Elements,
    Arguments,
    Parameters,
    Directives,
    Declarators,
    Initializers,
    Targets,
    Data,
}

impl Place {
    /// The word for such a list in the phrase that holds it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Statement => "<statement>",
            Self::Modifiers => "<modifiers>",
            Self::Operands => "<operands>",
            Self::Elements => "<elements>",
            Self::Arguments => "<arguments>",
            Self::Parameters => "<parameters>",
            Self::Directives => "<directives>",
            Self::Declarators => "<declarators>",
            Self::Initializers => "<initializers>",
            Self::Targets => "<targets>",
            Self::Data => "<data>",
        }
    }
}

/// One node of a phrase's tree, in preorder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub role: Role,
    pub kind: Kind,
    pub field: Field,
    pub symbol: u16,
    /// How many of the nodes above it end with it.
    pub closes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It has children, whose steps follow.
    Parent,
    /// It is the next word.
    Leaf,
    /// The members of the next list stand in its place.
    List,
}

/// A slot of the hash table, which is empty if it has no steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    pub place: u8,
    pub text_length: u8,
    pub step_count: u8,
    pub text: u16,
    pub steps: u16,
}

/// The slots in which to look for a phrase, in order. `count` is a power of two.
#[inline]
pub fn slots_for(place: Place, phrase: &[u8], count: usize) -> impl Iterator<Item = usize> {
    let first = ptx_isa_table::spelling_hash(place as u32, phrase);
    (first..).map(move |slot| slot & (count - 1))
}
