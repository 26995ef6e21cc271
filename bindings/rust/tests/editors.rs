//! Derives each editor's queries from `queries/` and `editors/captures.txt`, and checks that the
//! committed copies are current. `UPDATE_EDITORS=1 cargo test --workspace editors` rewrites them.

use std::collections::HashMap;
use std::fs;

use regex::{Captures, Regex};

use crate::support::{compile, repository};

const CUDA_INJECTIONS: &str = "editors/cuda/injections.scm";

/// An editor, its folder of PTX queries, and the queries that it reads.
const EDITORS: [(&str, &str, &[&str]); 4] = [
    (
        "neovim",
        "queries/ptx",
        &[
            "highlights",
            "injections",
            "locals",
            "folds",
            "indents",
            "textobjects",
        ],
    ),
    (
        "helix",
        "queries/ptx",
        &[
            "highlights",
            "injections",
            "locals",
            "indents",
            "textobjects",
        ],
    ),
    (
        "zed",
        "languages/ptx",
        &["highlights", "injections", "indents", "textobjects", "tags"],
    ),
    ("emacs", ".", &["highlights"]),
];

fn read(path: &str) -> String {
    fs::read_to_string(repository(path))
        .unwrap()
        .replace("\r\n", "\n")
}

fn capture_names(editor: &str) -> HashMap<String, String> {
    let table = read("editors/captures.txt");
    let mut rows = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split_whitespace().collect::<Vec<_>>());
    let column = rows
        .next()
        .unwrap()
        .iter()
        .position(|heading| *heading == editor)
        .unwrap();
    rows.filter_map(|row| Some((row.first()?.to_string(), row.get(column)?.to_string())))
        .collect()
}

/// Rewrites a query in `editor`'s capture names.
fn translate(source: &str, editor: &str) -> String {
    let names = capture_names(editor);
    let capture = Regex::new(r" @([\w.]+)").unwrap();
    // Editors want a definition's kind in its capture name, which tree-sitter-tags refuses.
    let kind = Regex::new(r#"(@local.definition)(.*) \(#set! kind "(\w+)"\)"#).unwrap();
    let source = &kind.replace_all(source, "$1.$3$2");
    let query = compile(source);
    let mut translated = source[..query.start_byte_for_pattern(0)].to_string();
    for index in 0..query.pattern_count() {
        let text = &source[query.start_byte_for_pattern(index)..query.end_byte_for_pattern(index)];
        // A pattern's range takes in the comment that introduces the next one.
        let (pattern, comment) = text.split_at(text.find("\n;").unwrap_or(text.len()));
        let renamed = capture.replace_all(pattern, |found: &Captures| {
            match names.get(&found[1]).map_or(&found[1], String::as_str) {
                "-" => String::new(),
                name => format!(" @{name}"),
            }
        });
        // Emacs spells predicates in a way that newer tree-sitter libraries refuse.
        let unsupported = editor == "emacs" && pattern.contains("(#");
        if !renamed.contains("@omit") && !unsupported {
            translated += &renamed;
        }
        translated += comment;
    }
    // Comments describe the source; only Emacs needs them, to tell sections apart.
    let kept = |line: &&str| editor == "emacs" || !line.starts_with(';');
    let lines: Vec<&str> = translated.lines().filter(kept).collect();
    Regex::new(r"\n{3,}")
        .unwrap()
        .replace_all(lines.join("\n").trim(), "\n\n")
        .into_owned()
        + "\n"
}

/// Each derived file's path and text.
fn derived_files() -> Vec<(String, String)> {
    let notice = |source: &str| format!("; Derived from {source}. Do not edit.\n\n");
    let mut files = Vec::new();
    for (editor, folder, queries) in EDITORS {
        for &query in queries {
            let source = format!("queries/{query}.scm");
            let text = translate(&read(&source), editor);
            assert!(
                compile(&text).pattern_count() > 0,
                "{editor} has nothing left of {source}"
            );
            let name = if query == "tags" { "outline" } else { query };
            files.push((
                format!("editors/{editor}/{folder}/{name}.scm"),
                notice(&source) + &text,
            ));
        }
    }
    for (editor, base) in [("neovim", "; extends"), ("helix", "; inherits: cpp")] {
        let text = format!(
            "{base}\n{}{}",
            notice(CUDA_INJECTIONS),
            read(CUDA_INJECTIONS)
        );
        files.push((
            format!("editors/{editor}/queries/cuda/injections.scm"),
            text,
        ));
    }
    files
}

#[test]
fn derived_queries_are_current() {
    for (path, text) in derived_files() {
        if std::env::var_os("UPDATE_EDITORS").is_some() {
            fs::create_dir_all(repository(&path).parent().unwrap()).unwrap();
            fs::write(repository(&path), &text).unwrap();
        }
        assert!(
            read(&path) == text,
            "{path} is stale: run `UPDATE_EDITORS=1 cargo test --workspace editors`"
        );
    }
}

#[test]
fn every_editor_has_a_name_for_every_highlight() {
    let highlights = compile(tree_sitter_ptx::HIGHLIGHTS_QUERY);
    for (editor, ..) in EDITORS {
        let names = capture_names(editor);
        for capture in highlights.capture_names() {
            assert!(
                names.contains_key(*capture),
                "{editor} has no name for @{capture}"
            );
        }
    }
}

#[test]
fn the_brackets_query_of_zed_compiles() {
    let brackets = compile(&read("editors/zed/languages/ptx/brackets.scm"));
    assert_eq!(brackets.capture_names(), ["open", "close"]);
}

/// <https://github.com/github/code-navigation#tags-query>
#[test]
fn the_tags_query_uses_only_kinds_that_github_has() {
    let tags = compile(tree_sitter_ptx::TAGS_QUERY);
    let wanted = [
        "name",
        "definition.function",
        "definition.constant",
        "reference.call",
    ];
    assert_eq!(tags.capture_names(), wanted);
}
