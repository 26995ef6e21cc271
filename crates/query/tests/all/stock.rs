//! Holds the library to what stock tree-sitter makes of the whole text. The fuzz targets use it too.

use ptx_tree_query::Query;
use ptx_tree_syntax as syntax;
use tree_sitter::{QueryCursor, StreamingIterator};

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
    "(ERROR) @e (MISSING) @m",
];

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
        let mut searcher = self.ours.searcher();
        searcher.set_parallel(true);
        let matches = searcher.search(text);
        let limit = matches.errors().iter().find(|error| error.kind.is_limit());
        assert_eq!(limit, None, "nothing can be compared in {text:?}");
        let found = matches.to_vec();
        assert_eq!(matches.count(), found.len());
        assert!(
            found.is_sorted_by_key(|m| m.span.start),
            "{} on {text:?}",
            self.source
        );
        let names = self.ours.capture_names();
        let mut ours: Vec<(_, Vec<(_, _, syntax::Span)>)> = (found.iter())
            .map(|m| {
                (
                    m.pattern,
                    m.captures
                        .iter()
                        .map(|c| (names[c.index as usize], c.kind, c.span))
                        .collect(),
                )
            })
            .collect();

        let (mut cursor, mut stock) = (QueryCursor::new(), Vec::new());
        let mut matches = cursor.matches(&self.stock, tree.root_node(), text.as_bytes());
        while let Some(m) = matches.next() {
            let captures = m.captures().iter().map(|c| {
                (
                    self.stock.capture_names()[c.index as usize],
                    c.node.kind(),
                    c.node.byte_range().into(),
                )
            });
            stock.push((m.pattern_index, captures.collect()));
        }
        ours.sort();
        stock.sort();
        if let Some(n) = (0..ours.len().max(stock.len())).find(|&n| ours.get(n) != stock.get(n)) {
            panic!(
                "{}: {:?} is not stock's {:?} in {text:?}",
                self.source,
                ours.get(n),
                stock.get(n)
            );
        }
    }
}
