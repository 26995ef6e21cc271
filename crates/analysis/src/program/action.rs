//! What an instruction computes, in the terms of the algebra.

use super::shuffle::{LANE, Shuffle};
use crate::values::{Algebra, Kind, Operation, Spread, Value, Width};
use ptx_isa_table::effect::Access;
use ptx_isa_table::{Comparison, Decoded, Family, Opcode, Type, TypeClass};
use smallvec::{SmallVec, smallvec};

pub(crate) type Scalars = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Each output is its input. An address keeps its value in every state space.
    Copy(Width),
    Apply(Operation),
    /// Subtracts the input from a constant: `not` and `neg`.
    From(i64, Width),
    /// `mul` and `mad`, with factors read at the first width.
    Product(Width, Operation),
    Convert {
        from: Width,
        to: Width,
    },
    Compare(Test),
    Insert(Width),
    Pack(Width),
    Unpack(Width),
    Shuffle(Shuffle),
    Elect,
    /// Compares floats.
    FloatTest,
    /// Some other function of the thread's own inputs.
    Pure,
    /// One result for the lanes that its last input names.
    Vote,
    Load,
    Store,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Test {
    pub operation: Operation,
    swapped: bool,
    negated: bool,
    /// How a third input joins the result.
    pub joined: Option<Kind>,
}

/// How a type's bits are read, if it is a whole number or a predicate.
pub(crate) fn integer_width(ty: Type) -> Option<Width> {
    let is_whole = ty.is_integer() || matches!(ty.class(), TypeClass::Bits | TypeClass::Predicate);
    let is_scalar = !ty.name().contains('x') && ty.bits() <= 64;
    (is_whole && is_scalar).then(|| Width {
        bits: ty.bits() as u8,
        signed: ty.class() == TypeClass::Signed,
    })
}

impl Action {
    pub fn of(instruction: &Decoded, inputs: usize, outputs: usize) -> Self {
        use Family::{Comparison, Convert, Float, Half, Integer, Logic, MixedPrecision, Video};
        let modelled = instruction
            .form()
            .and_then(|_| Self::modelled(instruction, inputs, outputs));
        modelled.unwrap_or_else(|| match (instruction.opcode(), instruction.family()) {
            (Opcode::Ld | Opcode::Ldu, _) => Self::Load,
            (Opcode::St, _)
                if instruction.access() == Some(Access::Store)
                    && instruction.asynchrony().is_none() =>
            {
                Self::Store
            }
            (Opcode::Setp, _) => Self::FloatTest,
            (Opcode::Vote | Opcode::Redux, _) if inputs == 2 => Self::Vote,
            (Opcode::Activemask, _) => Self::Vote,
            (Opcode::Mov | Opcode::Prmt | Opcode::Isspacep, _) => Self::Pure,
            (_, Integer | Logic | Float | Half | MixedPrecision | Comparison | Convert | Video) => {
                Self::Pure
            }
            _ => Self::Other,
        })
    }

