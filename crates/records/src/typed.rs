//! A view of its own for each instruction, generated from the ISA table.
//!
//! [`Instruction::typed`] copies nothing: a view is the instruction, known to match one of its
//! forms. Its methods are named as the table names the parts. What every form requires comes
//! plain, the rest as an `Option`; a lone optional modifier is a `has_…`.
//!
//! ```
//! # use ptx_tree_records as ptx_tree;
//! use ptx_tree::typed::ShflMode;
//! use ptx_tree::{Module, Typed};
//!
//! let module = Module::parse("shfl.sync.down.b32 %r1|%p1, %r2, 16, 31, -1;");
//! let Typed::Shfl(shfl) = module.instructions().next().unwrap().typed() else { panic!() };
//! assert_eq!((shfl.mode(), shfl.has_sync()), (ShflMode::Down, true));
//! assert_eq!((shfl.d().text(), shfl.p().map(|p| p.text())), ("%r1", Some("%p1")));
//! ```
//!
//! [`Typed`] and the enums here are exhaustive on purpose: when a release adds to the table, the
//! compiler shows a translator what it has yet to handle.

use crate::{Instruction, Operand};
use ptx_isa_table::view::{self, Path};
use ptx_isa_table::{
    CacheOperator, Comparison, MemoryOrder, Modifier, ModifierKind, Rounding, Scope, Shape,
    StateSpace, Type,
};

/// What an accessor makes of a modifier.
trait FromModifier: Sized {
    fn from_modifier(modifier: &Modifier) -> Option<Self>;
}

macro_rules! from_kind {
    ($($kind:ident: $ty:ty),*) => {$(
        impl FromModifier for $ty {
            #[inline]
            fn from_modifier(modifier: &Modifier) -> Option<Self> {
                match modifier.kind() {
                    ModifierKind::$kind(value) => Some(value),
                    _ => None,
                }
            }
        }
    )*};
}

from_kind!(
    Type: Type, Space: StateSpace, Vector: u8, Shape: Shape, Rounding: Rounding,
    Comparison: Comparison, MemoryOrder: MemoryOrder, Scope: Scope, CacheOperator: CacheOperator
);

/// What follows the `::` of a state space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subspace {
    /// `.shared::cta`
    Cta,
    /// `.shared::cluster`
    Cluster,
    /// `.param::entry`
    Entry,
    /// `.param::func`
    Func,
}

impl FromModifier for Subspace {
    fn from_modifier(modifier: &Modifier) -> Option<Self> {
        match modifier.text().split_once("::")?.1 {
            "cta" => Some(Self::Cta),
            "cluster" => Some(Self::Cluster),
            "entry" => Some(Self::Entry),
            "func" => Some(Self::Func),
            _ => None,
        }
    }
}

#[inline]
fn modifier<T: FromModifier>(instruction: Instruction<'_>, slots: &[u8]) -> Option<T> {
    T::from_modifier(view::modifier(&instruction, slots)?)
}

#[inline]
fn operand<'m>(instruction: Instruction<'m>, paths: &[Path]) -> Option<Operand<'m>> {
    let (index, part) = view::operand(&instruction, paths)?;
    let whole = instruction.operand_at(index)?;
    // Damage can take a side from a pair.
    Some(
        part.and_then(|part| whole.parts().nth(part))
            .unwrap_or(whole),
    )
}

const MATCHED: &str = "the instruction matches a form, which requires this part";

macro_rules! views {
    ($(#[$doc:meta] $name:ident = $number:literal,)*) => {
        /// An instruction, as the view that has its modifiers and operands by name.
        #[derive(Clone, Copy, Debug)]
        pub enum Typed<'m> {
            $(#[$doc] $name($name<'m>),)*
            /// Its words or the shapes of its operands fit no form; `check` says why.
            Unknown(Instruction<'m>),
        }

        impl<'m> Instruction<'m> {
            /// Its [typed view](crate::typed).
            #[inline]
            pub fn typed(self) -> Typed<'m> {
                match view::number(&self) {
                    $(Some($number) => Typed::$name($name(self)),)*
                    _ => Typed::Unknown(self),
                }
            }
        }

        $(
            #[$doc]
            #[derive(Clone, Copy, Debug)]
            pub struct $name<'m>(Instruction<'m>);

            impl<'m> $name<'m> {
                /// The instruction that it is a view of, which has the guard and the place.
                #[inline]
                pub fn instruction(self) -> Instruction<'m> {
                    self.0
                }
            }
        )*
    };
}

macro_rules! accessors {
    ($name:ident $([$($accessor:tt)*])*) => {
        impl<'m> $name<'m> {
            $(accessor!($($accessor)*);)*
        }
    };
}

macro_rules! accessor {
    ($doc:literal $name:ident: required operand [$($path:ident $(($($at:literal),*))?),*]) => {
        #[doc = $doc]
        #[inline]
        pub fn $name(self) -> Operand<'m> {
            operand(self.0, &[$(Path::$path $(($($at),*))?),*]).expect(MATCHED)
        }
    };
    ($doc:literal $name:ident: optional operand [$($path:ident $(($($at:literal),*))?),*]) => {
        #[doc = $doc]
        #[inline]
        pub fn $name(self) -> Option<Operand<'m>> {
            operand(self.0, &[$(Path::$path $(($($at),*))?),*])
        }
    };
    ($doc:literal $name:ident: flag $slots:tt) => {
        #[doc = $doc]
        #[inline]
        pub fn $name(self) -> bool {
            view::modifier(&self.0, &$slots).is_some()
        }
    };
    ($doc:literal $name:ident: required $ty:ident $slots:tt) => {
        #[doc = $doc]
        #[inline]
        pub fn $name(self) -> $ty {
            modifier(self.0, &$slots).expect(MATCHED)
        }
    };
    ($doc:literal $name:ident: optional $ty:ident $slots:tt) => {
        #[doc = $doc]
        #[inline]
        pub fn $name(self) -> Option<$ty> {
            modifier(self.0, &$slots)
        }
    };
}

macro_rules! modifiers {
    ($doc:literal $name:ident $($meaning:literal $member:ident = $text:literal,)*) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = $meaning] $member,)*
        }

        impl $name {
            /// The spelling, with its dot.
            #[inline]
            pub fn text(self) -> &'static str {
                [$($text),*][self as usize]
            }
        }

        impl FromModifier for $name {
            #[inline]
            fn from_modifier(modifier: &Modifier) -> Option<Self> {
                match modifier.text() {
                    $($text => Some(Self::$member),)*
                    _ => None,
                }
            }
        }
    };
}

ptx_isa_table::typed_views!();
