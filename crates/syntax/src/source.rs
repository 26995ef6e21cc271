//! From saved bytes to text.

use crate::Span;
use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use std::borrow::Cow;

/// The text of a file, with what decoding had to change.
///
/// Spans and offsets refer to [`Source::text`], not to the saved bytes.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    /// The text, without a byte order mark.
    pub text: Cow<'a, str>,
    /// The name of the encoding that a byte order mark announced, if there was one.
    pub byte_order_mark: Option<&'static str>,
    /// Whether malformed bytes, such as Latin-1 in a comment, became U+FFFD.
    pub lossy: bool,
    bytes: &'a [u8],
}

/// A stretch of a changed text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// This part of the original.
    Kept(Span),
    /// New words.
    New(String),
}

impl Piece {
    /// Its text, given the whole `original`.
    pub fn text<'t>(&'t self, original: &'t str) -> &'t str {
        match self {
            Self::Kept(span) => &original[span.range()],
            Self::New(text) => text,
        }
    }
}

impl<'a> Source<'a> {
    /// Reads UTF-8, or what a byte order mark announces. Clean UTF-8 is not copied.
    pub fn decode(bytes: &'a [u8]) -> Self {
        let (text, _, lossy) = UTF_8.decode(bytes);
        let byte_order_mark = Encoding::for_bom(bytes).map(|(found, _)| found.name());
        Self {
            text,
            byte_order_mark,
            lossy,
            bytes,
        }
    }

    /// The bytes of `rewritten`, with the malformed bytes of UTF-8 text put back in place of
    /// U+FFFD. It must hold every comment and string in order, as formatting does.
    pub fn with_saved_bytes(&self, rewritten: String) -> Vec<u8> {
        const REPLACEMENT: &str = "\u{FFFD}";
        if !self.lossy || !self.is_utf8() {
            return rewritten.into_bytes();
        }
        let mut originals = self.bytes.utf8_chunks().flat_map(|chunk| {
            let written = chunk.valid().matches(REPLACEMENT).map(str::as_bytes);
            written.chain(Some(chunk.invalid()).filter(|bytes| !bytes.is_empty()))
        });
        let mut pieces = rewritten.split(REPLACEMENT);
        let mut bytes = Vec::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            bytes.extend_from_slice(originals.next().unwrap_or(REPLACEMENT.as_bytes()));
            bytes.extend_from_slice(piece.as_bytes());
        }
        bytes
    }

    /// The bytes that it was read from.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// A changed text, saved as this one was: with its byte order mark, in its encoding, and with
    /// the malformed bytes of the UTF-8 that is kept.
    pub fn assemble(&self, pieces: &[Piece]) -> Vec<u8> {
        let (encoding, mark) = Encoding::for_bom(self.bytes).unwrap_or((UTF_8, 0));
        let (mark, saved) = self.bytes.split_at(mark);
        let mut bytes = mark.to_vec();
        if encoding != UTF_8 {
            let order = if encoding == UTF_16BE {
                u16::to_be_bytes
            } else {
                u16::to_le_bytes
            };
            let units = pieces
                .iter()
                .flat_map(|it| it.text(&self.text).encode_utf16());
            bytes.extend(units.flat_map(order));
            return bytes;
        }
        // Where each valid stretch starts in the text, and among the saved bytes.
        let mut starts = vec![(0, 0)];
        for chunk in saved.utf8_chunks().filter(|it| !it.invalid().is_empty()) {
            let ((in_text, in_saved), valid) = (starts[starts.len() - 1], chunk.valid().len());
            let replaced = char::REPLACEMENT_CHARACTER.len_utf8();
            starts.push((
                in_text + valid + replaced,
                in_saved + valid + chunk.invalid().len(),
            ));
        }
        let place = |offset: u32| {
            let after = starts.partition_point(|&(start, _)| start <= offset as usize);
            let (in_text, in_saved) = starts[after - 1];
            in_saved + (offset as usize - in_text)
        };
        for piece in pieces {
            bytes.extend_from_slice(match piece {
                Piece::Kept(span) => &saved[place(span.start)..place(span.end)],
                Piece::New(text) => text.as_bytes(),
            });
        }
        bytes
    }

    /// Whether the bytes were read as UTF-8.
    pub fn is_utf8(&self) -> bool {
        self.byte_order_mark.is_none_or(|name| name == "UTF-8")
    }

    /// Whether lines end in CR alone, so that a `//` comment hides all the text after it.
    pub fn is_hidden_by_comment(&self) -> bool {
        !self.text.contains('\n')
            && self
                .text
                .trim_end()
                .split_once("//")
                .is_some_and(|(_, rest)| rest.contains('\r'))
    }
}
