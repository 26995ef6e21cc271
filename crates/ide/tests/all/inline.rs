//! The server in CUDA, Python and Rust sources.

use crate::editor::{Editor, column};
use serde_json::{Value, json};

const CUDA: &str = r#"#define TYPE ".f32"
#define FENCE asm volatile("membar.gl;")
template <int N> __device__ float f(float x, int *p) { // é
  const char *note = "neg.f32 is not assembly";
  asm volatile(".reg .pred ready;");
  asm("/* µ */ add" TYPE " %0, %0, %0;\n"
      "ld.global.f32 %0, [%1 + %2];" : "+f"(x) : "l"(p), "n"(N));
  asm("");
  return x;
}
void host() { asm("pause"); }
"#;

fn open(name: &str, text: &str) -> Editor {
    let mut editor = Editor::new();
    editor.show(&format!("file:///project/{name}"), text);
    editor
}

fn marked(editor: &mut Editor) -> Vec<String> {
    let diagnostics = editor.diagnostics();
    let ranges = diagnostics.as_array().unwrap().iter();
    ranges
        .map(|it| editor.text_of(&it["range"]).to_owned())
        .collect()
}

/// The text that choosing `label` replaces.
fn replaced(editor: &mut Editor, context: &str, label: &str) -> String {
    let answer = editor.answer("completion", context);
    let mut items = answer["items"].as_array().unwrap().iter();
    let item = items.find(|it| it["label"] == label).expect(label);
    editor.text_of(&item["textEdit"]["range"]).to_owned()
}

#[test]
fn diagnostics_follow_edits_within_the_strings() {
    let mut editor = open("k.cu", CUDA);
    assert_eq!(marked(&mut editor), [""; 0]);
    editor.insert("ld.glo|bal", "o");
    editor.insert("%0, %0|;", "7");
    assert_eq!(marked(&mut editor), ["%07", ".gloobal"]);
}

#[test]
fn hover_explains_instructions_and_operands() {
    let mut editor = open("k.cu", CUDA);
    assert!(editor.hover("a|dd\"").contains(".f32"));
    assert!(editor.hover("mem|bar").contains("Needs"));
    let operand = editor.hover("[%|1");
    assert!(
        operand.contains("%1: \"l\"") && operand.contains(".reg .b64"),
        "{operand}"
    );
    assert!(editor.hover("%|2]").ends_with("A constant."));
    let range = editor.answer("hover", ".glo|bal")["range"].clone();
    assert_eq!(editor.text_of(&range), ".global");
}

#[test]
fn completion_spells_names_as_the_host_needs() {
    let mut editor = open("k.cu", CUDA);
    assert_eq!(replaced(&mut editor, "ld.glo|bal", ".global"), ".glo");
    assert_eq!(replaced(&mut editor, "asm(\"|\")", "membar"), "");
    editor.insert("%2];|", " @r");
    assert_eq!(editor.choices("@r|"), ["ready"]);
    editor.insert("@r|", "eady mov.u32 %0, %");
    assert_eq!(replaced(&mut editor, "%0, %|\"", "%%laneid"), "%");
    assert_eq!(replaced(&mut editor, "%0, %|\"", "%1"), "%");
    editor.insert("%0, %|\"", "%lanei");
    assert_eq!(replaced(&mut editor, "lanei|", "%%laneid"), "%%lanei");
    editor.insert("asm(\"|\")", "mov.u32 t, %cloc");
    assert!(editor.choices("%cloc|").contains(&"%clock".to_owned()));
}

#[test]
fn a_statement_that_is_still_open_is_completed() {
    let mut editor = open("k.cuh", "void f() {\n  asm volatile(\"bar.\n  int x;\n}\n");
    assert!(editor.choices("bar.|").contains(&".sync".to_owned()));
}

#[test]
fn the_rest_of_the_file_gets_no_answer() {
    let mut editor = open("k.cu", CUDA);
    for context in [
        "ne|g.f32",
        "retu|rn",
        "\" TY|PE",
        "pau|se",
        "\"+|f\"",
        "as|m(\"/*",
    ] {
        for method in ["hover", "completion", "definition", "signatureHelp"] {
            assert_eq!(
                editor.answer(method, context),
                Value::Null,
                "{method} at {context}"
            );
        }
    }
    let options = json!({"options": {"tabSize": 2, "insertSpaces": true}});
    assert_eq!(editor.ask("formatting", "|", options), Ok(Value::Null));
    assert_eq!(editor.answer("documentSymbol", "|"), Value::Null);
}

#[test]
fn python_and_rust_are_served_too() {
    let python =
        "def f(x):\n    return tl.inline_asm_elementwise('neg.f33 $0, $1;', '=f,f', [x])\n";
    let rust = "fn f(x: u32) { asm!(\"neg.f33 {x}, {x};\", x = inout(reg32) x) }";
    for (name, text) in [("k.py", python), ("k.rs", rust)] {
        let mut editor = open(name, text);
        assert_eq!(marked(&mut editor), [".f33"]);
        assert!(editor.hover("ne|g").contains("neg"));
        let labels = column(&editor.answer("completion", "neg.f|33")["items"], "/label");
        assert!(labels.contains(&".f32".to_owned()), "{labels:?}");
    }
}
