//! Numbers that are not known, what is known about them, and their sums.

use super::{Operation, Range, Spread, Value};
use crate::data::DefId;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use ptx_isa_table::SpecialRegister;
use ptx_tree_records::{Axis, Variable};
use smallvec::{SmallVec, smallvec};

/// What a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning<'m> {
    /// Where a variable is.
    Address(Variable<'m>),
    /// What a kernel's parameter holds at an offset.
    Parameter {
        variable: Variable<'m>,
        offset: i64,
        bits: u8,
        is_pointer: bool,
    },
    Special(SpecialRegister, Option<Axis>),
    /// A result that no rule simplifies.
    Applied(Operation, [Value; 3]),
    /// What a definition holds: a load, or what is not modelled.
    Held(DefId),
    /// How far a loop has moved a join from its first value.
    Drift(DefId),
    /// What a join has that its ways in do not share.
    Choice(DefId),
    /// The part of a definition that depends on the trip in which a thread left its loop.
    Leftover(DefId),
    /// An operand that has no value here, by its instruction and its place there.
    Other(u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol<'m> {
    pub meaning: Meaning<'m>,
    pub spread: Spread,
    /// Its low bits that are zero.
    pub zeros: u8,
    pub range: Range,
}

impl<'m> Symbol<'m> {
    pub fn new(meaning: Meaning<'m>, spread: Spread) -> Self {
        Self {
            meaning,
            spread,
            zeros: 0,
            range: Range::ANY,
        }
    }

    /// Whether it has one value for as long as the kernel runs.
    pub fn is_fixed(&self) -> bool {
        matches!(
            self.meaning,
            Meaning::Address(_) | Meaning::Parameter { .. } | Meaning::Special(..)
        )
    }
}

/// A symbol's number, and its coefficient.
pub(super) type Term = (u32, i64);
pub(super) type Terms = SmallVec<[Term; 4]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SumId(u32);

impl SumId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub spread: Spread,
    pub zeros: u8,
    pub range: Range,
}

pub(crate) struct Symbols<'m> {
    symbols: IndexSet<Symbol<'m>, FixedState>,
    sums: IndexMap<Terms, Sum, FixedState>,
    addresses: HashMap<Variable<'m>, Value>,
}

impl<'m> Symbols<'m> {
    pub fn new() -> Self {
        let mut symbols = Self {
            symbols: IndexSet::default(),
            sums: IndexMap::default(),
            addresses: HashMap::default(),
        };
        symbols.intern(Terms::new());
        symbols
    }

    pub fn value(&mut self, symbol: Symbol<'m>) -> Value {
        let number = self.symbols.insert_full(symbol).0 as u32;
        self.of_term((number, 1))
    }

    /// Where a variable is.
    pub fn address(&mut self, variable: Variable<'m>) -> Value {
        self.addresses.get(&variable).copied().unwrap_or_else(|| {
            let zeros = variable.align().trailing_zeros() as u8;
            let address = self.value(Symbol {
                zeros,
                ..Symbol::new(Meaning::Address(variable), Spread::Block)
            });
            self.addresses.insert(variable, address);
            address
        })
    }

    pub(super) fn of_term(&mut self, term: Term) -> Value {
        Value {
            symbols: self.intern(smallvec![term]),
            ..Value::ZERO
        }
    }

    #[inline]
    pub(super) fn symbol(&self, number: u32) -> &Symbol<'m> {
        &self.symbols[number as usize]
    }

    #[inline]
    pub(super) fn sum(&self, sum: SumId) -> &Sum {
        &self.sums[sum.0 as usize]
    }

    #[inline]
    pub(super) fn terms(&self, sum: SumId) -> &[Term] {
        self.sums
            .get_index(sum.0 as usize)
            .map_or(&[], |(terms, _)| terms)
    }

    /// The symbols of a value, each with its coefficient.
    #[inline]
    pub fn of(&self, value: Value) -> impl ExactSizeIterator<Item = (&Symbol<'m>, i64)> + Clone {
        self.terms(value.symbols)
            .iter()
            .map(|&(number, factor)| (self.symbol(number), factor))
    }

    /// The terms of a value whose symbols pass a test.
    pub fn filter(&mut self, value: Value, keeps: impl Fn(&Symbol<'m>) -> bool) -> Value {
        let terms = self
            .terms(value.symbols)
            .iter()
            .filter(|term| keeps(self.symbol(term.0)));
        Value {
            symbols: self.intern(terms.copied().collect()),
            ..Value::ZERO
        }
    }

    /// `left + factor * right`
    pub(super) fn combine(&mut self, left: SumId, factor: i64, right: SumId) -> SumId {
        let mut terms = Terms::from_slice(self.terms(left));
        for &(number, coefficient) in self.terms(right) {
            let added = coefficient.wrapping_mul(factor);
            match terms.binary_search_by_key(&number, |term| term.0) {
                Ok(place) => terms[place].1 = terms[place].1.wrapping_add(added),
                Err(place) => terms.insert(place, (number, added)),
            }
        }
        terms.retain(|term| term.1 != 0);
        self.intern(terms)
    }

    fn intern(&mut self, terms: Terms) -> SumId {
        let entry = self.sums.entry(terms);
        let id = SumId(entry.index() as u32);
        entry.or_insert_with_key(|terms| {
            let empty = Sum {
                spread: Spread::Block,
                zeros: 64,
                range: Range::only(0),
            };
            terms.iter().fold(empty, |sum, &(number, factor)| {
                let symbol = &self.symbols[number as usize];
                Sum {
                    spread: sum.spread.max(symbol.spread),
                    zeros: sum.zeros.min(symbol.zeros + factor.trailing_zeros() as u8),
                    range: sum.range.plus(symbol.range.times(factor)),
                }
            })
        });
        id
    }
}
