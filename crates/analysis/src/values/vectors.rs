//! A number for each thread. Equal vectors are stored once, and each result is computed once.

use super::{Kind, Operation, Range, Spread, Value};
use crate::threads::{BlockShape, ThreadSet, WARP};
use foldhash::HashMap;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// The numbers that any function may store, and those for each of its instructions.
const ROOM: usize = 1 << 22;
const ROOM_PER_INSTRUCTION: usize = 32;
/// Most results are vectors that are stored already.
const COMPUTED_PER_STORED: usize = 32;

/// A vector whose first number is 0, so that adding a constant makes no new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct VectorId(u32);

impl VectorId {
    pub const ZERO: Self = Self(0);
}

/// How a vector was first computed, for printing.
#[derive(Clone, Copy)]
pub(super) enum Derivation {
    /// The operation gave the vector plus this number.
    Applied(Operation, [Value; 3], i64),
    /// The same, for what has a name.
    Named(&'static str, i64),
}

#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub range: Range,
    /// The low bits that are zero in every number.
    pub zeros: u8,
    pub spread: Spread,
    pub derivation: Derivation,
    hash: u64,
}

pub(crate) struct Vectors {
    pub shape: BlockShape,
    pub all: ThreadSet,
    threads: usize,
    numbers: Vec<i64>,
    summaries: Vec<Summary>,
    index: HashTable<VectorId>,
    hasher: foldhash::fast::FixedState,
    results: HashMap<(Operation, [Value; 3]), Value>,
    sets: HashMap<Value, ThreadSet>,
    predicates: HashMap<ThreadSet, Value>,
    scratch: Vec<i64>,
    /// How many more numbers may be computed, and stored.
    allowance: usize,
    room: usize,
    /// Whether a result was left unknown for want of either.
    pub exhausted: bool,
}

impl Vectors {
    pub fn new(shape: BlockShape, instructions: usize) -> Self {
        let room = ROOM + ROOM_PER_INSTRUCTION * instructions;
        let mut vectors = Self {
            shape,
            all: ThreadSet::first(shape.threads()),
            threads: shape.threads(),
            numbers: Vec::with_capacity(64 * shape.threads()),
            summaries: Vec::new(),
            index: HashTable::new(),
            hasher: Default::default(),
            results: HashMap::with_capacity_and_hasher(
                (instructions / 8).min(1 << 10),
                Default::default(),
            ),
            sets: HashMap::default(),
            predicates: HashMap::default(),
            scratch: vec![0; shape.threads()],
            allowance: COMPUTED_PER_STORED * room,
            room,
            exhausted: false,
        };
        vectors.tabulate("0", |_, _| 0);
        vectors
    }

    #[inline]
    pub fn get(&self, vector: VectorId) -> &[i64] {
        &self.numbers[vector.0 as usize * self.threads..][..self.threads]
    }

    /// One thread's number, less the symbols.
    #[inline]
    pub fn at(&self, value: Value, thread: usize) -> i64 {
        value.constant.wrapping_add(self.get(value.vector)[thread])
    }

    #[inline]
    pub(super) fn summary(&self, vector: VectorId) -> &Summary {
        &self.summaries[vector.0 as usize]
    }

    /// Whether anything computed so far tells warps apart, as `%tid.x / 32` does.
    pub fn tell_warps_apart(&self) -> bool {
        self.summaries
            .iter()
            .any(|it| it.spread == Spread::Warp && matches!(it.derivation, Derivation::Applied(..)))
    }

    /// The value that has `number(thread)` for each thread.
    pub fn tabulate(
        &mut self,
        name: &'static str,
        number: impl Fn(&Self, usize) -> i64,
    ) -> Option<Value> {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch
            .iter_mut()
            .enumerate()
            .for_each(|(thread, it)| *it = number(self, thread));
        self.scratch = scratch;
        self.intern(|first| Derivation::Named(name, first))
    }

