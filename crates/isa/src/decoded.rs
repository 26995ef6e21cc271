//! What the words of one instruction say.

use crate::binding::Binding;
use crate::matcher::{self, Match, WRONG_SHAPE};
use crate::table::{Accept, SpaceSource};
use crate::{
    CacheOperator, Comparison, Family, Form, MemoryOrder, Modifier, ModifierKind, Opcode,
    Requirement, Role, Rounding, Scope, Shape, StateSpace, Type,
};
use smallvec::SmallVec;
use std::sync::OnceLock;

/// The syntax of one top-level operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OperandShape {
    /// A register, variable or label, with any offset, index, selector or negation.
    Name,
    /// A constant expression.
    Constant,
    /// Brackets around this many items.
    Address(u8),
    /// Braces around this many elements.
    Vector(u16),
    /// `d|p`
    Pair,
    /// `_`
    Sink,
    /// The parentheses of a call.
    List,
}

impl std::fmt::Display for OperandShape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Name => "name",
            Self::Constant => "constant",
            Self::Address(_) => "address",
            Self::Vector(_) => "vector",
            Self::Pair => "pair",
            Self::Sink => "sink",
            Self::List => "list",
        })
    }
}

/// An instruction's opcode and modifiers, typed and matched against the table.
#[derive(Clone, Debug)]
pub struct Decoded {
    opcode: Opcode,
    /// The spelling of an unknown opcode.
    unknown_name: Box<str>,
    modifiers: Box<[Modifier]>,
    types: SmallVec<[Type; 8]>,
    pub(crate) shapes: SmallVec<[OperandShape; 4]>,
    /// Matching is most of the work, and a search by words needs none.
    nearest: OnceLock<Option<Match>>,
}

impl PartialEq for Decoded {
    fn eq(&self, other: &Self) -> bool {
        self.opcode_name() == other.opcode_name()
            && self.modifiers == other.modifiers
            && self.shapes == other.shapes
    }
}

impl Eq for Decoded {}

/// The first modifier of the given kind.
macro_rules! first {
    ($decoded:expr, $kind:ident) => {
        $decoded
            .modifiers
            .iter()
            .find_map(|modifier| match modifier.kind() {
                ModifierKind::$kind(value) => Some(value),
                _ => None,
            })
    };
}

impl Decoded {
    /// Decodes an instruction whose modifiers carry their dots. Unknown words are kept as such.
    pub fn new(opcode: &str, modifiers: &[&str], operands: &[OperandShape]) -> Self {
        Self::from_words(opcode, modifiers.iter().copied(), operands)
    }

