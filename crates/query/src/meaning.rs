//! Lets a higher layer add predicates, without this one knowing what they mean.

use ptx_tree_syntax::Span;

/// The names of the added predicates, such as `is-a?`. Each also gets a `not-` form.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vocabulary {
    /// Those that take a capture and a string.
    pub tests: &'static [&'static str],
    /// Those that take two captures.
    pub relations: &'static [&'static str],
}

/// One use of an added predicate.
#[derive(Clone, Debug)]
pub struct Call {
    /// As in the [`Vocabulary`].
    pub name: &'static str,
    /// A test's string.
    pub argument: String,
    /// The place in the query of that string, or of a relation's name.
    pub span: Span,
}

/// One of the two captures of a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The one that is written first.
    First,
    /// The other.
    Second,
}

/// Answers for the added predicates on one text. `call` is a place in [`Query::calls`](crate::Query::calls).
pub trait Meaning {
    /// Whether the node at `span` passes a test.
    fn passes(&mut self, call: usize, span: Span) -> bool;

    /// Whether a relation holds between two nodes.
    fn relates(&mut self, call: usize, first: Span, second: Span) -> bool;

    /// An offset in each statement with a node for which a relation may hold, if the node at
    /// `known` is on this side. The search tries no others.
    fn partners(&mut self, call: usize, known: Span, side: Side) -> Vec<u32>;
}

/// For the empty vocabulary. It knows of no node that passes.
pub(crate) struct NoMeaning;

impl Meaning for NoMeaning {
    fn passes(&mut self, _: usize, _: Span) -> bool {
        false
    }

    fn relates(&mut self, _: usize, _: Span, _: Span) -> bool {
        false
    }

    fn partners(&mut self, _: usize, _: Span, _: Side) -> Vec<u32> {
        Vec::new()
    }
}
