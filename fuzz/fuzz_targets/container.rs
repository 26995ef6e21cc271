//! Damaged binaries are read or refused, within the limit.
#![no_main]

use ptx_tree::container::{self, MAX_DECOMPRESSED};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for member in container::members(bytes).ok().flatten().unwrap_or_default() {
        if let Ok(contents) = member.contents() {
            assert!(contents.len() as u64 <= MAX_DECOMPRESSED);
        }
    }
});
