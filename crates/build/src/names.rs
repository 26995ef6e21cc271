//! The handles that stand for names, and the checks that keep a caller's text from being code.

use crate::{Error, Operand, Result};
use foldhash::HashSet;
use ptx_isa_table::check as flat;
use ptx_isa_table::{SpecialRegister, Type};
use std::marker::PhantomData;

/// Follows the first character of each name that the builder makes, until printing knows how
/// many underscores set those apart from every other name. No checked text holds it.
pub(crate) const FRESH: char = '\0';
const LABEL_STEM: &str = "L";

/// A register that a [`FunctionBuilder`](crate::FunctionBuilder) made. It cannot outlive the
/// work on that function:
///
/// ```compile_fail,E0499
/// let mut module = ptx_tree_build::ModuleBuilder::default();
/// let stray = module.kernel("a").unwrap().register(ptx_isa_table::Type::U32);
/// module.kernel("b").unwrap().instruction("mov.u32", (stray, 1)).unwrap();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register<'f> {
    pub(crate) ty: Type,
    pub(crate) number: u32,
    pub(crate) function: PhantomData<&'f ()>,
}

/// A label that a [`FunctionBuilder`](crate::FunctionBuilder) made, or the name of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label<'f> {
    pub(crate) number: u32,
    pub(crate) meaning: flat::Symbol,
    pub(crate) function: PhantomData<&'f ()>,
}

/// A variable, parameter, function or label that the caller named.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub(crate) name: String,
    pub(crate) meaning: flat::Symbol,
}

impl<'f> Register<'f> {
    /// The type that it is declared with.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The memory `offset` bytes past the address that it holds: `[%rd1+8]`.
    pub fn at(self, offset: i64) -> Operand<'f> {
        Operand::from(self).at(offset)
    }

    pub(crate) fn stem(ty: Type) -> String {
        format!("%{FRESH}{ty}_")
    }
}

impl Label<'_> {
    pub(crate) fn text(self) -> String {
        format!("${FRESH}{LABEL_STEM}_{}", self.number)
    }
}

impl Symbol {
    pub(crate) fn declared(name: &str, meaning: flat::Symbol) -> Result<Self> {
        if !is_name(name) || SpecialRegister::from_name(name).is_some() {
            return Err(Error::Name(name.to_owned()));
        }
        let name = name.to_owned();
        Ok(Self { name, meaning })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The memory `offset` bytes past its start: `[table+8]`.
    pub fn at<'f>(&self, offset: i64) -> Operand<'f> {
        Operand::from(self).at(offset)
    }
}

pub(crate) fn is_name(text: &str) -> bool {
    let is_inner = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte);
    match text.as_bytes() {
        // A constant, and the placeholders of inline assembly.
        b"WARP_SZ" => false,
        [b'%' | b'$', rest @ ..] if rest.iter().all(u8::is_ascii_digit) => false,
        [b'%' | b'$' | b'_', rest @ ..] => !rest.is_empty() && rest.iter().all(is_inner),
        [first, rest @ ..] => first.is_ascii_alphabetic() && rest.iter().all(is_inner),
        [] => false,
    }
}

fn is_printable(letter: char) -> bool {
    letter == ' ' || letter.is_ascii_graphic()
}

pub(crate) fn quoted(text: &str) -> Result<String> {
    match text
        .chars()
        .all(|letter| is_printable(letter) && letter != '"')
    {
        true => Ok(format!("\"{text}\"")),
        false => Err(Error::String(text.to_owned())),
    }
}

/// A `//` comment for each line of `text`.
pub(crate) fn comment_lines(text: &str) -> impl Iterator<Item = String> {
    let escape = |letter: char| match is_printable(letter) {
        true => letter.to_string(),
        false => letter.escape_default().to_string(),
    };
    text.lines()
        .map(move |line| format!("// {}", String::from_iter(line.chars().map(escape))))
}

/// Spells the builder's own names so that they capture no other in `text`.
pub(crate) fn settle(text: &str) -> String {
    let padding_of_rival = |(start, _)| {
        let name: &str = &text[start + 1..];
        let rest = name.trim_start_matches('_');
        let stem_length = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let (stem, after) = rest.split_at(stem_length);
        let is_stem = || stem == LABEL_STEM || Type::ALL.iter().any(|ty| ty.name() == stem);
        (after.starts_with('_') && is_stem()).then_some(name.len() - rest.len())
    };
    let taken = HashSet::from_iter(text.match_indices(['%', '$']).filter_map(padding_of_rival));
    let padding = (0..).take_while(|padding| taken.contains(padding)).count();
    text.replace(FRESH, &"_".repeat(padding))
}
