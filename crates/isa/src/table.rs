//! The compiled table. `table/README.md` describes the notation that these types mirror.
//!
//! Entries refer to one another by position, not by pointer, so the table needs no relocation
//! when a program starts.

use std::fmt;
use std::marker::PhantomData;
use std::marker::PhantomData as P;
use std::ops::Deref;

use crate::directive::{Availability, Ending, Keyword, Place};
use crate::effect::{Control, Direction, Fence, MbarrierAction, Memory, Queue, Step, Threads};
use crate::index::{Index, index};
use crate::target::FeatureSet;
use crate::{Family, Opcode, Role, Target, Type, TypeClass, Version};

include!(concat!(env!("OUT_DIR"), "/arrays.rs"));

/// The position of a slot or operand that a form lacks.
pub(crate) const ABSENT: u8 = u8::MAX;

/// An entry type with a static array.
pub(crate) trait Pooled: Sized + 'static {
    fn pool() -> &'static [Self];
}

/// A start and length in the array of `T`.
pub(crate) struct List<T>(u16, u16, PhantomData<T>);

impl<T: Pooled> List<T> {
    pub fn get(&self) -> &'static [T] {
        &T::pool()[usize::from(self.0)..][..usize::from(self.1)]
    }
}

impl<T: Pooled> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.get()
    }
}

/// A start and length in the table's one string.
#[derive(Clone, Copy)]
pub(crate) struct Text(u32, u16);

impl Text {
    pub fn get(self) -> &'static str {
        &TEXT[self.0 as usize..][..usize::from(self.1)]
    }

    pub const fn bytes(self) -> &'static [u8] {
        let rest = TEXT.as_bytes().split_at(self.0 as usize).1;
        rest.split_at(self.1 as usize).0
    }
}

/// A modifier that the table knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word(u16);

pub(crate) struct WordRow {
    text: Text,
    pub ty: Option<Type>,
    /// ptxas lets it appear twice.
    pub repeatable: bool,
    /// ptxas lets it pass on any opcode that has no use for it.
    pub ignored: bool,
}

index!(WORD_INDEX = WORDS by text);

impl Word {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        WORDS_BY_SPELLING.iter().copied()
    }

    pub fn find(modifier: &str) -> Option<Self> {
        let found = WORD_INDEX.find(modifier, |row| Self(row).row().text.bytes());
        found.map(Self)
    }

    pub fn row(self) -> &'static WordRow {
        &WORDS[usize::from(self.0)]
    }

    pub fn text(self) -> &'static str {
        self.row().text.get()
    }
}

/// One way to write an instruction: a line of syntax in the ISA manual.
pub struct Form {
    pub(crate) opcode: Opcode,
    pub(crate) family: Family,
    /// The number of its typed view, and its rank among the forms of that.
    pub(crate) view: (u16, u8),
    syntax: Text,
    summary: Text,
    /// How many of the slots belong to the name, and so cannot move.
    pub(crate) name_parts: usize,
    pub(crate) slots: List<Slot>,
    pub(crate) parameters: List<Parameter>,
    pub(crate) rules: List<Rule>,
    pub(crate) effects: List<EffectRow>,
    /// Modifiers that mean nothing here, but that ptxas lets pass.
    pub(crate) ignored: List<Word>,
    pub(crate) moves: Expression,
    /// The operand that gives the bytes moved, in place of `moves`.
    pub(crate) counted_by: u8,
    /// Its global and generic addresses must be as wide as the module's.
    pub(crate) full_addresses: bool,
    /// An address in any space needs a register of at least 32 bits.
    pub(crate) word_addresses: bool,
}

impl Form {
    /// Every form of every instruction.
    pub fn all() -> &'static [Form] {
        &FORMS
    }

    /// The first word of the form.
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// The group of instructions that the form belongs to.
    pub fn family(&self) -> Family {
        self.family
    }

    /// The form as the manual would write it: `add{.sat}.type d, a, b`.
    pub fn syntax(&self) -> &'static str {
        self.syntax.get()
    }

    /// What the instruction does, in a sentence.
    pub fn summary(&self) -> &'static str {
        self.summary.get()
    }
}

impl fmt::Debug for Form {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Form").field(&self.syntax()).finish()
    }
}

impl fmt::Display for Form {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.syntax())
    }
}

impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Form {}

impl serde::Serialize for Form {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.syntax())
    }
}

/// A place for one modifier.
pub(crate) struct Slot {
    pub name: Text,
    pub meaning: Text,
    pub choices: List<Choice>,
    pub optional: bool,
    /// Slots that share a number above zero keep their order.
    pub order: u8,
}

impl Slot {
    pub fn choice(&self, word: Word) -> Option<&'static Choice> {
        self.choices.get().iter().find(|choice| choice.word == word)
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.choices.get().iter().map(|choice| choice.word.text())
    }
}

pub(crate) struct Choice {
    pub word: Word,
    pub needs: List<Needs>,
    pub meaning: Text,
}

/// Met when any alternative is.
pub(crate) struct Needs(pub List<Alternative>);

pub(crate) struct Alternative {
    pub version: Version,
    /// Any of these, or any target at all when there are none.
    pub targets: List<Target>,
}

pub(crate) struct Rule {
    pub when: Condition,
    pub effect: Effect,
    pub reason: Text,
}

pub(crate) enum Effect {
    Needs(Needs),
    Removed(Needs),
    Require(Condition),
    Forbid(Condition),
}

