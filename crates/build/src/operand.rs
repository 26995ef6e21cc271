//! Operands, and what converts to them.

use crate::names::is_name;
use crate::{Error, Label, Register, Symbol};
use ptx_isa_table::check::{self as flat, Operand as Flat, Prefix, Selector, Suffix};
use ptx_isa_table::{OperandShape, SpecialRegister};
use ptx_tree_records::{self as records, Constant};
use std::marker::PhantomData;

/// An operand. These convert to one:
///
/// | From | Gives |
/// | --- | --- |
/// | [`Register`], [`Label`], `&`[`Symbol`] | That name. `!p` and `-r` work too. |
/// | `&str` | One name, perhaps with a component: `"%tid.x"`. Any other text fails the instruction. |
/// | An integer, `f32`, `f64`, [`Constant`] | That value, exactly. Untyped bits take `to_bits()`. |
/// | A parsed operand, name or guard | Its copy. |
#[derive(Clone, Debug)]
pub struct Operand<'f> {
    pub(crate) text: String,
    pub(crate) shape: OperandShape,
    /// It and its items, as the ISA table's checker takes them.
    pub(crate) flat: Vec<Flat>,
    /// Kept for the instruction to report, so that making an operand cannot fail.
    pub(crate) flaw: Option<Error>,
    function: PhantomData<&'f ()>,
}

impl<'f> Operand<'f> {
    fn new(text: String, shape: OperandShape, flat: Flat) -> Self {
        Self {
            text,
            shape,
            flat: vec![flat],
            flaw: None,
            function: PhantomData,
        }
    }

    fn named(text: String, meaning: flat::Symbol) -> Self {
        Self::new(text, OperandShape::Name, Flat::name(meaning))
    }

    fn group(marks: [&str; 3], shape: OperandShape, flat: Flat, items: Vec<Self>) -> Self {
        let [open, separator, close] = marks;
        let inside = Vec::from_iter(items.iter().map(|item| &*item.text)).join(separator);
        let mut group = Self::new([open, &inside, close].concat(), shape, flat);
        for item in items {
            group.flat.extend(item.flat);
            group.flaw = group.flaw.or(item.flaw);
        }
        group
    }

    /// `_`
    pub fn sink() -> Self {
        Self::new("_".to_owned(), OperandShape::Sink, Flat::Sink)
    }

    /// `{a, b}`
    pub fn vector(elements: impl IntoOperands<'f>) -> Self {
        let elements = elements.into_operands();
        let count = elements.len().try_into().unwrap_or(u16::MAX);
        Self::group(
            ["{", ", ", "}"],
            OperandShape::Vector(count),
            Flat::Vector(count),
            elements,
        )
    }

    /// `[a]`, or with several items a texture or tensor and its coordinates: `[map, {x, y}]`.
    pub fn address(items: impl IntoOperands<'f>) -> Self {
        let items = items.into_operands();
        let count = items.len().try_into().unwrap_or(u8::MAX);
        let flat = Flat::Address {
            items: count,
            unified: false,
        };
        Self::group(["[", ", ", "]"], OperandShape::Address(count), flat, items)
    }

    /// The results or arguments of a call: `(a, b)`.
    pub fn list(items: impl IntoOperands<'f>) -> Self {
        let mut list = Self::group(
            ["(", ", ", ")"],
            OperandShape::List,
            Flat::List,
            items.into_operands(),
        );
        list.flat.truncate(1);
        list
    }

    /// `d|p`
    pub fn pair(left: impl Into<Self>, right: impl Into<Self>) -> Self {
        Self::group(
            ["", "|", ""],
            OperandShape::Pair,
            Flat::Pair,
            vec![left.into(), right.into()],
        )
    }

    /// `name+8`
    #[must_use]
    pub fn plus(self, offset: i64) -> Self {
        self.decorated("", &format!("+{}", Constant::Signed(offset)), |name| {
            name.suffix = Some(Suffix::Offset)
        })
    }

    /// `[name+8]`
    #[must_use]
    pub fn at(self, offset: i64) -> Self {
        Self::address([if offset == 0 { self } else { self.plus(offset) }])
    }

    /// A component or bytes of a register, given with the dot: `.x`, `.b0`.
    #[must_use]
    pub fn select(mut self, selector: &str) -> Self {
        let letters = selector.strip_prefix('.').unwrap_or_default();
        let is_word = letters.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if !is_word || !letters.starts_with(char::is_alphabetic) {
            self.flaw.get_or_insert(Error::Name(format!(
                "{}{selector}",
                crate::names::settle(&self.text)
            )));
        }
        self.decorated("", selector, |name| {
            name.suffix = Some(Suffix::Selector(Selector::new(selector)))
        })
    }

    /// `generic(name)`, for an initialiser.
    #[must_use]
    pub fn generic(self) -> Self {
        self.decorated("generic(", ")", |_| {})
    }

