//! Holds the records' syntax to stock tree-sitter's tree of the whole text. The fuzz targets use it too.

use ptx_tree_records::{Parser, Statement};
use ptx_tree_syntax::{self as syntax, Kind, Span};

type Row = (Kind, &'static str, Span);

/// The records' syntax must be stock's, and must have an error exactly when stock's has.
pub fn assert_same_syntax(parser: &mut Parser, text: &str) {
    let module = parser.parse(text);
    let limit = module.errors().iter().find(|error| error.kind.is_limit());
    assert_eq!(limit, None, "nothing can be compared in {text:?}");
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
            Statement::Block(block) => rows.push((Kind::Block, "", block.span())),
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
