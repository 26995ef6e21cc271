//! Splits a shape's key into words.

use super::table::{ASM_OPERAND, DECIMAL, SPECIAL_REGISTER};
use crate::hole::Hole;
use crate::node::Point;
use crate::scan::tokens::{is_space, is_word, name_end, past_colons, past_fraction, word_end};
use ptx_isa_table::SpecialRegister;

#[derive(Clone, Copy)]
pub(super) struct Word<'k> {
    /// As in the key, or the stand-in for words of its kind.
    pub spelling: &'k [u8],
    pub start: Point,
    pub end: Point,
}

impl Word<'_> {
    pub fn is_dotted(&self) -> bool {
        self.spelling[0] == b'.'
    }

    /// The character, if the word is just one.
    pub fn mark(&self) -> Option<u8> {
        match self.spelling {
            [mark] => Some(*mark),
            _ => None,
        }
    }
}

/// False if the key's tree depends on which of its words touch.
pub(super) fn split<'k>(key: &'k [u8], words: &mut Vec<Word<'k>>) -> bool {
    words.clear();
    let (mut at, mut holes) = (0, 0);
    let point = |at: usize, holes: u32| Point {
        fixed: at as u32 - holes,
        holes,
    };
    while let Some(&byte) = key.get(at) {
        if is_space(byte) {
            at += 1;
            continue;
        }
        let start = point(at, holes);
        let (spelling, end) = match Hole::from_marker(byte) {
            Some(hole) => {
                holes += 1;
                (hole.stand_in().as_bytes(), at + 1)
            }
            None => written_word(key, at),
        };
        // A constant bank is one token.
        if spelling == b".const" && key.get(end) == Some(&b'[') {
            return false;
        }
        at = end;
        words.push(Word {
            spelling,
            start,
            end: point(at, holes),
        });
    }
    true
}

fn written_word(key: &[u8], at: usize) -> (&[u8], usize) {
    let end = match key[at] {
        b'.' => past_colons(key, word_end(key, at + 1)),
        b'%' => name_end(key, at),
        b'0'..=b'9' => past_fraction(key, word_end(key, at)),
        byte if is_word(byte) => word_end(key, at),
        _ => at + 1,
    };
    let word = &key[at..end];
    let is_number = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    let is_special =
        || str::from_utf8(word).is_ok_and(|it| SpecialRegister::from_name(it).is_some());
    let stand_in = match word {
        [b'%' | b'$', digits @ ..] if is_number(digits) => ASM_OPERAND,
        [b'%', ..] if is_special() => SPECIAL_REGISTER,
        [b'0'..=b'9', ..]
            if word.contains(&b'.') && word.split(|&it| it == b'.').all(is_number) =>
        {
            DECIMAL
        }
        _ => return (word, end),
    };
    (stand_in.as_bytes(), end)
}
