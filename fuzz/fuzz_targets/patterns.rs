//! Whatever a user types as a pattern, filter, kernel name, mnemonic or query is answered or refused.
#![no_main]

use ptx_tree::find::{Filter, Pattern, Search};
use ptx_tree::query::Query;
use ptx_tree::{Module, isa};
use std::sync::LazyLock;

static MODULE: LazyLock<Module<'_>> =
    LazyLock::new(|| Module::parse(include_str!("../../examples/saxpy.ptx")));

libfuzzer_sys::fuzz_target!(|typed: &str| {
    let (pattern, filter) = typed.split_once('\n').unwrap_or((typed, ""));
    if let Ok(pattern) = pattern.parse::<Pattern>() {
        pattern.doubt();
        let search = filter
            .parse::<Filter>()
            .into_iter()
            .fold(Search::new(pattern), Search::only);
        assert!(search.matches(&MODULE).count() <= MODULE.instructions().count());
    }
    let _ = isa::explain(pattern);
    isa::complete(pattern);
    ptx_tree::demangle(pattern);
    // Tree-sitter's own matching is exponential in the size of a query, so these stay small.
    if typed.len() < 100 {
        match Query::new(typed) {
            Ok(query) => drop(
                query
                    .searcher()
                    .search("a: @p mov.b64 {b, c}, 1; // d")
                    .to_vec(),
            ),
            Err(error) => assert!(typed.get(error.span.range()).is_some()),
        }
    }
});
