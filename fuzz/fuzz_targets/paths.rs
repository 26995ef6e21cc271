//! The records' syntax against stock tree-sitter's.
#![no_main]

#[path = "../../crates/syntax/tests/all/stock.rs"]
mod stock;

use ptx_fuzz::{PARSER, choices, comparable};
use ptx_tree::Parser;

ptx_fuzz::mutate_ptx!(damage_one_in: 4);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = choices(bytes);
    let Some(text) = comparable(bytes, &mut choices) else {
        return;
    };
    match choices.u8(..8) {
        0 => stock::assert_same_syntax(&mut Parser::new(), &text),
        _ => PARSER.with_borrow_mut(|parser| stock::assert_same_syntax(parser, &text)),
    }
});
