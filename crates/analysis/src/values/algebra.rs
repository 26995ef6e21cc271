//! Arithmetic on values. What is known is computed; what is not keeps as much form as it can.

use super::symbols::Symbols;
use super::vectors::Vectors;
use super::{Kind, Meaning, Operation, Range, Spread, SumId, Symbol, Value, VectorId, Width, ones};
use crate::threads::{BlockShape, ThreadSet, WARP};
use ptx_tree_records::Variable;

/// A longer sum becomes one symbol, which keeps the work on each instruction bounded.
const MAX_TERMS: usize = 12;
/// A larger coefficient or offset is no index: it is meant to wrap, as in a hash.
const LARGEST_INDEX: u64 = 1 << 28;

/// The values of one function, for one shape of block.
pub(crate) struct Algebra<'m> {
    pub vectors: Vectors,
    pub symbols: Symbols<'m>,
    /// `%tid` along each axis.
    pub tid: [Value; 3],
    pub lane: Value,
}

impl<'m> Algebra<'m> {
    pub fn new(shape: BlockShape, instructions: usize) -> Self {
        let mut vectors = Vectors::new(shape, instructions);
        let tid = [("%tid.x", 0), ("%tid.y", 1), ("%tid.z", 2)].map(|(name, axis)| {
            let varies = shape.sizes()[axis] > 1;
            let tabulated =
                varies.then(|| vectors.tabulate(name, |_, thread| shape.tid(thread)[axis].into()));
            tabulated.flatten().unwrap_or_default()
        });
        let lane = vectors
            .tabulate("%laneid", |_, thread| (thread % WARP) as i64)
            .unwrap_or_default();
        Self {
            vectors,
            symbols: Symbols::new(),
            tid,
            lane,
        }
    }

    #[inline]
    pub fn spread(&self, value: Value) -> Spread {
        self.symbols
            .sum(value.symbols)
            .spread
            .max(self.vectors.summary(value.vector).spread)
    }

    /// The low bits that are zero in every thread.
    #[inline]
    pub fn zeros(&self, value: Value) -> u8 {
        let known = self
            .vectors
            .summary(value.vector)
            .zeros
            .min(value.constant.trailing_zeros() as u8);
        known.min(self.known_bits(value))
    }

    /// The low bits that the known part alone decides.
    #[inline]
    pub fn known_bits(&self, value: Value) -> u8 {
        self.symbols.sum(value.symbols).zeros
    }

    #[inline]
    pub fn range(&self, value: Value) -> Range {
        let known = self
            .vectors
            .summary(value.vector)
            .range
            .plus(Range::only(value.constant));
        if value.is_known() {
            known
        } else {
            known.plus(self.symbols.sum(value.symbols).range)
        }
    }

    /// Whether it depends on what each thread has loaded for itself.
    #[inline]
    pub fn has_data(&self, value: Value) -> bool {
        self.symbols.sum(value.symbols).has_data
    }

