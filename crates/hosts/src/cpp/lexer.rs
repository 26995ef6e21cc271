//! Cuts C++ into tokens, so that the few excerpts which the grammar must read can be picked out.

use ptx_tree_syntax::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name, a keyword or a number.
    Word,
    /// A string literal, and what lies between its quotes.
    String { content: Span, is_raw: bool },
    /// A whole line of the preprocessor.
    Directive,
    /// Any other character; a character literal is its quote.
    Mark(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// The tokens of a stretch of source, without blanks and comments.
#[derive(Clone)]
pub(super) struct Lexer<'a> {
    bytes: &'a [u8],
    pub at: usize,
    /// Whether the end of the line ends the tokens, and `#` is only an operator.
    is_in_directive: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str, span: Span) -> Self {
        Self {
            bytes: &source.as_bytes()[..span.end as usize],
            at: span.start as usize,
            is_in_directive: false,
        }
    }

    /// The tokens of a part of a directive.
    pub fn of_directive(source: &'a str, span: Span) -> Self {
        Self {
            is_in_directive: true,
            ..Self::new(source, span)
        }
    }

    /// Goes past the bracket that closes one which was just read, and returns it.
    pub fn skip_group(&mut self) -> Option<Token> {
        let mut depth = 1;
        self.find(|token| {
            match token.kind {
                Kind::Mark(b'(' | b'[') => depth += 1,
                Kind::Mark(b')' | b']') => depth -= 1,
                _ => {}
            }
            depth == 0
        })
    }

    fn skip_past(&mut self, needle: &[u8]) -> Option<usize> {
        let found = memchr::memmem::find(&self.bytes[self.at..], needle).map(|it| self.at + it);
        self.at = found.map_or(self.bytes.len(), |start| start + needle.len());
        found
    }

    /// Stops at `stop`, or at the end of a line that no backslash continues.
    fn skip_to(&mut self, stop: u8) {
        while let Some(offset) = memchr::memchr3(stop, b'\\', b'\n', &self.bytes[self.at..]) {
            self.at += offset;
            match self.bytes[self.at..] {
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'\\', _, ..] => self.at += 2,
                [b'\\'] => break,
                _ => return,
            }
        }
        self.at = self.bytes.len();
    }

    /// What lies before the closing quote, or before the end of the line if there is none.
    fn quoted(&mut self, quote: u8) -> Span {
        let start = self.at;
        self.skip_to(quote);
        let content = (start..self.at).into();
        self.at += usize::from(self.bytes.get(self.at) == Some(&quote));
        content
    }

    fn raw_string(&mut self) -> Kind {
        const LONGEST_DELIMITER: usize = 16;
        let rest = &self.bytes[self.at..];
        let Some(length) = rest
            .iter()
            .take(LONGEST_DELIMITER + 1)
            .position(|&it| it == b'(')
        else {
            return self.string();
        };
        self.at += length + 1;
        let start = self.at;
        let end = self.skip_past(&[b")", &rest[..length], b"\""].concat());
        Kind::String {
            content: (start..end.unwrap_or(self.at)).into(),
            is_raw: true,
        }
    }

    fn string(&mut self) -> Kind {
        Kind::String {
            content: self.quoted(b'"'),
            is_raw: false,
        }
    }

    fn word(&mut self, start: usize) -> Kind {
        let is_number = self.bytes[start].is_ascii_digit();
        let continues = |byte: &&u8| is_word(**byte) || is_number && **byte == b'\'';
        self.at += self.bytes[self.at..].iter().take_while(continues).count();
        let is_raw = match (&self.bytes[start..self.at], self.bytes.get(self.at)) {
            (b"R" | b"u8R" | b"LR" | b"uR" | b"UR", Some(b'"')) => true,
            (b"u8" | b"L" | b"u" | b"U", Some(b'"')) => false,
            _ => return Kind::Word,
        };
        self.at += 1;
        if is_raw {
            self.raw_string()
        } else {
            self.string()
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        loop {
            let start = self.at;
            let byte = *self.bytes.get(start)?;
            if byte == b'\n' && self.is_in_directive {
                return None;
            }
            self.at += 1;
            let kind = match (byte, &self.bytes[self.at..]) {
                (..=b' ', _) => continue,
                (b'\\', [b'\n', ..] | [b'\r', b'\n', ..]) => {
                    self.skip_past(b"\n");
                    continue;
                }
                (b'/', [b'/', ..]) => {
                    self.skip_to(b'\n');
                    continue;
                }
                (b'/', [b'*', ..]) => {
                    self.at += 1;
                    self.skip_past(b"*/");
                    continue;
                }
                (b'#', _) if !self.is_in_directive => {
                    self.is_in_directive = true;
                    self.by_ref().for_each(drop);
                    self.is_in_directive = false;
                    Kind::Directive
                }
                (b'"', _) => self.string(),
                (b'\'', _) => {
                    self.quoted(byte);
                    Kind::Mark(byte)
                }
                _ if is_word(byte) => self.word(start),
                _ => Kind::Mark(byte),
            };
            let span = (start..self.at).into();
            return Some(Token { kind, span });
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}
