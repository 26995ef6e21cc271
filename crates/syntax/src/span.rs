//! Places in source text.

use serde::Serialize;
use std::ops::Range;

/// A range of bytes in a module's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span as a range for slicing.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// An empty span at `offset`.
    pub fn at(offset: u32) -> Self {
        Self {
            start: offset,
            end: offset,
        }
    }

    /// Whether the byte at `offset` lies within.
    pub fn contains(self, offset: u32) -> bool {
        self.start <= offset && offset < self.end
    }

    /// The smallest span that covers both.
    pub fn cover(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }
}

impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
        }
    }
}

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// Turns offsets into positions. Each call costs the distance from the one before, so ask in
/// source order.
#[derive(Clone, Debug)]
pub struct Locator<'a> {
    bytes: &'a [u8],
    offset: usize,
    position: Position,
}

impl<'a> Locator<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            offset: 0,
            position: Position { line: 1, column: 1 },
        }
    }

    /// The position of the byte at `offset`.
    pub fn position(&mut self, offset: u32) -> Position {
        let offset = (offset as usize).min(self.bytes.len());
        let between = &self.bytes[offset.min(self.offset)..offset.max(self.offset)];
        let lines = bytecount::count(between, b'\n') as u32;
        let Position { line, column } = self.position;
        let forward = offset >= self.offset;
        let characters = |bytes| bytecount::num_chars(bytes) as u32;
        self.position = Position {
            line: if forward { line + lines } else { line - lines },
            column: match (lines, forward) {
                (0, true) => column + characters(between),
                (0, false) => column - characters(between),
                _ => 1 + characters(&self.bytes[line_start(self.bytes, offset)..offset]),
            },
        };
        self.offset = offset;
        self.position
    }
}

fn line_start(bytes: &[u8], offset: usize) -> usize {
    memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |newline| newline + 1)
}

/// The line of `text` that holds `offset`, without its line end.
pub fn line_at(text: &str, offset: u32) -> Span {
    let bytes = text.as_bytes();
    let offset = (offset as usize).min(bytes.len());
    let start = line_start(bytes, offset);
    let end = memchr::memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |n| offset + n);
    (start..start + text[start..end].trim_end_matches('\r').len()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_right_in_any_order() {
        let mut locator = Locator::new("ab\n/*é*/ c\r\nd");
        let found = [13, 10, 3, 10, 1, 14].map(|offset| locator.position(offset).to_string());
        assert_eq!(found, ["3:1", "2:7", "2:1", "2:7", "1:2", "3:2"]);
    }

    #[test]
    fn a_line_excludes_its_end() {
        assert_eq!(line_at("a\r\nbc\r\nd", 4).range(), 3..5);
    }
}
