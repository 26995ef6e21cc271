//! Holds the library to what stock tree-sitter makes of the whole text. The fuzz targets use it too.

use ptx_tree::query::Query;
use ptx_tree::syntax::{self, Kind};
use ptx_tree::tree_sitter::{self, QueryCursor, StreamingIterator};
use ptx_tree::{Parser, Span};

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

type Row = (Kind, &'static str, Span);

/// The records' syntax must be stock's, and must have an error exactly when stock's has.
pub fn assert_same_syntax(parser: &mut Parser, text: &str) {
    let module = parser.parse(text);
    if module.errors().iter().any(|error| error.kind.is_limit()) {
        return;
    }
    let tree = syntax::parser().parse(text, None).unwrap();
    let stock_failed = tree.root_node().has_error();
    assert_eq!(
        !module.errors().is_empty(),
        stock_failed,
        "{:?} in {text:?}",
        module.errors()
    );
    if stock_failed {
        return;
    }
    let mut rows: Vec<Row> = Vec::new();
    for statement in module.all_statements() {
        match statement {
            ptx_tree::Statement::Block(block) => rows.push((Kind::Block, "", block.span())),
            _ => rows.extend(
                statement
                    .syntax()
                    .descendants()
                    .map(|n| (n.kind(), n.field().name(), n.span())),
            ),
        }
    }
    let wanted = stock_rows(&tree);
    let differs = (0..rows.len().max(wanted.len()))
        .find(|&n| rows.get(n) != wanted.get(n).map(|(a, b, c)| (*a, b.as_str(), *c)).as_ref());
    if let Some(n) = differs {
        panic!(
            "{:?} is not stock's {:?} in {text:?}",
            rows.get(n),
            wanted.get(n)
        );
    }
}

/// Every node but the module and the braces of blocks, in preorder.
fn stock_rows(tree: &tree_sitter::Tree) -> Vec<(Kind, String, Span)> {
    let (mut rows, mut parents, mut cursor) = (Vec::new(), Vec::<Kind>::new(), tree.walk());
    loop {
        let kind = Kind::of(cursor.node());
        let is_brace = matches!(kind, Kind::OpenBrace | Kind::CloseBrace);
        if parents
            .last()
            .is_some_and(|parent| !(parent.is_block() && is_brace))
        {
            let field = cursor.field_name().unwrap_or_default().to_owned();
            rows.push((kind, field, cursor.node().byte_range().into()));
        }
        if cursor.goto_first_child() {
            parents.push(kind);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return rows;
            }
            parents.pop();
        }
    }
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
        let mut searcher = self.ours.searcher();
        searcher.set_parallel(true);
        let matches = searcher.search(text);
        if matches.errors().iter().any(|error| error.kind.is_limit()) {
            return;
        }
        let found = matches.to_vec();
        assert_eq!(matches.count(), found.len());
        assert!(
            found.is_sorted_by_key(|m| m.span.start),
            "{} on {text:?}",
            self.source
        );
        let names = self.ours.capture_names();
        let mut ours: Vec<(_, Vec<_>)> = (found.iter())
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
