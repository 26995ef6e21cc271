//! The untyped syntax that records are views of: a flat list of statements, each a small tree.
//!
//! Compiler output repeats itself. The scan cuts the text into statements and blanks out their
//! names and numbers; what remains is a statement's *shape*. Tree-sitter parses each distinct
//! shape once, and a statement is just a position and a layout over that shape. The scan only
//! proposes: a shape counts only if the grammar reads it as one whole statement whose blanks are
//! exactly the tokens that the scan took them for. Everything else is parsed as it stands. Most
//! shapes are made of common *phrases*, which the grammar has read when this crate was built.

mod assemble;
mod bounded;
mod doubts;
mod error;
mod flatten;
mod hole;
mod kinds;
mod node;
mod parallel;
mod phrases;
mod sample;
mod scan;
mod shape;
mod shape_cache;
mod source;
mod span;
mod tree;

pub use error::{MAX_NESTING, MAX_TEXT_BYTES, SyntaxError, SyntaxErrorKind};
pub use kinds::{Field, Kind};
pub use node::{Children, Node};
pub use source::{Piece, Source};
pub use span::{Locator, Position, Span, line_at};

pub use bounded::{Budget, parse_within};
pub use sample::Sample;
pub use scan::{Token, TokenKind};
pub use shape::Annotate;
pub use shape_cache::ShapeCache;
pub use tree::{Braces, Tree};

use std::sync::LazyLock;

/// The tree-sitter language of PTX.
pub fn language() -> tree_sitter::Language {
    tree_sitter_ptx::LANGUAGE.into()
}

/// The grammar's name for a kind of node, by tree-sitter's number for it.
#[inline]
pub fn symbol_name(symbol: u16) -> &'static str {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let language = &*Box::leak(Box::new(language()));
        let symbols = 0..language.node_kind_count() as u16;
        symbols
            .map(|symbol| language.node_kind_for_id(symbol).unwrap_or_default())
            .collect()
    });
    NAMES.get(usize::from(symbol)).unwrap_or(&"ERROR")
}

/// A tree-sitter parser that is ready for PTX.
pub fn parser() -> tree_sitter::Parser {
    let mut parser = tree_sitter::Parser::new();
    parser
        .set_language(&language())
        .expect("the grammar's ABI suits the linked runtime");
    parser
}

/// Stock tree-sitter's tree of `text`, or nothing if error recovery would take too many steps.
pub fn parse(text: &str) -> Option<tree_sitter::Tree> {
    parse_within(&mut parser(), text.as_bytes(), &mut Budget::default()).ok()
}
