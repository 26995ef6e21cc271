//! The hosts' tree-sitter grammars, and walking their trees.

use crate::{Assembly, Function, Language, Obstacle};
use ptx_tree_syntax::{Budget, Span, parse_within};
use tree_sitter::{Node, Parser, Tree, TreeCursor};

/// A parser for the excerpts of one source, which share a budget for error recovery.
pub(crate) struct Grammar {
    parser: Parser,
    budget: Budget,
    pub has_given_up: bool,
}

impl Grammar {
    pub fn new(language: Language) -> Self {
        let grammar = match language {
            Language::Cpp => tree_sitter_cpp::LANGUAGE,
            Language::Python => tree_sitter_python::LANGUAGE,
            Language::Rust => tree_sitter_rust::LANGUAGE,
        };
        let mut parser = Parser::new();
        (parser.set_language(&grammar.into())).expect("the grammar's ABI suits the linked runtime");
        Self {
            parser,
            budget: Budget::default(),
            has_given_up: false,
        }
    }

    /// Nothing if error recovery would take too long.
    pub fn parse(&mut self, text: &str) -> Option<Tree> {
        let tree = parse_within(&mut self.parser, text.as_bytes(), &mut self.budget).ok();
        self.has_given_up |= tree.is_none();
        tree
    }
}

/// Visits the nodes in source order. `enter` gets the state of a node's parent and gives the
/// node's own, or nothing to pass over its children.
///
/// Asking tree-sitter for a node's parent or siblings instead would search from the root each time.
pub(crate) fn walk<'t, S>(
    tree: &'t Tree,
    outside: S,
    mut enter: impl FnMut(&TreeCursor<'t>, &mut S) -> Option<S>,
) {
    let (mut cursor, mut states) = (tree.walk(), vec![outside]);
    while let Some(parent) = states.last_mut() {
        if let Some(own) = enter(&cursor, parent)
            && cursor.goto_first_child()
        {
            states.push(own);
            continue;
        }
        while !cursor.goto_next_sibling() && states.pop().is_some() {
            cursor.goto_parent();
        }
    }
}

pub(crate) fn span(node: Node<'_>) -> Span {
    node.byte_range().into()
}

/// The children of `node`, without comments.
pub(crate) fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk())
        .filter(|it| !it.is_extra() || it.is_error())
        .collect()
}

impl Assembly<'_> {
    /// The tree of the whole source. A source that is too damaged for one counts as unread.
    pub(crate) fn parse_whole(&mut self) -> Option<Tree> {
        let tree = Grammar::new(self.language).parse(self.source);
        if tree.is_none() {
            self.pass_over(Span::default(), Obstacle::UnknownForm);
        }
        tree
    }

    /// The index of the function that `definition` defines. Its statements must come in a row.
    pub(crate) fn add_function(&mut self, definition: Node<'_>, is_kernel: bool) -> Option<usize> {
        let span = span(definition.child_by_field_name("name")?);
        if self.functions.last().is_none_or(|last| last.span != span) {
            let name = self.text(span).to_owned();
            self.functions.push(Function {
                name,
                span,
                is_kernel,
            });
        }
        Some(self.functions.len() - 1)
    }
}
