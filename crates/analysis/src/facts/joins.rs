//! The values of joins. That of a loop is its first value plus a drift: the first pass hopes that
//! nothing drifts, and each later one assumes no more than the one before bore out.

use super::pass::Pass;
use crate::data::DefId;
use crate::threads::ThreadSet;
use crate::values::{Algebra, Meaning, Spread, Symbol, Value};

/// What is known of the difference between a join's values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Drift {
    zeros: u8,
    spread: Spread,
}

impl Drift {
    const NONE: Self = Self {
        zeros: 64,
        spread: Spread::Block,
    };

    /// Allows for another value, which threads that agree only so far may choose.
    fn allow(self, algebra: &mut Algebra<'_>, first: Value, other: Value, choice: Spread) -> Self {
        if first == other {
            return self;
        }
        let difference = algebra.subtract(other, first);
        Self {
            zeros: self.zeros.min(algebra.zeros(difference)),
            spread: self.spread.max(algebra.spread(difference)).max(choice),
        }
    }
}

impl<'m> Pass<'_, 'm> {
    pub(super) fn join(
        &mut self,
        join: DefId,
        block: usize,
        choice: Spread,
        assumes_nothing: bool,
    ) -> Value {
        let (data, flow) = (&self.program.data, self.program.data.flow());
        let is_earlier = |from: usize| flow.rank(from) < flow.rank(block);
        let ways = flow
            .predecessors(block)
            .iter()
            .copied()
            .zip(data.merged(join).iter().copied());
        let header = flow.loop_headed_by(block);
        let has_side_entry = ways
            .clone()
            .any(|(from, _)| !is_earlier(from) && !data.dominators().dominates(block, from));
        let mut inputs = smallvec::SmallVec::<[(ThreadSet, Value); 2]>::new();
        for (from, input) in ways.filter(|&(from, _)| is_earlier(from)) {
            let threads = self.known.reach.along(from, block).threads;
            if !threads.is_empty() && (header.is_some() || !data.is_unset(input)) {
                inputs.push((threads, self.read(input, block)));
            }
        }
        if inputs.is_empty() || has_side_entry || assumes_nothing && header.is_some() {
            self.drifts.remove(&join);
            return self.held(join, Spread::Unknown);
        }
        let first = self.merge(join, &inputs, choice);
        if header.is_none() {
            return first;
        }
        let assumed = self.drifts.entry(join).or_insert((first, Drift::NONE));
        assumed.0 = first;
        let drift = assumed.1;
        self.drifted(join, first, drift, Meaning::Drift(join))
    }

    fn merge(&mut self, join: DefId, inputs: &[(ThreadSet, Value)], choice: Spread) -> Value {
        let (mut seen, first) = inputs[0];
        let are_apart = inputs[1..].iter().all(|&(threads, _)| {
            let before = seen;
            seen = seen | threads;
            (before & threads).is_empty()
        });
        if are_apart {
            return inputs[1..].iter().fold(first, |rest, (threads, value)| {
                self.algebra.select_threads(threads, *value, rest)
            });
        }
        let drift = inputs.iter().fold(Drift::NONE, |drift, &(_, other)| {
            drift.allow(self.algebra, first, other, choice)
        });
        if drift == Drift::NONE {
            return first;
        }
        // Only what all the ways have in common says anything of the result.
        let symbols = &self.algebra.symbols;
        let is_shared = |symbol: &Symbol<'m>| {
            inputs
                .iter()
                .all(|&(_, it)| symbols.of(it).any(|(other, _)| other == symbol))
        };
        let shared = Vec::from_iter(
            symbols
                .of(first)
                .map(|(symbol, _)| *symbol)
                .filter(is_shared),
        );
        let base = Value {
            symbols: self
                .algebra
                .symbols
                .filter(first, |it| shared.contains(it))
                .symbols,
            ..first
        };
        let drift = drift.allow(self.algebra, base, first, Spread::Block);
        self.drifted(join, base, drift, Meaning::Choice(join))
    }

    /// `first` plus a symbol of that meaning for the drift.
    fn drifted(&mut self, join: DefId, first: Value, drift: Drift, meaning: Meaning<'m>) -> Value {
        if drift == Drift::NONE {
            return first;
        }
        if self.program.data.bits(join) == 1 {
            return self.held(join, drift.spread.max(self.algebra.spread(first)));
        }
        let meaning = match first {
            Value::ZERO => Meaning::Held(join),
            _ => meaning,
        };
        let symbol = self.algebra.symbols.value(Symbol {
            zeros: drift.zeros,
            ..Symbol::new(meaning, drift.spread)
        });
        self.algebra.add(first, symbol)
    }

    /// Tests what was assumed of a loop against what its back edges bring; true if it was wrong.
    pub(super) fn close_loop(&mut self, index: usize, pass: usize) -> bool {
        let (data, flow) = (&self.program.data, self.program.data.flow());
        let header = flow.loops()[index].header;
        let mut was_wrong = self.known.reach.close_loop(index, self.exits.get(index));
        for join in data.joins(header) {
            let Some(&(first, assumed)) = self.drifts.get(&join) else {
                continue;
            };
            let mut drift = assumed;
            for (&from, &input) in flow.predecessors(header).iter().zip(data.merged(join)) {
                if flow.loop_contains(index, from) {
                    let value = self.read(input, header);
                    drift =
                        drift.allow(self.algebra, first, value, self.known.reach.returns(index));
                }
            }
            // A counter that is halved would lose one bit a pass.
            if pass >= 2 && drift.zeros < assumed.zeros && assumed != Drift::NONE {
                drift.zeros = 0;
            }
            was_wrong |= drift != assumed;
            self.drifts.insert(join, (first, drift));
        }
        was_wrong
    }
}
