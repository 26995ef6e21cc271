//! The fast path against stock tree-sitter.
#![no_main]

#[path = "../../crates/query/tests/all/stock.rs"]
#[expect(dead_code, reason = "only the tests insist that stock finishes")]
mod stock;
#[path = "../../crates/syntax/tests/all/stock.rs"]
mod stock_syntax;

use ptx_tree::{Parser, Source, syntax};
use std::sync::LazyLock;
use stock::{Pair, QUERIES};

static PAIRS: LazyLock<Vec<Pair>> = LazyLock::new(|| {
    QUERIES
        .iter()
        .filter_map(|query| Pair::new(query))
        .collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = Source::decode(bytes).text;
    // The second copy is made of twins, and the padding lets its last lines be.
    let renumbered = text.replace('1', "8").replace('0', "1");
    for text in [text.to_string(), format!("{text}\n{renumbered}\n{:64}", "")] {
        let module = Parser::new().parse(&text);
        let is_whole = !module.errors().iter().any(|error| error.kind.is_limit());
        if let Some(tree) = syntax::parse(&text).filter(|_| is_whole) {
            stock_syntax::assert_same_syntax(&mut Parser::new(), &text);
            if !stock::mistakes_an_error(&tree) {
                // Stock may run away, and then there is nothing to compare.
                let _ = PAIRS[bytes.len() % PAIRS.len()].compare(&text, &tree);
            }
        }
    }
});
