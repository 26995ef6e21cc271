use super::{last, parsed};
use serde_json::{json, to_value};

#[test]
fn display_prints_the_typed_values() {
    for (text, expected) in [
        ("@ !p ld .u32 a , [ b + 2*2 ] ;", "@!p ld.u32 a, [b+4];"),
        (
            "mov.f64 a, 1.0; mov.u32 a, %tid.r;",
            "mov.f64 a, 0d3FF0000000000000;\nmov.u32 a, %tid.x;",
        ),
        (
            ".align 4 .global .u8 a[]={010,1U},b;",
            ".global .align 4 .u8 a[] = {8, 1U}, b;",
        ),
        ("x [a+0], [a], b+0;", "x [a+0], [a], b+0;"),
        (
            ".const .u8 a[]={{},{{1},2},3};",
            ".const .u8 a[] = {{}, {{1}, 2}, 3};",
        ),
        (".reg .e9m9 a;", ".reg .e9m9 a;"),
        (
            ".entry k(.param .u64.ptr.texref t){L:{ret;}}",
            ".entry k(.param .u64 .ptr .texref t)\n{\nL:\n    {\n        ret;\n    }\n}",
        ),
    ] {
        assert_eq!(parsed(text).to_string(), format!("{expected}\n"));
    }
}

#[test]
fn displayed_text_displays_as_itself() {
    let once = parsed(include_str!("../rewrite/canonical.ptx")).to_string();
    assert_eq!(parsed(&once).to_string(), once);
}

#[test]
fn the_wire_format_of_an_instruction() {
    let module = parsed(".loc 1 2 3 @p st.global.u64 [a+8], 0xFFFFFFFFFFFFFFFF; .file 1 \"a.cu\"");
    let span = |start, end| json!({"start": start, "end": end});
    let expected = json!({
        "kind": "instruction", "span": span(11, 54),
        "guard": {"span": span(12, 13), "predicate": "p", "negated": false},
        "opcode": "st", "modifiers": [".global", ".u64"], "family": last(&module).family(),
        "types": ["u64"], "space": "global", "width": 64,
        "operands": [
            {"kind": "address", "span": span(28, 33), "text": "[a+8]", "slot": "a",
             "role": "read", "base": "a", "offset": 8},
            {"kind": "constant", "span": span(35, 53), "text": "0xFFFFFFFFFFFFFFFF", "slot": "b",
             "role": "read", "type": "u64", "value": "18446744073709551615"},
        ],
        "source": {"file": "a.cu", "line": 2, "column": 3},
    });
    assert_eq!(to_value(last(&module)).unwrap(), expected);
}

#[test]
fn the_wire_format_of_a_variable() {
    let module = parsed(".const .b32 t[] = {-1, 0f7F800000, t};");
    let expected = json!({
        "span": {"start": 12, "end": 37}, "name": "t", "space": "const", "type": "b32",
        "dimensions": [null], "size": 12, "align": 4,
        "initializer": [
            "-1",
            {"kind": "constant", "type": "f32", "value": "inf", "bits": "0f7F800000"},
            {"kind": "address", "name": "t", "offset": 0, "generic": false},
        ],
    });
    assert_eq!(to_value(module.variables().next()).unwrap(), expected);
}

#[test]
fn every_statement_serialises_with_its_kind_and_span() {
    let module = parsed(include_str!("../rewrite/canonical.ptx"));
    let mut kinds = std::collections::BTreeSet::new();
    for statement in module.all_statements() {
        let value = to_value(statement).unwrap();
        assert_eq!(value["span"], to_value(statement.span()).unwrap());
        kinds.insert(value["kind"].as_str().unwrap().to_owned());
    }
    let expected = "address_size alias block branch_targets call_prototype call_targets comment \
        data entry file func instruction label line_marker loc other pragma section target \
        variables version";
    assert_eq!(Vec::from_iter(kinds).join(" "), expected);
}
