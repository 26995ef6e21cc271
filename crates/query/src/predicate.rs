//! Predicates: the standard ones on text, and those of a [`Vocabulary`].

use crate::{Call, Capture, Meaning, QueryError, Side, Vocabulary};
use ptx_tree_syntax::Span;
use regex::Regex;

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

/// Reading this many bytes of text costs a step.
const BYTES_PER_STEP: i64 = 8;

pub(crate) enum Argument {
    Capture(u16),
    Text(String, Span),
}

#[derive(Debug)]
pub(crate) struct Predicate {
    capture: u16,
    test: Test,
    /// What the test must give.
    wanted: bool,
    /// Whether one node of a repeated capture is enough.
    any: bool,
}

#[derive(Debug)]
enum Test {
    OneOf(Vec<String>),
    Matches(Regex),
    SameAs(u16),
    Passes { call: usize },
    RelatesTo { call: usize, other: u16 },
}

impl Predicate {
    /// `span` is the name's place in the query. A predicate of the vocabulary is added to `calls`.
    pub fn new(
        name: &str,
        span: Span,
        arguments: &[Argument],
        vocabulary: Vocabulary,
        calls: &mut Vec<Call>,
    ) -> Result<Self, QueryError> {
        use Argument::{Capture, Text};
        let misuse =
            |takes| QueryError::new(span, format!("`#{name}` takes a capture and {takes}"));
        let among = |names: &[&'static str]| {
            names
                .iter()
                .copied()
                .find(|&known| known == name.strip_prefix("not-").unwrap_or(name))
        };
        let call = calls.len();
        let (capture, test) = if let Some(name) = among(vocabulary.tests) {
            let [Capture(capture), Text(argument, span)] = arguments else {
                return Err(misuse("one string"));
            };
            calls.push(Call {
                name,
                argument: argument.clone(),
                span: *span,
            });
            (*capture, Test::Passes { call })
        } else if let Some(name) = among(vocabulary.relations) {
            let &[Capture(capture), Capture(other)] = arguments else {
                return Err(misuse("a second capture"));
            };
            calls.push(Call {
                name,
                argument: String::new(),
                span,
            });
            (capture, Test::RelatesTo { call, other })
        } else if NAMES.contains(&name) {
            standard_test(name, arguments, span).ok_or_else(|| {
                misuse(match name.rsplit('-').next() {
                    Some("eq?") => "one string or capture",
                    Some("match?") => "one regular expression",
                    _ => "strings",
                })
            })??
        } else {
            let added = vocabulary.tests.iter().chain(vocabulary.relations);
            let added = String::from_iter(added.map(|name| format!(" #{name} #not-{name}")));
            let error = QueryError::new(span, format!("unknown predicate `#{name}`"));
            return Err(error.with_help(format!("the predicates are #{}{added}", NAMES.join(" #"))));
        };
        let any = name.starts_with("any-") && name != "any-of?";
        Ok(Self {
            capture,
            test,
            wanted: !name.contains("not-"),
            any,
        })
    }

    fn other_capture(&self) -> Option<u16> {
        match self.test {
            Test::SameAs(other) | Test::RelatesTo { other, .. } => Some(other),
            _ => None,
        }
    }

    /// The captures that it reads.
    pub fn captures(&self) -> impl Iterator<Item = u16> {
        std::iter::once(self.capture).chain(self.other_capture())
    }

    pub fn needs_meaning(&self) -> bool {
        matches!(self.test, Test::Passes { .. } | Test::RelatesTo { .. })
    }

    /// Its capture, if the text of that is all that it reads.
    pub fn only_text_capture(&self) -> Option<u16> {
        matches!(self.test, Test::OneOf(_) | Test::Matches(_)).then_some(self.capture)
    }

    /// Two captures of which each leaves few choices for the other.
    pub fn tie(&self) -> Option<[u16; 2]> {
        let other = self
            .other_capture()
            .filter(|&other| self.wanted && other != self.capture)?;
        Some([self.capture, other])
    }

    /// For a relation, its call and the side that `capture` is on.
    pub fn relation(&self, capture: u16) -> Option<(usize, Side)> {
        let side = if capture == self.capture {
            Side::First
        } else {
            Side::Second
        };
        match self.test {
            Test::RelatesTo { call, .. } => Some((call, side)),
            _ => None,
        }
    }

    /// About what [`Predicate::holds`] costs.
    #[inline]
    pub fn steps(&self, captures: &[Capture]) -> i64 {
        let count = captures.len() as i64;
        match self.test {
            Test::Matches(_) => {
                let own = captures
                    .iter()
                    .filter(|it| it.index == u32::from(self.capture));
                count + own.map(|it| it.span.range().len() as i64).sum::<i64>() / BYTES_PER_STEP
            }
            Test::RelatesTo { .. } => count * count,
            _ => count,
        }
    }

    pub fn holds(&self, captures: &[Capture], text: &str, meaning: &mut dyn Meaning) -> bool {
        let spans = |index: u16| {
            captures
                .iter()
                .filter(move |it| it.index == u32::from(index))
                .map(|it| it.span)
        };
        let texts = |index| spans(index).map(|span| &text[span.range()]);
        let own = texts(self.capture);
        match &self.test {
            Test::OneOf(strings) => self.judge(own.map(|text| strings.iter().any(|s| s == text))),
            Test::Matches(regex) => self.judge(own.map(|text| regex.is_match(text))),
            &Test::SameAs(other) => {
                let paired = self.any || own.clone().count() == texts(other).count();
                paired && self.judge(own.zip(texts(other)).map(|(a, b)| a == b))
            }
            &Test::Passes { call } => {
                self.judge(spans(self.capture).map(|span| meaning.passes(call, span)))
            }
            &Test::RelatesTo { call, other } => {
                let pairs = spans(self.capture).flat_map(|a| spans(other).map(move |b| (a, b)));
                self.judge(pairs.map(|(a, b)| meaning.relates(call, a, b)))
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

/// Nothing if the arguments do not suit the predicate.
fn standard_test(
    name: &str,
    arguments: &[Argument],
    span: Span,
) -> Option<Result<(u16, Test), QueryError>> {
    use Argument::{Capture, Text};
    let [Capture(capture), rest @ ..] = arguments else {
        return None;
    };
    let text = |argument: &Argument| match argument {
        Text(text, _) => Some(text.clone()),
        Capture(_) => None,
    };
    let test = match (name.rsplit('-').next()?, rest) {
        ("eq?", &[Capture(other)]) => Ok(Test::SameAs(other)),
        ("eq?", [_]) | ("of?", _) => Ok(Test::OneOf(rest.iter().map(text).collect::<Option<_>>()?)),
        ("match?", [Text(pattern, _)]) => Regex::new(pattern).map(Test::Matches).map_err(|error| {
            QueryError::new(span, "bad regular expression").with_help(error.to_string())
        }),
        _ => return None,
    };
    Some(test.map(|test| (*capture, test)))
}
