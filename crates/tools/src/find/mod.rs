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

mod field;
mod filter;
mod pattern;

pub use filter::Filter;
pub use pattern::Pattern;

use foldhash::HashSet;
use ptx_tree_analysis::flow::ControlFlow;
use ptx_tree_records::{ByShape, Function, Instruction, Module};
use std::cell::OnceCell;

/// What is wrong with a [`Pattern`] or a [`Filter`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);

/// A pattern, and the filters that its matches must also pass.
#[derive(Clone, Debug)]
pub struct Search {
    pattern: Pattern,
    filters: Vec<Filter>,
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
        }
    }

    /// Adds a filter.
    pub fn only(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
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
    ) -> impl Iterator<Item = Found<'m>> + use<'_, 'm> {
        let functions: Option<HashSet<_>> = functions.map(|all| all.iter().copied().collect());
        let mut verdicts = ByShape::new(module);
        let mut place = Place::new(module);
        let mut is_wanted = false;
        module.instructions().filter_map(move |instruction| {
            let verdict = *verdicts.get(instruction, || self.judge_shape(instruction));
            if verdict == Verdict::No {
                return None;
            }
            if place.advance(instruction) {
                let is_listed = |all: &HashSet<_>| place.function.is_some_and(|f| all.contains(&f));
                is_wanted = functions.as_ref().is_none_or(is_listed);
            }
            let passes = |filter: &Filter| filter.passes(instruction, &place);
            (is_wanted && (verdict == Verdict::Yes || self.filters.iter().all(passes))).then_some(
                Found {
                    instruction,
                    function: place.function,
                },
            )
        })
    }

    fn judge_shape(&self, instruction: Instruction<'_>) -> Verdict {
        if !self.pattern.matches(&instruction) {
            return Verdict::No;
        }
        let verdicts = self
            .filters
            .iter()
            .map(|filter| filter.judge_shape(instruction));
        verdicts.min().unwrap_or(Verdict::Yes)
    }
}

/// Whether the instructions of one shape match. The least is their "and", the greatest their "or".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    No,
    Some,
    Yes,
}

/// The function that a search has come to, and what it has learned of it.
struct Place<'m> {
    module: &'m Module<'m>,
    function: Option<Function<'m>>,
    /// The item at which the function may change.
    until: u32,
    flow: OnceCell<ControlFlow<'m>>,
    fragment_flow: OnceCell<ControlFlow<'m>>,
}

impl<'m> Place<'m> {
    fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            function: None,
            until: 0,
            flow: OnceCell::new(),
            fragment_flow: OnceCell::new(),
        }
    }

    /// Whether the function may have changed.
    #[inline]
    fn advance(&mut self, instruction: Instruction<'m>) -> bool {
        let index = instruction.item().index;
        if index < self.until {
            return false;
        }
        let function = instruction.function();
        if function != self.function {
            (self.function, self.flow) = (function, OnceCell::new());
        }
        let next = self.module.next_function_item(index);
        let close = function.map(|function| function.item().extent().end - 1);
        self.until = next.into_iter().chain(close).min().unwrap_or(u32::MAX);
        true
    }

    fn loop_depth(&self, instruction: Instruction<'m>) -> u32 {
        let flow = match self.function {
            Some(function) => self.flow.get_or_init(|| ControlFlow::of(function)),
            None => self
                .fragment_flow
                .get_or_init(|| ControlFlow::of_fragment(self.module)),
        };
        flow.block_of(instruction)
            .map_or(0, |block| flow.loop_depth(block))
    }
}
