//! How a caller describes operands: their syntax, and what their names were declared as.

use crate::{SpecialRegister, StateSpace, Type};

/// An operand, or an item of one. A list of them is flat: each group precedes its items.
///
/// `{%f0, %f1}|%p, [%rd0+4]` is `Pair, Vector(2), Name, Name, Name, Address, Name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A name, with what decorates it.
    Name(Name),
    /// An integer constant; an unsigned one keeps its bits.
    Integer(i64),
    /// A float constant.
    Float {
        /// 32 for a `0f` literal, 64 for any other.
        bits: u8,
    },
    /// `_`
    Sink,
    /// Braces; this many elements follow.
    Vector(u16),
    /// Brackets; the items follow. `[a+4]` has one item.
    Address {
        /// How many items the commas separate.
        items: u8,
        /// Whether `.unified` follows.
        unified: bool,
    },
    /// `d|p`; its two sides follow.
    Pair,
    /// The parentheses of a call. Its contents do not follow.
    List,
    /// Something already reported, such as an undeclared name. It fits anywhere.
    Unknown,
}

impl Operand {
    /// A plain scalar register.
    pub const fn register(ty: Type) -> Self {
        Self::name(Symbol::Register { ty, lanes: 1 })
    }

    /// A name without decoration.
    pub const fn name(symbol: Symbol) -> Self {
        Self::Name(Name {
            symbol,
            prefix: None,
            suffix: None,
        })
    }

    fn item_count(self) -> usize {
        match self {
            Self::Vector(length) => length.into(),
            Self::Address { items, .. } => items.into(),
            Self::Pair => 2,
            _ => 0,
        }
    }
}

/// The position after the operand at `position` and all its items.
pub(super) fn end_of(operands: &[Operand], mut position: usize) -> usize {
    let mut pending = 1;
    while let Some(operand) = operands.get(position).filter(|_| pending > 0) {
        pending = pending - 1 + operand.item_count();
        position += 1;
    }
    position
}

/// A use of a name: `-a.h0`, `table[4]`, `!p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    /// What it was declared as.
    pub symbol: Symbol,
    /// What precedes it.
    pub prefix: Option<Prefix>,
    /// What follows it.
    pub suffix: Option<Suffix>,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A `.reg` variable or parameter.
    Register {
        /// The declared type.
        ty: Type,
        /// 4 if it was declared `.v4`; 1 for a scalar.
        lanes: u8,
    },
    /// A special register.
    Special(SpecialRegister),
    /// A variable in memory, or a texture, sampler or surface.
    Variable(Variable),
    /// A function or kernel.
    Function,
    /// The label of an instruction.
    Label,
    /// The label of a `.branchtargets` list.
    BranchTargets,
    /// The label of a `.calltargets` list or `.callprototype`.
    CallTargets,
}

/// The declaration of a variable that is not a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// Where it lives.
    pub space: StateSpace,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// Whether it was declared with brackets.
    pub is_array: bool,
    /// What a `.param` variable is for.
    pub parameter: Option<ParameterKind>,
}

/// Where a `.param` variable was declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParameterKind {
    /// Among the parameters of an `.entry`.
    Kernel,
    /// Among the inputs of a `.func`.
    Input,
    /// Among the results of a `.func`.
    Result,
    /// In a body, to pass to a call.
    Argument,
}

/// An operator before a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    /// `-a`
    Minus,
    /// `!p`
    Not,
}

/// What follows a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suffix {
    /// `a+4`
    Offset,
    /// `a[4]`; the index is not an item.
    Index,
    /// `a.x`, `a.b0`
    Selector(Selector),
}

/// The spelling of a selector, held inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selector([u8; 7]);

impl Selector {
    /// The selector spelled `text`, with its dot. A text too long to be valid is cut short.
    pub fn new(text: &str) -> Self {
        let mut bytes = [0; 7];
        bytes
            .iter_mut()
            .zip(text.bytes())
            .for_each(|(place, byte)| *place = byte);
        Self(bytes)
    }

    /// Whether it is spelled as `pattern`, in which `N` is any byte or half of two registers.
    pub(super) fn matches(self, pattern: &str) -> bool {
        let last_lane = if pattern.starts_with(".h") {
            b'3'
        } else {
            b'7'
        };
        let mut pairs = self.0.into_iter().zip(Self::new(pattern).0);
        pairs.all(|(own, wanted)| match wanted {
            b'N' => (b'0'..=last_lane).contains(&own),
            _ => own == wanted,
        })
    }

    /// Whether it picks an element of a vector.
    pub(super) fn is_element(self) -> bool {
        matches!(
            self.0,
            [
                b'.',
                b'x' | b'y' | b'z' | b'w' | b'r' | b'g' | b'b' | b'a',
                0,
                ..
            ]
        )
    }
}