    fn from_words<'a>(
        name: &str,
        modifiers: impl ExactSizeIterator<Item = &'a str>,
        operands: &[OperandShape],
    ) -> Self {
        let opcode = Opcode::from_name(name);
        let modifiers = Box::from_iter(modifiers.map(|text| Modifier::new(opcode, text)));
        Self {
            opcode,
            unknown_name: if opcode == Opcode::Unknown {
                name.into()
            } else {
                Box::default()
            },
            types: modifiers
                .iter()
                .filter_map(|modifier| modifier.word?.row().ty)
                .collect(),
            shapes: operands.into(),
            nearest: OnceLock::new(),
            modifiers,
        }
    }

    /// The same for words that are joined by their dots: `ld.global.f32`.
    pub fn from_mnemonic(mnemonic: &str, operands: &[OperandShape]) -> Self {
        let dots = (mnemonic.bytes().enumerate()).filter_map(|(at, it)| (it == b'.').then_some(at));
        let (count, mut ends) = (dots.clone().count(), dots);
        let mut next_end = || ends.next().unwrap_or(mnemonic.len());
        let mut start = next_end();
        let opcode = &mnemonic[..start];
        // The number of a constant bank, in `.const[2]`, is no part of the modifier's name.
        let is_bank = |word: &str| {
            let number = word
                .strip_prefix(".const[")
                .and_then(|it| it.strip_suffix(']'));
            number.is_some_and(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit()))
        };
        let words = (0..count).map(|_| &mnemonic[std::mem::replace(&mut start, next_end())..start]);
        let modifiers = words.map(|word| if is_bank(word) { ".const" } else { word });
        Self::from_words(opcode, modifiers, operands)
    }

    /// The first word.
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// The first word as written, even if it is unknown.
    pub fn opcode_name(&self) -> &str {
        if self.opcode == Opcode::Unknown {
            &self.unknown_name
        } else {
            self.opcode.name()
        }
    }

    /// The opcode and modifiers as one word: `ld.global.f32`.
    pub fn mnemonic(&self) -> String {
        let modifiers = self.modifiers.iter().map(Modifier::text);
        std::iter::once(self.opcode_name())
            .chain(modifiers)
            .collect()
    }

    /// The modifiers, as ordered in the source.
    pub fn modifiers(&self) -> &[Modifier] {
        &self.modifiers
    }

    /// Whether a modifier is spelled so, dot included.
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.iter().any(|own| own.text() == modifier)
    }

    /// The types, in order: `[F32, S32]` for `cvt.rn.f32.s32`.
    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// The first state space, which for a copy is the destination's.
    pub fn space(&self) -> Option<StateSpace> {
        first!(self, Space)
    }

    /// The 4 of `.v4`.
    pub fn vector(&self) -> Option<u8> {
        first!(self, Vector)
    }

    /// The rounding, if one is written.
    pub fn rounding(&self) -> Option<Rounding> {
        first!(self, Rounding)
    }

    /// The test that a comparison makes.
    pub fn comparison(&self) -> Option<Comparison> {
        first!(self, Comparison)
    }

    /// The memory order, if one is written.
    pub fn memory_order(&self) -> Option<MemoryOrder> {
        first!(self, MemoryOrder)
    }

    /// The scope of its memory order or fence, if one is written.
    pub fn memory_scope(&self) -> Option<Scope> {
        first!(self, Scope)
    }

    /// The cache operator, if one is written.
    pub fn cache_operator(&self) -> Option<CacheOperator> {
        first!(self, CacheOperator)
    }

    /// The dimensions of a matrix instruction.
    pub fn shape(&self) -> Option<Shape> {
        first!(self, Shape)
    }

    #[inline]
    pub(crate) fn nearest(&self) -> Option<&Match> {
        let find = || matcher::nearest(self.opcode, &self.modifiers, Some(&self.shapes));
        self.nearest.get_or_init(find).as_ref()
    }

    /// The nearest form, which is the form itself for a valid instruction.
    pub(crate) fn binding(&self) -> Option<&Binding> {
        self.nearest().map(|found| &found.binding)
    }

    /// The bits that one thread loads or stores, where the modifiers tell.
    pub fn bits_moved(&self) -> Option<u32> {
        let binding = self.binding()?;
        binding.number(&binding.form.moves)?.try_into().ok()
    }

    /// The index of the operand that gives the bytes moved, where no modifier does: the size of
    /// a `cp.async`.
    pub fn width_operand(&self) -> Option<usize> {
        let binding = self.binding()?;
        binding.operand(binding.form.counted_by)
    }

    /// Whether it accesses memory by a generic address.
    pub fn is_generic(&self) -> bool {
        let Some(Match {
            binding,
            mnemonic_fits,
            ..
        }) = self.nearest()
        else {
            return false;
        };
        let cases = binding
            .form
            .parameters
            .iter()
            .filter_map(|operand| binding.case(operand));
        let is_generic = |accept: &Accept| {
            matches!(accept, Accept::Address { space: SpaceSource::Slot(slot), .. }
                if binding.word(*slot).is_none())
        };
        (*mnemonic_fits || self.space().is_none())
            && cases.flat_map(|case| case.accepts.get()).any(is_generic)
    }

    /// The group of instructions that it belongs to.
    pub fn family(&self) -> Family {
        self.binding()
            .map_or(Family::Unknown, |binding| binding.form.family())
    }

    /// The form that the modifiers and operand shapes match.
    pub fn form(&self) -> Option<&'static Form> {
        Some(
            self.nearest()
                .filter(|found| found.distance < WRONG_SHAPE)?
                .binding
                .form,
        )
    }

    /// How many modifiers belong to the instruction's name, which nothing may interrupt: 1 for
    /// `mul.lo.s32`.
    pub fn name_length(&self) -> usize {
        let name = self.binding().map(|it| &it.fillings[..it.form.name_parts]);
        name.map_or(0, |parts| parts.iter().flatten().count())
    }

    /// What the matched form calls operand `index`: `membermask`.
    pub fn operand_name(&self, index: usize) -> Option<&'static str> {
        self.form()?;
        Some(self.binding()?.given().nth(index)?.name.get())
    }

    /// What happens to operand `index`. Without a matched form the nearest form decides, and for
    /// an unknown opcode a first operand that can be written is taken for the destination.
    pub fn operand_role(&self, index: usize) -> Role {
        use OperandShape::{Address, Constant};
        if matches!(self.shapes.get(index), None | Some(Address(_) | Constant)) {
            return Role::Read;
        }
        match self.binding() {
            Some(binding) => {
                let case = binding
                    .given()
                    .nth(index)
                    .and_then(|operand| binding.case(operand));
                case.map_or(Role::Read, |case| case.role)
            }
            None if index == 0 => Role::Write,
            None => Role::Read,
        }
    }

    /// The versions and targets that the opcode, modifiers and operand shapes need.
    pub fn requirement(&self) -> Requirement {
        self.binding().map(Binding::requirement).unwrap_or_default()
    }
}
