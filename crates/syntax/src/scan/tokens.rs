//! How far each token reaches, and which make holes.

use crate::hole::Hole;
use ptx_isa_table::SpecialRegister;

/// As in the grammar.
const INTEGER_RUN_LENGTH: usize = 16;

pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | 0x0c | 0x1a | 0)
}

static WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn is_word(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

#[inline]
pub(crate) fn word_end(bytes: &[u8], from: usize) -> usize {
    bytes[from..]
        .iter()
        .position(|&byte| !is_word(byte))
        .map_or(bytes.len(), |length| from + length)
}

/// The end of the name at `at`, which may start with `%` or `%%`.
#[inline]
pub(crate) fn name_end(bytes: &[u8], at: usize) -> usize {
    word_end(bytes, at + 1 + usize::from(bytes[at..].starts_with(b"%%")))
}

/// The end of the number whose first word ends at `end`, before any sign of an exponent.
#[inline]
pub(crate) fn past_fraction(bytes: &[u8], end: usize) -> usize {
    match bytes.get(end) {
        Some(b'.') => word_end(bytes, end + 1),
        _ => end,
    }
}

pub(super) fn past_exponent(bytes: &[u8], end: usize) -> usize {
    match bytes[end - 1..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => word_end(bytes, end + 1),
        _ => end,
    }
}

/// The end of the modifier whose first word ends at `end`: past `::cta` or `::2:4`.
#[inline]
pub(crate) fn past_colons(bytes: &[u8], mut end: usize) -> usize {
    while bytes.get(end) == Some(&b':') {
        end = word_end(bytes, end + 1);
    }
    end
}

/// The end of the string that opens at `at`, if it is closed.
pub(super) fn string_end(bytes: &[u8], at: usize) -> Option<usize> {
    let last = at + 1 + memchr::memchr2(b'"', 0, &bytes[at + 1..])?;
    (bytes[last] != 0).then_some(last + 1)
}

/// The end of the line's text, before any carriage returns. No token of the grammar holds a NUL.
pub(super) fn line_end(bytes: &[u8], from: usize) -> usize {
    let line = &bytes[from..];
    let line = &line[..memchr::memchr2(b'\n', 0, line).unwrap_or(line.len())];
    from + line
        .iter()
        .rposition(|&byte| byte != b'\r')
        .map_or(0, |last| last + 1)
}

/// The comment that starts at `at`, if one does and it is closed.
pub(super) fn comment(bytes: &[u8], at: usize) -> Option<(Hole, usize)> {
    match bytes[at..] {
        [b'/', b'/', ..] => Some((Hole::LineComment, line_end(bytes, at))),
        [b'/', b'*', ref rest @ ..] => {
            let mut ends = memchr::memchr2_iter(b'*', 0, rest);
            let end = ends.find(|&end| rest[end] == 0 || rest.get(end + 1) == Some(&b'/'))?;
            (rest[end] != 0).then_some((Hole::BlockComment, at + end + 4))
        }
        _ => None,
    }
}

/// The hole that a name makes, unless the grammar treats that spelling in its own way.
pub(super) fn name_hole(word: &[u8]) -> Option<Hole> {
    match word {
        // Another digit could make one of these a special register.
        [b'%', b'p', b'm', b'0'..=b'9', ..]
        | [b'%', b'c', b'l', b'o', b'c', b'k', ..]
        | [b'%', b'e', b'n', b'v', b'r', b'e', b'g', ..]
        | [b'%', b'r', b'e', b's', b'e', b'r', b'v', ..] => None,
        [b'%', b'a'..=b'z' | b'A'..=b'Z', .., b'0'..=b'9'] => Some(Hole::Register),
        [b'%', b'a'..=b'z' | b'A'..=b'Z', ..] => {
            let is_special = str::from_utf8(word)
                .ok()
                .and_then(SpecialRegister::from_name)
                .is_some();
            (!is_special).then_some(Hole::Register)
        }
        [b'%', ..] | b"_" | b"$" | [b'$', b'0'..=b'9', ..] => None,
        b"WARP_SZ" | b"generic" | b"function_name" | b"inlined_at" | b"bra" | b"call" => None,
        _ => Some(Hole::Name),
    }
}

/// The hole that a number makes. Rare spellings make none.
pub(super) fn number_hole(word: &[u8]) -> Option<Hole> {
    let hex = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit);
    let integer = word.strip_suffix(b"U").unwrap_or(word);
    match (word, integer) {
        _ if integer.iter().all(u8::is_ascii_digit) => Some(Hole::Integer),
        (_, [b'0', b'x' | b'X', digits @ ..]) if hex(digits) => Some(Hole::Integer),
        ([b'0', b'f' | b'F', digits @ ..], _) if digits.len() == 8 && hex(digits) => {
            Some(Hole::Float)
        }
        ([b'0', b'd' | b'D', digits @ ..], _) if digits.len() == 16 && hex(digits) => {
            Some(Hole::Float)
        }
        _ => None,
    }
}

