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
        }
    }
}