    fn decorated(mut self, before: &str, after: &str, mark: impl FnOnce(&mut flat::Name)) -> Self {
        self.text = [before, &self.text, after].concat();
        match &mut self.flat[..] {
            [Flat::Name(name)] => mark(name),
            _ => self.flat = vec![Flat::Unknown],
        }
        self
    }
}

macro_rules! prefix {
    ($($operator:ident $method:ident $mark:literal $prefix:ident,)*) => {$(
        impl std::ops::$operator for Operand<'_> {
            type Output = Self;

            fn $method(self) -> Self {
                self.decorated($mark, "", |name| name.prefix = Some(Prefix::$prefix))
            }
        }

        impl<'f> std::ops::$operator for Register<'f> {
            type Output = Operand<'f>;

            fn $method(self) -> Operand<'f> {
                Operand::from(self).$method()
            }
        }
    )*};
}

prefix!(Not not "!" Not, Neg neg "-" Minus,);

impl<'f> From<Register<'f>> for Operand<'f> {
    fn from(Register { ty, number, .. }: Register<'f>) -> Self {
        Self::named(
            format!("{}{number}", Register::stem(ty)),
            flat::Symbol::Register { ty, lanes: 1 },
        )
    }
}

impl<'f> From<Label<'f>> for Operand<'f> {
    fn from(label: Label<'f>) -> Self {
        Self::named(label.text(), label.meaning)
    }
}

impl From<&Symbol> for Operand<'_> {
    fn from(symbol: &Symbol) -> Self {
        Self::named(symbol.name.clone(), symbol.meaning)
    }
}

impl From<&str> for Operand<'_> {
    fn from(text: &str) -> Self {
        let (name, selector) = text.split_at(text.find('.').unwrap_or(text.len()));
        let special = SpecialRegister::from_name(name).map(flat::Symbol::Special);
        let mut operand = Self::new(
            name.to_owned(),
            OperandShape::Name,
            special.map_or(Flat::Unknown, Flat::name),
        );
        operand.flaw = (!is_name(name)).then(|| Error::Name(text.to_owned()));
        if selector.is_empty() {
            operand
        } else {
            operand.select(selector)
        }
    }
}

impl From<Constant> for Operand<'_> {
    fn from(constant: Constant) -> Self {
        Self::new(
            constant.to_string(),
            OperandShape::Constant,
            constant.into(),
        )
    }
}

macro_rules! constants {
    ($($kind:ident: $($ty:ty)*;)*) => {$($(
        impl From<$ty> for Operand<'_> {
            fn from(value: $ty) -> Self {
                Constant::$kind(value.into()).into()
            }
        }
    )*)*};
}

// An `f32` is written as a double, because ptxas does not widen the bits of a `0f` number.
constants!(Signed: bool i8 i16 i32 i64 u8 u16 u32; Unsigned: u64; Double: f32 f64;);

impl From<records::Operand<'_>> for Operand<'_> {
    fn from(operand: records::Operand<'_>) -> Self {
        let mut copy = Self::new(operand.to_string(), operand.shape(), Flat::Unknown);
        copy.flaw = crate::record::ensure_whole(operand.item().module, operand.span()).err();
        copy
    }
}

impl From<records::Name<'_>> for Operand<'_> {
    fn from(name: records::Name<'_>) -> Self {
        // Its own module may have declared what is elsewhere a special register.
        Self {
            flat: vec![Flat::Unknown],
            ..name.as_str().into()
        }
    }
}

impl From<records::Guard<'_>> for Operand<'_> {
    fn from(guard: records::Guard<'_>) -> Self {
        let predicate = Self::from(guard.predicate);
        if guard.negated { !predicate } else { predicate }
    }
}

/// Some operands: a tuple, an array or a `Vec` of anything that converts to an [`Operand`].
pub trait IntoOperands<'f> {
    /// The operands, in order.
    fn into_operands(self) -> Vec<Operand<'f>>;
}

impl<'f, T: Into<Operand<'f>>> IntoOperands<'f> for Vec<T> {
    fn into_operands(self) -> Vec<Operand<'f>> {
        self.into_iter().map(Into::into).collect()
    }
}

impl<'f, T: Into<Operand<'f>>, const N: usize> IntoOperands<'f> for [T; N] {
    fn into_operands(self) -> Vec<Operand<'f>> {
        self.map(Into::into).into()
    }
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {
        impl<'f, $($first: Into<Operand<'f>>, $($rest: Into<Operand<'f>>),*)?> IntoOperands<'f>
            for ($($first, $($rest),*)?)
        {
            #[allow(non_snake_case, reason = "each value is named for its type")]
            fn into_operands(self) -> Vec<Operand<'f>> {
                let ($($first, $($rest),*)?) = self;
                vec![$($first.into(), $($rest.into()),*)?]
            }
        }
        $(tuples!($($rest)*);)?
    };
}

tuples!(A B C D E F G H I J K L);