/// The end of the grammar's `integer_run`, if one starts at `at`.
///
/// Tables run to megabytes, so this is an automaton that takes one shift a byte: a state is the
/// position, in the byte's row, of the six bits that hold the next state.
pub(super) fn integer_run(bytes: &[u8], at: usize) -> Option<usize> {
    const DEAD: u64 = 0;
    const BETWEEN: u64 = 6;
    const MINUS: u64 = 12;
    const ZERO: u64 = 18;
    const DECIMAL: u64 = 24;
    const PREFIX: u64 = 30;
    const HEX: u64 = 36;
    static ROWS: [u64; 256] = {
        let mut rows = [DEAD; 256];
        let mut byte = 0u8;
        while byte < 128 {
            let first = if byte == b'0' { ZERO } else { DECIMAL };
            let hex = HEX << PREFIX | HEX << HEX;
            rows[byte as usize] = match byte {
                b'0'..=b'9' => {
                    first << BETWEEN | first << MINUS | DECIMAL << ZERO | DECIMAL << DECIMAL | hex
                }
                b'a'..=b'f' | b'A'..=b'F' => hex,
                b'x' | b'X' => PREFIX << ZERO,
                b'-' => MINUS << BETWEEN,
                b',' => BETWEEN << ZERO | BETWEEN << DECIMAL | BETWEEN << HEX,
                b' ' | b'\t' | b'\r' | b'\n' => BETWEEN << BETWEEN,
                _ => DEAD,
            };
            byte += 1;
        }
        rows
    };
    let step = |state: u64, &byte: &u8| ROWS[usize::from(byte)].wrapping_shr(state as u32);
    let is_dead = |state: u64| state % 64 == DEAD;

    let (mut state, mut end) = (BETWEEN, at);
    for chunk in bytes[at..].chunks_exact(16) {
        let next = chunk.iter().fold(state, step);
        if is_dead(next) {
            break;
        }
        (state, end) = (next, end + chunk.len());
    }
    for byte in &bytes[end..] {
        state = step(state, byte);
        if is_dead(state) {
            break;
        }
        end += 1;
    }
    let run = &bytes[at..end];
    run.iter()
        .filter(|&&byte| byte == b',')
        .nth(INTEGER_RUN_LENGTH - 1)?;
    memchr::memrchr(b',', run).map(|comma| at + comma + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use regex_syntax::hir::literal::Extractor;

    #[test]
    fn the_grammar_and_the_table_have_the_same_special_registers_and_none_is_a_hole() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../src/grammar.json");
        let grammar: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let pattern = regex_syntax::parse(
            grammar["rules"]["special_register"]["value"]
                .as_str()
                .unwrap(),
        )
        .unwrap();
        let spellings = Extractor::new().extract(&pattern);
        let mut names: Vec<_> = spellings
            .literals()
            .unwrap()
            .iter()
            .map(|name| name.as_bytes())
            .collect();
        names.sort();
        assert!(
            names
                .iter()
                .copied()
                .eq(SpecialRegister::all().map(|register| register.name().as_bytes()))
        );
        assert!(names.iter().all(|name| name_hole(name).is_none()));
    }
}