pub(crate) struct EffectRow {
    pub when: Condition,
    pub does: Does,
}

/// Each `u8` is the position of a parameter.
pub(crate) enum Does {
    Memory(MemoryRow),
    Flow(Control),
    Barrier {
        threads: Threads,
        arrives: bool,
        waits: bool,
        number: u8,
        count: u8,
    },
    Mbarrier(MbarrierAction, u8),
    Fence(Fence),
    Aligned(Threads),
    Members(u8),
    Async(Queue, Step, u8),
    Carry(Role),
    TensorCore,
    OnlyMoves,
}

pub(crate) struct MemoryRow {
    pub direction: Direction,
    pub operand: u8,
    /// For a handle or descriptor; an address has its own.
    pub space: Option<Memory>,
    /// At most one expression.
    pub bytes: List<Expression>,
    /// The parameter that counts the bytes, in place of `bytes`.
    pub size: u8,
    /// At most one expression.
    pub lanes: List<Expression>,
}

/// Holds when any clause does, or when there are none.
pub(crate) struct Condition(pub List<Clause>);

/// Holds when every test does.
pub(crate) struct Clause(pub List<Test>);

pub(crate) struct Test {
    pub expected: bool,
    pub fact: Fact,
}

pub(crate) enum Fact {
    Any(List<Word>),
    Filled(u8),
    Holds(u8, List<Word>),
    Same(u8, u8),
    /// One expression, which is not zero.
    Number(List<Expression>),
    Operand(u8, Written),
}

#[derive(Clone, Copy)]
#[allow(dead_code, reason = "the table need not use the whole notation")]
pub(crate) enum Written {
    Given,
    Pair,
    Sink,
    Constant,
    Vector,
    Address,
}

pub(crate) enum Expression {
    Number(i32),
    /// The first number in a slot's modifier.
    Count(u8),
    Bits(u8),
    /// The number after a letter in a slot's modifier.
    After(u8, char),
    Binary(Operator, List<Expression>),
    Cases(List<NumberCase>),
}

#[derive(Clone, Copy)]
#[allow(dead_code, reason = "the table need not use the whole notation")]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

pub(crate) struct NumberCase {
    pub when: Condition,
    pub value: Expression,
}

/// An operand of a form.
pub(crate) struct Parameter {
    pub name: Text,
    pub optional: bool,
    pub cases: List<OperandCase>,
    /// The `p` of `d|p`, if there is one.
    pub partner: List<Parameter>,
}

pub(crate) struct OperandCase {
    pub when: Condition,
    pub role: Role,
    pub meaning: Text,
    pub accepts: List<Accept>,
    /// ptxas takes any scalar register or float for it, and an address without brackets.
    pub unchecked: bool,
}

pub(crate) enum Accept {
    Value(Value),
    Address {
        space: SpaceSource,
        unified: bool,
    },
    Brackets(List<Parameter>),
    /// A vector whose elements differ.
    Braces(List<Parameter>),
    Code(CodeKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CodeKind {
    Label,
    BranchTargets,
    Function,
    CallTargets,
    List,
}

pub(crate) enum SpaceSource {
    /// Generic when the slot is empty.
    Slot(u8),
    Fixed(Word),
    /// Tensor memory, and whether the address must be in an untyped register.
    Tensor(bool),
}

pub(crate) struct Value {
    pub ty: TypeSource,
    /// One expression for a vector, none for a scalar.
    pub length: List<Expression>,
    pub flags: Flags,
    /// What a scalar written this way needs.
    pub needs: List<Needs>,
    pub values: List<ValueRange>,
    pub selectors: List<Text>,
    /// The one state space whose variables may stand for their address, if it matters.
    pub symbol_space: List<SpaceSource>,
}

pub(crate) enum TypeSource {
    Fixed(Type),
    Slot(u8),
    Wide(u8),
}

#[derive(Clone, Copy)]
pub(crate) struct Flags(u16);

impl Flags {
    pub const REGISTER: u16 = 1;
    pub const CONSTANT: u16 = 1 << 1;
    pub const RELAXED: u16 = 1 << 2;
    pub const EXACT: u16 = 1 << 3;
    pub const SINK: u16 = 1 << 4;
    pub const NEGATE: u16 = 1 << 5;
    pub const SPECIAL: u16 = 1 << 6;
    pub const SYMBOL: u16 = 1 << 7;
    pub const SIZED: u16 = 1 << 8;

    pub fn has(self, flag: u16) -> bool {
        self.0 & flag != 0
    }
}

pub(crate) struct ValueRange {
    pub first: i64,
    pub last: i64,
    pub step: i64,
    pub needs: List<Needs>,
}

impl ValueRange {
    pub fn contains(&self, value: i64) -> bool {
        (self.first..=self.last).contains(&value) && (value - self.first) % self.step == 0
    }
}

pub(crate) struct SpecialRow {
    pub name: Text,
    pub index: Option<u8>,
    pub ty: Type,
    pub axes: bool,
    pub narrow: bool,
    pub needs: List<Needs>,
    pub summary: Text,
}

pub(crate) struct KeywordRow {
    pub syntax: Text,
    pub summary: Text,
    pub availability: Availability,
    /// A bit for each `Place`.
    pub places: u32,
    pub ending: Ending,
    pub order: u8,
    pub values: (u32, u32),
    pub positive: bool,
    pub excludes: Option<Keyword>,
}
