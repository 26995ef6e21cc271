//! Tests of the grammar and its queries that `tree-sitter test` cannot express.

mod recovery;
mod support;
mod whole_files;
