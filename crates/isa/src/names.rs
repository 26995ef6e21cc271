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
        Self::ALL
            .iter()
            .copied()
            .find(|ty| ty.class() == self.class() && ty.bits() == bits)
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

spelled! {
    /// How a result is rounded.
    Rounding {
        /// To nearest, ties to even.
        Rn = "rn",
        /// To nearest, ties away from zero.
        Rna = "rna",
        /// Towards zero.
        Rz = "rz",
        /// Towards minus infinity.
        Rm = "rm",
        /// Towards plus infinity.
        Rp = "rp",
        /// Stochastically.
        Rs = "rs",
        /// To the nearest integer, ties to even.
        Rni = "rni",
        /// To an integer, towards zero.
        Rzi = "rzi",
        /// To an integer, towards minus infinity.
        Rmi = "rmi",
        /// To an integer, towards plus infinity.
        Rpi = "rpi",
    }
}

spelled! {
    /// The test that `set`, `setp` or `vset` makes.
    Comparison {
        /// Equal.
        Eq = "eq",
        /// Unequal.
        Ne = "ne",
        /// Less.
        Lt = "lt",
        /// Less or equal.
        Le = "le",
        /// Greater.
        Gt = "gt",
        /// Greater or equal.
        Ge = "ge",
        /// Less, unsigned.
        Lo = "lo",
        /// Less or equal, unsigned.
        Ls = "ls",
        /// Greater, unsigned.
        Hi = "hi",
        /// Greater or equal, unsigned.
        Hs = "hs",
        /// Equal, or either is NaN.
        Equ = "equ",
        /// Unequal, or either is NaN.
        Neu = "neu",
        /// Less, or either is NaN.
        Ltu = "ltu",
        /// Less or equal, or either is NaN.
        Leu = "leu",
        /// Greater, or either is NaN.
        Gtu = "gtu",
        /// Greater or equal, or either is NaN.
        Geu = "geu",
        /// Neither is NaN.
        Num = "num",
        /// Either is NaN.
        Nan = "nan",
    }
}

spelled! {
    /// How an access or fence is ordered with others.
    MemoryOrder {
        /// No synchronisation.
        Weak = "weak",
        /// Never removed or merged.
        Volatile = "volatile",
        /// Atomic, but unordered.
        Relaxed = "relaxed",
        /// Before later accesses.
        Acquire = "acquire",
        /// After earlier accesses.
        Release = "release",
        /// Both acquire and release.
        AcqRel = "acq_rel",
        /// Sequentially consistent.
        Sc = "sc",
    }
}

spelled! {
    /// The threads that an operation synchronises with.
    Scope {
        /// The thread block.
        Cta = "cta",
        /// The cluster.
        Cluster = "cluster",
        /// The device; `membar` spells it `.gl`.
        Gpu = "gpu",
        /// The host and every device.
        Sys = "sys",
    }
}

spelled! {
    /// How a load or store uses the caches.
    CacheOperator {
        /// Cache at all levels.
        Ca = "ca",
        /// Cache in L2 only.
        Cg = "cg",
        /// Streaming: likely used once.
        Cs = "cs",
        /// The last use.
        Lu = "lu",
        /// Fetch again.
        Cv = "cv",
        /// Write back.
        Wb = "wb",
        /// Write through.
        Wt = "wt",
    }
}
