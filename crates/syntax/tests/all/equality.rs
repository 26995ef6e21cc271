//! Shapes are a cache, so they must never show.

use crate::stock::assert_same_syntax;
use ptx_testing::texts::{self, seeded};
use ptx_testing::{outside, ptx_files, read, repository};
use ptx_tree_records::Parser;

#[test]
fn generated_and_damaged_text_has_stock_syntax() {
    let (mut rng, mut parser) = (seeded(), Parser::new());
    let mut sound = 0;
    for _ in 0..1500 {
        let text = texts::text(&mut rng);
        sound += usize::from(parser.parse(&text).errors().is_empty());
        assert_same_syntax(&mut parser, &text);
        assert_same_syntax(&mut parser, &texts::damage(&text, &mut rng));
    }
    assert!(sound > 1000, "only {sound} generated texts were sound");
}

#[test]
fn a_piece_that_is_parsed_again_reads_as_within_the_whole() {
    for text in [
        ".file 1 \"a\" b.c\n.global .u32 a;\n",
        ".address_size 6x\n// a comment;\n.target a\n.entry k() { }\n",
        ".address_size 6x\n// a comment;\n.global .texref a;\n.entry k() { }\n",
        ".global .u32 a;\n\u{FEFF}.global .u32 b;\n",
    ] {
        assert_same_syntax(&mut Parser::new(), text);
    }
}

#[test]
fn a_body_is_never_part_of_its_headers_shape() {
    for text in [".entry$k() { }", ".weak .func$f()\n{\n}\n", ".func%f() { }"] {
        assert_same_syntax(&mut Parser::new(), text);
        assert_eq!(Parser::new().parse(text).item_count(), 3, "{text}");
    }
}

#[test]
fn compiler_output_is_read_as_stock_reads_it() {
    let (mut rng, mut parser) = (seeded(), Parser::new());
    for path in ptx_files(repository().join("test/fixtures/generated")) {
        let text = read(path);
        assert_same_syntax(&mut parser, &text);
        for _ in 0..10 {
            assert_same_syntax(&mut parser, &texts::damage(&text, &mut rng));
        }
    }
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn the_corpus_is_read_as_stock_reads_it() {
    let mut parser = Parser::new();
    parser.set_parallel(true);
    for path in ptx_files(outside("PTX_SHARED")) {
        assert_same_syntax(&mut parser, &read(path));
    }
}

#[test]
fn statements_that_differ_in_names_and_numbers_share_a_shape() {
    let text: String = (0..500)
        .map(|n| format!("$L{n}:\n\tadd.s32 %r{n}, %rd{}, {};\n", n * 7, n * n))
        .collect();
    assert_eq!(Parser::new().parse(&text).shape_count(), 2);
}

#[test]
fn old_prototypes_and_split_target_lists_keep_their_functions_on_the_fast_path() {
    let body = "add.s32 %r1, %r2, 1;\n".repeat(100);
    let text = format!(
        ".visible .func f (.param .u32 a)\n// c\n.visible .func g ()\n\
         .entry k()\n{{\nt:\n.branchtargets\na,\nb;\n{body}}}\n"
    );
    let mut parser = Parser::new();
    assert_eq!(parser.parse(&text).shape_count(), 8);
    assert_same_syntax(&mut parser, &text);
}
