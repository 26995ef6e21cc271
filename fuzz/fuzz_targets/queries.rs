//! A query's matches against stock tree-sitter's.
#![no_main]

#[path = "../../crates/query/tests/all/stock.rs"]
#[expect(dead_code, reason = "only the tests insist that stock finishes")]
mod stock;

use ptx_fuzz::{choices, comparable};
use ptx_tree::syntax;
use std::sync::LazyLock;
use stock::{Pair, QUERIES};

ptx_fuzz::mutate_ptx!(damage_one_in: 8);

static PAIRS: LazyLock<Vec<Pair>> =
    LazyLock::new(|| QUERIES.iter().copied().filter_map(Pair::new).collect());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = choices(bytes);
    if let Some(text) = comparable(bytes, &mut choices)
        && let Some(tree) = syntax::parse(&text).filter(|it| !stock::mistakes_an_error(it))
    {
        // Stock may run away, and then there is nothing to compare.
        let _ = choices.choice(&*PAIRS).unwrap().compare(&text, &tree);
    }
});
