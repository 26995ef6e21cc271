//! Reads a query's text into patterns.

use super::graph::{Draft, Role};
use super::scanner::Scanner;
use super::{NodeTest, judge};
use crate::document::Flags;
use crate::predicate::{Argument, Predicate};
use crate::{Call, CaptureNames, Query, QueryError, Vocabulary};
use ptx_tree_syntax::{Field, Span};
use std::ops::Range;
use tree_sitter::{Language, QueryErrorKind};

/// Patterns are read recursively, here and by tree-sitter.
const MAX_DEPTH: usize = 100;
/// Tree-sitter ignores any more on one node.
const MAX_ABSENT_FIELDS: usize = 8;

pub(crate) fn read(source: &str, vocabulary: Vocabulary) -> Result<Query, QueryError> {
    let mut reader = Reader {
        text: Scanner::new(source),
        language: ptx_tree_syntax::language(),
        vocabulary,
        draft: Draft::default(),
        capture_names: Vec::new(),
        calls: Vec::new(),
        predicate_texts: Vec::new(),
    };
    let mut drafts = Vec::new();
    while reader.text.peek().is_some() {
        let start = reader.text.at;
        reader.part(Place::default())?;
        let mut draft = std::mem::take(&mut reader.draft);
        draft.finish((start..reader.text.end).into())?;
        drafts.push(draft);
    }
    if drafts.is_empty() {
        return Err(QueryError::new(Span::at(0), "the query has no pattern"));
    }
    judge::consult_grammar(source, &reader.predicate_texts, &mut drafts)?;
    let patterns = drafts.into_iter().map(|draft| draft.pattern.planned());
    Ok(Query {
        patterns: patterns.collect(),
        calls: reader.calls,
        capture_names: CaptureNames::new(reader.capture_names, |names| {
            names.iter().map(String::as_str).collect()
        }),
    })
}

struct Reader<'a> {
    text: Scanner<'a>,
    language: Language,
    vocabulary: Vocabulary,
    draft: Draft,
    capture_names: Vec<String>,
    calls: Vec<Call>,
    /// From each `#` up to its `)`.
    predicate_texts: Vec<Range<usize>>,
}

/// Where a part stands in its pattern.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    is_anchored: bool,
    in_choice: bool,
    nesting: usize,
}

