//! Writes a value as an expression: `tile + 128*%tid.x + 4*%tid.y`.

use super::vectors::Derivation;
use super::{Algebra, Kind, Meaning, Operation, Symbol, Value, VectorId};
use crate::data::DataFlow;
use ptx_tree_records::Variable;

/// How many operations are written out before the rest becomes `…`.
const MAX_OPERATIONS: u32 = 24;

struct Writer<'a, 'm> {
    algebra: &'a Algebra<'m>,
    data: &'a DataFlow<'m>,
    operations_left: u32,
}

#[derive(Default)]
struct Sum {
    terms: Vec<(i64, Text)>,
    constant: i64,
}

struct Text {
    text: String,
    /// Whether it needs parentheses inside another.
    is_compound: bool,
}

impl Text {
    fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_compound: false,
        }
    }

    fn enclosed(&self) -> String {
        if self.is_compound {
            format!("({})", self.text)
        } else {
            self.text.clone()
        }
    }
}

impl<'m> Algebra<'m> {
    pub fn expression(&self, value: Value, data: &DataFlow<'m>) -> String {
        Writer {
            algebra: self,
            data,
            operations_left: MAX_OPERATIONS,
        }
        .value(value)
        .text
    }
}

impl<'m> Writer<'_, 'm> {
    fn value(&mut self, value: Value) -> Text {
        let mut sum = Sum {
            constant: value.constant,
            ..Sum::default()
        };
        let mut symbols = Vec::from_iter(self.algebra.symbols.of(value));
        // What is pointed into comes first.
        symbols.sort_by_key(|(symbol, _)| {
            !matches!(
                symbol.meaning,
                Meaning::Address(_)
                    | Meaning::Parameter {
                        is_pointer: true,
                        ..
                    }
            )
        });
        for (symbol, factor) in symbols {
            sum.terms.push((factor, self.symbol(symbol)));
        }
        self.vector(value.vector, 1, &mut sum);
        sum.text()
    }

    fn symbol(&mut self, symbol: &Symbol<'m>) -> Text {
        let register = |definition| {
            self.data
                .names()
                .first(self.data.register(definition))
                .as_str()
        };
        Text::plain(match symbol.meaning {
            Meaning::Address(variable) => variable_name(variable).to_owned(),
            Meaning::Parameter {
                variable,
                offset: 0,
                ..
            } => self.parameter_name(variable),
            Meaning::Parameter {
                variable, offset, ..
            } => format!("[{}{offset:+}]", self.parameter_name(variable)),
            Meaning::Special(register, None) => register.to_string(),
            Meaning::Special(register, Some(axis)) => {
                format!("{register}.{}", ["x", "y", "z", "w"][axis as usize])
            }
            Meaning::Applied(operation, inputs) => return self.applied(operation, inputs),
            Meaning::Held(definition) | Meaning::Leftover(definition) => {
                register(definition).to_owned()
            }
            Meaning::Drift(definition) | Meaning::Choice(definition) => {
                format!("Δ{}", register(definition))
            }
            Meaning::Other(..) => "?".to_owned(),
        })
    }

    /// Compilers put the whole of a kernel's mangled name before `param_0`.
    fn parameter_name(&self, parameter: Variable<'m>) -> String {
        let name = parameter.name();
        name.rfind("_param_")
            .map_or(name, |place| &name[place + 1..])
            .to_owned()
    }

    fn vector(&mut self, vector: VectorId, factor: i64, sum: &mut Sum) {
        if let Some(slopes) = self.slopes(vector) {
            let terms = slopes.into_iter().zip(["%tid.x", "%tid.y", "%tid.z"]);
            return terms
                .for_each(|(slope, name)| sum.add(slope.wrapping_mul(factor), Text::plain(name)));
        }
        let (text, first) = match self.algebra.vectors.summary(vector).derivation {
            Derivation::Named(name, first) => (Text::plain(name), first),
            Derivation::Applied(operation, [a, b, c], first) => {
                let parts = match (operation.kind, b.as_constant()) {
                    (Kind::Add, _) => Some([(a, 1), (b, 1)]),
                    (Kind::Subtract, _) => Some([(a, 1), (b, -1)]),
                    (Kind::Multiply, Some(scale)) => Some([(a, scale), (b, 0)]),
                    _ => None,
                };
                if let Some(parts) = parts.filter(|_| self.operations_left > 0) {
                    self.operations_left -= 1;
                    return parts.into_iter().for_each(|(part, scale)| {
                        self.vector(part.vector, factor.wrapping_mul(scale), sum)
                    });
                }
                (self.applied(operation, [a, b, c]), first)
            }
        };
        sum.add(factor, text);
        sum.constant = sum.constant.wrapping_sub(first.wrapping_mul(factor));
    }

    /// What a step along each axis adds, if that is all there is to the vector.
    fn slopes(&self, vector: VectorId) -> Option<[i64; 3]> {
        let (numbers, shape) = (self.algebra.vectors.get(vector), self.algebra.vectors.shape);
        let neighbours = [
            (shape.x, 1),
            (shape.y, shape.x),
            (shape.z, shape.x * shape.y),
        ];
        let slopes =
            neighbours.map(|(size, next)| if size > 1 { numbers[next as usize] } else { 0 });
        let predicted = |thread| {
            let steps = shape.tid(thread).into_iter().zip(slopes);
            steps.fold(0i64, |sum, (steps, slope)| {
                sum.wrapping_add(slope.wrapping_mul(steps.into()))
            })
        };
        numbers
            .iter()
            .enumerate()
            .all(|(thread, &number)| number == predicted(thread))
            .then_some(slopes)
    }

    fn applied(&mut self, operation: Operation, inputs: [Value; 3]) -> Text {
        let Some(left) = self.operations_left.checked_sub(1) else {
            return Text::plain("…");
        };
        self.operations_left = left;
        let [a, b, c] = inputs.map(|input| self.value(input));
        let compound = |text| Text {
            text,
            is_compound: true,
        };
        let infix = |sign| compound(format!("{} {sign} {}", a.enclosed(), b.enclosed()));
        let call = |name: &str, count| {
            Text::plain(format!(
                "{name}({})",
                [&*a.text, &b.text, &c.text][..count].join(", ")
            ))
        };
        match operation.kind {
            Kind::Add => infix("+"),
            Kind::Subtract => infix("-"),
            Kind::Multiply => Text::plain(format!("{}*{}", a.enclosed(), b.enclosed())),
            Kind::Divide => infix("/"),
            Kind::Remainder => infix("%"),
            Kind::And => infix("&"),
            Kind::Or => infix("|"),
            Kind::Xor => infix("^"),
            Kind::ShiftLeft => infix("<<"),
            Kind::ShiftRight => infix(">>"),
            Kind::Less => infix("<"),
            Kind::Equal => infix("=="),
            Kind::Select => compound(format!(
                "{} ? {} : {}",
                c.enclosed(),
                a.enclosed(),
                b.enclosed()
            )),
            Kind::Extend => call(
                &format!(
                    "{}{}",
                    if operation.width.signed { 's' } else { 'u' },
                    operation.width.bits
                ),
                1,
            ),
            Kind::MultiplyHigh => call("mul.hi", 2),
            Kind::Min => call("min", 2),
            Kind::Max => call("max", 2),
            Kind::Abs => call("abs", 1),
            Kind::Extract => call("bfe", 3),
            Kind::Insert => call("bfi", 3),
            Kind::Permute => call("prmt", 3),
            Kind::Table(table) => call(&format!("lop3<{table:#04x}>"), 3),
            Kind::Funnel { left, .. } => call(if left { "shf.l" } else { "shf.r" }, 3),
            Kind::Mask { .. } => call("bmsk", 2),
            Kind::CountOnes => call("popc", 1),
            Kind::LeadingZeros => call("clz", 1),
            Kind::Reverse => call("brev", 1),
            Kind::HighestBit { .. } => call("bfind", 1),
            Kind::Scramble => call("load", 1),
        }
    }
}

