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

mod error;
mod outline;
mod per_shape;
mod plain;
mod predicate;
mod reach;
mod search;

pub use error::QueryError;
pub use search::{Matches, Searcher};

use outline::Outline;
use predicate::Predicate;
use ptx_tree_syntax::Kind;
use ptx_tree_syntax::Span;
use reach::Reach;
use tree_sitter::{QueryCursor, StreamingIterator};

/// The capture that locates the matches of a pattern that may capture nothing.
const LOCATOR: &str = "ptxq.match";

/// A compiled query.
#[derive(Debug)]
pub struct Query {
    compiled: tree_sitter::Query,
    /// By pattern.
    predicates: Vec<Vec<Predicate>>,
    locator: Option<u32>,
    reach: Reach,
    starts_at: Option<Vec<Kind>>,
}

/// One match of one pattern.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Match {
    /// From the first capture to the last; with no capture, the node that the pattern matched.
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
        let language = ptx_tree_syntax::language();
        let compile = |text: &str| {
            tree_sitter::Query::new(&language, text).map_err(|e| QueryError::explain(source, &e))
        };
        let outline = Outline::read(source)?;
        // Shapes hold stand-in text, so predicates are renamed to keep tree-sitter from them.
        let mut text = outline.with_predicates_renamed(source);
        let mut compiled = compile(&text)?;
        if compiled.pattern_count() == 0 {
            return Err(QueryError::new(Span::at(0), "the query has no pattern"));
        }
        let unlocated: Vec<_> = outline
            .patterns
            .iter()
            .filter_map(|p| p.needs_locator())
            .collect();
        if !unlocated.is_empty() {
            for &end in unlocated.iter().rev() {
                text.insert_str(end, &format!(" @{LOCATOR} "));
            }
            compiled = compile(&text)?;
        }
        let mut spans = outline.predicates.iter().copied();
        let predicates = (0..compiled.pattern_count())
            .map(|pattern| Predicate::all_of(compiled.general_predicates(pattern), &mut spans))
            .collect::<Result<_, _>>()?;
        let locator = compiled.capture_index_for_name(LOCATOR);
        Ok(Self {
            compiled,
            predicates,
            locator,
            reach: Reach::of(&outline.patterns),
            starts_at: reach::starting_statements(&outline.patterns),
        })
    }

    /// The names of the captures, without their `@`.
    pub fn capture_names(&self) -> &[&str] {
        self.compiled.capture_names()
    }

    /// Something to search texts with. Keep it: it reuses its work from one text to the next.
    pub fn searcher(&self) -> Searcher<'_> {
        Searcher::new(self)
    }

    /// The matches at and below `node` before predicates, in no order. Spans are moved by `origin`.
    fn candidates(
        &self,
        cursor: &mut QueryCursor,
        node: tree_sitter::Node<'_>,
        origin: usize,
        mut each: impl FnMut(Match),
    ) {
        let mut matches = cursor.matches(&self.compiled, node, &[] as &[u8]);
        while let Some(found) = matches.next() {
            let mut captures: Vec<_> = (found.captures().iter())
                .map(|capture| Capture {
                    span: (origin + capture.node.start_byte()..origin + capture.node.end_byte())
                        .into(),
                    index: capture.index,
                    kind: ptx_tree_syntax::kind_name(capture.node),
                })
                .collect();
            let cover = |captures: &[Capture]| captures.iter().map(|c| c.span).reduce(Span::cover);
            let located = cover(&captures);
            captures.retain(|capture| Some(capture.index) != self.locator);
            let span = cover(&captures).or(located).unwrap_or_default();
            each(Match {
                span,
                pattern: found.pattern_index,
                captures,
            });
        }
    }
}

/// Source order, outer matches first. Ties are broken fully, so that every path gives one order.
fn source_order(a: &Match, b: &Match) -> std::cmp::Ordering {
    let key = |m: &Match| (m.span.start, std::cmp::Reverse(m.span.end), m.pattern);
    key(a)
        .cmp(&key(b))
        .then_with(|| a.captures.cmp(&b.captures))
}
