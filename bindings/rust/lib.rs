//! NVIDIA PTX grammar for [tree-sitter](https://tree-sitter.github.io/).
//!
//! ```
//! let mut parser = tree_sitter::Parser::new();
//! parser.set_language(&tree_sitter_ptx::LANGUAGE.into()).unwrap();
//! let tree = parser.parse("@%p1 add.s32 %r1, %r2, 4;", None).unwrap();
//! assert_eq!(tree.root_node().child(0).unwrap().kind(), "instruction");
//! ```

use tree_sitter_language::LanguageFn;

extern "C" {
    fn tree_sitter_ptx() -> *const ();
}

/// The grammar, for `tree_sitter::Parser::set_language`.
// SAFETY: `tree_sitter_ptx` is the language function that tree-sitter generated.
pub const LANGUAGE: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_ptx) };

/// Every node kind with its fields, as `node-types.json`.
pub const NODE_TYPES: &str = include_str!("../../src/node-types.json");

/// The syntax highlighting query.
pub const HIGHLIGHTS_QUERY: &str = include_str!("../../queries/highlights.scm");

/// The code navigation query.
pub const TAGS_QUERY: &str = include_str!("../../queries/tags.scm");

/// The query for scopes, definitions and references.
pub const LOCALS_QUERY: &str = include_str!("../../queries/locals.scm");

/// The query for other languages inside PTX.
pub const INJECTIONS_QUERY: &str = include_str!("../../queries/injections.scm");

/// The code folding query, with Neovim's capture names.
pub const FOLDS_QUERY: &str = include_str!("../../queries/folds.scm");

/// The indentation query, with Neovim's capture names.
pub const INDENTS_QUERY: &str = include_str!("../../queries/indents.scm");

/// The text objects query, with Neovim's capture names.
pub const TEXTOBJECTS_QUERY: &str = include_str!("../../queries/textobjects.scm");
