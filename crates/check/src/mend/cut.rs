//! Guesses where a damaged statement ends. Line ends mean nothing to PTX, but they show what the
//! author meant.

use super::braces::Event;
use super::lexer::{self, Kind, Token};
use super::words;
use ptx_isa_table::Opcode;
use ptx_tree_records::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Instruction,
    /// A directive that ends in `;`.
    Declaration,
    /// `.loc` and its like, which have no `;`.
    Unterminated,
    /// What precedes the body of a function or section.
    Header,
    /// A directive that ends with its own `}`.
    Braced,
}

pub struct Statement<'a> {
    pub text: &'a str,
    /// At least one.
    pub tokens: Vec<Token<'a>>,
    pub class: Class,
    /// What follows it.
    pub next: Option<Token<'a>>,
}

impl<'a> Statement<'a> {
    pub fn first(&self) -> Token<'a> {
        self.tokens[0]
    }

    pub fn last(&self) -> Token<'a> {
        self.tokens[self.tokens.len() - 1]
    }

    pub fn span(&self) -> Span {
        self.first().span.cover(self.last().span)
    }

    pub fn noun(&self) -> &'static str {
        match self.class {
            Class::Instruction => "instruction",
            Class::Header => "header",
            Class::Declaration if self.tokens.iter().any(|it| words::is_type(it.text)) => {
                "declaration"
            }
            _ => "directive",
        }
    }

    pub fn is_call(&self) -> bool {
        self.tokens.iter().take(4).any(|token| token.text == "call")
    }

    fn has_body(&self) -> bool {
        self.class == Class::Header
            && self.last().text != ";"
            && self.next.is_some_and(|it| it.text == "{")
    }

    /// Whether it is a header that code follows without a `{`.
    pub fn lacks_body(&self) -> bool {
        let is_code = |next: Token<'_>| next.text != "{" && words::is_for_bodies(next.text);
        self.class == Class::Header
            && self.last().text != ";"
            && self.first().text != ".extern"
            && self.next.is_some_and(is_code)
    }

    pub fn event(&self) -> Event {
        match self.class {
            _ if self.has_body() || self.lacks_body() => Event::Header,
            Class::Header => Event::Declaration,
            _ if words::is_for_bodies(self.first().text) => Event::Code,
            _ => Event::Declaration,
        }
    }

    /// The words that it may have been meant to declare.
    pub fn declared_words(&self) -> impl Iterator<Item = &'a str> {
        let is_code =
            self.first().text == "@" || Opcode::from_name(self.first().text) != Opcode::Unknown;
        // A call gives its results their meaning.
        let text = if is_code && !self.is_call() {
            ""
        } else {
            &self.text[self.span().range()]
        };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c));
        words.filter(|word| !word.is_empty())
    }
}

/// The statement that starts with `first`.
pub fn statement<'a>(text: &'a str, first: Token<'a>) -> Statement<'a> {
    let class = match first.kind {
        Kind::Dotted if words::UNTERMINATED.contains(&first.text) => Class::Unterminated,
        Kind::Dotted if words::BRACED.contains(&first.text) => Class::Braced,
        Kind::Dotted => Class::Declaration,
        Kind::Word if matches!(first.text, "version" | "target" | "address_size") => {
            Class::Unterminated
        }
        _ => Class::Instruction,
    };
    let first = remark(text, first).unwrap_or(first);
    let statement = Statement {
        text,
        tokens: Vec::new(),
        class,
        next: Some(first),
    };
    let mut cut = Cut {
        statement,
        parentheses: 0,
        braces: 0,
        has_signature: false,
        in_pragma: false,
    };
    while let Some(token) = cut.statement.next.filter(|next| !cut.ends_before(*next)) {
        cut.statement.next = lexer::next(text, token.span.end);
        cut.statement.tokens.push(token);
        if cut.ends_with(token) {
            break;
        }
    }
    cut.statement
}

/// The comment, in the style of other assembly languages, that starts with `first`.
fn remark<'a>(text: &'a str, first: Token<'a>) -> Option<Token<'a>> {
    let line = (first.text == ";").then(|| lexer::line(&text[first.span.start as usize..]))?;
    let words = line[1..].trim_start();
    let span = Span {
        start: first.span.start,
        end: first.span.start + line.len() as u32,
    };
    let is_prose = words.starts_with(char::is_alphabetic) && !words.contains([';', ':']);
    is_prose.then_some(Token {
        kind: Kind::Remark,
        text: line,
        span,
        ..first
    })
}

