//! Inline assembly maps back to its source's own text, and so do the findings in it.
#![no_main]

use ptx_fuzz::{PARSER, assert_placed, choices, language_of};
use ptx_tree::hosts::Assembly;
use ptx_tree::{Source, check};

fn assert_mapped(assembly: &Assembly<'_>) {
    let ptx = assembly.gather();
    for (offset, character) in ptx.text().char_indices() {
        let span = (offset..offset + character.len_utf8()).into();
        let written = assembly.text(ptx.host_span(span));
        assert!(!ptx.is_copied(span) || written == &ptx.text()[span.range()]);
    }
    let mut unread = assembly.unread.iter();
    assert!(unread.all(|it| assembly.source.get(it.span.range()).is_some()));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::decode(bytes).text;
    let Some(language) = language_of(&source) else {
        return;
    };
    let (assembly, options) = (Assembly::find(&source, language), check::Options::default());
    match choices(bytes).u8(..4) {
        0 => PARSER.with_borrow_mut(|parser| {
            assert_placed(&check::inline::check(&assembly, &options, parser), &source);
        }),
        _ => assert_mapped(&assembly),
    }
});
