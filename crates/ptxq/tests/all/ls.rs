use crate::support::ptxq_on;
use serde_json::{Value, json};

const MODULE: &str = ".version 8.0\n.target sm_80\n\
    .extern .func missing();\n\
    .func _Z5laterv();\n\
    .func same();\n\
    .extern .shared .align 16 .b8 dynamic[];\n\
    .extern .global .u32 elsewhere;\n\
    .const .v2.f32 table[3];\n\
    .func _Z5laterv() {}\n\
    .alias same, _Z5laterv;\n\
    .visible .entry k(.param .u8 a, .param .align 8 .b8 b[12], .param .u16 c) .maxntid 64, 2 {}\n";

fn keys(records: &Value, keys: &[&str]) -> Value {
    let pick = |record: &Value| Value::from_iter(keys.iter().map(|&key| record[key].clone()));
    records.as_array().unwrap().iter().map(pick).collect()
}

fn ls(options: &[&str], text: &str) -> Value {
    ptxq_on(&[&["ls", "--json"], options].concat(), text)
        .json_lines()
        .into()
}

#[test]
fn each_name_is_listed_once_at_its_definition() {
    assert_eq!(
        keys(
            &ls(&[], MODULE),
            &["kind", "name", "demangled", "line", "unresolved"]
        ),
        json!([
            ["func", "missing", null, 3, true],
            ["func", "same", null, 5, false],
            ["variable", "dynamic", null, 6, false],
            ["variable", "elsewhere", null, 7, true],
            ["variable", "table", null, 8, false],
            ["func", "_Z5laterv", "later()", 9, false],
            ["entry", "k", null, 11, false]
        ])
    );
}

#[test]
fn a_kernel_has_its_layout_and_bounds() {
    let kernel = &ls(&["--kind", "kernel"], MODULE)[0];
    assert_eq!(
        keys(&kernel["params"], &["name", "offset", "size", "align"]),
        json!([["a", 0, 1, 1], ["b", 8, 12, 8], ["c", 20, 2, 2]])
    );
    assert_eq!(kernel["directives"], json!({"maxntid": [64, 2]}));
}

#[test]
fn a_widely_aligned_parameter_lies_where_ptxas_puts_it() {
    for (target, size, offset) in [
        (61, 8, 64),
        (80, 8, 32),
        (80, 5000, 64),
        (90, 8, 48),
        (100, 8, 64),
    ] {
        let text = format!(
            ".version 9.0\n.target sm_{target}\n\
             .entry k(.param .u8 a, .param .align 64 .b8 b[{size}]) {{}}"
        );
        assert_eq!(
            ls(&[], &text)[0]["params"][1]["offset"],
            offset,
            "sm_{target}"
        );
    }
}

#[test]
fn a_filter_that_leaves_nothing_is_no_match() {
    assert_eq!(
        keys(&ls(&["-u"], MODULE), &["name"]),
        json!([["missing"], ["elsewhere"]])
    );
    assert_eq!(ptxq_on(&["ls", "-u"], ".entry k() {}").status, 1);
    assert_eq!(ptxq_on(&["ls"], ".version 8.0").status, 0);
}

#[test]
fn names_that_make_the_demangler_backtrack_are_listed_as_they_are() {
    let names = ["SaI", "CI1", "UlZ", "StI"].map(|unit| format!("_Z1f{}", unit.repeat(40)));
    let text = String::from_iter(names.iter().map(|name| format!(".entry {name}() {{}}\n")));
    let listed = ls(&[], &(text + ".entry _Z1gi() {}"));
    assert_eq!(
        keys(&listed, &["demangled"]),
        json!([[null], [null], [null], [null], ["g(int)"]])
    );
}

#[test]
fn piped_names_are_whole() {
    let long = "s".repeat(130);
    let text = format!(".entry _Z1kI130{long}fEvv() {{}} .entry _Z1kI130{long}dEvv() {{}}");
    for command in ["ls", "stats"] {
        let rows = ptxq_on(&[command, "-s"], &text).stdout;
        for ty in ["float", "double"] {
            assert!(rows.contains(&format!("void k<{long}, {ty}>()")), "{rows}");
        }
    }
}