impl Sum {
    fn add(&mut self, factor: i64, text: Text) {
        match self
            .terms
            .iter_mut()
            .find(|(_, other)| other.text == text.text && text.text != "…")
        {
            Some((sum, _)) => *sum = sum.wrapping_add(factor),
            None => self.terms.push((factor, text)),
        }
    }

    fn text(mut self) -> Text {
        self.terms.retain(|&(factor, _)| factor != 0);
        match (self.terms.as_slice(), self.constant) {
            ([], constant) => return Text::plain(constant.to_string()),
            ([(1, _)], 0) => return self.terms.remove(0).1,
            ([(-1, test)], 1) if test.is_compound => {
                return Text::plain(format!("!{}", test.enclosed()));
            }
            _ => {}
        }
        let scaled = |(factor, text): &(i64, Text)| match factor.unsigned_abs() {
            1 => (*factor < 0, text.enclosed()),
            size => (*factor < 0, format!("{size}*{}", text.enclosed())),
        };
        let mut parts = Vec::from_iter(self.terms.iter().map(scaled));
        if self.constant != 0 {
            let place = if parts[0].0 { 0 } else { parts.len() };
            parts.insert(
                place,
                (self.constant < 0, self.constant.unsigned_abs().to_string()),
            );
        }
        let signed = parts
            .iter()
            .enumerate()
            .map(|(place, (is_negative, part))| match (place, is_negative) {
                (0, false) => part.clone(),
                (0, true) => format!("-{part}"),
                (_, false) => format!(" + {part}"),
                (_, true) => format!(" - {part}"),
            });
        Text {
            text: signed.collect(),
            is_compound: true,
        }
    }
}

/// The name that its author gave a variable: `tile` for `_ZZ9transposePfE4tile`.
pub fn variable_name(variable: Variable<'_>) -> &str {
    let name = variable.name();
    // A function's static is `_ZZ`, the function, `E`, then the name after its length.
    let own = name
        .rmatch_indices('E')
        .filter(|_| name.starts_with("_ZZ"))
        .find_map(|(place, _)| {
            let rest = &name[place + 1..];
            let own = rest.trim_start_matches(|it: char| it.is_ascii_digit());
            let (own, suffix) =
                own.split_at_checked(rest[..rest.len() - own.len()].parse().ok()?)?;
            suffix
                .trim_start_matches(|it: char| it == '_' || it.is_ascii_digit())
                .is_empty()
                .then_some(own)
        });
    own.unwrap_or(name)
}
