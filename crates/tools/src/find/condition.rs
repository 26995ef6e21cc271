//! One condition on a field of an instruction.

use super::{Filter, ParseError};
use crate::facts::{Fact, Facts, SourcePlace, Wanted};
use ptx_isa_table::{Modifier, nearest_spelling};
use ptx_tree_records::{FactKind, Instruction};
use std::cmp::Ordering::{self, Equal, Greater, Less};

#[derive(Clone, Debug)]
pub(super) struct Condition {
    field: Fact,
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

impl Condition {
    pub(super) fn field(&self) -> Fact {
        self.field
    }

    /// The places that it asks about, if it is on `source`.
    pub(super) fn source_places(&self) -> &[SourcePlace] {
        match &self.test {
            Test::Is(_, wanted) => wanted.source_places(),
            _ => &[],
        }
    }

    pub(super) fn holds<'m>(&self, instruction: Instruction<'m>, facts: &mut Facts<'m>) -> bool {
        let mut number = || match facts.value(self.field, instruction) {
            None => matches!(self.field.kind(), FactKind::Count).then_some(1),
            Some(value) => value.as_number(),
        };
        match &self.test {
            Test::Is(is, wanted) => facts.has(self.field, instruction, wanted) == Some(*is),
            Test::Compares([Less, Greater], all) => number().is_some_and(|n| !all.contains(&n)),
            Test::Compares(orderings, all) => {
                number().is_some_and(|n| all.iter().any(|other| orderings.contains(&n.cmp(other))))
            }
            Test::Present => number().is_some_and(|number| number != 0),
        }
    }
}

impl std::str::FromStr for Condition {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let (name, rest) = text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()));
        let field = field_named(name)?;
        Ok(Self {
            field,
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
        let values = values.trim();
        // A choice may stand in parentheses, as in a pattern.
        let choice = values
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        let written = choice
            .filter(|it| it.contains('|'))
            .unwrap_or(values)
            .split('|')
            .map(str::trim);
        let values = written.clone().map(|value| value.trim_matches(['"', '\'']));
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
            _ if written.clone().any(looks_like_two) => fail(format!(
                "a value for `{name}` has a blank or `=`; join conditions by `and`, or put the \
                 value in quotes"
            )),
            _ if name == "source" => match Wanted::places(values) {
                Ok(wanted) => Ok(Self::Is(is, wanted)),
                Err(message) => fail(message),
            },
            _ => match values
                .clone()
                .find(|value| name == "shape" && !is_shape(value))
            {
                Some(value) => fail(format!(
                    "`shape` is never `{value}`; write it as in `m16n8k16`"
                )),
                None => Ok(Self::Is(is, Wanted::new(values))),
            },
        }
    }
}

/// Blanks are part of a value in quotes or in a function's signature.
fn looks_like_two(value: &str) -> bool {
    let is_enclosed = value.starts_with(['"', '\'']) || value.ends_with(['"', '\'', ')', '>']);
    !is_enclosed && value.contains(|c: char| c.is_whitespace() || c == '=')
}

fn is_shape(value: &str) -> bool {
    let wanted = Wanted::new([value].into_iter());
    Modifier::spellings().any(|spelling| wanted.text(spelling.trim_start_matches('.')))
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
