//! Text that does not parse has a finding, and findings lie in the text.
#![no_main]

use libfuzzer_sys::Corpus;
use ptx_fuzz::{assert_placed, parse};
use ptx_tree::{Source, check};

ptx_fuzz::mutate_ptx!(damage_one_in: 2);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    let module = parse(Source::decode(bytes).text);
    if module.errors().is_empty() {
        return Corpus::Reject;
    }
    let findings = check::check(&module, &check::Options::default());
    assert!(!findings.is_empty());
    assert_placed(&findings, module.text());
    Corpus::Keep
});
