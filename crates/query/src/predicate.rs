//! The standard text predicates.

use super::{Capture, QueryError};
use ptx_tree_syntax::Span;
use regex::Regex;
use tree_sitter::{QueryPredicate, QueryPredicateArg as Argument};

const NAMES: [&str; 10] = [
    "eq?",
    "not-eq?",
    "any-eq?",
    "any-not-eq?",
    "match?",
    "not-match?",
    "any-match?",
    "any-not-match?",
    "any-of?",
    "not-any-of?",
];

#[derive(Debug)]
pub(super) struct Predicate {
    capture: u32,
    test: Test,
    /// What the test must give.
    wanted: bool,
    /// Whether one node of a repeated capture is enough.
    any: bool,
}

#[derive(Debug)]
enum Test {
    OneOf(Vec<Box<str>>),
    Matches(Regex),
    SameAs(u32),
}

impl Predicate {
    /// Reads a pattern's predicates; `spans` gives their places in the query.
    pub(super) fn all_of(
        written: &[QueryPredicate],
        spans: &mut impl Iterator<Item = Span>,
    ) -> Result<Vec<Self>, QueryError> {
        let read = |predicate: &QueryPredicate| {
            let span = spans.next().unwrap_or_default();
            let name = predicate.operator.to_ascii_lowercase();
            // `#set!` attaches data for editors and filters nothing.
            (name != "set!").then(|| Self::new(&name, &predicate.args, span))
        };
        written.iter().filter_map(read).collect()
    }

    fn new(name: &str, arguments: &[Argument], span: Span) -> Result<Self, QueryError> {
        if !NAMES.contains(&name) {
            let error = QueryError::new(span, format!("unknown predicate `#{name}`"));
            let help = format!("the predicates are #{}", NAMES.join(" #"));
            return Err(error.with_help(help));
        }
        let misuse =
            |takes| QueryError::new(span, format!("`#{name}` takes a capture and {takes}"));
        let string = |argument: &Argument| match argument {
            Argument::String(text) => Some(text.clone()),
            Argument::Capture(_) => None,
        };
        let (capture, test) = match (name.rsplit('-').next(), arguments) {
            (Some("eq?"), [Argument::Capture(a), Argument::Capture(b)]) => (a, Test::SameAs(*b)),
            (Some("eq?"), [Argument::Capture(a), Argument::String(text)]) => {
                (a, Test::OneOf(vec![text.clone()]))
            }
            (Some("eq?"), _) => return Err(misuse("one string or capture")),
            (Some("match?"), [Argument::Capture(a), Argument::String(pattern)]) => {
                let regex = Regex::new(pattern).map_err(|error| {
                    QueryError::new(span, "bad regular expression").with_help(error.to_string())
                })?;
                (a, Test::Matches(regex))
            }
            (Some("match?"), _) => return Err(misuse("one regular expression")),
            (_, [Argument::Capture(a), rest @ ..]) => {
                let strings = rest.iter().map(string).collect::<Option<_>>();
                (a, Test::OneOf(strings.ok_or_else(|| misuse("strings"))?))
            }
            _ => return Err(misuse("strings")),
        };
        let any = name.starts_with("any-") && name != "any-of?";
        Ok(Self {
            capture: *capture,
            test,
            wanted: !name.contains("not-"),
            any,
        })
    }

    /// Whether it reads the text of the capture with this index.
    pub(super) fn reads(&self, index: u32) -> bool {
        self.capture == index || matches!(self.test, Test::SameAs(other) if other == index)
    }

    pub(super) fn holds(&self, captures: &[Capture], text: &str) -> bool {
        let texts = |index| {
            captures
                .iter()
                .filter(move |c| c.index == index)
                .map(|c| &text[c.span.range()])
        };
        let own = texts(self.capture);
        match &self.test {
            Test::OneOf(strings) => {
                self.judge(own.map(|text| strings.iter().any(|s| **s == *text)))
            }
            Test::Matches(regex) => self.judge(own.map(|text| regex.is_match(text))),
            Test::SameAs(other) => {
                let paired = self.any || own.clone().count() == texts(*other).count();
                paired && self.judge(own.zip(texts(*other)).map(|(a, b)| a == b))
            }
        }
    }

    fn judge(&self, mut results: impl Iterator<Item = bool>) -> bool {
        let as_wanted = |result| result == self.wanted;
        if self.any {
            results.any(as_wanted)
        } else {
            results.all(as_wanted)
        }
    }
}
