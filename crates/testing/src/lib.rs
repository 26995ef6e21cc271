//! What the tests of every crate share: test files, and ptxas as the oracle.

pub mod assembler;
pub mod nvcc;
pub mod ptxas;
pub mod texts;

use std::path::{Path, PathBuf};

/// The top of the checkout.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The folder or program that an environment variable names.
pub fn outside(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("{variable} is not set"))
        .into()
}

/// The `*.ptx` files below `folder`, sorted. There must be some.
pub fn ptx_files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|e| e == "ptx"))
        .collect();
    assert!(!files.is_empty());
    files
}

/// A file's text.
pub fn read(path: impl AsRef<Path>) -> String {
    ptx_tree_records::Source::decode(&std::fs::read(path).unwrap())
        .text
        .into_owned()
}