    fn modelled(instruction: &Decoded, inputs: usize, outputs: usize) -> Option<Self> {
        let has = |modifier| instruction.has(modifier);
        let ty = *instruction.types().last().unwrap_or(&Type::B32);
        let bits = |count: usize| {
            Some(Width::unsigned(ty.bits().checked_div(count as u32)? as u8))
                .filter(|it| (1..=64).contains(&it.bits) && ty.bits() <= 64)
        };
        match instruction.opcode() {
            Opcode::Mov | Opcode::Cvta if inputs == outputs => return bits(1).map(Self::Copy),
            Opcode::Mov if instruction.vector().is_some() => return Some(Self::Other),
            Opcode::Mov if outputs == 1 => return bits(inputs).map(Self::Pack),
            Opcode::Mov => return bits(outputs).map(Self::Unpack),
            Opcode::Selp => return Some(Self::Apply(bits(1)?.of(Kind::Select))),
            _ if has(".sat")
                || has(".relu")
                || instruction
                    .carry()
                    .is_some_and(|it| it != ptx_isa_table::Role::Write) =>
            {
                return None;
            }
            _ => {}
        }
        let width = integer_width(ty)?;
        let clamp = has(".clamp");
        let kind = match instruction.opcode() {
            Opcode::Add => Kind::Add,
            Opcode::Sub => Kind::Subtract,
            Opcode::Div => Kind::Divide,
            Opcode::Rem => Kind::Remainder,
            Opcode::Min => Kind::Min,
            Opcode::Max => Kind::Max,
            Opcode::Abs => Kind::Abs,
            Opcode::And => Kind::And,
            Opcode::Or => Kind::Or,
            Opcode::Xor => Kind::Xor,
            Opcode::Shl => Kind::ShiftLeft,
            Opcode::Shr => Kind::ShiftRight,
            Opcode::Cnot => Kind::Equal,
            Opcode::Bfe => Kind::Extract,
            Opcode::Prmt if instruction.modifiers().len() == 1 => Kind::Permute,
            Opcode::Lop3 if outputs == 1 => Kind::Table(0),
            Opcode::Shf => Kind::Funnel {
                left: has(".l"),
                clamp,
            },
            Opcode::Bmsk => Kind::Mask { clamp },
            Opcode::Popc => Kind::CountOnes,
            Opcode::Clz => Kind::LeadingZeros,
            Opcode::Brev => Kind::Reverse,
            Opcode::Bfind => Kind::HighestBit {
                as_shift: has(".shiftamt"),
            },
            Opcode::Bfi => return Some(Self::Insert(width)),
            Opcode::Not => return Some(Self::From(width.shortest(-1), width)),
            Opcode::Neg => return Some(Self::From(0, width)),
            Opcode::Mul24 | Opcode::Mad24 if has(".lo") => {
                return Some(Self::Product(
                    Width { bits: 24, ..width },
                    width.of(Kind::Multiply),
                ));
            }
            Opcode::Mul | Opcode::Mad => {
                let result = Width {
                    bits: width.bits << u8::from(has(".wide")),
                    ..width
                };
                let kind = if has(".hi") {
                    Kind::MultiplyHigh
                } else {
                    Kind::Multiply
                };
                return (result.bits <= 64).then_some(Self::Product(width, result.of(kind)));
            }
            Opcode::Cvt if inputs == 1 => {
                return Some(Self::Convert {
                    from: width,
                    to: integer_width(instruction.types()[0])?,
                });
            }
            Opcode::Setp => return Test::of(instruction, width).map(Self::Compare),
            Opcode::Elect => return Some(Self::Elect),
            Opcode::Shfl => {
                let modes = [
                    (".up", Shuffle::Up),
                    (".down", Shuffle::Down),
                    (".bfly", Shuffle::Butterfly),
                ];
                let mode = modes.into_iter().find(|(name, _)| has(name));
                return Some(Self::Shuffle(mode.map_or(Shuffle::Index, |(_, mode)| mode)));
            }
            _ => return None,
        };
        Some(Self::Apply(width.of(kind)))
    }

    /// Whether each thread's results follow from its own inputs alone.
    #[inline]
    pub fn is_pure(self) -> bool {
        !matches!(
            self,
            Self::Shuffle(_) | Self::Elect | Self::Vote | Self::Load | Self::Store | Self::Other
        )
    }

