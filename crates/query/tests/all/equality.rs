//! Shapes are a cache, so they must never show.

use crate::generate;
use crate::stock::{Pair, QUERIES};
use ptx_testing::texts::{self, seeded};
use ptx_testing::{outside, ptx_files, read, repository};
use ptx_tree_query::Query;
use ptx_tree_syntax as syntax;

fn pairs() -> Vec<Pair> {
    QUERIES
        .iter()
        .map(|query| Pair::new(query).unwrap())
        .collect()
}

fn assert_same_matches<'a>(pairs: impl IntoIterator<Item = &'a Pair>, text: &str) {
    let tree = syntax::parser().parse(text, None).unwrap();
    pairs
        .into_iter()
        .for_each(|pair| pair.assert_same_matches(text, &tree));
}

#[test]
fn generated_and_damaged_text_has_stock_matches() {
    let (mut rng, pairs) = (seeded(), pairs());
    for _ in 0..60 {
        let text = texts::text(&mut rng);
        assert_same_matches(&pairs, &text);
        assert_same_matches(&pairs, &texts::damage(&text, &mut rng));
    }
}

#[test]
fn generated_queries_have_stock_matches() {
    let mut rng = seeded();
    let pairs: Vec<_> = (0..250)
        .filter_map(|_| Pair::new(&generate::query(&mut rng)))
        .chain(pairs())
        .collect();
    assert!(pairs.len() > 150);
    for _ in 0..3 {
        // The padding makes the plain path cut the text into pieces.
        let parts =
            [0; 2].map(|_| texts::text(&mut rng) + &" ".repeat(17_000) + ".entry cut() { ret; }");
        assert_same_matches(&pairs, &parts.concat());
    }
}

#[test]
fn compiler_output_is_read_as_stock_reads_it() {
    let pairs = pairs();
    for path in ptx_files(repository().join("test/fixtures/generated")) {
        let text = read(path);
        assert_same_matches(&pairs, &text);
    }
}

#[test]
fn damage_amid_much_sound_text_has_stock_matches() {
    let (mut rng, pair) = (
        seeded(),
        Pair::new("[(instruction) (label) (function) (operand)] @x").unwrap(),
    );
    let sound = format!(".entry pad() {{\n{}}}\n", "ret;\n".repeat(1100)).repeat(3);
    let middle = read(repository().join("examples/saxpy.ptx"));
    for _ in 0..25 {
        assert_same_matches(
            [&pair],
            &format!("{sound}{}{sound}", texts::damage(&middle, &mut rng)),
        );
    }
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn the_corpus_is_read_as_stock_reads_it() {
    let pairs = pairs();
    for (index, path) in ptx_files(outside("PTX_SHARED")).into_iter().enumerate() {
        let text = read(path);
        let other = (text.len() < 100_000).then(|| &pairs[index % pairs.len()]);
        assert_same_matches(other.into_iter().chain(&pairs[..1]), &text);
    }
}

#[test]
fn queries_that_tree_sitter_cannot_finish_compiling_are_refused() {
    for query in ["((label)?)+", "((label)? (comment)*)+", "(_ (block)*)+"] {
        assert!(
            Query::new(query)
                .unwrap_err()
                .message
                .contains("may match nothing")
        );
    }
    assert!(Query::new("(block (_ (block)*)+)").is_ok());
}

#[test]
fn any_predicates_need_one_node_to_pass() {
    let count = |predicate| {
        let query = Query::new(&format!("(instruction modifier: (_)+ @m ({predicate}))")).unwrap();
        query
            .searcher()
            .search("ld.global.u32 a, [b]; add.u32 a, a, 1; neg.s32 a, a;")
            .count()
    };
    assert_eq!(count(r#"#any-eq? @m ".u32""#), 2);
    assert_eq!(count(r#"#eq? @m ".u32""#), 1);
    assert_eq!(count(r#"#any-not-match? @m "32""#), 1);
}