    /// Applies an operation to values without symbols.
    pub fn apply(&mut self, operation: Operation, inputs: [Value; 3]) -> Option<Value> {
        if let Some(&result) = self.results.get(&(operation, inputs)) {
            return Some(result);
        }
        if self.exhausted {
            return None;
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        let [a, b, c] = inputs.map(|input| self.get(input.vector));
        let numbers = scratch.iter_mut().zip(a).zip(b).zip(c);
        // A loop for each common kind, so that none chooses again for every thread.
        macro_rules! by_kind {
            ($($kind:ident)*) => {
                match operation.kind {
                    $(Kind::$kind => by_kind!(@each operation.width.of(Kind::$kind)),)*
                    _ => by_kind!(@each operation),
                }
            };
            (@each $operation:expr) => {
                for (((result, a), b), c) in numbers {
                    let whole = |place: usize, part: &i64| inputs[place].constant.wrapping_add(*part);
                    *result = $operation.evaluate([whole(0, a), whole(1, b), whole(2, c)]);
                }
            };
        }
        by_kind!(Add Subtract Multiply And Or Xor ShiftLeft ShiftRight Extend Less Equal Select Min Max);
        self.scratch = scratch;
        let result = self.intern(|first| Derivation::Applied(operation, inputs, first))?;
        self.results.insert((operation, inputs), result);
        Some(result)
    }

    /// The threads in which a predicate without symbols is true.
    #[inline]
    pub fn threads_where(&mut self, predicate: Value) -> ThreadSet {
        if let Some(constant) = predicate.as_constant() {
            return if constant & 1 == 1 {
                self.all
            } else {
                ThreadSet::EMPTY
            };
        }
        if let Some(&set) = self.sets.get(&predicate) {
            return set;
        }
        let mut set = ThreadSet::EMPTY;
        for (lanes, warp) in set
            .0
            .iter_mut()
            .zip(self.get(predicate.vector).chunks(WARP))
        {
            let bit = |&part: &i64| (part ^ predicate.constant) as u32 & 1;
            *lanes = warp
                .iter()
                .rev()
                .fold(0, |lanes, part| lanes << 1 | bit(part));
        }
        self.sets.insert(predicate, set);
        set
    }

    /// The predicate that is true in these threads.
    pub fn predicate(&mut self, threads: &ThreadSet) -> Option<Value> {
        if let Some(&predicate) = self.predicates.get(threads) {
            return Some(predicate);
        }
        let predicate = self.tabulate("path(%tid)", |_, thread| threads.contains(thread).into())?;
        self.predicates.insert(*threads, predicate);
        Some(predicate)
    }

    /// Counts work as that of computing so many numbers. False if there is none left.
    pub fn spend(&mut self, numbers: usize) -> bool {
        self.allowance = self.allowance.saturating_sub(numbers);
        self.exhausted |= self.allowance == 0 || self.numbers.len() > self.room;
        !self.exhausted
    }

    /// Stores what is in `scratch`.
    fn intern(&mut self, derivation: impl FnOnce(i64) -> Derivation) -> Option<Value> {
        if !self.spend(self.threads) {
            return None;
        }
        let constant = self.scratch[0];
        self.scratch
            .iter_mut()
            .for_each(|number| *number = number.wrapping_sub(constant));
        let hash = self.hasher.hash_one(&self.scratch);
        let known = self
            .index
            .find(hash, |&vector| self.get(vector) == self.scratch);
        let vector = known.copied().unwrap_or_else(|| {
            let vector = VectorId(self.summaries.len() as u32);
            self.summaries
                .push(summarize(&self.scratch, derivation(constant), hash));
            self.numbers.extend(&self.scratch);
            self.index.insert_unique(hash, vector, |vector| {
                self.summaries[vector.0 as usize].hash
            });
            vector
        });
        Some(Value {
            vector,
            ..Value::from(constant)
        })
    }
}

fn summarize(numbers: &[i64], derivation: Derivation, hash: u64) -> Summary {
    let (mut least, mut most, mut any) = (0, 0, 0);
    for &number in numbers {
        (least, most, any) = (number.min(least), number.max(most), any | number);
    }
    let spread = match numbers
        .chunks(WARP)
        .all(|warp| warp.iter().all(|&it| it == warp[0]))
    {
        true if any == 0 => Spread::Block,
        true => Spread::Warp,
        false => Spread::Thread,
    };
    Summary {
        range: Range { least, most },
        zeros: any.trailing_zeros() as u8,
        spread,
        derivation,
        hash,
    }
}
