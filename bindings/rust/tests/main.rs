//! Tests of the grammar and its queries that `tree-sitter test` cannot express.

mod coverage;
mod editors;
mod impossible_patterns;
mod recovery;
mod support;
mod whole_files;
