//! Numbers that are not known, what is known about them, and their sums.

use super::{Operation, Range, Spread, Value};
use crate::data::DefId;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use ptx_isa_table::SpecialRegister;
use ptx_tree_records::{Axis, Variable};
use smallvec::SmallVec;
use std::hash::BuildHasher;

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
pub(super) type Terms = SmallVec<[Term; 8]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SumId(u32);

impl SumId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub spread: Spread,
    pub zeros: u8,
    /// Whether it has data of each thread's own. Compilers do not compute the same from that
    /// twice, so a result is not worth looking up.
    pub has_data: bool,
    pub range: Range,
    /// Its part of `Symbols::terms`.
    start: u32,
    end: u32,
}

pub(crate) struct Symbols<'m> {
    /// Each with the sum that is it alone.
    symbols: Vec<(Symbol<'m>, SumId)>,
    sums: Vec<Sum>,
    terms: Vec<Term>,
    /// Each entry has its hash, so that growing reads nothing else.
    symbol_index: HashTable<(u32, u32)>,
    sum_index: HashTable<(SumId, u32)>,
    hasher: FixedState,
    addresses: HashMap<Variable<'m>, Value>,
}

impl<'m> Symbols<'m> {
    pub fn new() -> Self {
        let mut symbols = Self {
            symbols: Vec::new(),
            sums: Vec::new(),
            terms: Vec::new(),
            symbol_index: HashTable::with_capacity(64),
            sum_index: HashTable::with_capacity(256),
            hasher: FixedState::default(),
            addresses: HashMap::default(),
        };
        symbols.push_sum(&[]);
        symbols
    }

    /// Makes room for the values of a pass over this many instructions.
    pub fn reserve(&mut self, instructions: usize) {
        self.symbols.reserve(instructions / 2);
        self.sums.reserve(instructions);
        self.terms.reserve(2 * instructions);
    }

    pub fn value(&mut self, symbol: Symbol<'m>) -> Value {
        let has_data = match symbol.meaning {
            Meaning::Held(_) => symbol.spread == Spread::Thread,
            Meaning::Applied(_, inputs) => inputs.iter().any(|it| self.sum(it.symbols).has_data),
            _ => false,
        };
        let number = self.symbols.len() as u32;
        if !has_data {
            let hash = self.hasher.hash_one(symbol.meaning);
            let is_equal = |known: u32| self.symbols[known as usize].0 == symbol;
            let known = find_or_add(&mut self.symbol_index, hash, is_equal, number);
            if known != number {
                return self.of_term((known, 1));
            }
        }
        let symbols = SumId(self.sums.len() as u32);
        self.symbols.push((symbol, symbols));
        let (
            start,
            Symbol {
                spread,
                zeros,
                range,
                ..
            },
        ) = (self.terms.len() as u32, symbol);
        self.terms.push((number, 1));
        self.sums.push(Sum {
            spread,
            zeros,
            has_data,
            range,
            start,
            end: start + 1,
        });
        Value {
            symbols,
            ..Value::ZERO
        }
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
            symbols: self.intern(&[term]),
            ..Value::ZERO
        }
    }

    #[inline]
    pub(super) fn symbol(&self, number: u32) -> &Symbol<'m> {
        &self.symbols[number as usize].0
    }

    #[inline]
    pub(super) fn sum(&self, sum: SumId) -> &Sum {
        &self.sums[sum.0 as usize]
    }

    #[inline]
    pub(super) fn terms(&self, sum: SumId) -> &[Term] {
        let Sum { start, end, .. } = *self.sum(sum);
        &self.terms[start as usize..end as usize]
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
            symbols: self.intern(&Terms::from_iter(terms.copied())),
            ..Value::ZERO
        }
    }

    /// `left + factor * right`
    pub(super) fn combine(&mut self, left: SumId, factor: i64, right: SumId) -> SumId {
        let (mut terms, mut rest) = (Terms::new(), self.terms(left));
        for &(number, coefficient) in self.terms(right) {
            let mut sum = coefficient.wrapping_mul(factor);
            while let Some((&first, later)) =
                rest.split_first().filter(|(first, _)| first.0 <= number)
            {
                if first.0 == number {
                    sum = sum.wrapping_add(first.1)
                } else {
                    terms.push(first)
                }
                rest = later;
            }
            if sum != 0 {
                terms.push((number, sum));
            }
        }
        rest.iter().for_each(|&term| terms.push(term));
        self.intern(&terms)
    }

    fn intern(&mut self, terms: &[Term]) -> SumId {
        match *terms {
            [] => return SumId::EMPTY,
            [(number, 1)] => return self.symbols[number as usize].1,
            _ => {}
        }
        let is_equal = |sum: SumId| {
            let Sum { start, end, .. } = self.sums[sum.0 as usize];
            self.terms[start as usize..end as usize] == *terms
        };
        let (hash, next) = (self.hasher.hash_one(terms), SumId(self.sums.len() as u32));
        let known = find_or_add(&mut self.sum_index, hash, is_equal, next);
        if known == next {
            self.push_sum(terms);
        }
        known
    }

    fn push_sum(&mut self, terms: &[Term]) {
        let start = self.terms.len() as u32;
        let end = start + terms.len() as u32;
        let mut sum = Sum {
            spread: Spread::Block,
            zeros: 64,
            has_data: false,
            range: Range::only(0),
            start,
            end,
        };
        for &(number, factor) in terms {
            let alone = self.sum(self.symbols[number as usize].1);
            sum.spread = sum.spread.max(alone.spread);
            sum.zeros = sum.zeros.min(alone.zeros + factor.trailing_zeros() as u8);
            sum.has_data |= alone.has_data;
            sum.range = sum.range.plus(alone.range.times(factor));
        }
        self.terms.extend(terms);
        self.sums.push(sum);
    }
}

/// The entry that `is_equal`, or else `new`.
#[inline]
fn find_or_add<T: Copy>(
    index: &mut HashTable<(T, u32)>,
    hash: u64,
    is_equal: impl Fn(T) -> bool,
    new: T,
) -> T {
    // The table uses both ends of a hash.
    let (short, long) = (hash as u32, |it: u32| {
        u64::from(it) << u32::BITS | u64::from(it)
    });
    let entry = index.entry(long(short), |&(it, _)| is_equal(it), |&(_, it)| long(it));
    entry.or_insert((new, short)).get().0
}
