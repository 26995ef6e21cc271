//! Guesses where a damaged statement ends. Line ends mean nothing to PTX, but they show what the
//! author meant.

use super::words::{self, is_opcode};
use ptx_tree_records::Span;
use ptx_tree_syntax::{Token, TokenKind};

/// How far ahead the `)` of a parameter list is looked for.
const LOOKAHEAD_TOKENS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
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

/// What a statement or brace means for the nesting of blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    /// A function or section that has a body.
    Header,
    /// A header that code follows directly.
    HeaderWithoutBrace,
    Open,
    Close,
    /// A statement that must be inside a body.
    Code,
    /// A statement that may be outside.
    Declaration,
}

impl Event {
    /// By the statement's first word.
    pub fn of_statement(first: &str) -> Self {
        match words::is_for_bodies(first) {
            true => Self::Code,
            false => Self::Declaration,
        }
    }
}

pub(super) struct Statement<'a> {
    pub text: &'a str,
    /// At least one.
    pub tokens: Vec<Token<'a>>,
    pub class: Class,
    /// What follows it.
    next: Option<Token<'a>>,
}

/// The first token at or after `from` that is not a line marker.
pub(super) fn next_token(text: &str, from: u32) -> Option<Token<'_>> {
    let is_marker = |token: &Token<'_>| {
        let rest = token.text[1..]
            .trim_start()
            .trim_start_matches("line")
            .trim_start();
        let name = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        name.len() < rest.len() && name.trim_start().starts_with('"')
    };
    std::iter::successors(Token::find(text, from), |it| Token::find(text, it.span.end))
        .find(|token| token.kind != TokenKind::Line || !is_marker(token))
}

/// Whether `next` can only be more of the statement on its line, which a stray `;` has cut short.
pub(super) fn continues_line(next: Token<'_>) -> bool {
    !next.starts_line
        && match next.kind {
            TokenKind::Number => true,
            TokenKind::Word => next.text.starts_with('%'),
            TokenKind::Dotted => !words::starts_statement(next.text) && !words::is_list(next.text),
            _ => matches!(
                next.text,
                "," | "[" | "]" | "(" | ")" | "<" | ">" | "+" | "="
            ),
        }
}

impl<'a> Statement<'a> {
    /// The statement that starts with `first`.
    pub fn cut(text: &'a str, first: Token<'a>) -> Self {
        let first = semicolon_comment(text, first).unwrap_or(first);
        let class = match first.kind {
            TokenKind::Dotted if words::is_braced(first.text) => Class::Braced,
            _ if words::is_unterminated(&format!(".{}", first.text.trim_start_matches('.'))) => {
                Class::Unterminated
            }
            TokenKind::Dotted => Class::Declaration,
            _ => Class::Instruction,
        };
        let mut cut = Cut {
            statement: Self {
                text,
                tokens: Vec::new(),
                class,
                next: Some(first),
            },
            parentheses: 0,
            braces: 0,
            list_end: 0,
            in_pragma: false,
        };
        cut.look_for_list_end(first);
        while let Some(token) = cut.statement.next.filter(|next| !cut.ends_before(*next)) {
            cut.statement.next = next_token(text, token.span.end);
            cut.statement.tokens.push(token);
            if cut.ends_with(token) {
                break;
            }
        }
        cut.statement
    }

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
        let mut mnemonic = self.tokens.iter().take_while(|it| it.text != "(");
        mnemonic.any(|token| token.text == "call")
    }

    pub fn event(&self) -> Event {
        let first = self.first().text;
        match self.next.map(|next| next.text) {
            _ if self.class != Class::Header => Event::of_statement(first),
            _ if self.last().text == ";" => Event::Declaration,
            Some("{") => Event::Header,
            Some(next) if first != ".extern" && words::is_for_bodies(next) => {
                Event::HeaderWithoutBrace
            }
            _ => Event::Declaration,
        }
    }

    /// The words that it may have been meant to declare.
    pub fn declared_words(&self) -> impl Iterator<Item = &'a str> {
        let is_code = self.first().text == "@" || is_opcode(self.first().text);
        // A call gives its results their meaning.
        let declares = !is_code || self.is_call();
        let text = if declares {
            &self.text[self.span().range()]
        } else {
            ""
        };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%".contains(c));
        words.filter(|word| !word.is_empty())
    }
}

/// The comment, in the style of other assembly languages, that starts with `first`.
fn semicolon_comment<'a>(text: &'a str, first: Token<'a>) -> Option<Token<'a>> {
    let start = first.span.start as usize;
    let words = text[start..].strip_prefix(';')?.lines().next()?;
    let is_prose =
        words.trim_start().starts_with(char::is_alphabetic) && !words.contains([';', ':']);
    let span = Span::from(start..start + 1 + words.len());
    is_prose.then_some(Token {
        kind: TokenKind::Line,
        text: &text[span.range()],
        span,
        ..first
    })
}

struct Cut<'a> {
    statement: Statement<'a>,
    parentheses: usize,
    braces: usize,
    /// The offset of a `)` that ends a list of parameters; no statement ends before it.
    list_end: u32,
    /// Whether the next `;` ends a `.pragma` in a header.
    in_pragma: bool,
}

