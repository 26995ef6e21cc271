//! Finding instructions by what they mean, however they are spelled.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
//! use ptx_tree::{Module, find::Search};
//!
//! let module = Module::parse("ld.global.v4.f32 {a,b,c,d}, [p]; ld.nc.global.b32 e, [p];");
//! let narrow = Search::new("ld.global".parse()?).only("width<128".parse()?);
//! let found: Vec<_> = narrow.matches(&module).map(|found| found.instruction.text()).collect();
//! assert_eq!(found, ["ld.nc.global.b32 e, [p];"]);
//! # Ok::<(), ptx_tree::find::ParseError>(())
//! ```

mod condition;
mod doubt;
mod each;
mod expect;
mod filter;
mod pattern;

pub use doubt::{Doubt, Survey};
pub use each::{Count, Counts};
pub use expect::Expected;
pub use filter::Filter;
pub use pattern::Pattern;

use crate::facts::Facts;
use foldhash::HashSet;
use ptx_tree_analysis::BlockShape;
use ptx_tree_records::{ByShape, Function, Instruction, Module};

/// What is wrong with a [`Pattern`] or a [`Filter`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

/// A pattern, and the filters that its matches must also pass.
#[derive(Clone, Debug)]
pub struct Search {
    pattern: Pattern,
    filters: Vec<Filter>,
    block: Option<BlockShape>,
}

/// One match of a [`Search`].
#[derive(Clone, Copy, Debug)]
pub struct Found<'m> {
    /// The instruction.
    pub instruction: Instruction<'m>,
    /// The function that it is in.
    pub function: Option<Function<'m>>,
}

impl Search {
    /// Finds all that the pattern matches.
    pub fn new(pattern: Pattern) -> Self {
        Self {
            pattern,
            filters: Vec::new(),
            block: None,
        }
    }

    /// Adds a filter.
    pub fn only(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
    }

    /// Gives the facts that depend on the block's shape for this one, and not each kernel's own.
    pub fn for_block(self, block: Option<BlockShape>) -> Self {
        Self { block, ..self }
    }

    /// The matches, in source order.
    pub fn matches<'m>(&self, module: &'m Module<'m>) -> impl Iterator<Item = Found<'m>> {
        self.matches_in(module, None)
    }

    /// As [`Search::matches`], but only in `functions`, if they are given.
    pub fn matches_in<'m>(
        &self,
        module: &'m Module<'m>,
        functions: Option<&[Function<'m>]>,
    ) -> Matches<'_, 'm, impl Iterator<Item = Instruction<'m>> + use<'m>> {
        let mut facts = Facts::new(module);
        facts.set_block(self.block);
        Matches {
            instructions: module.instructions(),
            matcher: self.matcher(module),
            facts,
            functions: functions.map(|all| all.iter().copied().collect()),
            latest: None,
        }
    }

    /// For testing the instructions of `module` one at a time.
    pub fn matcher(&self, module: &Module<'_>) -> Matcher<'_> {
        Matcher {
            search: self,
            verdicts: ByShape::new(module),
        }
    }

    fn judge_shape<'m>(&self, instruction: Instruction<'m>, facts: &mut Facts<'m>) -> Verdict {
        if !self.pattern.matches(&instruction) {
            return Verdict::No;
        }
        let verdicts = self
            .filters
            .iter()
            .map(|filter| filter.judge_shape(instruction, facts));
        verdicts.min().unwrap_or(Verdict::Yes)
    }
}

/// The matches of a [`Search`] in one module, among the instructions that `I` yields.
pub struct Matches<'s, 'm, I> {
    instructions: I,
    matcher: Matcher<'s>,
    facts: Facts<'m>,
    functions: Option<HashSet<Function<'m>>>,
    /// The function at hand, and whether it is searched.
    latest: Option<(Option<Function<'m>>, bool)>,
}

impl<'m, I> Matches<'_, 'm, I> {
    /// What the search has worked out so far, and which functions it [gave up](Facts::given_up) on.
    pub fn facts(&mut self) -> &mut Facts<'m> {
        &mut self.facts
    }
}

impl<'m, I: Iterator<Item = Instruction<'m>>> Iterator for Matches<'_, 'm, I> {
    type Item = Found<'m>;

    #[inline]
    fn next(&mut self) -> Option<Found<'m>> {
        self.instructions.find_map(|instruction| {
            if !self.matcher.may_match(instruction, &mut self.facts) {
                return None;
            }
            let function = self.facts.move_to(instruction);
            self.latest.take_if(|(seen, _)| *seen != function);
            let (_, is_wanted) = *self.latest.get_or_insert_with(|| {
                let is_listed = |all: &HashSet<_>| function.is_some_and(|f| all.contains(&f));
                (function, self.functions.as_ref().is_none_or(is_listed))
            });
            let found = Found {
                instruction,
                function,
            };
            (is_wanted && self.matcher.matches(instruction, &mut self.facts)).then_some(found)
        })
    }
}

/// A [`Search`] that remembers its verdict on each shape of one module.
pub struct Matcher<'s> {
    search: &'s Search,
    verdicts: ByShape<Verdict>,
}

impl Matcher<'_> {
    /// Whether `instruction` fits the pattern and passes the filters.
    #[inline]
    pub fn matches<'m>(&mut self, instruction: Instruction<'m>, facts: &mut Facts<'m>) -> bool {
        match self.verdict(instruction, facts) {
            Verdict::Some => {
                (self.search.filters.iter()).all(|filter| filter.passes(instruction, facts))
            }
            verdict => verdict == Verdict::Yes,
        }
    }

    /// Whether any instruction of its shape can match. It analyses nothing.
    #[inline]
    pub fn may_match<'m>(&mut self, instruction: Instruction<'m>, facts: &mut Facts<'m>) -> bool {
        self.verdict(instruction, facts) != Verdict::No
    }

    #[inline]
    fn verdict<'m>(&mut self, instruction: Instruction<'m>, facts: &mut Facts<'m>) -> Verdict {
        *(self.verdicts).get(instruction, || self.search.judge_shape(instruction, facts))
    }
}

/// Whether the instructions of one shape match. The least is their "and", the greatest their "or".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    No,
    Some,
    Yes,
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Verdict {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Some => Self::Some,
            Self::Yes => Self::No,
        }
    }
}
