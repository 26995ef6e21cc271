use std::path::{Path, PathBuf};

use tree_sitter::{Node, Parser, Query, Tree};
use walkdir::WalkDir;

pub fn parser() -> Parser {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_ptx::LANGUAGE.into())
        .unwrap();
    parser
}

pub fn parse(text: &[u8]) -> Tree {
    parser().parse(text, None).unwrap()
}

pub fn compile(source: &str) -> Query {
    Query::new(&tree_sitter_ptx::LANGUAGE.into(), source).unwrap_or_else(|error| panic!("{error}"))
}

/// Every node of the tree, parents first.
pub fn nodes(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = Some(tree.walk());
    std::iter::from_fn(move || {
        let walk = cursor.as_mut()?;
        let node = walk.node();
        if !walk.goto_first_child() {
            while !walk.goto_next_sibling() {
                if !walk.goto_parent() {
                    cursor = None;
                    break;
                }
            }
        }
        Some(node)
    })
}

/// A path inside this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path inside the folder of outside test material.
pub fn shared(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("PTX_SHARED").expect("PTX_SHARED is unset")).join(path)
}

/// The path and text of each `.ptx` file under `folder`, which must hold some.
pub fn ptx_files(folder: &Path) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let paths: Vec<PathBuf> = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "ptx"))
        .collect();
    assert!(!paths.is_empty(), "no PTX in {}", folder.display());
    paths.into_iter().map(|path| {
        let text = std::fs::read(&path).unwrap();
        (path, text)
    })
}
