//! Conditions on the fields of an instruction.

use super::{ParseError, Verdict};
use crate::facts::{Fact, Facts, Wanted};
use ptx_isa_table::nearest_spelling;
use ptx_tree_records::{FactKind, Instruction};
use std::cmp::Ordering::{self, Equal, Greater, Less};

/// Conditions such as `width<128 and space=global|generic` or `not guarded or loop>=2`.
///
/// A comparison with a field that an instruction lacks is false.
#[derive(Clone, Debug)]
pub struct Filter {
    /// All the conditions of one of these must hold.
    alternatives: Vec<Vec<Condition>>,
}

#[derive(Clone)]
struct Condition {
    field: Fact,
    negated: bool,
    test: Test,
}

#[derive(Clone, Debug)]
enum Test {
    /// The field is there, and is not 0 or false.
    Present,
    /// The field compares so with one of the numbers.
    Compares(&'static [Ordering], Vec<i64>),
    /// The field is there, and whether it is to be one of these.
    Is(bool, Wanted),
}

/// The longer spellings come first.
const OPERATORS: [(&str, &[Ordering]); 7] = [
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("!=", &[Less, Greater]),
    ("==", &[Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
    ("=", &[Equal]),
];

impl Filter {
    /// The names of the fields.
    pub fn fields() -> impl Iterator<Item = &'static str> {
        Fact::all().map(Fact::name)
    }

    pub(super) fn judge_shape<'m>(
        &self,
        instruction: Instruction<'m>,
        facts: &mut Facts<'m>,
    ) -> Verdict {
        let mut judge = |condition: &Condition| {
            if !condition.field.follows_from_shape(instruction) {
                Verdict::Some
            } else if condition.holds(instruction, facts) {
                Verdict::Yes
            } else {
                Verdict::No
            }
        };
        let alternatives = self.alternatives.iter();
        let verdicts = alternatives.filter_map(|all| all.iter().map(&mut judge).min());
        verdicts.max().unwrap_or(Verdict::No)
    }

    /// Whether it holds for `instruction`.
    pub fn passes<'m>(&self, instruction: Instruction<'m>, facts: &mut Facts<'m>) -> bool {
        let mut holds = |condition: &Condition| condition.holds(instruction, facts);
        self.alternatives
            .iter()
            .any(|all| all.iter().all(&mut holds))
    }
}

impl Condition {
    fn holds<'m>(&self, instruction: Instruction<'m>, facts: &mut Facts<'m>) -> bool {
        let mut number = || match facts.value(self.field, instruction) {
            None => matches!(self.field.kind(), FactKind::Count).then_some(1),
            Some(value) => value.as_number(),
        };
        let holds = match &self.test {
            Test::Is(is, wanted) => facts.has(self.field, instruction, wanted) == Some(*is),
            Test::Compares([Less, Greater], all) => number().is_some_and(|n| !all.contains(&n)),
            Test::Compares(orderings, all) => {
                number().is_some_and(|n| all.iter().any(|other| orderings.contains(&n.cmp(other))))
            }
            Test::Present => number().is_some_and(|number| number != 0),
        };
        holds != self.negated
    }

    fn parse(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let positive = text.strip_prefix('!').or_else(|| text.strip_prefix("not "));
        let text = positive.unwrap_or(text).trim_start();
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let (name, rest) = text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()));
        let field = field_named(name)?;
        Ok(Self {
            field,
            negated: positive.is_some(),
            test: Test::parse(field, rest.trim_start())?,
        })
    }
}

fn field_named(name: &str) -> Result<Fact, ParseError> {
    Fact::named(name).ok_or_else(|| {
        let fault = match name {
            "" => "a condition starts with a field".to_owned(),
            _ => format!("unknown field `{name}`"),
        };
        listing(&fault, name, "fields", &Vec::from_iter(Filter::fields()))
    })
}

fn listing(fault: &str, word: &str, what: &str, known: &[&str]) -> ParseError {
    let meant = nearest_spelling(word, known.iter().copied());
    let meant = meant
        .map(|meant| format!(" (did you mean `{meant}`?)"))
        .unwrap_or_default();
    ParseError(format!(
        "{fault}{meant}; the {what} are {}",
        known.join(", ")
    ))
}

impl Test {
    fn parse(field: Fact, text: &str) -> Result<Self, ParseError> {
        let name = field.name();
        let fail = |message: String| Err(ParseError(message));
        let is_numeric = !matches!(field.kind(), FactKind::Word(_) | FactKind::Text);
        if text.is_empty() {
            return Ok(match field.kind() {
                FactKind::Count => Self::Compares(&[Greater], vec![1]),
                _ if is_numeric => Self::Present,
                _ => Self::Is(true, Wanted::new(["*"].into_iter())),
            });
        }
        let operator = OPERATORS
            .iter()
            .find_map(|&(operator, orderings)| Some((orderings, text.strip_prefix(operator)?)));
        let Some((orderings, values)) = operator else {
            return fail(format!(
                "expected =, !=, <, <=, >, >=, `and` or `or` after `{name}`"
            ));
        };
        let values = values
            .split('|')
            .map(|value| value.trim().trim_matches(['"', '\'']));
        if values.clone().any(str::is_empty) {
            return fail(format!("a value for `{name}` is missing"));
        }
        let is = orderings == [Equal];
        match field.kind() {
            _ if is_numeric => {
                let numbers = values.map(|value| number(field, value));
                Ok(Self::Compares(
                    orderings,
                    numbers.collect::<Result<_, _>>()?,
                ))
            }
            _ if !is && orderings != [Less, Greater] => {
                fail(format!("`{name}` is not a number; compare it by = or !="))
            }
            FactKind::Word(all) => {
                let (values, all) = (values.map(|value| value.trim_start_matches('.')), all());
                let is_known = |value: &&str| {
                    let wanted = Wanted::new([*value].into_iter());
                    all.iter().any(|word| wanted.text(word))
                };
                match values.clone().find(|value| !is_known(value)) {
                    Some(value) => {
                        let fault = format!("`{name}` is never `{value}`");
                        Err(listing(&fault, value, "values", &all))
                    }
                    None => Ok(Self::Is(is, Wanted::new(values))),
                }
            }
            // Otherwise `reads=%r1 guarded` would quietly match nothing.
            _ if values.clone().any(|value| value.contains([' ', '='])) => fail(format!(
                "a value for `{name}` has a blank or `=`; join conditions by `and`, and match a \
                 blank by `?`"
            )),
            _ => Ok(Self::Is(is, Wanted::new(values))),
        }
    }
}

fn number(field: Fact, value: &str) -> Result<i64, ParseError> {
    let (number, wanted) = match field.kind() {
        FactKind::Flag => (
            value.parse::<bool>().map(i64::from).ok(),
            "`true` or `false`",
        ),
        _ => (value.parse().ok(), "a number"),
    };
    number.ok_or_else(|| ParseError(format!("`{}` is {wanted}, not `{value}`", field.name())))
}

impl std::str::FromStr for Filter {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text
            .replace(" or ", "||")
            .replace(" and ", ",")
            .replace("&&", ",");
        let all = |text: &str| text.split(',').map(Condition::parse).collect();
        Ok(Self {
            alternatives: text.split("||").map(all).collect::<Result<_, _>>()?,
        })
    }
}

impl std::fmt::Debug for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (self.negated, self.field.name(), &self.test).fmt(f)
    }
}
