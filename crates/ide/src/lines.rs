//! A text by lines and columns.

use ptx_tree_records::Span;
use ropey::Rope;
use std::ops::Range;

/// Converts between byte offsets and the places that editors use: lines and UTF-16 columns,
/// both counted from 0.
#[derive(Clone, Debug)]
pub struct Lines(Rope);

impl Lines {
    /// The lines of `text`.
    pub fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    /// The text of `span`, which is cut to fit.
    pub fn text(&self, span: Span) -> String {
        self.0.slice(self.characters(span)).into()
    }

    pub(crate) fn len(&self) -> u32 {
        self.0.len_bytes() as u32
    }

    pub(crate) fn chars(&self) -> impl Iterator<Item = char> {
        self.0.chars()
    }

    /// Puts `text` in place of `span`, which is cut to fit, and gives the span that went.
    pub(crate) fn replace(&mut self, span: Span, text: &str) -> Span {
        let characters = self.characters(span);
        let removed = self.0.char_to_byte(characters.start)..self.0.char_to_byte(characters.end);
        self.0.remove(characters.clone());
        self.0.insert(characters.start, text);
        removed.into()
    }

    fn characters(&self, span: Span) -> Range<usize> {
        let [start, end] =
            [span.start, span.end].map(|at| self.0.byte_to_char(at.min(self.len()) as usize));
        start..end.max(start)
    }

    /// The character of two columns that a place lies in the middle of.
    pub(crate) fn halved_character(&self, line: u32, column: u32) -> Option<Span> {
        let start = self.offset(line, column);
        let character = self.0.get_char(self.0.byte_to_char(start as usize))?;
        let is_halved = character.len_utf16() == 2 && self.position(start).1 < column;
        is_halved.then(|| Span {
            start,
            end: start + character.len_utf8() as u32,
        })
    }

    /// The line and column of `offset`.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let (rope, offset) = (&self.0, offset.min(self.len()) as usize);
        // Each conversion searches the rope, and in ASCII a byte is a column.
        if rope.len_chars() == rope.len_bytes() {
            let line = rope.byte_to_line(offset);
            return (line as u32, (offset - rope.line_to_byte(line)) as u32);
        }
        let character = rope.byte_to_char(offset);
        let line = rope.char_to_line(character);
        let column =
            rope.char_to_utf16_cu(character) - rope.char_to_utf16_cu(rope.line_to_char(line));
        (line as u32, column as u32)
    }

    /// The offset of a place. One past the end of its line or of the text is that end.
    pub fn offset(&self, line: u32, column: u32) -> u32 {
        let Some(text) = self.0.get_line(line as usize) else {
            return self.0.len_bytes() as u32;
        };
        let ending = text
            .bytes_at(text.len_bytes())
            .reversed()
            .take_while(|byte| b"\r\n".contains(byte))
            .count();
        let character = text.utf16_cu_to_char((column as usize).min(text.len_utf16_cu() - ending));
        (self.0.line_to_byte(line as usize) + text.char_to_byte(character)) as u32
    }
}
