use crate::editor::Editor;
use ptx_tree_ide::hints;
use ptx_tree_records::{Constant, Module, OperandKind, Span};
use serde_json::json;

const KERNEL: &str = "\
.func _Z4stepv(.param .b32 plain) { ret; }
.entry k(.param .u8 flag, .param .u64 data, .param .align 16 .b8 box[4], .param .texref image)
{
  fma.rn.f32 %f1, 0f3F800000, 0fFF800000, 1.5;
  mov.f64 %fd1, 0d3FB999999999999A;
  lop3.b32 %r1, %r2, 0xFF, 1 + 2, (0xF0 & 0xCC) | 0xAA;
  ld.param.u64 %rd1, [data];
  call _Z4stepv;
}
";

#[test]
fn inlay_hints_stand_after_what_they_spell_out() {
    let mut editor = Editor::open(KERNEL);
    let wanted = [
        ("_Z4stepv|(", "step()"),
        ("flag|", "offset 0"),
        ("data|", "offset 8"),
        ("box[4]|", "offset 16"),
        ("0f3F800000|", "= 1.0"),
        ("0fFF800000|", "= -inf"),
        ("999A|", "= 0.1"),
        ("0xAA|", "= (%r2 & 0xFF) | (1+2)"),
        ("call _Z4stepv|", "step()"),
    ];
    let wanted = wanted.map(
        |(at, label)| json!({"position": editor.position(at), "label": label, "paddingLeft": true}),
    );
    assert_eq!(editor.throughout("inlayHint"), json!(wanted));
    let line = json!({"start": editor.position("|  mov.f64"), "end": editor.position("|  lop3")});
    assert_eq!(
        editor.ask("inlayHint", "|", json!({"range": line})),
        Ok(json!([wanted[6]]))
    );
}

#[test]
fn a_long_name_is_inlaid_without_its_arguments() {
    let hint =
        &Editor::open(&format!(".func _ZN2ns1fE{}();", "y".repeat(5))).throughout("inlayHint")[0];
    assert_eq!(hint["label"], "ns::f(…)");
    assert_eq!(
        hint["tooltip"],
        format!("ns::f({})", ["unsigned long long"; 5].join(", "))
    );
}

#[test]
fn hover_has_the_same_hints() {
    let mut editor = Editor::open(KERNEL);
    for place in ["lo|p3", "0xA|A"] {
        assert!(
            editor
                .hover(place)
                .contains("```c\n(%r2 & 0xFF) | (1+2)\n```")
        );
    }
    for place in ["[da|ta]", "u64 da|ta"] {
        assert!(editor.hover(place).contains("At offset 8 "));
    }
    assert!(!editor.hover("pl|ain").contains("offset"));
}

fn formula(table: u8, inputs: &str) -> String {
    let module = Module::parse(format!("lop3.b32 d, {inputs}, {table};"));
    hints(
        &module,
        Span {
            start: 0,
            end: u32::MAX,
        },
    )
    .next()
    .unwrap()
    .text
}

#[test]
fn each_formula_computes_its_table() {
    for table in 0..=u8::MAX {
        let module = Module::parse(format!(
            "mov.b32 d, {};",
            formula(table, "0xF0, 0xCC, 0xAA")
        ));
        let value = module
            .instructions()
            .next()
            .unwrap()
            .operands()
            .nth(1)
            .unwrap()
            .kind();
        let OperandKind::Constant(value) = value else {
            panic!("{}", module.text())
        };
        assert_eq!(
            Constant::as_u64(value).unwrap() as u8,
            table,
            "{}",
            module.text()
        );
    }
}

#[test]
fn formulas_read_as_people_write_them() {
    for (table, wanted) in [
        (0x80, "a & b & c"),
        (0x96, "a ^ b ^ c"),
        (0xEA, "(a & b) | c"),
        (0x6A, "(a & b) ^ c"),
        (0xCA, "(a & b) | (~a & c)"),
        (0x01, "~(a | b | c)"),
        (0x33, "~b"),
    ] {
        assert_eq!(formula(table, "a, b, c"), wanted);
    }
}
