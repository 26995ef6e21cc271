//! Damaged binaries and archives are read or refused, within the limit. An archive gives the
//! modules that its file has alone.
#![no_main]

#[path = "../../crates/container/tests/all/build.rs"]
#[expect(dead_code, reason = "the seeds are the binaries")]
mod build;

use ptx_fuzz::choices;
use ptx_tree::container::{self, FileKind, MAX_DECOMPRESSED};

fn modules(bytes: &[u8]) -> Vec<Vec<u8>> {
    let members = container::members(bytes).ok().flatten().unwrap_or_default();
    let texts = members
        .iter()
        .filter_map(|it| Some(it.contents().ok()?.into_owned()));
    texts
        .inspect(|it| assert!(it.len() as u64 <= MAX_DECOMPRESSED))
        .collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let alone = modules(bytes);
    if !alone.is_empty() && FileKind::is_compiled("k", Some(bytes)) {
        // A checksum would refuse nearly every change to an archive's own bytes.
        let archive = match choices(bytes).u8(..16) {
            0 => build::zip(&[("k", bytes)]),
            1 => build::gzip(&build::tar(&[("k", bytes)])),
            2 => zstd::encode_all(bytes, 1).unwrap(),
            3..6 => build::tar(&[("k", bytes)]),
            _ => return,
        };
        assert!(modules(&archive) == alone);
    }
});
