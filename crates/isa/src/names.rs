//! The enums that stand for PTX words.

use crate::Form;
use crate::table::{FORMS, FORMS_OF_OPCODE, TYPES};

/// Declares an enum whose members display and serialise as the given spellings.
macro_rules! spelled {
    ($(#[$attribute:meta])* $name:ident { $($(#[$doc:meta])* $member:ident = $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name {
            $($(#[$doc])* $member,)*
        }

        impl $name {
            /// Every member.
            pub const ALL: &'static [Self] = &[$(Self::$member,)*];

            /// The spelling. A modifier's has no dot.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$member => $text,)*
                }
            }

            #[allow(dead_code, reason = "not every enum is looked up")]
            pub(crate) fn spelled(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$member),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}
pub(crate) use spelled;

include!(concat!(env!("OUT_DIR"), "/enums.rs"));

impl Opcode {
    /// The opcode spelled `name`, or [`Opcode::Unknown`].
    pub fn from_name(name: &str) -> Self {
        Self::spelled(name).unwrap_or(Self::Unknown)
    }

    /// The forms that start with this word.
    pub fn forms(self) -> &'static [Form] {
        let (start, length) = FORMS_OF_OPCODE[self as usize];
        &FORMS[usize::from(start)..][..usize::from(length)]
    }
}

impl Type {
    /// The types that a register may be declared with.
    #[rustfmt::skip]
    pub const DECLARABLE: [Self; 18] = [
        Self::Pred, Self::B8, Self::B16, Self::B32, Self::B64, Self::B128,
        Self::U8, Self::U16, Self::U32, Self::U64, Self::S8, Self::S16, Self::S32, Self::S64,
        Self::F16, Self::F16x2, Self::F32, Self::F64,
    ];

    /// The type that a modifier such as `.f32` names.
    pub fn from_modifier(modifier: &str) -> Option<Self> {
        Self::spelled(modifier.strip_prefix('.')?)
    }

    /// The size of a value; 1 for a predicate.
    pub fn bits(self) -> u32 {
        TYPES[self as usize].0.into()
    }

    /// The kind of value.
    pub fn class(self) -> TypeClass {
        TYPES[self as usize].1
    }

    /// What a value of this type is, in a sentence.
    pub fn summary(self) -> &'static str {
        TYPES[self as usize].2.get()
    }

    /// Whether this is a signed or unsigned integer.
    pub fn is_integer(self) -> bool {
        matches!(self.class(), TypeClass::Signed | TypeClass::Unsigned)
    }

    pub(crate) fn with_bits(self, bits: u32) -> Option<Self> {
        let mut all = std::iter::once(self).chain(Self::ALL.iter().copied());
        all.find(|ty| ty.class() == self.class() && ty.bits() == bits)
    }
}

spelled! {
    /// The kind of value that a [`Type`] holds.
    TypeClass {
        /// Untyped bits.
        Bits = "bits",
        /// An unsigned integer.
        Unsigned = "unsigned",
        /// A signed integer.
        Signed = "signed",
        /// A float that a register can be declared as.
        Float = "float",
        /// A format that lives in a register of untyped bits.
        Packed = "packed",
        /// True or false.
        Predicate = "predicate",
        /// A texture, sampler or surface.
        Opaque = "opaque",
    }
}

spelled! {
    /// Where a variable lives.
    StateSpace {
        /// Registers.
        Reg = "reg",
        /// Special registers.
        Sreg = "sreg",
        /// Read-only memory.
        Const = "const",
        /// Memory that every thread shares.
        Global = "global",
        /// Memory private to a thread.
        Local = "local",
        /// Parameters of kernels and functions.
        Param = "param",
        /// Memory that a thread block or cluster shares.
        Shared = "shared",
        /// Texture references, in the oldest versions of PTX.
        Tex = "tex",
    }
}

impl StateSpace {
    /// The space that a modifier such as `.global` or `.shared::cta` names.
    pub fn from_modifier(modifier: &str) -> Option<Self> {
        match modifier {
            ".shared::cta" | ".shared::cluster" => Some(Self::Shared),
            ".param::entry" | ".param::func" => Some(Self::Param),
            _ => Self::spelled(modifier.strip_prefix('.')?),
        }
    }
}

spelled! {
    /// What an instruction does with an operand. An address is read, whatever happens to memory.
    Role {
        /// A source.
        Read = "read",
        /// A destination.
        Write = "write",
        /// Both, such as an accumulator.
        ReadWrite = "read_write",
    }
}

include!("modifier_kinds.rs");
