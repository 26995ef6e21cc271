//! Splits damaged text into the pieces that a repair may add or remove. It gives them no meaning.

use crate::spelling::is_word;
use ptx_tree_records::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or an opcode.
    Word,
    /// `.global`
    Dotted,
    /// A digit, and all that touches it.
    Number,
    String,
    Punctuation,
    /// A string that does not end on its line, up to the line's end.
    OpenString,
    /// `/*` without an end, up to the end of the text.
    OpenComment,
    /// `#`, up to the line's end.
    Hash,
    /// `;` and words, up to the line's end.
    Remark,
    /// A character that PTX has no use for.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

impl Token<'_> {
    /// Whether it can be an operand by itself.
    pub fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Number | Kind::String)
    }

    pub fn touches(&self, next: &Token<'_>) -> bool {
        self.span.end == next.span.start
    }
}

/// The first token at or after `from`.
pub fn next(text: &str, from: u32) -> Option<Token<'_>> {
    let mut start = from as usize;
    while let Some(length) = trivia(&text[start..]) {
        start += length;
    }
    let rest = &text[start..];
    let word = |from: usize| {
        from + rest
            .bytes()
            .skip(from)
            .take_while(|&byte| is_word(byte))
            .count()
    };
    let (kind, length) = match rest.as_bytes() {
        [] => return None,
        [b'/', b'*', ..] => (Kind::OpenComment, rest.len()),
        [b'#', ..] => (Kind::Hash, line(rest).len()),
        [b'@', b'@', ..] if rest.starts_with("@@DWARF") => (Kind::Word, line(rest).len()),
        [b'"', inner @ ..] => match memchr::memchr2(b'"', b'\n', inner) {
            Some(end) if inner[end] == b'"' => (Kind::String, end + 2),
            _ => (Kind::OpenString, line(rest).len()),
        },
        [b'0'..=b'9', ..] => (Kind::Number, number(rest, word)),
        [b'.', second, ..] if is_word(*second) => {
            let mut end = word(1);
            while let [b':', b':', next, ..] | [b':', next @ b'0'..=b'9', ..] =
                rest.as_bytes()[end..]
                && is_word(next)
            {
                end = word(end + 2);
            }
            (Kind::Dotted, end)
        }
        [b'%', b'%', third, ..] if is_word(*third) => (Kind::Word, word(2)),
        [b'%', second, ..] if is_word(*second) => (Kind::Word, word(1)),
        [first, ..] if is_word(*first) => (Kind::Word, word(1)),
        [b'*', b'/', ..] => (Kind::Punctuation, 2),
        [first, ..] if first.is_ascii_punctuation() && !matches!(first, b'\'' | b'`') => {
            (Kind::Punctuation, 1)
        }
        _ => (Kind::Stray, rest.ceil_char_boundary(1)),
    };
    Some(Token {
        kind,
        text: &rest[..length],
        span: (start..start + length).into(),
        starts_line: from == 0 || text[from as usize..start].contains('\n'),
    })
}

pub fn line(text: &str) -> &str {
    text[..text.find('\n').unwrap_or(text.len())].trim_end_matches('\r')
}

fn number(text: &str, word: impl Fn(usize) -> usize) -> usize {
    let (bytes, mut end) = (text.as_bytes(), word(0));
    if bytes.get(end) == Some(&b'.') && bytes[..end].iter().all(u8::is_ascii_digit) {
        end = word(end + 1);
    }
    match bytes[end - 1..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..]
            if !text[..end].contains(['x', 'X', 'f', 'F', 'd', 'D']) =>
        {
            word(end + 1)
        }
        _ => end,
    }
}

/// The length of the blank, comment or line marker that starts `text`.
fn trivia(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b' ' | b'\t' | b'\r' | b'\n' | 0x0c | 0x1a | 0, ..] => Some(1),
        [b'\\', b'n' | b'r' | b't', ..] => Some(2),
        [b'/', b'/', ..] => Some(line(text).len()),
        [b'/', b'*', ..] => Some(text[2..].find("*/")? + 4),
        [b'#', ..] => {
            let marker = line(text);
            let number = marker[1..]
                .trim_start()
                .trim_start_matches("line")
                .trim_start();
            let name = number.trim_start_matches(|c: char| c.is_ascii_digit());
            (name.len() < number.len() && name.trim_start().starts_with('"'))
                .then_some(marker.len())
        }
        _ => None,
    }
}