impl<'a> Cut<'a> {
    fn after(&self, token: Token<'a>) -> Option<Token<'a>> {
        next_token(self.statement.text, token.span.end)
    }

    /// Looks for the `)` of a list whose parameters go on from `token`, with or without a header.
    fn look_for_list_end(&mut self, token: Token<'a>) {
        let is_in_list = self.parentheses > 0;
        if token.span.start < self.list_end || !is_in_list && !matches!(token.text, ".param" | ")")
        {
            return;
        }
        let is_before_body = |end: &Token<'a>| {
            self.after(*end)
                .is_some_and(|next| next.text == "{" || words::is_function_directive(next.text))
        };
        let end = std::iter::successors(Some(token), |it| self.after(*it))
            .take(LOOKAHEAD_TOKENS)
            .find(|it| matches!(it.text, "(" | ")" | "{" | "}") || (it.text == ";" && !is_in_list));
        if let Some(end) = end.filter(|it| {
            it.text == ")" && (it.span != token.span || is_in_list || is_before_body(it))
        }) {
            self.list_end = end.span.start;
            if !self
                .statement
                .tokens
                .iter()
                .any(|it| words::is_list(it.text))
            {
                self.statement.class = Class::Header;
            }
        }
    }

    fn ends_with(&mut self, token: Token<'a>) -> bool {
        let next = self.statement.next;
        let (count, next_text) = (
            self.statement.tokens.len(),
            next.map_or("", |next| next.text),
        );
        let class = &mut self.statement.class;
        let is_named = !matches!(next_text, "," | ";" | ":") && !next_text.starts_with('.');
        match token.text {
            ".entry" | ".func" | ".section" => *class = Class::Header,
            "entry" | "func" if count <= 2 && is_named => *class = Class::Header,
            ".pragma" => self.in_pragma = *class == Class::Header && self.parentheses == 0,
            "(" => {
                self.parentheses += 1;
                // A misspelt `.entry` still has its list of parameters.
                let has_parameters = matches!(next_text, ".param" | ".reg")
                    || *class == Class::Header
                    || (*class == Class::Declaration && next_text == ")");
                if let Some(next) = next.filter(|_| has_parameters) {
                    self.look_for_list_end(next);
                }
            }
            ")" => self.parentheses = self.parentheses.saturating_sub(1),
            "{" => self.braces += 1,
            "}" => {
                self.braces = self.braces.saturating_sub(1);
                return *class == Class::Braced && self.braces == 0;
            }
            _ if *class == Class::Braced || token.span.start < self.list_end => {}
            ";" if std::mem::take(&mut self.in_pragma) => {}
            ";" if self.parentheses > 0 && self.statement.first().text == "for" => {}
            ";" => return !next.is_some_and(continues_line),
            ":" if count == 2 => {
                return next_text != ":"
                    && !words::is_list(next_text)
                    && !next.is_some_and(continues_line);
            }
            _ => {}
        }
        token.kind == TokenKind::Line && count == 1
    }

    fn ends_before(&self, next: Token<'a>) -> bool {
        let Statement { tokens, class, .. } = &self.statement;
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return false;
        };
        let is_header = *class == Class::Header;
        let wants_more = matches!(last.text, "," | "=" | "{" | "(" | "[" | "+" | "|");
        let after = self.after(next);
        let after_text = after.map_or("", |after| after.text);
        let ends_line = after.is_none_or(|after| after.starts_line);
        match next.text {
            _ if *class == Class::Braced || next.span.start <= self.list_end => false,
            "{" if is_header => true,
            // The block of a guard, or of C's `if`.
            "{" if first.text == "@" && tokens.iter().all(|it| it.kind != TokenKind::Dotted) => {
                true
            }
            "{" if words::C_STATEMENTS.contains(&first.text) => true,
            "{" => next.starts_line && !wants_more && (last.kind != TokenKind::Dotted || ends_line),
            "}" => self.braces == 0 && (next.starts_line || (ends_line && after_text != ";")),
            // Code on the line of a header that lacks its `{`.
            word if is_header
                && is_opcode(word)
                && (last.text == ")" || last.kind == TokenKind::Number) =>
            {
                self.parentheses == 0 && !matches!(after_text, "(" | "{")
            }
            _ if !next.starts_line => false,
            ";" | "," => false,
            _ if *class == Class::Unterminated && !wants_more => true,
            _ if last.kind == TokenKind::OpenString => true,
            "@" => true,
            // A label without its colon.
            _ if tokens.len() == 1 && first.kind == TokenKind::Word && !is_opcode(first.text) => {
                true
            }
            ".param" | ".pragma" if is_header => false,
            ".reg" if is_header => self.parentheses == 0,
            word if next.kind == TokenKind::Dotted => {
                let continues = words::is_linkage(last.text) && *class == Class::Declaration;
                words::starts_statement(word) && !words::is_type(word) && !continues
            }
            word if next.kind == TokenKind::Word => {
                let has_modifier =
                    after.is_some_and(|it| it.kind == TokenKind::Dotted && next.touches(it));
                match is_opcode(word) {
                    _ if after_text == ":" => true,
                    true => has_modifier || !matches!(after_text, "," | ")" | "(" | "]"),
                    false => has_modifier && !wants_more && !word.starts_with('%'),
                }
            }
            _ => next.kind == TokenKind::Line && !wants_more,
        }
    }
}
