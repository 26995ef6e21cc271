use crate::support::{ptxq, ptxq_on};
use serde_json::json;

const TANGLE: &str =
    ".entry k() {\n@%p1 bra b;\na: mov.b32 %r1, 1;\nb: @!%p2 bra a;\nret;\nexit;\n}";

#[test]
fn json_gives_blocks_and_loops() {
    let graph = &ptxq_on(&["cfg", "k", "--json"], TANGLE).json_lines()[0];
    assert_eq!(
        graph["loops"],
        json!([{"header": 2, "parent": null, "depth": 1, "irreducible": true}])
    );
    assert_eq!(
        graph["blocks"][1],
        json!({"label": "a", "line": 3, "instructions": 1, "exits": false, "reachable": true,
            "loop": 0, "successors": [{"to": 2, "kind": "next", "back": true}]})
    );
}

#[test]
fn dot_marks_loops_guards_and_dead_code() {
    let dot = ptxq_on(&["cfg", "k"], TANGLE).stdout;
    for part in [
        "irreducible loop",
        "b1; b2;",
        r#"b2 -> b1 [label=" !%p2"]"#,
        "line 6, unreachable",
    ] {
        assert!(dot.contains(part), "{part} in {dot}");
    }
}

#[test]
fn text_stays_text_in_dot() {
    let dot = ptxq_on(
        &["cfg", "k"],
        ".entry k() { ret /* \"]; \\N &lt; \x07 */; }",
    )
    .stdout;
    assert!(
        dot.contains("ret /* \\\"]; \\\\N &amp;lt; \u{FFFD} */;\\l\""),
        "{dot}"
    );
}

#[test]
fn the_function_must_be_exactly_one() {
    let file = "examples/kernels.ptx";
    let cases: [(&[&str], &str); 3] = [
        (&["cfg", "copy", file], "copy<float4>"),
        (&["cfg", "decey", file], "are:\n  demo::decay\n"),
        (&["cfg", "decay", file, file], "more than once"),
    ];
    for (arguments, message) in cases {
        let outcome = ptxq(arguments);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""));
        assert!(outcome.stderr.contains(message), "{outcome:?}");
    }
}
