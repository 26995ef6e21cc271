//! Device code written out as numbers, by `bin2c`, `xxd -i` or `fatbinary --embedded-fatbin`.

use memchr::memmem;

use super::format::Format;
use super::{Found, HEAD_BYTES, cubin, text};

/// How nvcc's `.fatbin.c` starts each line of numbers, inside an `asm` statement.
const QUAD: &[u8] = b".quad";
/// The sizes that an element may have.
const WIDTHS: [usize; 4] = [1, 2, 4, 8];

/// Whether `source` is C, or the like, with any such array.
pub(super) fn read(source: &[u8], found: &mut Found<'_>) -> bool {
    let source = source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source);
    let mut rest = text::skip_trivia(source);
    if rest.starts_with(b".") && !rest.starts_with(QUAD) {
        return false;
    }
    let mut arrays = Vec::new();
    loop {
        let mut numbers = Numbers { rest };
        arrays.extend(device_code(&mut numbers));
        rest = numbers.rest;
        // An array starts after a brace or bracket, or after the label of an `asm` statement.
        match memchr::memchr3(b'{', b'[', b':', rest) {
            Some(opener) => rest = &rest[opener + 1..],
            None => break,
        }
    }
    // PTX for the preprocessor may have such a table as its data.
    if arrays.is_empty() || memmem::find(source, b"\n.version").is_some() {
        return false;
    }
    let is_one = arrays.len() == 1;
    for (index, bytes) in arrays.into_iter().enumerate() {
        let name = if is_one {
            String::new()
        } else {
            format!("array{}", index + 1)
        };
        found.within_file(name.as_bytes(), |found| found.unpacked(bytes.into()));
    }
    true
}

/// The bytes of an array, if they are device code.
fn device_code(numbers: &mut Numbers<'_>) -> Option<Vec<u8>> {
    let head = Vec::from_iter(numbers.by_ref().take(HEAD_BYTES));
    head.first()?;
    let fits = |width: &usize| {
        let bits = 8 * *width as u32;
        head.iter()
            .all(|&number| (-1 << (bits - 1)..1 << bits).contains(&number))
    };
    let width = WIDTHS.into_iter().find(fits)?;
    let spell = |number: i128| number.to_le_bytes().into_iter().take(width);
    let mut bytes = Vec::from_iter(head.iter().copied().flat_map(spell));
    let is_code = match Format::of(&bytes) {
        Format::Fatbin | Format::Offload => true,
        Format::Text => text::header(&bytes).is_some(),
        _ => cubin::is_cubin(&bytes),
    };
    is_code.then(|| {
        bytes.extend(numbers.by_ref().flat_map(spell));
        bytes
    })
}

/// A list of integer literals.
struct Numbers<'a> {
    rest: &'a [u8],
}

impl Iterator for Numbers<'_> {
    type Item = i128;

    fn next(&mut self) -> Option<i128> {
        let separators = [&b","[..], b"\\n", b"\"", QUAD];
        let mut rest = text::skip_trivia(self.rest);
        while let Some(after) = separators.iter().find_map(|it| rest.strip_prefix(*it)) {
            rest = text::skip_trivia(after);
        }
        self.rest = rest;
        let (sign, rest) = rest.strip_prefix(b"-").map_or((1, rest), |rest| (-1, rest));
        rest.first().filter(|first| first.is_ascii_digit())?;
        let length = rest
            .iter()
            .take_while(|it| it.is_ascii_alphanumeric())
            .count();
        let literal = str::from_utf8(&rest[..length]).ok()?;
        let literal = literal.trim_end_matches(['u', 'U', 'l', 'L']);
        let number = match literal.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => u64::from_str_radix(digits, 16),
            _ if literal.starts_with('0') => u64::from_str_radix(literal, 8),
            _ => literal.parse(),
        };
        self.rest = &rest[length..];
        Some(sign * i128::from(number.ok()?))
    }
}
