//! Counts the work that a C++ name can cost, before the demangler, which cannot be interrupted,
//! reads it.
//!
//! When some constructs hold a mistake, the demangler reads them again in another way, so nesting
//! them takes exponential time. This follows a name's brackets and adds up how often each token
//! could be read. In doubt it leaves a bracket open, which can only raise the count.

const FREE_READINGS: u64 = 1 << 14;
const READINGS_PER_BYTE: u64 = 32;

/// Text up to an `E`.
#[derive(Clone, Copy)]
struct Bracket {
    opener: u8,
    /// How often a token in it may be read.
    readings: u64,
    in_expression: bool,
}

/// Whether the demangler's work on `name` is at most linear, even if the name is malformed.
pub(super) fn is_bounded(name: &[u8]) -> bool {
    let mut left = FREE_READINGS + READINGS_PER_BYTE * name.len() as u64;
    let mut outer = Vec::new();
    let mut bracket = Bracket {
        opener: b'_',
        readings: 1,
        in_expression: false,
    };
    // Whether the last token was a name that has one reading as a template.
    let mut is_plain_name = false;
    let (mut rest, mut previous) = (name.strip_prefix(b"_Z").unwrap_or(name), &[][..]);
    while !rest.is_empty() {
        let token;
        (token, rest) = rest.split_at(token_length(rest, previous, bracket).min(rest.len()));
        let mut open = |factor: u64, is_expression: bool| {
            outer.push(bracket);
            bracket = Bracket {
                opener: token[0],
                readings: bracket.readings * factor,
                in_expression: bracket.in_expression || is_expression,
            };
        };
        match token {
            b"I" if is_plain_name => open(1, false),
            b"N" | b"J" | b"F" | b"Z" => open(1, false),
            b"I" | b"L" | b"Ul" => open(2, false),
            b"X" | b"Q" | b"A" | b"Dv" | b"Dt" | b"DT" | b"DO" | b"DB" | b"DU" => open(1, true),
            b"cl" | b"il" | b"tl" | b"sr" | b"sP" | b"so" | b"pi" => open(1, true),
            [b'C', b'I', _] | b"cv" => bracket.readings *= 3,
            b"St" if !rest.first().is_some_and(u8::is_ascii_digit) => bracket.readings *= 3,
            [b'E', ..] => bracket = outer.pop().unwrap_or(bracket),
            _ => {}
        }
        let is_identifier = token[0].is_ascii_digit() && !matches!(previous, b"St" | b"B");
        is_plain_name = !bracket.in_expression && (is_identifier || bracket.opener == b'N');
        previous = token;
        match left.checked_sub(bracket.readings) {
            Some(less) => left = less,
            None => return false,
        }
    }
    true
}

/// Above all, this tells the lengths of identifiers from other numbers.
fn token_length(text: &[u8], previous: &[u8], bracket: Bracket) -> usize {
    let run = |from: usize, belongs: fn(&u8) -> bool| {
        from + text[from..].iter().take_while(|byte| belongs(byte)).count()
    };
    let numbered = |from: usize, is_digit: fn(&u8) -> bool| {
        let end = run(from, is_digit);
        if text.get(end) == Some(&b'_') {
            end + 1
        } else {
            from
        }
    };
    match text {
        [b'0'..=b'9', ..] => {
            let end = run(0, u8::is_ascii_digit);
            let is_value =
                bracket.opener == b'L' && previous != b"L" && text[end..].starts_with(b"E");
            let digit = |sum: usize, byte: &u8| {
                sum.saturating_mul(10)
                    .saturating_add(usize::from(byte - b'0'))
            };
            match is_value {
                true => end,
                false => text[..end].iter().fold(0, digit).saturating_add(end),
            }
        }
        // A literal of a built-in type, whole.
        [b'L', b'a'..=b't' | b'w'..=b'y', ..] => {
            match run(2, |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'n')) {
                end if text[end..].starts_with(b"E") => end + 1,
                _ => 1,
            }
        }
        [b'E', ..] if bracket.opener == b'U' => numbered(1, u8::is_ascii_digit),
        [b'S', b'a'..=b'z', ..] | [b'C', b'0'..=b'9', ..] | [b'U', b'l', ..] | [b'c', b'v', ..] => {
            2
        }
        [b'_', b'0'..=b'9', ..] => 2,
        [b'C', b'I', b'0'..=b'9', ..] => 3,
        [b'S', ..] => numbered(1, |byte| matches!(byte, b'0'..=b'9' | b'A'..=b'Z')),
        [b'T' | b'A', ..] => numbered(1, u8::is_ascii_digit),
        [b'D', b'v' | b'F' | b'B' | b'U', ..] | [b'U', b't', ..] | [b'f', b'p', ..] => {
            numbered(2, u8::is_ascii_digit)
        }
        [b'D', _, ..] => 2,
        [b'c' | b'i' | b't', b'l', ..] | [b's', b'r' | b'P' | b'o', ..] | [b'p', b'i', ..]
            if bracket.in_expression =>
        {
            2
        }
        _ => 1,
    }
}
