//! Lints, facts, traces and differences of valid kernels with branches, loops and barriers.
#![no_main]

use ptx_fuzz::{analysis, choices, kernel, parse};
use ptx_tree::check::{self, Severity};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (module, mut choices) = (parse(kernel::text(bytes)), choices(bytes));
    if choices.u8(..16) > 0 {
        return analysis::ask(&module, &mut choices);
    }
    let findings = check::check(&module, &check::Options::default());
    let error = findings.iter().find(|it| it.severity == Severity::Error);
    assert_eq!(error, None, "{}", module.text());
});
