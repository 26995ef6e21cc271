//! The nesting of a query's patterns, which tree-sitter does not expose.
//!
//! Tree-sitter judges the syntax; whatever it accepts is read here only for its outline.

use super::QueryError;
use ptx_tree_syntax::Span;

/// Tree-sitter compiles patterns recursively.
const MAX_DEPTH: usize = 100;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Head<'a> {
    /// A node by its kind or supertype, `_`, or a token with its quotes.
    Node(&'a str),
    Sequence,
    Alternatives,
}

#[derive(Debug)]
pub(super) struct Element<'a> {
    pub head: Head<'a>,
    pub children: Vec<Element<'a>>,
    pub optional: bool,
    pub repeated: bool,
    /// Which children stand after a field name.
    in_fields: Vec<usize>,
    anchored: bool,
    captured: bool,
    end: usize,
}

impl Element<'_> {
    /// The element inside parentheses that only group it with predicates.
    pub(super) fn only_child(&self) -> Option<&Self> {
        match &self.children[..] {
            [only] if self.head == Head::Sequence && !self.anchored => Some(only),
            _ => None,
        }
    }

    /// Whether a match is always exactly one node, with what lies below it.
    pub(super) fn is_one_node(&self) -> bool {
        !self.optional
            && !self.repeated
            && match self.head {
                Head::Node(_) => true,
                Head::Sequence => self.only_child().is_some_and(Self::is_one_node),
                Head::Alternatives => self.children.iter().all(Self::is_one_node),
            }
    }

    /// Whether one round of it can match no node, on which tree-sitter would loop for ever.
    /// At the top of a pattern it starts a wildcard from its first child, so that counts too.
    fn may_be_empty(&self, at_top: bool) -> bool {
        let mut children = self
            .children
            .iter()
            .map(|child| child.optional || child.may_be_empty(at_top));
        match self.head {
            Head::Node(name) => at_top && name == "_" && children.next() == Some(true),
            Head::Sequence => children.all(|empty| empty),
            Head::Alternatives => children.any(|empty| empty),
        }
    }

    /// Whether only a node that has some field can match.
    pub(super) fn needs_field(&self) -> bool {
        let mut children = self
            .in_fields
            .iter()
            .filter_map(|&index| self.children.get(index));
        children.any(|child| matches!(child.head, Head::Node(_)) && !child.optional)
    }

    fn always_captures(&self) -> bool {
        let mut children = self.children.iter().map(Self::always_captures);
        !self.optional
            && (self.captured
                || if self.head == Head::Alternatives {
                    children.all(|c| c)
                } else {
                    children.any(|c| c)
                })
    }

    fn ever_captures(&self) -> bool {
        self.captured || self.children.iter().any(Self::ever_captures)
    }

    /// Tree-sitter starts such a pattern from a child, unless the parent is captured.
    fn has_wildcard_parent(&self) -> bool {
        match self.head {
            Head::Node(name) => name == "_" && !self.children.is_empty(),
            _ => self.children.iter().any(Self::has_wildcard_parent),
        }
    }

    fn has_one_root(&self) -> bool {
        matches!(self.head, Head::Node(_)) || self.only_child().is_some_and(Self::has_one_root)
    }

    /// Where to add a capture, if a match might otherwise have no place. Tree-sitter drops a
    /// match whose captures are among another's, so one is added only where all get it alike.
    pub(super) fn needs_locator(&self) -> Option<usize> {
        let is_harmless = self.is_one_node()
            && !self.has_wildcard_parent()
            && (self.has_one_root() || !self.ever_captures());
        (is_harmless && !self.always_captures()).then_some(self.end)
    }

    /// Whether every match has a place.
    pub(super) fn is_located(&self) -> bool {
        self.always_captures() || self.needs_locator().is_some()
    }
}

pub(super) struct Outline<'a> {
    pub patterns: Vec<Element<'a>>,
    /// The name of each predicate, with its `#`.
    pub predicates: Vec<Span>,
    source: &'a str,
    at: usize,
    open_nodes: usize,
}

impl<'a> Outline<'a> {
    pub(super) fn read(source: &'a str) -> Result<Self, QueryError> {
        let mut outline = Self {
            patterns: Vec::new(),
            predicates: Vec::new(),
            source,
            at: 0,
            open_nodes: 0,
        };
        outline.patterns = outline.list(Head::Sequence, 0)?.children;
        Ok(outline)
    }

