//! Highlights and tags found a shape at a time equal those of stock tree-sitter on the whole text.

use ptx_testing::{outside, ptx_files, read, repository};
use ptx_tree::view::{Highlight, Options, View};
use ptx_tree::{Module, TagRole, syntax};
use std::path::Path;
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent, Highlighter};
use tree_sitter_tags::{TagsConfiguration, TagsContext};

fn stock_highlights<'a>(
    configuration: &'a HighlightConfiguration,
    text: &str,
) -> Vec<Option<&'a str>> {
    let (mut highlighter, mut open, mut by_byte) = (Highlighter::new(), Vec::new(), Vec::new());
    let events = highlighter.highlight(configuration, text.as_bytes(), None, None, |_| None);
    for event in events.unwrap() {
        match event.unwrap() {
            HighlightEvent::HighlightStart(found) => open.push(configuration.names()[found.0]),
            HighlightEvent::HighlightEnd => drop(open.pop()),
            HighlightEvent::Source { end, .. } => by_byte.resize(end, open.last().copied()),
        }
    }
    by_byte
}

fn assert_same_as_stock(folder: &Path) {
    let query = tree_sitter_ptx::HIGHLIGHTS_QUERY;
    let mut highlights =
        HighlightConfiguration::new(syntax::language(), "ptx", query, "", "").unwrap();
    let names: Vec<_> = highlights
        .names()
        .iter()
        .map(|name| name.to_string())
        .collect();
    highlights.configure(&names);
    let tags = TagsConfiguration::new(syntax::language(), tree_sitter_ptx::TAGS_QUERY, "").unwrap();

    for path in ptx_files(folder) {
        let text = read(&path);
        let text = text.trim_end_matches('\0');
        let module = Module::parse(text);

        let mut by_byte = Vec::new();
        let options = Options {
            highlights: Highlight::all().collect(),
            ..Options::default()
        };
        let shown = View::new(&module, options).try_for_each(None, |piece, highlight| {
            assert!(text[by_byte.len()..].starts_with(piece));
            by_byte.resize(
                by_byte.len() + piece.len(),
                highlight.map(|found| found.name()),
            );
            Ok::<(), ()>(())
        });
        assert_eq!((shown, by_byte.len()), (Ok(()), text.len()));
        let stock = stock_highlights(&highlights, text);
        for (offset, byte) in text.bytes().enumerate() {
            if !byte.is_ascii_whitespace() {
                assert_eq!(by_byte[offset], stock[offset], "byte {offset} of {path:?}");
            }
        }

        let mut context = TagsContext::new();
        let (stock, _) = context.generate_tags(&tags, text.as_bytes(), None).unwrap();
        let stock: Vec<_> = (stock.map(Result::unwrap))
            .map(|tag| {
                (
                    tag.name_range,
                    tags.syntax_type_name(tag.syntax_type_id)
                        .replace("constant", "variable"),
                    tag.is_definition,
                )
            })
            .collect();
        let ours: Vec<_> = (module.tags().iter())
            .map(|tag| {
                (
                    tag.span.range(),
                    tag.kind.to_owned(),
                    tag.role != TagRole::Reference,
                )
            })
            .collect();
        assert_eq!(ours, stock, "{path:?}");
    }
}

#[test]
fn on_bundled_files() {
    for folder in [
        "examples",
        "test/fixtures/generated",
        "test/highlight",
        "test/tags",
    ] {
        assert_same_as_stock(&repository().join(folder));
    }
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn on_the_corpus() {
    let shared = outside("PTX_SHARED");
    for folder in [
        "corpus/generated",
        "corpus/public",
        "conformance/accept",
        "conformance/field",
    ] {
        assert_same_as_stock(&shared.join(folder));
    }
}
