//! The hosts' tree-sitter grammars and queries.

use crate::{Assembly, Function, Language, MappedText, Obstacle, Unread};
use ptx_tree_syntax::{Budget, Span, parse_within};
use tree_sitter::{Node, Parser, Query, QueryCursor, StreamingIterator, Tree};

pub(crate) struct Grammar(Parser);

fn grammar_of(language: Language) -> tree_sitter::Language {
    match language {
        Language::Cpp => tree_sitter_cpp::LANGUAGE.into(),
        Language::Python => tree_sitter_python::LANGUAGE.into(),
        Language::Rust => tree_sitter_rust::LANGUAGE.into(),
    }
}

impl Grammar {
    pub fn new(language: Language) -> Self {
        let mut parser = Parser::new();
        (parser.set_language(&grammar_of(language)))
            .expect("the grammar's ABI suits the linked runtime");
        Self(parser)
    }

    /// Nothing if error recovery would take too long.
    pub fn parse(&mut self, text: &str) -> Option<Tree> {
        parse_within(&mut self.0, text.as_bytes(), &mut Budget::default()).ok()
    }
}

pub(crate) fn query(language: Language, source: &str) -> Query {
    Query::new(&grammar_of(language), source).expect("the query suits the grammar")
}

/// The captures of each match, by name.
pub(crate) fn for_each_match<'t>(
    query: &Query,
    tree: &'t Tree,
    source: &str,
    mut each: impl FnMut(&[(&str, Node<'t>)]),
) {
    let (mut cursor, mut named) = (QueryCursor::new(), Vec::new());
    let mut matches = cursor.matches(query, tree.root_node(), source.as_bytes());
    while let Some(found) = matches.next() {
        let captures = found.captures().iter();
        named.clear();
        named.extend(captures.map(|it| (query.capture_names()[it.index as usize], it.node)));
        each(&named);
    }
}

pub(crate) fn span(node: Node<'_>) -> Span {
    node.byte_range().into()
}

/// The nodes around `node`, from the outermost in.
pub(crate) fn ancestors<'t>(tree: &'t Tree, node: Node<'t>) -> Vec<Node<'t>> {
    let inner = |outer: &Node<'t>| outer.child_with_descendant(node).filter(|it| *it != node);
    std::iter::successors(Some(tree.root_node()), inner).collect()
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
            self.add_unread(
                Span::default(),
                Obstacle::UnknownForm,
                None,
                MappedText::default(),
            );
        }
        tree
    }

    pub(crate) fn add_unread(
        &mut self,
        span: Span,
        obstacle: Obstacle,
        function: Option<usize>,
        known: MappedText,
    ) {
        self.unread.push(Unread {
            span,
            obstacle,
            function,
            known,
        });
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
