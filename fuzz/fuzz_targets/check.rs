//! Findings lie in the text, and text that does not parse has one.
#![no_main]

use ptx_tree::{Module, Source, check};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = Source::decode(bytes).text;
    let module = Module::parse(&*text);
    let findings = check::check(&module, &check::Options::default());
    assert!(module.errors().is_empty() || !findings.is_empty());
    for finding in findings {
        let others = [
            finding.fix.map(|fix| fix.span),
            finding.related.map(|related| related.span),
        ];
        for span in others.into_iter().flatten().chain([finding.span]) {
            assert!(
                text.get(span.range()).is_some(),
                "{}: {span:?}",
                finding.code
            );
        }
    }
});
