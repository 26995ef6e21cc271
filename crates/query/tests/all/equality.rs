//! Shapes are a cache, so they must never show.

use crate::generate;
use crate::stock::{Pair, QUERIES, mistakes_an_error};
use fastrand::Rng;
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

fn damaged(text: &str, rng: &mut Rng) -> String {
    let mut tries = (0..20).map(|_| texts::damage(text, rng));
    tries
        .find(|text| !mistakes_an_error(&syntax::parse(text).unwrap()))
        .unwrap()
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
        assert_same_matches(&pairs, &damaged(&text, &mut rng));
    }
}

/// `PTX_ROUNDS` makes it longer.
#[test]
fn generated_queries_have_stock_matches() {
    let rounds = std::env::var("PTX_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let mut rng = seeded();
    let (mut tried, mut compared) = (0, 0);
    for _ in 0..rounds {
        let queries = (0..60).map(|_| generate::query(&mut rng));
        let pairs = Vec::from_iter(queries.filter_map(|query| Pair::new(&query)));
        for round in 0..8 {
            let sound = texts::text(&mut rng);
            let text = if round < 5 {
                sound
            } else {
                damaged(&sound, &mut rng)
            };
            let tree = syntax::parse(&text).unwrap();
            tried += pairs.len();
            compared += pairs
                .iter()
                .filter(|pair| pair.compare(&text, &tree))
                .count();
        }
    }
    println!("{compared} of {tried} searches compared; stock ran away in the others");
    assert!(tried > 200 * rounds && compared * 100 > tried * 97);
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
            &format!("{sound}{}{sound}", damaged(&middle, &mut rng)),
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
fn an_anchor_after_an_absent_part_looks_at_the_next_statement() {
    let pair = Pair::new("(instruction (guard)? .) @c").unwrap();
    assert_same_matches([&pair], ".entry k(){@p bra L; ret;}");
}

#[test]
fn errors_far_apart_and_at_the_ends_have_stock_matches() {
    let sound = format!(".entry pad() {{\n{}}}\n", "mov.u32 a, 1;\n".repeat(400)).repeat(2);
    let queries = [
        "(_) @any",
        "((function) @a . (_) @b)",
        "(module . (_) @first) (ERROR) @e",
    ];
    let pairs = queries.map(|query| Pair::new(query).unwrap());
    for damage in [
        ".entry a() { add a b; }",
        ".entry a() { ret;",
        ".entry a(",
        "}",
        "\"",
    ] {
        assert_same_matches(
            &pairs,
            &format!("{damage}{sound}{sound}.entry b() {{ ? }}{sound}"),
        );
        assert_same_matches(&pairs, &format!("{sound}{sound}{damage}"));
    }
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
