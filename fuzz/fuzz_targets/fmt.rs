//! Formatting keeps every token, and is idempotent.
#![no_main]

use ptx_tree::{Module, Source, format};

/// Layout is all that may change, also within comments and runs of integers.
fn without_layout(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || c == '\0' || c == '\x1a', "")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = Source::decode(bytes).text;
    let Ok(formatted) = format(&Module::parse(&*text)) else {
        return;
    };
    assert_eq!(without_layout(&formatted), without_layout(&text));
    assert_eq!(format(&Module::parse(&formatted)).unwrap(), formatted);
});
