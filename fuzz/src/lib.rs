//! What the fuzz targets share.
//!
//! A run is short: it takes a few statements and puts one of its target's questions to them. The
//! input picks the question, so a saved input fails again in the same way.

pub mod analysis;
pub mod kernel;
pub mod mutate;

use fastrand::Rng;
use ptx_tree::check::Finding;
use ptx_tree::hosts::Language;
use ptx_tree::syntax::{MAX_NESTING, SyntaxError};
use ptx_tree::{Module, Parser, Source};
use std::borrow::Cow;
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

thread_local! {
    /// It keeps the shapes that it has seen, as it does for the files of a folder.
    pub static PARSER: RefCell<Parser> = RefCell::default();
}

/// The records of `text`, from [`PARSER`].
pub fn parse<'a>(text: impl Into<Cow<'a, str>>) -> Module<'a> {
    PARSER.with_borrow_mut(|parser| parser.parse(text))
}

/// Choices that follow from the input alone.
pub fn choices(input: &[u8]) -> Rng {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}

/// The start of any character of `text`, or its end.
pub fn any_offset(text: &str, choices: &mut Rng) -> u32 {
    text.floor_char_boundary(choices.usize(..=text.len())) as u32
}

/// Every place that a finding names must be a stretch of `text`.
pub fn assert_placed(findings: &[Finding], text: &str) {
    for finding in findings {
        let others = [
            finding.fix.as_ref().map(|fix| &fix.span),
            finding.related.as_ref().map(|related| &related.span),
        ];
        for span in others
            .into_iter()
            .flatten()
            .chain(&finding.copies)
            .chain([&finding.span])
        {
            assert!(
                text.get(span.range()).is_some(),
                "{}: {span:?}",
                finding.code
            );
        }
    }
}

/// The language that a source seems to be in; nothing for PTX.
pub fn language_of(text: &str) -> Option<Language> {
    let clues = [
        ("asm!", Language::Rust),
        ("inline_asm", Language::Python),
        ("def ", Language::Python),
        ("asm", Language::Cpp),
    ];
    let found = clues.into_iter().find(|(clue, _)| text.contains(clue));
    found.map(|(_, language)| language)
}

/// A text to hold against stock tree-sitter, unless it is past one of our limits.
///
/// It may be followed by a copy with other digits, whose lines the scan recognises and does not cut.
pub fn comparable(bytes: &[u8], choices: &mut Rng) -> Option<String> {
    let mut text = Source::decode(bytes).text.into_owned();
    if choices.u8(..4) == 0 {
        // Lines near the end are always cut.
        text = format!(
            "{text}\n{}\n{:64}",
            text.replace('1', "8").replace('0', "1"),
            ""
        );
    }
    let is_limit = |error: &SyntaxError| error.kind.is_limit();
    (text.len() < MAX_NESTING || !parse(&text).errors().iter().any(is_limit)).then_some(text)
}