    /// The variable that an address is an offset from.
    pub fn variable(&self, address: Value) -> Option<Variable<'m>> {
        let mut variables =
            self.symbols
                .of(address)
                .filter_map(|(symbol, factor)| match symbol.meaning {
                    Meaning::Address(variable) => Some((variable, factor)),
                    _ => None,
                });
        let (variable, factor) = variables.next()?;
        (factor == 1 && variables.next().is_none()).then_some(variable)
    }

    /// The same, if the offset is known.
    #[inline]
    pub fn only_variable(&self, address: Value) -> Option<Variable<'m>> {
        self.variable(address)
            .filter(|_| self.symbols.of(address).len() == 1)
    }

    /// How many of a kernel's pointer parameters are in a sum.
    pub fn pointers_in(&self, address: Value) -> usize {
        let is_pointer = |symbol: &Symbol<'_>| {
            matches!(
                symbol.meaning,
                Meaning::Parameter {
                    is_pointer: true,
                    ..
                }
            )
        };
        self.symbols
            .of(address)
            .filter(|(symbol, _)| is_pointer(symbol))
            .count()
    }

    #[inline]
    pub fn binary(&mut self, operation: Operation, a: Value, b: Value) -> Value {
        self.apply(operation, [a, b, Value::ZERO])
    }

    pub fn apply(&mut self, operation: Operation, inputs: [Value; 3]) -> Value {
        if let [Some(a), Some(b), Some(c)] = inputs.map(Value::as_constant) {
            return operation.evaluate([a, b, c]).into();
        }
        let width = operation.width;
        let short = |value: Value| {
            value
                .as_constant()
                .map_or(value, |it| width.shortest(it).into())
        };
        let [a, b, c] = inputs;
        let simplified = match operation.kind {
            Kind::Add => Some(self.add(short(a), short(b))),
            Kind::Subtract => Some(self.subtract(short(a), short(b))),
            Kind::Multiply => self.multiply(short(a), short(b)),
            Kind::ShiftLeft => b.as_constant().map(|amount| match amount as u32 {
                amount if amount < width.bits.into() => self.scale(a, 1 << amount),
                _ => Value::ZERO,
            }),
            Kind::Extend => self.extend(width, a),
            Kind::Less | Kind::Equal => self.compare(operation, a, b),
            Kind::Select => Some(self.select(c, a, b)),
            Kind::Min | Kind::Max => self.compare(width.of(Kind::Less), a, b).and_then(|less| {
                Some(
                    if (less.as_constant()? == 1) == (operation.kind == Kind::Min) {
                        a
                    } else {
                        b
                    },
                )
            }),
            _ => self.bitwise(operation, [short(a), short(b), c]),
        };
        simplified.unwrap_or_else(|| self.as_it_stands(operation, inputs))
    }

    /// Evaluates an operation in each thread if its inputs are known, else names its result.
    pub(super) fn as_it_stands(&mut self, operation: Operation, inputs: [Value; 3]) -> Value {
        let is_known = inputs.iter().all(|input| input.is_known());
        let computed = is_known
            .then(|| self.vectors.apply(operation, inputs))
            .flatten();
        computed.unwrap_or_else(|| {
            let symbol = self.describe(operation, inputs);
            self.symbols.value(symbol)
        })
    }

    fn describe(&self, operation: Operation, inputs: [Value; 3]) -> Symbol<'m> {
        let width = operation.width;
        let [a, b, _] = inputs.map(|input| self.zeros(input));
        let zeros = match operation.kind {
            Kind::And => a.max(b),
            Kind::Multiply => (a + b).min(63),
            Kind::Add
            | Kind::Or
            | Kind::Xor
            | Kind::Min
            | Kind::Max
            | Kind::Select
            | Kind::Remainder => a.min(b),
            Kind::ShiftLeft | Kind::Extend | Kind::Abs => a,
            Kind::ShiftRight => inputs[1].as_constant().map_or(0, |it| {
                a.min(width.bits).saturating_sub(it.clamp(0, 64) as u8)
            }),
            _ => 0,
        };
        let natural = |input: Value| {
            Some(self.range(input)).filter(|range| range.least >= 0 && range.fits(width))
        };
        let (a, b) = (natural(inputs[0]), natural(inputs[1]));
        let smaller = [a, b].into_iter().flatten().map(|range| range.most).min();
        let most = match operation.kind {
            _ if width == Width::PREDICATE && operation.kind != Kind::Select => Some(1),
            Kind::Less | Kind::Equal => Some(1),
            Kind::And => smaller,
            Kind::Min if !width.signed => smaller,
            Kind::Or | Kind::Xor => a
                .zip(b)
                .and_then(|(a, b)| a.hull(b).bits())
                .map(|bits| ones(bits.into())),
            Kind::Remainder if !width.signed || a.is_some() => {
                b.filter(|b| b.least > 0).map(|b| b.most - 1)
            }
            Kind::ShiftRight if !width.signed && width.bits < 64 || a.is_some() => {
                let amount = inputs[1]
                    .as_constant()
                    .filter(|amount| (1..64).contains(amount));
                amount.map(|amount| a.map_or(width.limits().1, |a| a.most) >> amount)
            }
            Kind::Extend if !width.signed && width.bits < 32 => Some(width.limits().1),
            Kind::CountOnes | Kind::LeadingZeros => Some(width.bits.into()),
            _ => None,
        };
        let range = match operation.kind {
            Kind::Select => self.range(inputs[0]).hull(self.range(inputs[1])),
            _ => most.map_or(Range::ANY, Range::up_to),
        };
        let spread = inputs
            .iter()
            .map(|&input| self.spread(input))
            .max()
            .unwrap_or_default();
        Symbol {
            meaning: Meaning::Applied(operation, inputs),
            spread,
            zeros: zeros.min(63),
            range,
        }
    }

    #[inline]
    pub fn add(&mut self, a: Value, b: Value) -> Value {
        match b.as_constant() {
            Some(constant) => a.plus(constant),
            None => self.combine(a, 1, b),
        }
    }

    #[inline]
    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.combine(a, -1, b)
    }

    #[inline]
    pub fn scale(&mut self, value: Value, factor: i64) -> Value {
        self.combine(Value::ZERO, factor, value)
    }

    /// `a + factor * b`
    fn combine(&mut self, a: Value, factor: i64, b: Value) -> Value {
        let symbols = match (a.symbols, factor, b.symbols) {
            (only, _, SumId::EMPTY) | (SumId::EMPTY, 1, only) => only,
            _ => self.symbols.combine(a.symbols, factor, b.symbols),
        };
        let mut vectors = |kind, a: Value, b: Value| {
            Some(
                self.vectors
                    .apply(Width::S64.of(kind), [a, b, Value::ZERO])?
                    .vector_part(),
            )
        };
        let vector = match (a.vector_part(), factor, b.vector_part()) {
            (only, _, Value::ZERO) | (Value::ZERO, 1, only) => Some(only),
            (Value::ZERO, _, b) => vectors(Kind::Multiply, b, factor.into()),
            (a, 1, b) => vectors(Kind::Add, a, b),
            (a, -1, b) if a == b => Some(Value::ZERO),
            (a, -1, b) => vectors(Kind::Subtract, a, b),
            (a, _, b) => {
                vectors(Kind::Multiply, b, factor.into()).and_then(|b| vectors(Kind::Add, a, b))
            }
        };
        match vector.filter(|_| self.symbols.terms(symbols).len() <= MAX_TERMS) {
            Some(vector) => Value { symbols, ..vector }
                .plus(a.constant)
                .plus(b.constant.wrapping_mul(factor)),
            None if factor == 1 => self.as_it_stands(Width::S64.of(Kind::Add), [a, b, Value::ZERO]),
            None => {
                let b = self.as_it_stands(
                    Width::S64.of(Kind::Multiply),
                    [b, factor.into(), Value::ZERO],
                );
                self.add(a, b)
            }
        }
    }

    /// Multiplies out, so that `(256*%ctaid.x + %tid.x) * n` shows what each thread adds.
    fn multiply(&mut self, a: Value, b: Value) -> Option<Value> {
        if let Some((factor, other)) = a
            .as_constant()
            .zip(Some(b))
            .or(b.as_constant().zip(Some(a)))
        {
            return Some(self.scale(other, factor));
        }
        let parts = |value: Value| {
            [value.symbolic_part(), value.vector_part()]
                .into_iter()
                .filter(|&it| it != Value::ZERO)
        };
        let mut sum = self.scale(a, b.constant);
        sum = self.combine(sum, a.constant, Value { constant: 0, ..b });
        for (a, b) in parts(a).flat_map(|a| parts(b).map(move |b| (a, b))) {
            let inputs = if a.is_known() {
                [b, a, Value::ZERO]
            } else {
                [a, b, Value::ZERO]
            };
            let product = self.as_it_stands(Width::S64.of(Kind::Multiply), inputs);
            sum = self.add(sum, product);
        }
        Some(sum)
    }

    /// Whether a value is taken not to wrap: see "What the analysis assumes" in the manual.
    pub(super) fn is_index(&self, width: Width, value: Value) -> bool {
        let known = self.range(value.known_part());
        let numbers = self
            .symbols
            .of(value)
            .map(|(_, factor)| factor)
            .chain([known.least, known.most]);
        let is_small = numbers
            .into_iter()
            .all(|number| number.unsigned_abs() <= LARGEST_INDEX);
        // What is bounded on both sides, as `(n & 3) - 2` is, has no need of assumptions.
        let range = self.range(value);
        let is_open = range.least.unsigned_abs().max(range.most.unsigned_abs()) > LARGEST_INDEX;
        width.bits >= 32 && is_small && is_open
    }

    fn extend(&mut self, width: Width, value: Value) -> Option<Value> {
        (width.bits == 64 || self.range(value).fits(width) || self.is_index(width, value))
            .then_some(value)
    }

    fn compare(&mut self, operation: Operation, a: Value, b: Value) -> Option<Value> {
        let width = operation.width;
        let is_less = operation.kind == Kind::Less;
        if a == b {
            return Some(i64::from(!is_less).into());
        }
        let range = |value: Value| match value.as_constant() {
            Some(constant) => Range::only(width.read(constant)),
            None => self.range(value),
        };
        let (x, y) = (range(a), range(b));
        if x.fits(width) && y.fits(width) {
            match is_less {
                true if x.most < y.least => return Some(1.into()),
                true if x.least >= y.most => return Some(Value::ZERO),
                false if x.most < y.least || y.most < x.least => return Some(Value::ZERO),
                _ => {}
            }
        }
        if a.is_known() && b.is_known() {
            return None;
        }
        let inputs = match a.symbols == b.symbols {
            true if !is_less => [a.known_part(), b.known_part(), Value::ZERO],
            true if self.variable(a).is_some() => {
                return Some(
                    self.binary(
                        Width {
                            signed: true,
                            ..width
                        }
                        .of(Kind::Less),
                        a.known_part(),
                        b.known_part(),
                    ),
                );
            }
            _ => {
                // `256*%ctaid.x + %tid.x < 4096` is the same in every thread.
                let low = self
                    .known_bits(a)
                    .min(self.known_bits(b))
                    .min(width.bits - 1);
                if !is_less
                    || low < WARP.ilog2() as u8
                    || self.zeros(b) < low
                    || a.vector == VectorId::ZERO
                {
                    return None;
                }
                [self.without_low_bits(a, low), b, Value::ZERO]
            }
        };
        Some(match inputs[0].is_known() && inputs[1].is_known() {
            true => self.apply(operation, inputs),
            false => self.as_it_stands(operation, inputs),
        })
    }

    /// What the two have in common stays outside the choice.
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let select = Width::S64.of(Kind::Select);
        match condition.as_constant() {
            Some(constant) => {
                if constant & 1 == 1 {
                    a
                } else {
                    b
                }
            }
            None if a == b => a,
            None if self.has_data(condition) && self.variable(a).is_none() => {
                self.as_it_stands(select, [a, b, condition])
            }
            None if a.symbols == b.symbols && condition.is_known() => {
                let chosen = self.as_it_stands(select, [a.known_part(), b.known_part(), condition]);
                self.add(a.symbolic_part(), chosen)
            }
            None => {
                let shares =
                    |symbol: &Symbol<'m>| self.symbols.of(b).any(|(other, _)| other == symbol);
                let has_common = self.symbols.of(a).any(|(symbol, _)| shares(symbol));
                if !has_common && (a.vector != b.vector || a.vector == VectorId::ZERO) {
                    return self.as_it_stands(select, [a, b, condition]);
                }
                let difference = self.subtract(a, b);
                let chosen = self.as_it_stands(select, [difference, Value::ZERO, condition]);
                self.add(b, chosen)
            }
        }
    }

    /// `a` in these threads, and `b` in the others.
    pub fn select_threads(&mut self, threads: &ThreadSet, a: Value, b: Value) -> Value {
        if a == b {
            return a;
        }
        let unknown = Symbol::new(Meaning::Other(u32::MAX, 0), Spread::Unknown);
        match self.vectors.predicate(threads) {
            Some(condition) => self.select(condition, a, b),
            None => self.symbols.value(unknown),
        }
    }

    /// The opposite of a predicate.
    pub fn negate(&mut self, predicate: Value) -> Value {
        self.subtract(1.into(), predicate)
    }
}
