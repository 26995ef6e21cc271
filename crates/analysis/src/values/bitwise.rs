//! Masks, shifts and swizzles of values that are only partly known.

use super::{Algebra, Kind, Operation, Spread, Value, VectorId, Width, ones};

/// The most low bits of a uniform number whose every case is tried.
const MAX_CASE_BITS: u8 = 10;

impl Algebra<'_> {
    /// A form of the result that says more than its name would. Constants come sign-extended.
    pub(super) fn bitwise(&mut self, operation: Operation, [a, b, c]: [Value; 3]) -> Option<Value> {
        let width = operation.width;
        if width == Width::PREDICATE {
            return self
                .logic(operation.kind, a, b)
                .or_else(|| self.logic(operation.kind, b, a));
        }
        if self.vectors.exhausted || [a, b, c].iter().all(|input| input.is_known()) {
            return None;
        }
        let is_data = |input: &Value| self.has_data(*input);
        if [a, b].iter().any(is_data)
            && matches!(
                operation.kind,
                Kind::ShiftRight | Kind::Extract | Kind::Insert | Kind::Table(_)
            )
        {
            return None;
        }
        let power = || {
            b.as_constant()
                .filter(|&it| !width.signed && it > 0 && it.count_ones() == 1)
        };
        match operation.kind {
            Kind::And | Kind::Or | Kind::Xor => {
                let either_way = self
                    .with_small(operation, a, b)
                    .or_else(|| self.with_small(operation, b, a));
                either_way
                    .or_else(|| self.low_bits_apart(operation, a, b))
                    .or_else(|| self.by_low_cases(operation, a, b))
                    .or_else(|| self.by_low_cases(operation, b, a))
            }
            Kind::ShiftRight => self.shift_right(width, a, u8::try_from(b.as_constant()?).ok()?),
            Kind::Divide => Some(self.binary(
                width.of(Kind::ShiftRight),
                a,
                i64::from(power()?.ilog2()).into(),
            )),
            Kind::Remainder => Some(self.binary(width.of(Kind::And), a, (power()? - 1).into())),
            Kind::Extract if !width.signed => {
                let (position, length) = (b.as_constant()? & 0xff, c.as_constant()? & 0xff);
                let shifted = self.binary(width.of(Kind::ShiftRight), a, position.into());
                Some(self.binary(width.of(Kind::And), shifted, ones(length as u32).into()))
            }
            Kind::Insert => {
                let field = Value::from(operation.evaluate([-1, 0, c.as_constant()?]));
                let shifted = self.binary(width.of(Kind::ShiftLeft), a, (c.constant & 0xff).into());
                let inserted = self.binary(width.of(Kind::And), shifted, field);
                let kept = self.binary(width.of(Kind::And), b, (!field.constant).into());
                Some(self.add(inserted, kept))
            }
            Kind::Table(table) => Some(self.by_table(width, table, &[a, b, c])),
            _ => None,
        }
    }

    /// Writes `lop3` with `and`, `or` and `xor`. The table's upper half is for the first input set.
    fn by_table(&mut self, width: Width, table: u8, inputs: &[Value]) -> Value {
        let [first, rest @ ..] = inputs else {
            return (-i64::from(table & 1)).into();
        };
        let full = ones(1 << rest.len()) as u8;
        let (clear, set) = (table & full, table >> (1 << rest.len()) & full);
        let otherwise = self.by_table(width, clear, rest);
        if set == full {
            return self.binary(width.of(Kind::Or), *first, otherwise);
        }
        let change = self.by_table(width, clear ^ set, rest);
        let change = self.binary(width.of(Kind::And), *first, change);
        self.binary(width.of(Kind::Xor), otherwise, change)
    }

    fn logic(&mut self, kind: Kind, a: Value, b: Value) -> Option<Value> {
        match (kind, b.as_constant()? & 1) {
            (Kind::And, 0) | (Kind::Or, 1) => Some(b),
            (Kind::Xor, 1) => Some(self.negate(a)),
            _ => Some(a),
        }
    }

    /// Where `b` touches only low bits of `a` that are known or zero.
    fn with_small(&mut self, operation: Operation, a: Value, b: Value) -> Option<Value> {
        let kind = operation.kind;
        match (kind, b.as_constant()) {
            (Kind::And, Some(-1)) | (Kind::Or | Kind::Xor, Some(0)) => return Some(a),
            (Kind::Xor, Some(-1)) => return Some(self.subtract(b, a)),
            (Kind::And, Some(mask))
                if self
                    .range(a)
                    .bits()
                    .is_some_and(|bits| mask.trailing_ones() >= bits.into()) =>
            {
                return Some(a);
            }
            // A mask that clears only known bits.
            (Kind::And, Some(mask))
                if !a.is_known() && mask | ones(self.known_bits(a).into()) == -1 =>
            {
                let low = self.binary(operation, a.known_part(), b);
                return Some(self.add(a.symbolic_part(), low));
            }
            _ => {}
        }
        let bits = self.range(b).bits()?;
        if bits <= self.zeros(a) {
            return Some(if kind == Kind::And {
                Value::ZERO
            } else {
                self.add(a, b)
            });
        }
        if a.is_known() || bits > self.known_bits(a) {
            return None;
        }
        let low = self.binary(operation, a.known_part(), b);
        Some(if kind == Kind::And {
            low
        } else {
            self.add(a.symbolic_part(), low)
        })
    }

    /// Where all that differs between threads lies in low bits that no symbol reaches.
    fn low_bits_apart(&mut self, operation: Operation, a: Value, b: Value) -> Option<Value> {
        let bits = self.known_bits(a).min(self.known_bits(b));
        if bits == 0 || bits >= operation.width.bits {
            return None;
        }
        let high = [a, b].map(|input| self.without_low_bits(input, bits));
        if high == [a, b] || high.iter().any(|input| input.vector != VectorId::ZERO) {
            return None;
        }
        let low = [self.subtract(a, high[0]), self.subtract(b, high[1])];
        let (high, low) = (
            self.binary(operation, high[0], high[1]),
            self.binary(operation, low[0], low[1]),
        );
        Some(self.add(high, low))
    }

    /// Where `b` touches only a few low bits of a uniform number, as in `i ^ %laneid`: those bits
    /// become a symbol of their own, which has few enough cases to try.
    fn by_low_cases(&mut self, operation: Operation, a: Value, b: Value) -> Option<Value> {
        let bits = self.range(b).bits()?;
        let (uniform, mask) = (a.symbolic_part(), ones(bits.into()));
        let varies = self.spread(a).max(self.spread(b)) > Spread::Warp;
        let is_split = self.range(uniform).bits().is_some_and(|it| it <= bits);
        if !varies
            || is_split
            || self.spread(uniform) > Spread::Warp
            || bits.saturating_sub(self.zeros(uniform)) > MAX_CASE_BITS
        {
            return None;
        }
        let and = operation.width.of(Kind::And);
        let low = self.binary(and, uniform, mask.into());
        let low = self.add(low, a.known_part());
        let low = self.as_it_stands(operation, [low, b, Value::ZERO]);
        if operation.kind == Kind::And {
            return Some(low);
        }
        let high = self.binary(and, uniform, (!mask).into());
        Some(self.add(high, low))
    }

    fn shift_right(&mut self, width: Width, value: Value, amount: u8) -> Option<Value> {
        let shift = |algebra: &mut Self, width: Width, part| {
            algebra.binary(width.of(Kind::ShiftRight), part, i64::from(amount).into())
        };
        let range = self.range(value);
        if amount == 0 {
            return Some(value);
        }
        // The sign of an index, which a signed division by a constant starts with.
        let is_sign = amount == width.bits - 1 && range.least >= 0 && self.is_index(width, value);
        if is_sign || range.fits(width) && range.bits().is_some_and(|bits| bits <= amount) {
            return Some(Value::ZERO);
        }
        // The sum of a part whose low bits are zero and a part that stays within them.
        let bits = self.known_bits(value).min(width.bits - 1);
        let high = self.without_low_bits(value, bits);
        if high == value || high.vector != VectorId::ZERO && amount > bits {
            return None;
        }
        if high.vector == VectorId::ZERO {
            let low = self.subtract(value, high);
            let (high, low) = (shift(self, width, high), shift(self, width, low));
            return Some(self.add(high, low));
        }
        self.is_index(width, value).then(|| {
            let (high, low) = (
                shift(self, width, value.symbolic_part()),
                shift(self, Width::S64, value.known_part()),
            );
            self.add(high, low)
        })
    }

    /// Clears low bits that are known.
    pub(super) fn without_low_bits(&mut self, value: Value, bits: u8) -> Value {
        let (known, mask) = (value.known_part(), !ones(bits.into()));
        let range = self.range(known);
        let cleared = match range.least & mask == range.most & mask {
            true => (range.least & mask).into(),
            false if self.zeros(known) >= bits => known,
            false => self.as_it_stands(Width::S64.of(Kind::And), [known, mask.into(), Value::ZERO]),
        };
        self.add(value.symbolic_part(), cleared)
    }
}
