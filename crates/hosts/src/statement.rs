//! What is found in a source file.

use crate::{MappedText, Operand, OperandClass};
use ptx_tree_syntax::Span;
use std::fmt;

/// One `asm` statement, or one call that takes PTX.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Statement {
    /// From its first word to its closing parenthesis.
    pub span: Span,
    /// An index into [`Assembly::functions`](crate::Assembly::functions).
    pub function: Option<usize>,
    /// Where the innermost block around it starts.
    pub block: u32,
    /// The innermost `#if` branch around it.
    pub guard: Option<GuardId>,
    /// Whether something other than `#if` may leave it out of a build, such as `NV_IF_TARGET`.
    pub is_conditional: bool,
    /// One for each way through the `#if` directives inside it; at least one.
    pub variants: Vec<Variant>,
}

/// A statement as one build sees it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Variant {
    /// The text, with its escapes resolved. Operands are spelled `%0`, or `$0` in Python.
    pub ptx: MappedText,
    /// Where `ptx` names an operand, in order.
    pub uses: Vec<Use>,
    /// The operands, by number.
    pub operands: Vec<Operand>,
    /// What the host's compiler refuses.
    pub mistakes: Vec<Mistake>,
    /// The branch that it takes at each `#if` inside the statement.
    pub branches: Vec<GuardId>,
}

/// A place where a template names an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The place in [`Variant::ptx`].
    pub span: Span,
    /// The operand's number, which may be past the last.
    pub operand: usize,
}

impl Variant {
    /// What a use stands for.
    pub fn class(&self, used: Use) -> OperandClass {
        let operand = self.operands.get(used.operand);
        operand.map_or(OperandClass::Unknown, |operand| operand.class)
    }

    /// Whether a use is part of a longer word, as in `.b%1`.
    pub(crate) fn is_inside_word(&self, used: Use) -> bool {
        let text = self.ptx.text();
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        text[..used.span.start as usize].ends_with(|c| is_word(c) || c == '.' || c == ':')
            || text[used.span.end as usize..].starts_with(|c| is_word(c) || c == '.')
    }

    /// The first operand that supplies a part of the text which cannot be known.
    pub(crate) fn unknown_part(&self) -> Option<Span> {
        let mut uses = self.uses.iter();
        let found = uses.find(|&&used| match self.class(used) {
            OperandClass::Text => true,
            OperandClass::Constant(None) | OperandClass::Unknown if self.mistakes.is_empty() => {
                self.is_inside_word(used)
            }
            _ => false,
        });
        found.map(|used| self.ptx.host_span(used.span))
    }
}

/// A mistake in a template or a constraint, which no assembler gets to see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// The text at fault.
    pub span: Span,
    /// What is wrong, in lower case with no full stop.
    pub message: String,
    /// How to fix it.
    pub help: String,
}

impl Mistake {
    pub(crate) fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        let (message, help) = (message.into(), help.into());
        Self {
            span,
            message,
            help,
        }
    }
}

/// A function of the host language.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Its name, as its definition spells it.
    pub name: String,
    /// Where that name stands.
    pub span: Span,
    /// Whether it is a kernel, which is never inlined into another function.
    pub is_kernel: bool,
}

/// A statement that may be PTX, but whose text cannot be known from this file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unread {
    /// The part that is in the way.
    pub span: Span,
    /// What that part is.
    pub obstacle: Obstacle,
    /// An index into [`Assembly::functions`](crate::Assembly::functions).
    pub function: Option<usize>,
    /// Its template, with U+FFFC for each part that is not known.
    pub known: MappedText,
}

/// Why a statement was not read. It displays as the end of "the statement …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Obstacle {
    /// It stands in a `#define` or a `macro_rules!`.
    InMacro,
    /// A macro, an f-string's hole or an operand supplies a part of its text.
    UnknownText,
    /// Its operands come from a macro, or it is malformed.
    UnknownForm,
    /// It has more ways through `#if` directives than are tried.
    TooManyBranches,
    /// It is C++ within a Python string.
    InString,
    /// The file has used up the work that its size allows, as by expanding a large macro many times.
    TooMuchWork,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InMacro => "inside a macro",
            Self::UnknownText => "with computed text",
            Self::UnknownForm => "in an unknown form",
            Self::TooManyBranches => "with too many `#if` branches",
            Self::InString => "inside a string",
            Self::TooMuchWork => "past the limit on work",
        })
    }
}

/// Names one branch of an `#if`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GuardId(pub(crate) usize);

/// A condition of the preprocessor, and the value that it has in one branch.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    pub outer: Option<GuardId>,
    pub condition: String,
    pub holds: bool,
    /// Whether it, or a guard around it, is as `#if 0`.
    pub is_dead: bool,
}

impl Guard {
    /// Only so many are looked at, which keeps a long run of `#elif` linear.
    const LONGEST_CHAIN: usize = 64;

    /// The guard and those around it.
    pub fn chain(all: &[Self], innermost: GuardId) -> impl Iterator<Item = &Self> {
        let outer = |guard: &&Self| guard.outer.map(|id| &all[id.0]);
        std::iter::successors(Some(&all[innermost.0]), outer).take(Self::LONGEST_CHAIN)
    }
}
