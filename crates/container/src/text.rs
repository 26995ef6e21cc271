//! The little that must be known of PTX text to tell it from the bytes around it.

use memchr::memmem;

use super::HEAD_BYTES;

pub(super) const VERSION: &[u8] = b".version";

/// One byte in nine of compressed data is a control character. Text has a stray one at most, or
/// those of a terminal's escape sequences, which have no NUL.
const MOST_STRAY_CONTROLS: usize = 3;
const ESCAPE_SEQUENCE_CONTROLS: &[u8] = b"\x07\x08\x1B";

pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    let last = bytes.iter().rposition(|&byte| byte != 0);
    let mut length = last.map_or(0, |last| last + 1);
    // In UTF-16 that zero is half of the last character.
    if bytes.starts_with(b"\xFF\xFE") {
        length = length.next_multiple_of(2).min(bytes.len());
    }
    &bytes[..length]
}

pub(super) fn is_control(byte: u8) -> bool {
    byte.is_ascii_control() && !byte.is_ascii_whitespace() && byte != 0x0B
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    // Without `any`'s early exit this vectorises.
    if !head
        .iter()
        .fold(false, |found, &byte| found | is_control(byte))
    {
        return false;
    }
    let written = without_padding(head);
    let has_nul = written.contains(&0);
    let is_stray =
        |byte: &&u8| is_control(**byte) && (has_nul || !ESCAPE_SEQUENCE_CONTROLS.contains(byte));
    let controls = written.iter().filter(is_stray).count();
    let is_zeros = written.is_empty() && head.len() > MOST_STRAY_CONTROLS;
    (controls > MOST_STRAY_CONTROLS || is_zeros)
        && encoding_rs::Encoding::for_bom(head).is_none()
        && header(head).is_none()
}

/// What follows any blanks and comments.
pub(super) fn skip_trivia(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii_start();
        let closer: &[u8] = match text {
            [b'/', b'/', ..] => b"\n",
            [b'/', b'*', ..] => b"*/",
            _ => return text,
        };
        let end = memmem::find(&text[2..], closer);
        text = end.map_or(&[], |end| &text[2 + end + closer.len()..]);
    }
}

/// If `text` starts with `.version` and `.target`, the architecture; it is empty if none is named.
pub(super) fn header(text: &[u8]) -> Option<String> {
    let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
    let number = skip_trivia(text).strip_prefix(VERSION)?.trim_ascii_start();
    let digits = number
        .iter()
        .take_while(|c| c.is_ascii_digit() || **c == b'.');
    let length = Some(digits.count()).filter(|&length| length > 0)?;
    let targets = skip_trivia(&number[length..]).strip_prefix(b".target")?;
    let mut words = targets.split(|&byte| !is_in_word(byte)).take(8);
    let arch = words.find(|word| word.starts_with(b"sm_"));
    Some(String::from_utf8_lossy(arch.unwrap_or_default()).into_owned())
}

pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// Where the comments that lead up to the end of `text` begin, so that lines keep their numbers.
pub(super) fn start_of_banner(text: &[u8]) -> usize {
    let mut start = text.len();
    let lines = text.split_inclusive(|&byte| byte == b'\n').rev();
    for line in lines {
        let junk = line.iter().rposition(|&byte| is_control(byte));
        let written = &line[junk.map_or(0, |junk| junk + 1)..];
        let trimmed = written.trim_ascii_start();
        let is_comment = trimmed.starts_with(b"//") && line.ends_with(b"\n");
        if !trimmed.is_empty() && !is_comment {
            // Rust lays strings end to end, so a banner's first line may have one before it.
            return start - if line.ends_with(b"//\n") { 3 } else { 0 };
        }
        start -= written.len();
        if junk.is_some() {
            break;
        }
    }
    start
}

/// The length of the module that `text` starts with, where other strings may follow without a
/// break. It holds every function in `text`, even if that takes in something that is not PTX.
pub(super) fn module_length(text: &[u8]) -> usize {
    let keywords = [&b".entry "[..], b".func "];
    let last_function = keywords.map(|word| memmem::rfind(text, word));
    let last_function = last_function.into_iter().flatten().max().unwrap_or(0);
    let (mut rest, mut depth) = (text, 0_usize);
    let end = loop {
        rest = skip_trivia(rest);
        let Some((&first, after)) = rest.split_first() else {
            return text.len();
        };
        let is_file = rest.starts_with(b".file");
        rest = after;
        let skip_past =
            |closer| memchr::memchr(closer, after).map_or(&[][..], |at| &after[at + 1..]);
        match first {
            b'"' => rest = skip_past(b'"'),
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ if is_file => rest = skip_past(b'\n'),
            _ => {}
        }
        if depth == 0 && (is_file || first == b';' || first == b'}') {
            let end = text.len() - rest.len();
            let next = skip_trivia(rest);
            if end > last_function && !matches!(next, [] | [b';', ..]) && !is_directive(next) {
                break end;
            }
        }
    };
    let line_end = [&b"\r\n"[..], b"\n"]
        .into_iter()
        .find(|it| text[end..].starts_with(it));
    end + line_end.map_or(0, <[u8]>::len)
}

/// Whether `text` starts as a statement at module scope does, and not as `.cargo` or `.debug_info`.
fn is_directive(text: &[u8]) -> bool {
    let word = text.strip_prefix(b".").unwrap_or_default();
    let length = word.iter().take_while(|c| c.is_ascii_lowercase()).count();
    length > 0 && word.get(length).is_some_and(u8::is_ascii_whitespace)
}

/// The name that follows `.entry` or `.func`, past any attributes and results.
pub(super) fn function_name(after_keyword: &[u8]) -> &str {
    let mut depth = 0;
    let head = &after_keyword[..after_keyword.len().min(HEAD_BYTES)];
    let mut previous = b' ';
    let start = head.iter().position(|&byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        let is_apart = matches!(
            std::mem::replace(&mut previous, byte),
            b' ' | b'\t' | b'\n' | b')'
        );
        depth == 0 && is_apart && is_in_word(byte)
    });
    let rest = start.map_or(&[][..], |start| &after_keyword[start..]);
    let length = rest.iter().take_while(|&&byte| is_in_word(byte)).count();
    str::from_utf8(&rest[..length]).unwrap_or_default()
}
