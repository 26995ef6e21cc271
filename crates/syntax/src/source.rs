//! From saved bytes to text.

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

impl<'a> Source<'a> {
    /// Reads UTF-8, or what a byte order mark announces. Clean UTF-8 is not copied.
    pub fn decode(bytes: &'a [u8]) -> Self {
        let (text, _, lossy) = encoding_rs::UTF_8.decode(bytes);
        let byte_order_mark = encoding_rs::Encoding::for_bom(bytes).map(|(found, _)| found.name());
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
