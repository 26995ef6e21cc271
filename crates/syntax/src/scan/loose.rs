//! The scan's tokens one at a time, for text that no statement fits.

use super::tokens::{self, comment, is_space, is_word, line_end, word_end};
use crate::Span;

/// What a [`Token`] looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or an opcode.
    Word,
    /// A directive, type or modifier, with its dot.
    Dotted,
    /// A digit, and all that touches it.
    Number,
    /// A string that ends on its line.
    String,
    /// Any other `"`, up to the line's end.
    OpenString,
    /// `/*` without an end, up to the end of the text.
    OpenComment,
    /// `#` or `@@`, up to the line's end.
    Line,
    /// Any other character.
    Mark,
}

/// A piece of text that an edit may add or remove whole. Only the grammar gives it a meaning.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// What it looks like.
    pub kind: TokenKind,
    /// Its spelling.
    pub text: &'a str,
    /// Its place.
    pub span: Span,
    /// Whether a line ends between it and the place that it was looked for from.
    pub starts_line: bool,
}

impl<'a> Token<'a> {
    /// The first token of `text` at or after `from`, past blanks and comments.
    pub fn find(text: &'a str, from: u32) -> Option<Self> {
        let (bytes, mut at) = (text.as_bytes(), from as usize);
        let (kind, end) = loop {
            if let Some((_, end)) = comment(bytes, at) {
                at = end;
                continue;
            }
            match bytes[at..] {
                [] => return None,
                [byte, ..] if is_space(byte) => at += 1,
                [b'\\', b'n' | b'r' | b't', ..] => at += 2,
                _ => break kind_and_end(text, at),
            }
        };
        Some(Self {
            kind,
            text: &text[at..end],
            span: (at..end).into(),
            starts_line: from == 0 || bytes[from as usize..at].contains(&b'\n'),
        })
    }

    /// Whether nothing stands between it and `next`.
    pub fn touches(self, next: Self) -> bool {
        self.span.end == next.span.start
    }
}

fn kind_and_end(text: &str, at: usize) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    match bytes[at..] {
        [b'/', b'*', ..] => (TokenKind::OpenComment, bytes.len()),
        [b'#', ..] | [b'@', b'@', b'D', ..] => (TokenKind::Line, line_end(bytes, at)),
        [b'"', ..] => match tokens::string_end(bytes, at) {
            Some(end) if !bytes[at..end].contains(&b'\n') => (TokenKind::String, end),
            _ => (TokenKind::OpenString, line_end(bytes, at)),
        },
        [b'0'..=b'9', ..] => {
            let end = tokens::past_fraction(bytes, word_end(bytes, at));
            (TokenKind::Number, tokens::past_exponent(bytes, end))
        }
        [b'.', next, ..] if is_word(next) => {
            let end = tokens::past_colons(bytes, word_end(bytes, at + 1));
            (
                TokenKind::Dotted,
                at + text[at..end].trim_end_matches(':').len(),
            )
        }
        [b'%', b'%', first, ..] | [b'%', first, ..] | [first, ..] if is_word(first) => {
            (TokenKind::Word, tokens::name_end(bytes, at))
        }
        _ => (TokenKind::Mark, text.ceil_char_boundary(at + 1)),
    }
}