struct Cut<'a> {
    statement: Statement<'a>,
    parentheses: usize,
    braces: usize,
    has_signature: bool,
    /// Whether the next `;` ends a `.pragma` in a header.
    in_pragma: bool,
}

impl Cut<'_> {
    fn ends_with(&mut self, token: Token<'_>) -> bool {
        let Statement {
            tokens,
            class,
            next,
            ..
        } = &mut self.statement;
        let next = next.map_or("", |next| next.text);
        let is_early =
            tokens.len() <= 2 && !matches!(next, "," | ";" | ":") && !next.starts_with('.');
        match token.text {
            ".entry" | ".func" | ".section" => (*class, self.has_signature) = (Class::Header, true),
            "entry" | "func" if is_early => (*class, self.has_signature) = (Class::Header, true),
            ".callprototype" => self.has_signature = true,
            ".pragma" => self.in_pragma = *class == Class::Header,
            "(" => {
                // A misspelt `.entry` still has its list of parameters.
                if *class == Class::Declaration && matches!(next, ".param" | ".reg" | ")") {
                    (*class, self.has_signature) = (Class::Header, true);
                }
                self.parentheses += 1;
            }
            ")" => self.parentheses = self.parentheses.saturating_sub(1),
            "{" => self.braces += 1,
            "}" => {
                self.braces = self.braces.saturating_sub(1);
                return *class == Class::Braced && self.braces == 0;
            }
            _ if *class == Class::Braced => {}
            ";" if std::mem::take(&mut self.in_pragma) => {}
            ";" => {
                return !(self.has_signature
                    && self.parentheses > 0
                    && matches!(next, ".param" | ".reg" | ")"));
            }
            ":" if tokens.len() == 2 => return next != ":" && !words::LISTS.contains(&next),
            _ => {}
        }
        matches!(token.kind, Kind::Hash | Kind::Remark) && tokens.len() == 1
    }

    fn ends_before(&self, next: Token<'_>) -> bool {
        let Some(last) = self.statement.tokens.last() else {
            return false;
        };
        let (class, first) = (self.statement.class, self.statement.first());
        let after = || lexer::next(self.statement.text, next.span.end);
        let wants_more = matches!(last.text, "," | "=" | "{" | "(" | "[" | "+" | "|");
        match next.text {
            _ if class == Class::Braced => false,
            "{" if class == Class::Header => true,
            "{" if first.text == "@"
                && self
                    .statement
                    .tokens
                    .iter()
                    .all(|it| it.kind != Kind::Dotted) =>
            {
                true
            }
            "{" => {
                next.starts_line
                    && !wants_more
                    && (last.kind != Kind::Dotted || after().is_none_or(|it| it.starts_line))
            }
            "}" => {
                self.braces == 0
                    && (next.starts_line || !after().is_some_and(|it| matches!(it.text, "," | ";")))
            }
            // Code on the line of a header that lacks its `{`.
            word if class == Class::Header
                && self.parentheses == 0
                && (last.text == ")" || last.kind == Kind::Number)
                && Opcode::from_name(word) != Opcode::Unknown =>
            {
                after().is_some_and(|it| !matches!(it.text, "(" | "{"))
            }
            _ if !next.starts_line => false,
            ";" | "," => false,
            _ if class == Class::Unterminated && !wants_more => true,
            _ if last.kind == Kind::OpenString => true,
            "@" => true,
            // A label without its colon.
            _ if first.span == last.span
                && first.kind == Kind::Word
                && Opcode::from_name(first.text) == Opcode::Unknown =>
            {
                true
            }
            ".param" if self.has_signature => false,
            ".reg" if self.has_signature => self.parentheses == 0,
            ".pragma" if class == Class::Header => false,
            _ if next.kind == Kind::Dotted => {
                let starts =
                    words::starts().any(|it| it == next.text) && !words::is_type(next.text);
                starts && !(words::LINKAGES.contains(&last.text) && class == Class::Declaration)
            }
            _ if next.kind == Kind::Word => after().is_some_and(|after| {
                let has_modifier = after.kind == Kind::Dotted && next.touches(&after);
                match Opcode::from_name(next.text) {
                    _ if after.text == ":" => true,
                    Opcode::Unknown => has_modifier && !wants_more && !next.text.starts_with('%'),
                    _ => has_modifier || !matches!(after.text, "," | ")" | "(" | "]"),
                }
            }),
            _ => next.kind == Kind::Hash && !wants_more,
        }
    }
}
