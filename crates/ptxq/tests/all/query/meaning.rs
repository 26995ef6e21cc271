//! `#is-a?`, `#where?` and `#feeds?`, and queries that run away.

use crate::support::{ptxq, ptxq_on};

const KERNELS: &str = "examples/kernels.ptx";
const LOOP: &str = ".entry k() {
    .reg .b32 a, b, c, d;
    .reg .pred p;
    mul.lo.u32 a, b, b;
    mul.lo.u32 c, b, b;
    mov.u32 c, 0;
again:
    add.u32 d, c, a;
    { .reg .b32 a; mov.u32 a, 1; add.u32 b, a, 1; }
    @p mul.lo.u32 a, d, d;
    add.u32 b, a, 2;
    @p bra again;
}";

/// The captures of each match, joined by ` | `.
fn rows(query: &str, text: &str) -> Vec<String> {
    let row = |found: &serde_json::Value| {
        let captures = found["captures"].as_array().unwrap().iter();
        Vec::from_iter(captures.map(|it| it["text"].as_str().unwrap())).join(" | ")
    };
    ptxq_on(&["--json", query], text)
        .json_lines()
        .iter()
        .map(row)
        .collect()
}

#[test]
fn the_predicates_find_what_find_does() {
    let count = |words: &[&str]| {
        let outcome = ptxq(&[words, &["-c", KERNELS]].concat());
        assert!(outcome.status < 2, "{}", outcome.stderr);
        outcome.stdout.trim().parse::<usize>().unwrap_or(0)
    };
    for (pattern, condition) in [
        ("ld.global", "width<128 and loop"),
        ("ld|st", "sectors>=4"),
        ("*", "guarded"),
    ] {
        let wanted = count(&["find", pattern, "--where", condition]);
        assert!(wanted > 0, "{pattern}");
        for node in [
            "(instruction) @i",
            "(instruction (opcode) @i)",
            "(block (instruction) @i)",
        ] {
            let query = |not| {
                format!(r#"({node} (#is-a? @i "{pattern}") (#{not}where? @i "{condition}"))"#)
            };
            assert_eq!(count(&[&query("")]), wanted, "{}", query(""));
            assert_eq!(count(&[&query("not-")]), count(&["find", pattern]) - wanted);
        }
    }
}

#[test]
fn only_instructions_and_their_parts_pass() {
    let text = "{ top: ret; // c\n}";
    assert_eq!(rows(r#"((_) @n (#is-a? @n "*"))"#, text), ["ret;", "ret"]);
    assert_eq!(
        rows(r#"((label) @n (#not-is-a? @n "ret"))"#, text),
        ["top:"]
    );
}

#[test]
fn feeds_follows_values_not_spellings() {
    let pairs = |predicate| {
        let tests = r#"(#is-a? @m "mul") (#is-a? @s "add")"#;
        rows(
            &format!("((instruction) @m (instruction) @s {tests} ({predicate} @m @s))"),
            LOOP,
        )
    };
    let fed = [
        "mul.lo.u32 a, b, b; | add.u32 b, a, 2;",
        "mul.lo.u32 a, b, b; | add.u32 d, c, a;",
        "@p mul.lo.u32 a, d, d; | add.u32 b, a, 2;",
    ];
    assert_eq!(pairs("#feeds?"), fed);
    let unfed = [
        "mul.lo.u32 c, b, b; | add.u32 b, a, 2;",
        "mul.lo.u32 c, b, b; | add.u32 d, c, a;",
    ];
    assert_eq!(pairs("#not-feeds?"), unfed);
}

#[test]
fn feeds_follows_a_loop_back_and_enters_blocks() {
    let back = r#"((instruction) @s (instruction) @m (#is-a? @m "mul") (#feeds? @m @s))"#;
    assert_eq!(
        rows(back, LOOP),
        ["add.u32 d, c, a; | @p mul.lo.u32 a, d, d;"]
    );
    let inner = "((instruction) @a (block (instruction) @b) (#feeds? @a @b))";
    let text = "mov.u32 %r1, 1; { neg.s32 %r5, %r5; } { neg.s32 %r2, %r3; { } abs.s32 %r2, %r1; }";
    assert_eq!(rows(inner, text), ["mov.u32 %r1, 1; | abs.s32 %r2, %r1;"]);
}

#[test]
fn captured_operands_narrow_feeds_to_their_values() {
    let query =
        "((instruction (vector (register) @out)) (instruction (register) @in) (#feeds? @out @in))";
    let text = "ld.v2.u32 {%r1, %r2}, [%rd1]; add.u32 %r1, %r2, %r3;";
    assert_eq!(rows(query, text), ["%r2 | %r2"]);
}

#[test]
fn feeds_does_not_try_every_pair() {
    let text = String::from_iter((0..20_000).map(|n| format!("add.u32 %r{}, %r{n}, 1;\n", n + 1)));
    let query = "((instruction) @a (instruction) @b (#feeds? @a @b))";
    assert_eq!(ptxq_on(&["-c", query], &text).stdout, "19999\n");
}

#[test]
fn meaning_survives_a_syntax_error() {
    let text = ".entry k() { mul.lo.u32 %r1, %r2, 2; ?? add.u32 %r3, %r1, 1; }";
    let query = "((instruction) @a (instruction) @b (#feeds? @a @b))";
    assert_eq!(
        rows(query, text),
        ["mul.lo.u32 %r1, %r2, 2; | add.u32 %r3, %r1, 1;"]
    );
}

#[test]
fn mistakes_in_patterns_and_conditions_are_named() {
    let run = |predicate: &str| ptxq(&[&format!("((instruction) @i ({predicate}))"), KERNELS]);
    let misspelled = run(r#"#where? @i "widht<128""#);
    assert!(
        misspelled.status == 2 && misspelled.stderr.contains("`width`"),
        "{}",
        misspelled.stderr
    );
    assert!(run(r#"#is-a? @i "ld.globl""#).stderr.contains("global"));
    assert!(
        run(r#"#feeds? @i "add""#)
            .stderr
            .contains("a second capture")
    );
}

#[test]
fn replacing_knows_meaning_too() {
    let query = r#"((instruction (opcode) @op) (#is-a? @op "sub.u32"))"#;
    let outcome = ptxq_on(
        &[query, "--replace", "op=add"],
        "sub.u32 %r1, %r1, 1; sub.s32 %r1, %r1, 1;\n",
    );
    assert_eq!(
        outcome.stdout,
        "add.u32 %r1, %r1, 1; sub.s32 %r1, %r1, 1;\n"
    );
}

#[test]
fn a_pattern_that_runs_away_is_trouble() {
    let outcome = ptxq(&[
        "(label) @l\n(instruction (register) @r)+",
        "examples/saxpy.ptx",
    ]);
    assert_eq!((outcome.status, &*outcome.stdout), (2, ""));
    let named = "`(instruction (register) @r)+`, on line 2 of the query: this pattern ran away";
    assert!(outcome.stderr.contains(named), "{}", outcome.stderr);
}
