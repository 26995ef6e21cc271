//! No query hangs, and pairs are not all tried.

use ptx_testing::{read, repository};
use ptx_tree_query::Query;
use ptx_tree_syntax::SyntaxErrorKind;

fn count(query: &str, text: &str) -> usize {
    Query::new(query)
        .unwrap()
        .searcher()
        .count(text)
        .unwrap()
        .matches
}

#[test]
fn a_pattern_that_runs_away_is_stopped_and_named() {
    let source = "(label) @l\n(instruction (register) @r)+";
    let (query, text) = (
        Query::new(source).unwrap(),
        read(repository().join("examples/saxpy.ptx")),
    );
    let matches = query.searcher().search(&text);
    assert_eq!(
        (matches.count(), matches.errors()[0].kind),
        (0, SyntaxErrorKind::QueryRanAway)
    );
    let error = matches.complete().err().unwrap();
    assert_eq!(&source[error.span.range()], "(instruction (register) @r)+");
}

#[test]
fn queries_that_tree_sitter_cannot_finish_compiling_are_refused() {
    for query in [
        "((label)?)+",
        "((label)? (comment)*)+",
        "(_ (block)*)+",
        "(statement (pragma_directive)? @c)+",
    ] {
        assert!(
            Query::new(query)
                .unwrap_err()
                .message
                .contains("may match nothing")
        );
    }
    assert!(Query::new("(block (_ (block)*)+)").is_ok());
}

/// Trying every pair of these would pass the limit on work.
#[test]
fn long_lists_take_linear_work() {
    let body = String::from_iter((0..30_000).map(|n| format!("add.u32 %r{}, %r{n}, 1;\n", n + 1)));
    let text = format!(".entry k() {{\n{body}}}");
    let same_register = "((instruction (register) @a) (instruction (register) @b) (#eq? @a @b))";
    assert_eq!(count(same_register, &text), 29_999);
    assert_eq!(
        count("((instruction) @a (instruction) @b (label) @c)", &text),
        0
    );
    assert_eq!(count("((instruction) @a (comment)? @c)", &text), 30_000);
    assert_eq!(count("(instruction)+ @run", &text), 1);
    assert_eq!(count("(block (instruction)+ @run)", &text), 1);
}