    /// The first `outputs` results, or as many of the first as are modelled.
    #[inline]
    pub fn compute(self, algebra: &mut Algebra<'_>, inputs: &[Value], outputs: usize) -> Scalars {
        let input = |place: usize| inputs.get(place).copied().unwrap_or_default();
        let [a, b, c] = [input(0), input(1), input(2)];
        let extend = |algebra: &mut Algebra<'_>, width: Width, value| {
            algebra.binary(width.of(Kind::Extend), value, Value::ZERO)
        };
        let only = match self {
            Self::Copy(Width::PREDICATE) => {
                a.as_constant().map_or(a, |it| i64::from(it != 0).into())
            }
            Self::Copy(_) if outputs == 1 => a,
            Self::Copy(_) => return Scalars::from_slice(inputs),
            Self::Apply(Operation {
                kind: Kind::Table(_),
                width,
            }) => match input(3).as_constant() {
                Some(table) => algebra.apply(width.of(Kind::Table(table as u8)), [a, b, c]),
                None => return Scalars::new(),
            },
            Self::Apply(operation) => algebra.apply(operation, [a, b, c]),
            Self::From(constant, width) => {
                algebra.binary(width.of(Kind::Subtract), constant.into(), a)
            }
            Self::Product(factors, operation) => {
                let is_whole = factors == operation.width;
                let [a, b] = [a, b].map(|it| {
                    if is_whole {
                        it
                    } else {
                        extend(algebra, factors, it)
                    }
                });
                let product = algebra.binary(operation, a, b);
                algebra.binary(operation.width.of(Kind::Add), product, c)
            }
            // A register may be wider than the type, and then holds the result extended.
            Self::Convert { from, to } => {
                let whole = if from.bits < to.bits {
                    extend(algebra, from, a)
                } else {
                    a
                };
                if to.bits < 32 || to.bits == 32 && from.bits <= 32 {
                    extend(algebra, to, whole)
                } else {
                    whole
                }
            }
            Self::Compare(test) => return test.compute(algebra, [a, b, c], outputs),
            Self::Insert(width) => {
                let field = pack(algebra, Width::unsigned(8), &[c, input(3)]);
                algebra.apply(width.of(Kind::Insert), [a, b, field])
            }
            Self::Pack(width) => pack(algebra, width, inputs),
            Self::Unpack(width) => {
                let shift = Width::unsigned(width.bits * outputs as u8).of(Kind::ShiftRight);
                return (0..outputs as i64)
                    .map(|place| algebra.binary(shift, a, (place * i64::from(width.bits)).into()))
                    .collect();
            }
            Self::Shuffle(mode) => return mode.compute(algebra, [a, b, c]).unwrap_or_default(),
            Self::Elect => {
                let Some(mask) = a.as_constant() else {
                    return Scalars::new();
                };
                let leader = Value::from(i64::from(mask.trailing_zeros()));
                return smallvec![
                    leader,
                    algebra.binary(Width::U32.of(Kind::Equal), algebra.lane, leader)
                ];
            }
            Self::FloatTest | Self::Pure | Self::Vote | Self::Load | Self::Store | Self::Other => {
                return Scalars::new();
            }
        };
        Scalars::from_buf_and_len([only; 4], 1)
    }

    /// The threads that agree on a result that [`Action::compute`] does not give.
    pub fn spread(self, algebra: &Algebra<'_>, inputs: &[Value]) -> Spread {
        let widest = |inputs: &[Value]| {
            inputs
                .iter()
                .map(|&it| algebra.spread(it))
                .max()
                .unwrap_or_default()
        };
        match (self, inputs) {
            (Self::Shuffle(Shuffle::Index), [_, lane, bounds, ..])
                if bounds.as_constant() == Some(LANE) =>
            {
                Spread::Warp.max(algebra.spread(*lane))
            }
            (Self::Shuffle(_) | Self::Elect, _) => Spread::Thread,
            (Self::Vote, _) => Spread::Warp.max(widest(inputs.get(1..).unwrap_or_default())),
            (Self::Other, _) => Spread::Unknown,
            _ => widest(inputs),
        }
    }
}

fn pack(algebra: &mut Algebra<'_>, width: Width, parts: &[Value]) -> Value {
    parts.iter().rev().fold(Value::ZERO, |high, &part| {
        let high = algebra.binary(
            Width::S64.of(Kind::ShiftLeft),
            high,
            i64::from(width.bits).into(),
        );
        let low = algebra.binary(width.of(Kind::Extend), part, Value::ZERO);
        algebra.add(high, low)
    })
}

impl Test {
    fn of(instruction: &Decoded, width: Width) -> Option<Self> {
        use Comparison::{Eq, Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt, Ne};
        let comparison = instruction.comparison()?;
        let (kind, swapped, negated) = match comparison {
            Eq | Ne => (Kind::Equal, false, comparison == Ne),
            Lt | Lo => (Kind::Less, false, false),
            Gt | Hi => (Kind::Less, true, false),
            Le | Ls => (Kind::Less, true, true),
            Ge | Hs => (Kind::Less, false, true),
            _ => return None,
        };
        let signed =
            width.signed && !matches!(comparison, Lo | Hi | Ls | Hs) || kind == Kind::Equal;
        let joins = [(".and", Kind::And), (".or", Kind::Or), (".xor", Kind::Xor)];
        let joined = joins
            .into_iter()
            .find(|(name, _)| instruction.has(name))
            .map(|(_, kind)| kind);
        Some(Self {
            operation: Width { signed, ..width }.of(kind),
            swapped,
            negated,
            joined,
        })
    }

    fn compute(self, algebra: &mut Algebra<'_>, [a, b, c]: [Value; 3], outputs: usize) -> Scalars {
        let (a, b) = if self.swapped { (b, a) } else { (a, b) };
        let holds = algebra.binary(self.operation, a, b);
        let mut output = |place: usize| {
            let own = if self.negated == (place == 0) {
                algebra.negate(holds)
            } else {
                holds
            };
            self.joined.map_or(own, |kind| {
                algebra.binary(Width::PREDICATE.of(kind), own, c)
            })
        };
        let first = output(0);
        let second = if outputs > 1 { output(1) } else { first };
        Scalars::from_buf_and_len([first, second, first, first], 2)
    }
}