    /// The source with each predicate's first letter in upper case, at the same offsets.
    pub(super) fn with_predicates_renamed(&self, source: &str) -> String {
        let mut text = source.to_owned();
        for name in &self.predicates {
            let first = name.start as usize + 1;
            if let Some(letter) = text.get_mut(first..first + 1) {
                letter.make_ascii_uppercase();
            }
        }
        text
    }

    /// Reads elements up to a closing bracket.
    fn list(&mut self, head: Head<'a>, depth: usize) -> Result<Element<'a>, QueryError> {
        if depth > MAX_DEPTH {
            let message = format!("patterns nest more than {MAX_DEPTH} deep, which is the limit");
            return Err(QueryError::new((self.at - 1..self.at).into(), message));
        }
        let mut list = self.element(head);
        while let Some(token) = self.token() {
            match (token, list.children.last_mut()) {
                (")" | "]", _) => break,
                ("[", _) => list
                    .children
                    .push(self.list(Head::Alternatives, depth + 1)?),
                ("(", _) => list.children.extend(self.parenthesized(depth + 1)?),
                (":", _) => list.in_fields.push(list.children.len()),
                (".", _) => list.anchored = true,
                ("?", Some(last)) => last.optional = true,
                ("+" | "*", Some(last)) if last.may_be_empty(self.open_nodes == 0) => {
                    let message = "this repeats a pattern that may match nothing";
                    return Err(QueryError::new((self.at - 1..self.at).into(), message));
                }
                ("+", Some(last)) => last.repeated = true,
                ("*", Some(last)) => (last.optional, last.repeated) = (true, true),
                (_, Some(last)) if token.starts_with('@') => last.captured = true,
                _ if token == "_" || token.starts_with('"') => {
                    list.children.push(self.element(Head::Node(token)));
                }
                // Field names.
                _ => {}
            }
        }
        list.end = self.at;
        Ok(list)
    }

    /// Reads what follows a `(`. A predicate is no element.
    fn parenthesized(&mut self, depth: usize) -> Result<Option<Element<'a>>, QueryError> {
        let start = self.at;
        let first = self.token().unwrap_or_default();
        if first.starts_with(['#', '.']) {
            let name_start = self.at - first.len();
            if first == "." {
                self.token();
            }
            self.predicates.push((name_start..self.at).into());
            while self.token().is_some_and(|token| token != ")") {}
            return Ok(None);
        }
        if first.starts_with(['(', '[', '"']) {
            self.at = start;
            return self.list(Head::Sequence, depth).map(Some);
        }
        self.open_nodes += 1;
        let node = self.list(Head::Node(first), depth);
        self.open_nodes -= 1;
        node.map(Some)
    }

    fn element(&self, head: Head<'a>) -> Element<'a> {
        let (children, end) = (Vec::new(), self.at);
        Element {
            head,
            children,
            optional: false,
            repeated: false,
            in_fields: Vec::new(),
            anchored: false,
            captured: false,
            end,
        }
    }

    fn token(&mut self) -> Option<&'a str> {
        let mut rest = self.source[self.at..].trim_start();
        while rest.starts_with(';') {
            rest = rest
                .split_once('\n')
                .map_or("", |(_, after)| after)
                .trim_start();
        }
        let mut chars = rest.char_indices();
        let is_word = |c: char| c.is_alphanumeric() || "_-./".contains(c);
        let length = match chars.next()?.1 {
            '"' => {
                let mut escaped = false;
                let quote = chars.find(|&(_, c)| {
                    let closes = c == '"' && !escaped;
                    escaped = c == '\\' && !escaped;
                    closes
                });
                quote.map(|(index, _)| index + 1)
            }
            '#' => chars
                .find(|&(_, c)| !is_word(c) && !"?!".contains(c))
                .map(|(index, _)| index),
            c if c == '@' || (c != '.' && is_word(c)) => {
                chars.find(|&(_, c)| !is_word(c)).map(|(index, _)| index)
            }
            c => Some(c.len_utf8()),
        };
        let token = &rest[..length.unwrap_or(rest.len())];
        self.at = self.source.len() - rest.len() + token.len();
        Some(token)
    }
}
