//! Holds the library to what stock tree-sitter makes of the whole text. The fuzz targets use it too.

use ptx_tree_query::{Match, Query};
use ptx_tree_syntax as syntax;
use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::sync::LazyLock;
use tree_sitter::{
    QueryCapture, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator,
};

/// Past these, and some more on longer text, stock is taken to have run away.
const STOCK_REPORTS: usize = 20_000;
const STOCK_STATES: u32 = 600;

type Row = (usize, Vec<(syntax::Span, u32, &'static str)>);

/// Between them these take every path through the query engine.
pub const QUERIES: &[&str] = &[
    "(instruction) @i",
    "(instruction)",
    "(instruction guard: (guard)? @g)",
    "[(label) (comment) (line_marker) (integer_run) (string)] @x",
    "(operand) @o (expression/integer) @n",
    r#"((register) @r (#match? @r "[1-4]$"))"#,
    r#"(instruction opcode: (_) @op (type) @t (#not-eq? @op "ld") (#any-of? @t ".b32" ".u64"))"#,
    "(instruction operand: (_) @a operand: (_) @b (#eq? @a @b))",
    "(instruction modifier: (_)+ @m . (_) @first)",
    "(address base: (_) @b !offset) (special_register) @s (float) @f",
    r#"(function kind: ".entry" name: (_) @n) @f (section body: (_) @body)"#,
    "(function (parameter_list (parameter) @p) body: (block) @b)",
    r#"";" @end "@" @at"#,
    "(function name: (_) @f body: (block (instruction) @i))",
    "((label) @l . (instruction) @i)",
    "((comment) @c . (_) @next)",
    "((variable_declaration) @a . (function) @b)",
    "(comment)+ @run",
    "(block) @b",
    r#""{" @brace"#,
    "(statement) @s",
    "(_) @any",
    "(_ (label) @l)",
    "(_ name: _ @f body: (_ (instruction guard: _) @i))",
    "((_) @before . (instruction) @i)",
    "(module . (_) @first)",
    "(expression) @e (statement) @s (operand/register) @r",
    "(instruction (guard)? .) @c",
    r#"(instruction "," . [(_) (opcode)+] @a) (instruction "," . (_) @a (address))"#,
    "(loc_directive [(integer)* @c (integer)] @c)",
    "(statement (block)* @a . (_) @b) @c",
    "((comment)* @c . (instruction) @i)",
    "((label name: (_) @l) (instruction target: (_) @t) (#eq? @l @t))",
    "(block (label (_) @a) (instruction (identifier) @b) (#eq? @b @a))",
    "((label) @l (variable_declaration) @v (pragma_directive) @p)",
    "(block (instruction (opcode))) (block (instruction (guard)))",
    "(ERROR) @e (MISSING) @m",
];

/// Whether stock takes some error for the renamed node after it, when it looks up a parent. Its
/// matches inside that error then differ from ours, as docs/commands/query.md says.
pub fn mistakes_an_error(tree: &tree_sitter::Tree) -> bool {
    // A pattern for siblings is not meant to start in an error.
    static SIBLINGS: LazyLock<tree_sitter::Query> =
        LazyLock::new(|| tree_sitter::Query::new(&syntax::language(), "([_] @node . _?)").unwrap());
    let (root, mut cursor) = (tree.root_node(), QueryCursor::new());
    root.has_error()
        && (cursor.matches(&SIBLINGS, root, &[] as &[u8])).any(|m| {
            m.captures()[0]
                .node
                .parent()
                .is_some_and(|parent| parent.is_error())
        })
}

/// A query, compiled by both.
pub struct Pair {
    source: String,
    ours: Query,
    stock: tree_sitter::Query,
}

impl Pair {
    /// Nothing if both refuse it, or if stock would never finish compiling it.
    pub fn new(source: &str) -> Option<Self> {
        let ours = Query::new(source);
        if ours
            .as_ref()
            .is_err_and(|error| error.message.contains("may match nothing"))
        {
            return None;
        }
        match (ours, tree_sitter::Query::new(&syntax::language(), source)) {
            (Ok(ours), Ok(stock)) => Some(Self {
                source: source.into(),
                ours,
                stock,
            }),
            (Err(_), Err(_)) => None,
            (ours, stock) => panic!("{source}: {:?}, but stock {:?}", ours.err(), stock.err()),
        }
    }

    pub fn assert_same_matches(&self, text: &str, tree: &tree_sitter::Tree) {
        let is_compared = self.compare(text, tree);
        assert!(
            is_compared,
            "stock does not finish {} on {text:?}",
            self.source
        );
    }

    /// Panics if the matches differ, or if only ours reach a limit. False if stock runs away.
    #[must_use]
    pub fn compare(&self, text: &str, tree: &tree_sitter::Tree) -> bool {
        let Some(mut stock) = self.stock_matches(text, tree) else {
            return false;
        };
        let mut searcher = self.ours.searcher();
        let matches = searcher.search(text);
        let limit = matches.errors().iter().find(|error| error.kind.is_limit());
        assert_eq!(limit, None, "{} on {text:?}", self.source);
        let found = matches.to_vec();
        assert_eq!(matches.count(), found.len());
        assert_eq!(searcher.count(text).unwrap().matches, found.len());
        let order = |m: &Match| (m.span.start, Reverse(m.span.end), m.pattern);
        assert!(found.is_sorted_by_key(order), "{} on {text:?}", self.source);

        let row = |m: &Match| {
            (
                m.pattern,
                Vec::from_iter(m.captures.iter().map(|c| (c.span, c.index, c.kind))),
            )
        };
        let mut ours = Vec::from_iter(found.iter().map(row));
        ours.sort();
        stock.sort();
        if let Some(n) = (0..ours.len().max(stock.len())).find(|&n| ours.get(n) != stock.get(n)) {
            let (source, counts) = (&self.source, (ours.len(), stock.len()));
            panic!(
                "{source}: {:?} is not stock's {:?}, of {counts:?} in {text:?}",
                ours.get(n),
                stock.get(n)
            );
        }
        true
    }

    fn stock_matches(&self, text: &str, tree: &tree_sitter::Tree) -> Option<Vec<Row>> {
        let mut reports_left = STOCK_REPORTS + text.len();
        let mut on_progress = |_: &QueryCursorState| {
            reports_left -= 1;
            if reports_left == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = QueryCursorOptions::new().progress_callback(&mut on_progress);
        let mut cursor = QueryCursor::new();
        cursor.set_match_limit(STOCK_STATES + text.len() as u32 / 100);
        let mut rows = Vec::new();
        let matches =
            cursor.matches_with_options(&self.stock, tree.root_node(), text.as_bytes(), options);
        matches.for_each(|m| {
            let row = |c: &QueryCapture<'_>| {
                (
                    c.node.byte_range().into(),
                    c.index,
                    syntax::symbol_name(c.node.kind_id()),
                )
            };
            rows.push((m.pattern_index, m.captures().iter().map(row).collect()));
        });
        (reports_left > 0 && !cursor.did_exceed_match_limit()).then_some(rows)
    }
}
