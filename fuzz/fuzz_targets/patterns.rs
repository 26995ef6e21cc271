//! Whatever a user types as a pattern, filter, kernel name, mnemonic, query or replacement is
//! answered or refused.
#![no_main]

use ptx_fuzz::choices;
use ptx_tree::find::{Expected, Filter, Pattern, Search};
use ptx_tree::query::Query;
use ptx_tree::rewrite::{ModifierChange, Replacement};
use ptx_tree::{BlockShape, Module, isa};
use std::sync::LazyLock;

/// Tree-sitter's own matching is exponential in the size of a query.
const LONGEST_QUERY: usize = 100;

static MODULE: LazyLock<Module<'_>> =
    LazyLock::new(|| Module::parse(include_str!("../../examples/saxpy.ptx")));

fn find(search: &Search) {
    assert!(search.matches(&MODULE).count() <= MODULE.instructions().count());
}

fn query(typed: &str) {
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

libfuzzer_sys::fuzz_target!(|typed: &str| {
    match choices(typed.as_bytes()).u8(..7) {
        0 => {
            if let Ok(pattern) = typed.parse::<Pattern>() {
                pattern.doubt();
                find(&Search::new(pattern));
            }
        }
        1 => {
            if let Ok(filter) = typed.parse::<Filter>() {
                find(&Search::new("*".parse().unwrap()).only(filter));
            }
        }
        2 => drop(isa::explain(typed)),
        3 => drop(isa::complete(typed)),
        4 => drop(ptx_tree::demangle(typed)),
        5 if typed.len() < LONGEST_QUERY => query(typed),
        _ => {
            let _ = (typed.parse::<Expected>(), typed.parse::<BlockShape>());
            let _ = (
                typed.parse::<ModifierChange>(),
                Replacement::parse(typed, &["a", "a.b"]),
            );
        }
    }
});
