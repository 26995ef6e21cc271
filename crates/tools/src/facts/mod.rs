//! Everything that can be asked of an instruction. Conditions, rules, JSON and editors all use
//! this one list, so a new fact is one entry in it.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
//! use ptx_tree::facts::{Fact, Facts};
//!
//! let module = ptx_tree::Module::parse("again: ld.u32 %r1, [a]; bra again;");
//! let (mut facts, load) = (Facts::new(&module), module.instructions().next().unwrap());
//! let depth = facts.value(Fact::named("loop").unwrap(), load);
//! assert_eq!(depth, Some(ptx_tree::FactValue::Number(1)));
//! ```

mod context;
mod source;
mod text;

pub use context::Facts;
pub(crate) use source::SourcePlace;
pub(crate) use text::Wanted;

use ptx_isa_table::Role;
use ptx_tree_analysis::Analysis;
use ptx_tree_records::{FactKind, FactValue, Instruction, OwnFact};

/// One thing that is known of instructions.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    name: &'static str,
    kind: FactKind,
    read: Read,
}

type Analyse = for<'m> fn(&Facts<'m>, Instruction<'m>) -> Option<FactValue>;
type Test = for<'m> fn(&Facts<'m>, Instruction<'m>, &Wanted) -> Option<bool>;

#[derive(Clone, Copy, Debug)]
enum Read {
    Own(fn(Instruction<'_>) -> Option<FactValue>),
    /// From the analysis of its function, at which the [`Facts`] have arrived.
    Analysed(Analyse),
    /// Whether any of the instruction's texts is wanted; nothing if it has none.
    Texts(Test),
}

const fn analysed(name: &'static str, kind: FactKind, read: Analyse) -> Fact {
    Fact {
        name,
        kind,
        read: Read::Analysed(read),
    }
}

const fn texts(name: &'static str, read: Test) -> Fact {
    Fact {
        name,
        kind: FactKind::Text,
        read: Read::Texts(read),
    }
}

/// These follow [`OwnFact::ALL`], which the records hold because they serialise them.
#[rustfmt::skip]
const FACTS: &[Fact] = &[
    analysed("loop", FactKind::Number, |facts, it| Some(FactValue::Number(facts.loop_depth(it).into()))),
    analysed("sectors", FactKind::Number, |facts, it| facts.number(it, Analysis::sectors)),
    analysed("bank_ways", FactKind::Number, |facts, it| facts.number(it, Analysis::bank_ways)),
    analysed("stride", FactKind::Number, |facts, it| facts.number(it, Analysis::stride)),
    analysed("divergent", FactKind::Flag, |facts, it| facts.ask(it, Analysis::divergent).map(FactValue::Flag)),
    analysed("live", FactKind::Number, |facts, it| facts.number(it, Analysis::live)),
    texts("guard", |_, it, wanted| Some(wanted.text(it.guard()?.predicate.as_str()))),
    texts("reads", |_, it, wanted| text::uses(it, Role::Write, wanted)),
    texts("writes", |_, it, wanted| text::uses(it, Role::Read, wanted)),
    texts("operand", |_, it, wanted| text::has_operand(it, wanted)),
    texts("callee", text::calls),
    texts("source", |_, it, wanted| text::comes_from(it, wanted)),
];

impl Fact {
    /// All of them.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let own = OwnFact::ALL.iter().map(|fact| Self {
            name: fact.name,
            kind: fact.kind,
            read: Read::Own(fact.read),
        });
        own.chain(FACTS.iter().copied())
    }

    /// The one that a condition calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|fact| fact.name == name)
    }

    /// What a condition calls it.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The values that it can have.
    pub fn kind(self) -> FactKind {
        self.kind
    }

    /// Whether it takes an analysis of the instruction's function.
    pub fn is_analysed(self) -> bool {
        matches!(self.read, Read::Analysed(_))
    }

    /// Whether every instruction of this one's shape has the same value.
    pub(crate) fn follows_from_shape(self, instruction: Instruction<'_>) -> bool {
        match (self.read, self.kind) {
            (Read::Own(_), FactKind::Number) => instruction.width_is_fixed(),
            (read, _) => matches!(read, Read::Own(_)),
        }
    }
}

impl<'m> Facts<'m> {
    /// Nothing if the instruction lacks it or it is unknown, and for names and paths, which only
    /// conditions test.
    pub fn value(&mut self, fact: Fact, instruction: Instruction<'m>) -> Option<FactValue> {
        match fact.read {
            Read::Own(read) => read(instruction),
            Read::Analysed(read) => {
                self.move_to(instruction);
                read(self, instruction)
            }
            Read::Texts(_) => None,
        }
    }

    /// Each fact that takes an analysis, with its name.
    pub fn analysed(
        &mut self,
        instruction: Instruction<'m>,
    ) -> Vec<(&'static str, Option<FactValue>)> {
        // Or `loop`, which comes first, would find the blocks for itself.
        self.move_to(instruction);
        let _ = self.analysis();
        let facts = FACTS.iter().filter(|fact| fact.is_analysed());
        facts
            .map(|&fact| (fact.name, self.value(fact, instruction)))
            .collect()
    }

    /// Whether any of the fact's words or texts is wanted; nothing if it has none.
    pub(crate) fn has(
        &mut self,
        fact: Fact,
        instruction: Instruction<'m>,
        wanted: &Wanted,
    ) -> Option<bool> {
        if let Read::Texts(read) = fact.read {
            return read(self, instruction, wanted);
        }
        if fact.name == "space" && text::copies_with(instruction, wanted) {
            return Some(true);
        }
        match self.value(fact, instruction)? {
            FactValue::Words(words) => words.iter().map(|word| wanted.text(word)).max(),
            value => Some(wanted.text(&value.to_string())),
        }
    }
}
