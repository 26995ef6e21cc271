//! `CAPTURE=TEXT`

use super::{Edit, ParseError, Rewrite};
use ptx_tree_query::Match;
use ptx_tree_records::Span;
use ptx_tree_syntax::Piece;

/// What to put in place of one capture of a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    capture: u32,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Literal(String),
    Capture(u32),
}

impl Replacement {
    /// Reads `CAPTURE=TEXT` for a query with these captures.
    ///
    /// In the text, `@name` and `@{name}` quote a capture. Any other `@` stands for itself, as in
    /// `@%p1`, and so does `@@`.
    pub fn parse(text: &str, captures: &[&str]) -> Result<Self, ParseError> {
        let Some((name, mut rest)) = text.split_once('=') else {
            return Err(ParseError("write CAPTURE=TEXT, as in `op=mad`".into()));
        };
        let capture = index_of(name.trim().trim_start_matches('@'), captures)?;
        let mut parts = Vec::new();
        while let Some((before, after)) = rest.split_once('@') {
            let (part, after) = after_at_sign(after, captures)?;
            parts.extend([Part::Literal(before.into()), part]);
            rest = after;
        }
        parts.push(Part::Literal(rest.into()));
        Ok(Self { capture, parts })
    }
}

fn after_at_sign<'t>(text: &'t str, captures: &[&str]) -> Result<(Part, &'t str), ParseError> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    if let Some((name, rest)) = text.strip_prefix('{').and_then(|it| it.split_once('}')) {
        return Ok((Part::Capture(index_of(name, captures)?), rest));
    }
    if !text.starts_with(is_in_name) {
        return Ok((
            Part::Literal("@".into()),
            text.strip_prefix('@').unwrap_or(text),
        ));
    }
    // A capture's name may have dots, and so may what follows it: `@op.ftz`.
    let fits = |name: &&str| {
        text.strip_prefix(name)
            .is_some_and(|rest| !rest.starts_with(is_in_name))
    };
    let longest = captures
        .iter()
        .copied()
        .filter(fits)
        .max_by_key(|name| name.len());
    let name = longest.unwrap_or_else(|| text.split(|c| !is_in_name(c)).next().unwrap_or(text));
    let index = index_of(name, captures)
        .map_err(|error| ParseError(format!("{error}; for a guard, write `@@{name}`")))?;
    Ok((Part::Capture(index), &text[name.len()..]))
}

fn index_of(name: &str, captures: &[&str]) -> Result<u32, ParseError> {
    match (captures.iter().position(|it| *it == name), captures) {
        (Some(index), _) => Ok(index as u32),
        (None, []) => Err(ParseError(format!(
            "the query has no capture `@{name}`, nor any other"
        ))),
        (None, _) => Err(ParseError(format!(
            "the query has no capture `@{name}`, only `@{}`",
            captures.join("`, `@")
        ))),
    }
}

impl Rewrite<'_> {
    /// Replaces each node of the capture in one match of a query on this module.
    ///
    /// Another capture is quoted from its first node to its last, and as nothing if it has none.
    pub fn replace(&mut self, found: &Match, replacement: &Replacement) {
        let nodes = |index: u32| {
            let captures = found.captures.iter().filter(move |it| it.index == index);
            captures.map(|capture| capture.span)
        };
        let whole = |a: Span, b: Span| Span {
            start: a.start.min(b.start),
            end: a.end.max(b.end),
        };
        // None stands for the node that is being replaced.
        let pieces = Vec::from_iter(replacement.parts.iter().filter_map(|part| match *part {
            Part::Literal(ref text) => (!text.is_empty()).then(|| Some(self.literal(text))),
            Part::Capture(index) if index == replacement.capture => Some(None),
            Part::Capture(index) => nodes(index).reduce(whole).map(|it| Some(Piece::Kept(it))),
        }));
        for span in nodes(replacement.capture) {
            let pieces = pieces
                .iter()
                .map(|it| it.clone().unwrap_or(Piece::Kept(span)));
            let pieces = pieces.collect();
            self.edits.push(Edit { span, pieces });
        }
    }
}