impl Reader<'_> {
    /// Reads a node, group, choice or predicate, with its field and its suffixes.
    fn part(&mut self, place: Place) -> Result<(), QueryError> {
        let (start, first) = (self.text.at, self.draft.len());
        if place.nesting >= MAX_DEPTH {
            let message = format!("patterns nest more than {MAX_DEPTH} deep, which is the limit");
            return Err(QueryError::new((start..start).into(), message));
        }
        let inner = Place {
            nesting: place.nesting + 1,
            ..place
        };
        if self.text.eat(b'[') {
            self.choice(inner)?;
        } else if self.text.eat(b'(') {
            match self.text.peek() {
                Some(b'#' | b'.') => return self.predicate(),
                Some(b'(' | b'[' | b'"') => self.group(inner)?,
                _ => self.node(start, inner)?,
            }
        } else if self.text.eat(b'_') {
            self.add(NodeTest::default(), start, inner);
        } else if self.text.peek() == Some(b'"') {
            let symbol = self.symbol()?;
            self.add(
                NodeTest {
                    symbol,
                    ..NodeTest::default()
                },
                start,
                inner,
            );
        } else {
            let name = self.text.word()?;
            if !self.text.eat(b':') {
                return Err(self.text.error(QueryErrorKind::Syntax, start));
            }
            self.part_with_node(inner)?;
            let field = self.field(name, start)?;
            self.draft
                .for_each_start(first, |step| step.test.field = field);
        }
        self.suffixes(first, place)
    }

    fn part_with_node(&mut self, place: Place) -> Result<(), QueryError> {
        let (start, first) = (self.text.at, self.draft.len());
        self.part(place)?;
        match self.draft.len() > first {
            true => Ok(()),
            false => Err(self.text.error(QueryErrorKind::Syntax, start)),
        }
    }

    fn add(&mut self, test: NodeTest, start: usize, place: Place) {
        let role = Role::Node {
            head: start..self.text.end,
            end: self.text.end,
        };
        let step = self.draft.push(role, place.depth);
        (step.test, step.is_anchored) = (test, place.is_anchored);
    }

    fn choice(&mut self, place: Place) -> Result<(), QueryError> {
        let mut starts = Vec::new();
        loop {
            starts.push(self.draft.len());
            self.part_with_node(Place {
                in_choice: true,
                ..place
            })?;
            if self.text.eat(b']') {
                self.draft.join_choices(&starts);
                return Ok(());
            }
            self.draft.push(Role::Jump, place.depth);
        }
    }

    fn group(&mut self, mut place: Place) -> Result<(), QueryError> {
        while !self.text.eat(b')') {
            place.is_anchored |= self.text.eat(b'.');
            self.part(place)?;
            place.is_anchored = false;
        }
        Ok(())
    }

    fn node(&mut self, start: usize, place: Place) -> Result<(), QueryError> {
        let node = self.draft.len();
        let test = self.node_test()?;
        self.add(test, start, place);
        let mut last_child = None;
        loop {
            if self.text.eat(b'!') {
                let start = self.text.at;
                let field = self.text.word().and_then(|name| self.field(name, start))?;
                let absent = &mut self.draft.pattern.steps[node].absent_fields;
                absent.extend((absent.len() < MAX_ABSENT_FIELDS).then_some(field));
                continue;
            }
            let is_anchored = self.text.eat(b'.');
            if is_anchored && self.text.peek() == Some(b')') {
                self.draft
                    .anchor_last(last_child.ok_or_else(|| self.text.unexpected())?);
            }
            if self.text.eat(b')') {
                if let Role::Node { end, .. } = &mut self.draft.roles[node] {
                    *end = self.text.end;
                }
                return Ok(());
            }
            let first = self.draft.len();
            self.part(Place {
                depth: place.depth + 1,
                is_anchored,
                ..place
            })?;
            last_child = Some(first.min(self.draft.len() - 1));
        }
    }

    fn node_test(&mut self) -> Result<NodeTest, QueryError> {
        let start = self.text.at;
        let (mut symbol, mut flags) = match self.text.word()? {
            "_" => (0, Flags::NAMED | Flags::SOUND_KIND),
            "MISSING" if self.text.peek() == Some(b')') => (0, Flags::MISSING),
            "MISSING" => (self.symbol()?, Flags::MISSING),
            name => (self.symbol_of(name, true, start)?, Flags::empty()),
        };
        if symbol != 0 && self.language.node_kind_is_supertype(symbol) {
            let name = ptx_tree_syntax::symbol_name(symbol);
            flags |= Flags::of_supertype(name) | Flags::SOUND_KIND;
            symbol = if self.text.eat_attached(b'/') {
                self.symbol()?
            } else {
                0
            };
        }
        Ok(NodeTest {
            symbol,
            flags,
            field: Field::None,
        })
    }

    /// Reads a node's name or a quoted token.
    fn symbol(&mut self) -> Result<u16, QueryError> {
        let start = self.text.at;
        if self.text.peek() == Some(b'"') {
            let token = self.text.string()?;
            return self.symbol_of(&token, false, start + 1);
        }
        let name = self.text.word()?;
        self.symbol_of(name, true, start)
    }

    fn symbol_of(&self, name: &str, is_named: bool, start: usize) -> Result<u16, QueryError> {
        match self.language.id_for_node_kind(name, is_named) {
            0 => Err(self.text.error(QueryErrorKind::NodeType, start)),
            symbol => Ok(symbol),
        }
    }

    fn field(&self, name: &str, start: usize) -> Result<Field, QueryError> {
        match Field::from_name(name) {
            Field::None => Err(self.text.error(QueryErrorKind::Field, start)),
            field => Ok(field),
        }
    }

    fn suffixes(&mut self, first: usize, place: Place) -> Result<(), QueryError> {
        let (mut is_optional, mut repeat_sign) = (false, None);
        while let Some(sign @ (b'?' | b'+' | b'*' | b'@')) = self.text.peek() {
            if self.draft.len() == first {
                return Err(self.text.unexpected());
            }
            self.text.eat(sign);
            is_optional |= matches!(sign, b'?' | b'*');
            if sign == b'@' {
                let name = self.text.attached_word()?;
                let index = self.capture(name).unwrap_or_else(|| {
                    self.capture_names.push(name.into());
                    (self.capture_names.len() - 1) as u16
                });
                self.draft.capture(first, index);
            } else if sign != b'?' {
                repeat_sign = Some(Span::from(self.text.end - 1..self.text.end));
            }
        }
        if let Some(sign) = repeat_sign {
            self.draft
                .repeat(first, place.depth, place.in_choice, sign)?;
        }
        if is_optional {
            self.draft.make_optional(first, repeat_sign.is_some());
        }
        Ok(())
    }

    fn capture(&self, name: &str) -> Option<u16> {
        let index = self.capture_names.iter().position(|known| known == name)?;
        Some(index as u16)
    }

    fn predicate(&mut self) -> Result<(), QueryError> {
        let start = self.text.at;
        let _ = self.text.eat(b'#') || self.text.eat(b'.');
        self.text.attached_word()?;
        if !(self.text.eat_attached(b'?') || self.text.eat_attached(b'!')) {
            return Err(self.text.error(QueryErrorKind::Syntax, self.text.end));
        }
        let span = Span::from(start..self.text.end);
        let mut arguments = Vec::new();
        while !self.text.eat(b')') {
            let start = self.text.at;
            arguments.push(if self.text.eat(b'@') {
                let index = self.text.attached_word().map(|name| self.capture(name))?;
                Argument::Capture(
                    index.ok_or_else(|| self.text.error(QueryErrorKind::Capture, start + 1))?,
                )
            } else {
                let value = match self.text.peek() {
                    Some(b'"') => self.text.string()?,
                    _ => self.text.word()?.into(),
                };
                Argument::Text(value, (start..self.text.end).into())
            });
        }
        self.predicate_texts.push(start..self.text.end - 1);
        let name = &self.text.source[span.range()][1..];
        // `#set!` attaches data for editors and filters nothing.
        if name != "set!" {
            let predicate =
                Predicate::new(name, span, &arguments, self.vocabulary, &mut self.calls)?;
            self.draft.pattern.predicates.push(predicate);
        }
        Ok(())
    }
}
