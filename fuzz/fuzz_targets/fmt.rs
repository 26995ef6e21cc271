//! Formatting keeps every token, and is idempotent.
#![no_main]

use ptx_fuzz::parse;
use ptx_tree::{Source, format};

ptx_fuzz::mutate_ptx!(damage_one_in: 8);

/// Layout is all that may change, also within comments and runs of integers.
fn without_layout(text: &str) -> String {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    text.replace(|c: char| c.is_whitespace() || c == '\0' || c == '\x1a', "")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = Source::decode(bytes).text;
    let Ok(formatted) = format(&parse(&*text)) else {
        return;
    };
    assert_eq!(without_layout(&formatted), without_layout(&text));
    assert_eq!(format(&parse(&formatted)).unwrap(), formatted);
});
