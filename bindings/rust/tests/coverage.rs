//! The highlights and tags queries miss nothing in real files.

use std::collections::HashSet;
use std::path::Path;

use tree_sitter::{Node, Query, QueryCursor, StreamingIterator, Tree};

use crate::support::{compile, nodes, parse, ptx_files, repository, shared};

/// The ids of the nodes that `query` captures under a name that `is_wanted`.
fn captured(
    query: &Query,
    tree: &Tree,
    text: &[u8],
    is_wanted: fn(&str) -> bool,
) -> HashSet<usize> {
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.matches(query, tree.root_node(), text);
    let mut ids = HashSet::new();
    while let Some(found) = matches.next() {
        for capture in found.captures() {
            if is_wanted(query.capture_names()[capture.index as usize]) {
                ids.insert(capture.node.id());
            }
        }
    }
    ids
}

fn assert_nothing_is_missed(folder: &Path) {
    let highlights = compile(tree_sitter_ptx::HIGHLIGHTS_QUERY);
    let tags = compile(tree_sitter_ptx::TAGS_QUERY);
    for (path, text) in ptx_files(folder) {
        let tree = parse(&text);
        let highlighted = captured(&highlights, &tree, &text, |_| true);
        let defined = captured(&tags, &tree, &text, |name| name == "definition.function");
        let called = captured(&tags, &tree, &text, |name| name == "reference.call");
        let has = |node: Node, field| node.child_by_field_name(field).is_some();
        for node in nodes(&tree).skip(1) {
            let required = match node.kind() {
                "function" => &defined,
                "instruction" if has(node, "callee") && !has(node, "targets") => &called,
                _ if node.child_count() == 0 => &highlighted,
                _ => continue,
            };
            assert!(
                required.contains(&node.id()),
                "{}: missed {node:?}",
                path.display()
            );
        }
    }
}

#[test]
fn every_token_is_highlighted_and_every_function_and_call_tagged() {
    assert_nothing_is_missed(&repository("test/fixtures/generated"));
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn nothing_is_missed_in_the_corpus() {
    for folder in [
        "corpus/generated",
        "corpus/public",
        "conformance/accept",
        "conformance/field",
    ] {
        assert_nothing_is_missed(&shared(folder));
    }
}
