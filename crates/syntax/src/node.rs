//! A view of one node of one statement.

use super::{Field, Kind};
use crate::Span;

/// A place in a shape, good for every statement of that shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point {
    /// Bytes before it that lie outside holes.
    pub fixed: u32,
    /// Holes before it.
    pub holes: u32,
}

/// A node as a shape stores it, in preorder.
#[derive(Clone, Copy, Debug)]
pub(super) struct RawNode {
    pub kind: Kind,
    pub symbol: u16,
    pub field: Field,
    pub missing: bool,
    pub has_error: bool,
    /// This node and its descendants.
    pub size: u32,
    pub start: Point,
    pub end: Point,
}

/// A node of the concrete syntax tree, with the kinds and fields of the grammar.
///
/// The body of a function or section is a leaf here: its statements are reached through the
/// module.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) source: &'a str,
    pub(super) raw: &'a RawNode,
    pub(super) nodes: &'a [RawNode],
    /// For each count of holes, their total length in this statement.
    pub(super) shifts: &'a [u32],
    pub(super) base: u32,
    pub(super) index: u32,
}

impl<'a> Node<'a> {
    #[inline]
    pub(super) fn root(
        source: &'a str,
        nodes: &'a [RawNode],
        shifts: &'a [u32],
        base: u32,
    ) -> Self {
        Self {
            source,
            raw: &nodes[0],
            nodes,
            shifts,
            base,
            index: 0,
        }
    }

    /// What the node is.
    #[inline]
    pub fn kind(self) -> Kind {
        self.raw.kind
    }

    /// The part that it plays in its parent.
    #[inline]
    pub fn field(self) -> Field {
        self.raw.field
    }

    /// Where it stands.
    #[inline]
    pub fn span(self) -> Span {
        self.span_between(self.raw.start, self.raw.end)
    }

    /// Its text.
    #[inline]
    pub fn text(self) -> &'a str {
        &self.source[self.span().range()]
    }

    /// Whether error recovery made it up. Its span is then empty.
    pub fn is_missing(self) -> bool {
        self.raw.missing
    }

    /// Whether it is, or holds, an error or a missing node.
    #[inline]
    pub fn has_error(self) -> bool {
        self.raw.has_error
    }

    /// Whether it has no children.
    #[inline]
    pub fn is_leaf(self) -> bool {
        self.raw.size == 1
    }

    /// Its children, punctuation and comments included.
    #[inline]
    pub fn children(self) -> Children<'a> {
        Children {
            parent: self,
            next: self.index + 1,
        }
    }

    /// Its children less punctuation, keywords, comments and errors.
    #[inline]
    pub fn named_children(self) -> impl Iterator<Item = Node<'a>> + Clone {
        use Kind::{CloseBrace, Error, OpenBrace, Token};
        self.children().filter(|child| {
            let kind = child.kind();
            !matches!(kind, Token | OpenBrace | CloseBrace | Error) && !kind.is_trivia()
        })
    }

    /// Its first child in `field`.
    #[inline]
    pub fn child(self, field: Field) -> Option<Node<'a>> {
        self.children_in(field).next()
    }

    /// Its children in `field`.
    #[inline]
    pub fn children_in(self, field: Field) -> impl Iterator<Item = Node<'a>> + Clone {
        self.children().filter(move |child| child.field() == field)
    }

    /// Its children of one kind.
    #[inline]
    pub fn children_of(self, kind: Kind) -> impl Iterator<Item = Node<'a>> + Clone {
        self.children().filter(move |child| child.kind() == kind)
    }

    /// The node itself, then all below it, in source order.
    #[inline]
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'a>> + Clone {
        (self.index..self.index + self.raw.size).map(move |index| self.at(index))
    }

    /// The tokens below it, comments included.
    pub fn tokens(self) -> impl DoubleEndedIterator<Item = Node<'a>> + Clone {
        self.descendants()
            .filter(|node| node.is_leaf() && !node.is_missing())
    }

    /// Its place among the nodes of its statement, the same in every statement of that shape.
    #[inline]
    pub fn index(self) -> u32 {
        self.index
    }

    /// The node of the same statement with that [`Node::index`].
    #[inline]
    pub fn at(self, index: u32) -> Self {
        Self {
            raw: &self.nodes[index as usize],
            index,
            ..self
        }
    }

    /// The text that its span refers to.
    pub fn source(self) -> &'a str {
        self.source
    }

    /// Tree-sitter's number for its kind, which also tells tokens apart.
    pub fn symbol(self) -> u16 {
        self.raw.symbol
    }

    /// How many nodes [`Node::descendants`] gives.
    pub fn descendant_count(self) -> u32 {
        self.raw.size
    }

    /// Whether its text is the same in every statement of its shape.
    pub fn has_fixed_text(self) -> bool {
        self.raw.start.holes == self.raw.end.holes
    }

    /// Where two points of its shape lie in this statement.
    #[inline]
    fn span_between(self, start: Point, end: Point) -> Span {
        let offset = |point: Point| self.base + point.fixed + self.shifts[point.holes as usize];
        Span {
            start: offset(start),
            end: offset(end),
        }
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}({:?})", self.kind(), self.text())
    }
}

/// The children of a [`Node`].
#[derive(Clone)]
pub struct Children<'a> {
    parent: Node<'a>,
    next: u32,
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        (self.next < self.parent.index + self.parent.raw.size).then(|| {
            let child = self.parent.at(self.next);
            self.next += child.raw.size;
            child
        })
    }
}
