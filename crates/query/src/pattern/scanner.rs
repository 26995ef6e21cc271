//! The words and strings of a query.

use crate::QueryError;
use tree_sitter::QueryErrorKind;

/// A place in a query. Each method leaves it after the blanks and comments that follow.
pub(super) struct Scanner<'a> {
    pub source: &'a str,
    pub at: usize,
    /// The end of what was last taken.
    pub end: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut scanner = Self {
            source,
            at: 0,
            end: 0,
        };
        scanner.take(0);
        scanner
    }

    pub fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.end = self.at + length;
        let taken = &self.source[self.at..self.end];
        let is_blank = |c: char| c.is_ascii_whitespace() || c == '\x0b';
        let mut rest = self.source[self.end..].trim_start_matches(is_blank);
        while rest.starts_with(';') {
            let after = rest.split_once('\n').map_or("", |(_, after)| after);
            rest = after.trim_start_matches(is_blank);
        }
        self.at = self.source.len() - rest.len();
        taken
    }

    pub fn eat(&mut self, sign: u8) -> bool {
        self.peek() == Some(sign) && !self.take(1).is_empty()
    }

    /// As [`Scanner::eat`], if no blank came before.
    pub fn eat_attached(&mut self, sign: u8) -> bool {
        self.at == self.end && self.eat(sign)
    }

    pub fn is_at_word(&self) -> bool {
        self.peek()
            .is_some_and(|byte| byte != b'.' && is_in_word(byte))
    }

    pub fn word(&mut self) -> Result<&'a str, QueryError> {
        if !self.is_at_word() {
            return Err(self.unexpected());
        }
        let rest = self.source[self.at..].bytes();
        Ok(self.take(rest.take_while(|&byte| is_in_word(byte)).count()))
    }

    /// The word that directly follows a sign such as `@`.
    pub fn attached_word(&mut self) -> Result<&'a str, QueryError> {
        match self.at == self.end {
            true => self.word(),
            false => Err(self.error(QueryErrorKind::Syntax, self.end)),
        }
    }

    /// The value of the string that starts here.
    pub fn string(&mut self) -> Result<String, QueryError> {
        let mut value = String::new();
        let mut letters = self.source[self.at..].char_indices().skip(1);
        while let Some((offset, letter)) = letters.next() {
            value.push(match letter {
                '"' => {
                    self.take(offset + 1);
                    return Ok(value);
                }
                '\n' => break,
                '\\' => match letters.next() {
                    Some((_, 'n')) => '\n',
                    Some((_, 'r')) => '\r',
                    Some((_, 't')) => '\t',
                    Some((_, '0')) => '\0',
                    Some((_, itself)) => itself,
                    None => break,
                },
                _ => letter,
            });
        }
        Err(self.unexpected())
    }

    pub fn unexpected(&self) -> QueryError {
        self.error(QueryErrorKind::Syntax, self.at)
    }

    pub fn error(&self, kind: QueryErrorKind, offset: usize) -> QueryError {
        QueryError::explain(self.source, &kind, offset)
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}
