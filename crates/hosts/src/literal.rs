//! What the literals of the three languages stand for.

use crate::{Language, MappedText};
use ptx_tree_syntax::Span;

/// A string that is put together from literals and from parts that may be unknown.
#[derive(Default)]
pub(crate) struct Joined {
    pub text: MappedText,
    /// The first unknown part.
    pub hole: Option<Span>,
}

impl Joined {
    /// What stands in the text for an unknown part.
    pub const HOLE: char = '\u{FFFC}';

    pub fn push_hole(&mut self, span: Span) {
        self.hole.get_or_insert(span);
        self.text.push_addition(&Self::HOLE.to_string(), span);
    }

    /// Appends what lies between the quotes of a literal that is not raw.
    pub fn push_escaped(&mut self, source: &str, content: Span, language: Language) {
        let (mut at, end) = (content.start as usize, content.end as usize);
        while let Some(offset) = source[at..end].find('\\') {
            let start = at + offset;
            self.text.push_copy(source, (at..start).into());
            let (length, meaning) = escape(&source[start + 1..end], language);
            at = start + 1 + length;
            if let Some(meaning) = meaning {
                let host = (start..at).into();
                self.text
                    .push_expansion(meaning.encode_utf8(&mut [0; 4]), host);
            }
        }
        self.text.push_copy(source, (at..end).into());
    }
}

/// The length of the escape that `rest` continues, and its character; none for a joined line.
fn escape(rest: &str, language: Language) -> (usize, Option<char>) {
    let coded = |skip: usize, most: usize, radix: u32| {
        let digits = rest[skip..].chars().take(most);
        let end = skip + digits.take_while(|c| c.is_digit(radix)).count();
        let code = u32::from_str_radix(&rest[skip..end], radix).ok();
        let meaning = code.and_then(char::from_u32);
        (end, meaning.or(Some(char::REPLACEMENT_CHARACTER)))
    };
    let Some(first) = rest.chars().next() else {
        return (0, None);
    };
    let meaning = match (first, language) {
        ('\n' | '\r', Language::Rust) => return (rest.len() - rest.trim_start().len(), None),
        ('\n' | '\r', _) => return (1 + usize::from(rest.starts_with("\r\n")), None),
        ('0'..='7', _) => return coded(0, 3, 8),
        ('x', Language::Cpp) => return coded(1, 8, 16),
        ('x', _) => return coded(1, 2, 16),
        ('u', _) if rest.starts_with("u{") => {
            let (end, meaning) = coded(2, 6, 16);
            return (end + usize::from(rest[end..].starts_with('}')), meaning);
        }
        ('u', _) => return coded(1, 4, 16),
        ('U', _) => return coded(1, 8, 16),
        ('n', _) => '\n',
        ('t', _) => '\t',
        ('r', _) => '\r',
        ('a', _) => '\x07',
        ('b', _) => '\x08',
        ('f', _) => '\x0c',
        ('v', _) => '\x0b',
        ('\\' | '"' | '\'', _) | (_, Language::Cpp) => first,
        _ => return (0, Some('\\')),
    };
    (first.len_utf8(), Some(meaning))
}

/// The value of an integer literal of C++ or Rust, with or without a sign and a suffix.
pub(crate) fn integer(text: &str, language: Language) -> Option<i128> {
    let text = text.trim().to_ascii_lowercase();
    if let Some(magnitude) = text.strip_prefix('-').filter(|it| !it.contains('-')) {
        return integer(magnitude, language).map(|value| -value);
    }
    let text = Some(text).filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))?;
    let text = text.replace(['\'', '_'], "");
    let (number, suffix) = text.split_at(text.find(['u', 'l', 'i']).unwrap_or(text.len()));
    let (digits, radix) = match number.as_bytes() {
        [b'0', b'x', ..] => (&number[2..], 16),
        [b'0', b'b', ..] => (&number[2..], 2),
        [b'0', b'o', ..] => (&number[2..], 8),
        [b'0', ..] if language == Language::Cpp => (number, 8),
        _ => (number, 10),
    };
    let is_one_word = suffix.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let value = u64::from_str_radix(digits, radix).ok();
    value.filter(|_| is_one_word).map(i128::from)
}
