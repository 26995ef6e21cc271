//! Conditions joined by `not`, `and`, `or` and parentheses.

use super::condition::Condition;
use super::{ParseError, Verdict};
use crate::facts::{Fact, Facts};
use ptx_tree_records::Instruction;

/// Of parentheses and `not`.
const MAX_NESTING: usize = 100;

/// Conditions such as `width<128 and space=global|generic` or `loop and not (guarded or f64)`.
///
/// A comparison with a field that an instruction lacks is false.
#[derive(Clone, Debug)]
pub struct Filter(Expression);

#[derive(Clone, Debug)]
enum Expression {
    Condition(Condition),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Filter {
    /// The names of the fields.
    pub fn fields() -> impl Iterator<Item = &'static str> {
        Fact::all().map(Fact::name)
    }

    /// Whether it holds for `instruction`.
    pub fn passes<'m>(&self, instruction: Instruction<'m>, facts: &mut Facts<'m>) -> bool {
        let mut judge = |condition: &Condition| condition.holds(instruction, facts).into();
        self.0.judge(&mut judge) == Verdict::Yes
    }

    pub(super) fn judge_shape<'m>(
        &self,
        instruction: Instruction<'m>,
        facts: &mut Facts<'m>,
    ) -> Verdict {
        self.0.judge(
            &mut |condition| match condition.field().follows_from_shape(instruction) {
                true => condition.holds(instruction, facts).into(),
                false => Verdict::Some,
            },
        )
    }

    pub(super) fn conditions(&self) -> Vec<&Condition> {
        let (mut pending, mut conditions) = (vec![&self.0], Vec::new());
        while let Some(expression) = pending.pop() {
            match expression {
                Expression::Condition(condition) => conditions.push(condition),
                Expression::Not(inner) => pending.push(inner),
                Expression::All(parts) | Expression::Any(parts) => {
                    pending.extend(parts.iter().rev())
                }
            }
        }
        conditions
    }
}

impl Expression {
    /// It stops at the first part that settles it, since a later one may need an analysis.
    fn judge(&self, judge: &mut impl FnMut(&Condition) -> Verdict) -> Verdict {
        let (parts, settled) = match self {
            Self::Condition(condition) => return judge(condition),
            Self::Not(inner) => return !inner.judge(judge),
            Self::All(parts) => (parts, Verdict::No),
            Self::Any(parts) => (parts, Verdict::Yes),
        };
        let mut verdict = !settled;
        for part in parts {
            match part.judge(judge) {
                Verdict::Some => verdict = Verdict::Some,
                judged if judged == settled => return settled,
                _ => {}
            }
        }
        verdict
    }
}

impl std::str::FromStr for Filter {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut reader = Reader { rest: text };
        let expression = reader.any(0)?;
        match reader.rest.trim() {
            "" => Ok(Self(expression)),
            rest => Err(unexpected(rest)),
        }
    }
}

fn unexpected(rest: &str) -> ParseError {
    ParseError(match rest.chars().next() {
        None | Some(')') => "the parentheses do not pair up".into(),
        Some(_) => format!("expected `and` or `or` before `{rest}`"),
    })
}

const OR: &[&str] = &["or", "||"];
const AND: &[&str] = &["and", "&&", ","];
const NOT: &[&str] = &["not", "!"];

/// What follows one of `spellings` at the start of `text`. A word must stand alone.
fn after<'t>(text: &'t str, spellings: &[&str]) -> Option<&'t str> {
    spellings.iter().find_map(|spelling| {
        let is_word = spelling.starts_with(char::is_alphabetic);
        let is_apart = |rest: &&str| {
            rest.chars()
                .next()
                .is_none_or(|c| c.is_whitespace() || "(!".contains(c))
        };
        text.strip_prefix(spelling)
            .filter(|rest| !is_word || is_apart(rest))
    })
}

struct Reader<'t> {
    rest: &'t str,
}

impl Reader<'_> {
    fn take(&mut self, spellings: &[&str]) -> bool {
        let rest = after(self.rest.trim_start(), spellings);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self, depth: usize) -> Result<Expression, ParseError> {
        let mut parts = vec![self.all(depth)?];
        while self.take(OR) {
            parts.push(self.all(depth)?);
        }
        Ok(Expression::Any(parts))
    }

    fn all(&mut self, depth: usize) -> Result<Expression, ParseError> {
        let mut parts = vec![self.one(depth)?];
        while self.take(AND) {
            parts.push(self.one(depth)?);
        }
        Ok(Expression::All(parts))
    }

    fn one(&mut self, depth: usize) -> Result<Expression, ParseError> {
        if depth > MAX_NESTING {
            return Err(ParseError(format!(
                "conditions nest more than {MAX_NESTING} deep"
            )));
        }
        if self.take(NOT) {
            return Ok(Expression::Not(Box::new(self.one(depth + 1)?)));
        }
        if self.take(&["("]) {
            let inner = self.any(depth + 1)?;
            return match self.take(&[")"]) {
                true => Ok(inner),
                false => Err(unexpected(self.rest.trim())),
            };
        }
        let rest = self.rest.trim_start();
        let (condition, rest) = rest.split_at(condition_length(rest)?);
        self.rest = rest;
        condition.parse().map(Expression::Condition)
    }
}

/// A value may have quotes, and brackets of its own, as `callee=f(int, int)` does.
fn condition_length(text: &str) -> Result<usize, ParseError> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, '=');
    for (at, letter) in text.char_indices() {
        let may_start_word = std::mem::replace(&mut previous, letter).is_whitespace();
        let is_joint = || {
            (may_start_word || !letter.is_alphabetic())
                && after(&text[at..], AND).or(after(&text[at..], OR)).is_some()
        };
        match (quote, letter) {
            (Some(open), _) => quote = quote.filter(|_| letter != open),
            (_, '"' | '\'') => quote = Some(letter),
            (_, '(') => depth += 1,
            (_, ')') if depth > 0 => depth -= 1,
            _ if depth == 0 && (letter == ')' || is_joint()) => return Ok(at),
            _ => {}
        }
    }
    match (quote, depth) {
        (Some(quote), _) => Err(ParseError(format!("a {quote} is not closed"))),
        (None, 0) => Ok(text.len()),
        (None, _) => Err(unexpected("")),
    }
}
