//! Splits a value that is not known into cases that are.

use super::{Algebra, Kind, Meaning, Spread, Value};
use crate::threads::ThreadSet;

const MAX_CASES: usize = 1024;
/// A case takes about as long as this many of a vector's numbers.
const CASE_COST: usize = 128;
/// How many operations deep a symbol is looked into.
const MAX_DEPTH: u32 = 5;

/// What a predicate may be.
#[derive(Clone, Copy)]
pub(crate) struct Outcomes {
    /// The threads in which it may be false, and true.
    pub threads: [ThreadSet; 2],
    /// Whether that outcome picks threads by a number that is not known, as `%tid.x == n` does.
    pub picks: [bool; 2],
}

impl Algebra<'_> {
    /// Values that are known but for an offset that each warp shares. In every warp, `value` is
    /// one of them.
    pub fn cases(&mut self, value: Value) -> Option<Vec<Value>> {
        if self.has_data(value) {
            return None;
        }
        let (mut done, mut pending) = (Vec::new(), vec![(value, MAX_CASES)]);
        while let Some((value, allowed)) = pending.pop() {
            if self.spread(value.symbolic_part()) <= Spread::Warp {
                done.push(value);
                continue;
            }
            let number = self.selector(value, true, MAX_DEPTH)?;
            let symbol = *self.symbols.symbol(number);
            let steps = symbol.range.least >> symbol.zeros..=symbol.range.most >> symbol.zeros;
            let count = steps.end().abs_diff(*steps.start()).checked_add(1)?;
            self.vectors
                .spend(CASE_COST * count.min(MAX_CASES as u64) as usize)
                .then_some(())?;
            let each =
                Some(allowed / usize::try_from(count).ok()?.max(2)).filter(|&each| each > 0)?;
            for step in steps {
                pending.push((
                    self.substitute(value, number, step << symbol.zeros, MAX_DEPTH),
                    each,
                ));
            }
        }
        Some(done)
    }

    /// A uniform symbol inside those that vary, if they are all made of such and of known numbers.
    fn selector(&self, value: Value, is_whole: bool, depth: u32) -> Option<u32> {
        let mut found = None;
        for &(number, _) in self.symbols.terms(value.symbols) {
            let symbol = self.symbols.symbol(number);
            match symbol.meaning {
                _ if symbol.spread <= Spread::Warp => {
                    found = found.or((!is_whole).then_some(number))
                }
                Meaning::Applied(_, inputs) if depth > 0 => {
                    for input in inputs.into_iter().filter(|input| !input.is_known()) {
                        found = found.or(Some(self.selector(input, false, depth - 1)?));
                    }
                }
                _ => return None,
            }
        }
        found
    }

    fn substitute(&mut self, value: Value, selector: u32, with: i64, depth: u32) -> Value {
        let mut sum = value.known_part();
        for (number, factor) in self.symbols.terms(value.symbols).to_vec() {
            let symbol = *self.symbols.symbol(number);
            let replaced = match symbol.meaning {
                _ if number == selector => with.into(),
                Meaning::Applied(operation, inputs)
                    if symbol.spread > Spread::Warp && depth > 0 =>
                {
                    let inputs =
                        inputs.map(|input| self.substitute(input, selector, with, depth - 1));
                    self.apply(operation, inputs)
                }
                _ => self.symbols.of_term((number, 1)),
            };
            let term = self.scale(replaced, factor);
            sum = self.add(sum, term);
        }
        sum
    }

    /// Known numbers that differ within a warp, of which `value` holds a uniform but unknown multiple.
    pub fn scaled_part(&self, value: Value) -> Option<Value> {
        self.symbols
            .of(value)
            .find_map(|(symbol, _)| match symbol.meaning {
                Meaning::Applied(operation, [factor, vector, _])
                    if operation.kind == Kind::Multiply =>
                {
                    let is_scaled = self.spread(factor) <= Spread::Warp
                        && vector.is_known()
                        && self.spread(vector) == Spread::Thread;
                    is_scaled.then_some(vector)
                }
                _ => None,
            })
    }

    pub fn outcomes(&mut self, predicate: Value) -> Outcomes {
        self.outcomes_within(predicate, MAX_DEPTH)
    }

    fn outcomes_within(&mut self, predicate: Value, depth: u32) -> Outcomes {
        let all = self.vectors.all;
        if predicate.is_known() {
            let holds = self.vectors.threads_where(predicate);
            return Outcomes {
                threads: [all - holds, holds],
                picks: [false; 2],
            };
        }
        let mut outcomes = Outcomes {
            threads: [all; 2],
            picks: [false; 2],
        };
        let &[(number, factor)] = self.symbols.terms(predicate.symbols) else {
            return outcomes;
        };
        let symbol = *self.symbols.symbol(number);
        let (Meaning::Applied(operation, [a, b, _]), (Some(0), 1) | (Some(1), -1)) = (
            symbol.meaning,
            (predicate.known_part().as_constant(), factor),
        ) else {
            return outcomes;
        };
        match operation.kind {
            Kind::Equal if symbol.spread > Spread::Warp => {
                let is_loaded = |value| {
                    self.symbols
                        .of(value)
                        .any(|(it, _)| matches!(it.meaning, Meaning::Held(_)))
                };
                outcomes.picks[1] = !is_loaded(a) && !is_loaded(b)
                    || self.spread(a.known_part()).max(self.spread(b.known_part())) > Spread::Warp;
            }
            Kind::And | Kind::Or if depth > 0 && operation.width.bits == 1 => {
                let [a, b] = [a, b].map(|input| self.outcomes_within(input, depth - 1));
                let both = usize::from(operation.kind == Kind::And);
                outcomes.threads[both] = a.threads[both] & b.threads[both];
                outcomes.picks[both] = a.picks[both] || b.picks[both];
                outcomes.threads[1 - both] = a.threads[1 - both] | b.threads[1 - both];
                outcomes.picks[1 - both] = a.picks[1 - both] || b.picks[1 - both];
            }
            _ => {}
        }
        if factor == -1 {
            outcomes.threads.reverse();
            outcomes.picks.reverse();
        }
        outcomes
    }
}
