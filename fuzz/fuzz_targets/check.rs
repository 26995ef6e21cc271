//! The findings in text that parses lie in that text. `repair` has the text that does not.
#![no_main]

use libfuzzer_sys::Corpus;
use ptx_fuzz::{assert_placed, choices, parse};
use ptx_tree::{Source, check};

ptx_fuzz::mutate_ptx!(damage_one_in: 64);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    let module = parse(Source::decode(bytes).text);
    if !module.errors().is_empty() {
        return Corpus::Reject;
    }
    let target = ["sm_75", "sm_90a"].get(choices(bytes).usize(..6));
    let options = check::Options {
        target: target.map(|name| name.parse().unwrap()),
        ..check::Options::default()
    };
    assert_placed(&check::check(&module, &options), module.text());
    Corpus::Keep
});
