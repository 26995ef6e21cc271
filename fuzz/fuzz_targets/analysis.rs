//! Lints, facts, traces and differences of any statements, which are seldom valid together.
#![no_main]

use ptx_fuzz::{analysis, choices, parse};
use ptx_tree::Source;

ptx_fuzz::mutate_ptx!(damage_one_in: 64);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    analysis::ask(&parse(Source::decode(bytes).text), &mut choices(bytes));
});
