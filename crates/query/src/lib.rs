//! Runs tree-sitter queries, with the matches that stock tree-sitter finds on the whole text.
//!
//! ```
//! # mod ptx_tree { pub use ptx_tree_query as query; }
//! use ptx_tree::query::Query;
//!
//! let query = Query::new(r#"(instruction opcode: (_) @op (#eq? @op "ld")) @load"#)?;
//! let text = "ld.u32 %r1, [%rd1]; add.u32 %r1, %r1, 1;";
//! let found = query.searcher().search(text).to_vec();
//! assert_eq!(found.len(), 1);
//! assert_eq!(&text[found[0].span.range()], "ld.u32 %r1, [%rd1];");
//! # Ok::<(), ptx_tree::query::QueryError>(())
//! ```

mod document;
mod error;
mod machine;
mod matches;
mod meaning;
mod pattern;
mod per_shape;
mod predicate;
mod search;

pub use error::QueryError;
pub use matches::Matches;
pub use meaning::{Call, Meaning, Side, Vocabulary};
pub use search::{Count, Searcher};

use pattern::Pattern;
use ptx_tree_syntax::Span;
use std::cmp::{Ordering, Reverse};

/// A compiled query.
#[derive(Debug)]
pub struct Query {
    patterns: Vec<Pattern>,
    calls: Vec<Call>,
    capture_names: CaptureNames,
}

type Names<'a> = Vec<&'a str>;

self_cell::self_cell! {
    struct CaptureNames {
        owner: Vec<String>,
        #[covariant]
        dependent: Names,
    }
    impl { Debug }
}

/// One match of one pattern.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Match {
    /// From the first capture to the last; with no capture, the node that the match started from.
    pub span: Span,
    /// Which pattern of the query, counted from 0.
    pub pattern: usize,
    /// The captured nodes.
    pub captures: Vec<Capture>,
}

/// A captured node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capture {
    /// Where the node stands.
    pub span: Span,
    /// The capture's place in [`Query::capture_names`].
    pub index: u32,
    /// The node's kind.
    pub kind: &'static str,
}

impl Query {
    /// Compiles `source`, which may use the standard text predicates and no others.
    pub fn new(source: &str) -> Result<Self, QueryError> {
        Self::with_vocabulary(source, Vocabulary::default())
    }

    /// Compiles `source`, which may also use these predicates. Search with [`Query::search_tree`].
    pub fn with_vocabulary(source: &str, vocabulary: Vocabulary) -> Result<Self, QueryError> {
        pattern::read(source, vocabulary)
    }

    /// The names of the captures, without their `@`.
    pub fn capture_names(&self) -> &[&str] {
        self.capture_names.borrow_dependent()
    }

    /// Each use of a predicate of the vocabulary.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// Something to search texts with. Keep it: it reuses its work from one text to the next.
    pub fn searcher(&self) -> Searcher<'_> {
        Searcher::new(self)
    }
}

/// Source order, outer matches first.
fn order(span: Span, pattern: usize) -> (u32, Reverse<u32>, usize) {
    (span.start, Reverse(span.end), pattern)
}

/// As [`order`], with ties broken fully.
fn source_order(a: &Match, b: &Match) -> Ordering {
    let by_place = order(a.span, a.pattern).cmp(&order(b.span, b.pattern));
    by_place.then_with(|| a.captures.cmp(&b.captures))
}
