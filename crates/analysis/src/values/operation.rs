//! What the integer operations make of one thread's numbers.

/// How many bits of a number count, and how they are read. A predicate is one unsigned bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Width {
    pub bits: u8,
    pub signed: bool,
}

impl Width {
    pub const PREDICATE: Self = Self::unsigned(1);
    pub const U32: Self = Self::unsigned(32);
    pub const S64: Self = Self {
        bits: 64,
        signed: true,
    };

    pub const fn unsigned(bits: u8) -> Self {
        Self {
            bits,
            signed: false,
        }
    }

    /// The number that the low bits of `value` stand for.
    #[inline(always)]
    pub fn read(self, value: i64) -> i64 {
        let spare = 64 - u32::from(self.bits);
        match self.signed {
            true => value << spare >> spare,
            false => ((value as u64) << spare >> spare) as i64,
        }
    }

    /// The number nearest to zero with those low bits, so that `0xfffffffc` is -4.
    #[inline(always)]
    pub fn shortest(self, value: i64) -> i64 {
        Self {
            signed: self.bits > 1,
            ..self
        }
        .read(value)
    }

    /// The numbers that read as themselves.
    pub fn limits(self) -> (i64, i64) {
        let top = i64::MAX >> (64 - self.bits);
        match self.signed {
            true => (-top - 1, top),
            false => (0, top.saturating_mul(2).saturating_add(1)),
        }
    }

    pub fn of(self, kind: Kind) -> Operation {
        Operation { kind, width: self }
    }
}

/// A function of up to three numbers, `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    pub kind: Kind,
    pub width: Width,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Add,
    Subtract,
    Multiply,
    MultiplyHigh,
    Divide,
    Remainder,
    Min,
    Max,
    Abs,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    /// Reads `a` at the width, giving all 64 bits.
    Extend,
    Less,
    Equal,
    /// `a` if `c`, else `b`.
    Select,
    /// `bfe`
    Extract,
    /// `bfi`, with the position in the low byte of `c` and the length in the next.
    Insert,
    /// `prmt`
    Permute,
    /// `lop3`
    Table(u8),
    /// `shf`
    Funnel {
        left: bool,
        clamp: bool,
    },
    /// `bmsk`
    Mask {
        clamp: bool,
    },
    CountOnes,
    LeadingZeros,
    Reverse,
    /// `bfind`
    HighestBit {
        as_shift: bool,
    },
    /// A number from 0 to 3 that looks unrelated to `a`: a stand-in for what is loaded from there.
    Scramble,
}

impl Operation {
    #[inline(always)]
    pub fn evaluate(self, [a, b, c]: [i64; 3]) -> i64 {
        let (width, bits) = (self.width, u32::from(self.width.bits));
        let (x, y) = (width.read(a), width.read(b));
        let whole = |value: i64| {
            if width.signed {
                i128::from(value)
            } else {
                i128::from(value as u64)
            }
        };
        let less = if width.signed {
            x < y
        } else {
            (x as u64) < y as u64
        };
        let result = match self.kind {
            Kind::Add => a.wrapping_add(b),
            Kind::Subtract => a.wrapping_sub(b),
            Kind::Multiply => a.wrapping_mul(b),
            Kind::MultiplyHigh => (whole(x).wrapping_mul(whole(y)) >> bits) as i64,
            Kind::Divide => whole(x).checked_div(whole(y)).unwrap_or(-1) as i64,
            Kind::Remainder => whole(x).checked_rem(whole(y)).unwrap_or(-1) as i64,
            Kind::Min => {
                if less {
                    x
                } else {
                    y
                }
            }
            Kind::Max => {
                if less {
                    y
                } else {
                    x
                }
            }
            Kind::Abs => x.wrapping_abs(),
            Kind::And => a & b,
            Kind::Or => a | b,
            Kind::Xor => a ^ b,
            Kind::ShiftLeft => a.unbounded_shl(b as u32),
            Kind::ShiftRight if width.signed => x.unbounded_shr(b as u32),
            Kind::ShiftRight => (x as u64).unbounded_shr(b as u32) as i64,
            Kind::Extend => return x,
            Kind::Less => return less.into(),
            Kind::Equal => return (x == y).into(),
            Kind::Select => return if c & 1 == 1 { a } else { b },
            Kind::Extract => extract(width, x, b as u8, c as u8),
            Kind::Insert => {
                let (position, length) = (u32::from(c as u8), u32::from((c >> 8) as u8));
                let field = ones(length).unbounded_shl(position);
                b & !field | a.unbounded_shl(position) & field
            }
            Kind::Permute => permute(pair(a, b), c),
            Kind::Table(table) => (0..8)
                .filter(|row| table >> row & 1 == 1)
                .fold(0, |any, row| {
                    let pick = |bit: u8, value: i64| if row & bit == 0 { !value } else { value };
                    any | pick(4, a) & pick(2, b) & pick(1, c)
                }),
            Kind::Funnel { left: true, clamp } => (pair(a, b) << amount(c, clamp) >> 32) as i64,
            Kind::Funnel { left: false, clamp } => (pair(a, b) >> amount(c, clamp)) as i64,
            Kind::Mask { clamp } => ones(amount(b, clamp)) << amount(a, clamp),
            Kind::CountOnes => x.count_ones().into(),
            Kind::LeadingZeros => (x.leading_zeros() - (64 - bits)).into(),
            Kind::Reverse => x.reverse_bits() >> (64 - bits),
            Kind::HighestBit { as_shift } => {
                let magnitude = if width.signed && x < 0 { !x } else { x } as u64;
                let place = |bit| if as_shift { bits - 1 - bit } else { bit };
                magnitude
                    .checked_ilog2()
                    .map_or(-1, |bit| place(bit).into())
            }
            Kind::Scramble => ((a as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61 & 3) as i64,
        };
        width.shortest(result)
    }
}

/// The lowest `count` bits.
pub(crate) fn ones(count: u32) -> i64 {
    !(-1i64).unbounded_shl(count)
}

fn pair(low: i64, high: i64) -> u64 {
    u64::from(low as u32) | (high as u64) << 32
}

fn amount(value: i64, clamp: bool) -> u32 {
    if clamp {
        (value as u32).min(32)
    } else {
        value as u32 % 32
    }
}

/// `value` is already extended, so a field that runs past its top is filled as it must be.
fn extract(width: Width, value: i64, position: u8, length: u8) -> i64 {
    let shifted = match width.signed {
        true => value.unbounded_shr(position.into()),
        false => (value as u64).unbounded_shr(position.into()) as i64,
    };
    match length {
        0 => 0,
        _ => Width {
            bits: length.min(64),
            ..width
        }
        .read(shifted),
    }
}

fn permute(bytes: u64, selectors: i64) -> i64 {
    let picked = std::array::from_fn(|place| {
        let selector = selectors >> (4 * place);
        let byte = bytes.to_le_bytes()[selector as usize % 8];
        if selector & 8 == 0 {
            byte
        } else {
            (byte as i8 >> 7) as u8
        }
    });
    u32::from_le_bytes(picked).into()
}
