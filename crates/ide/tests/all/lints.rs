use crate::editor::{Editor, URI, column};
use serde_json::{Value, json};

const KERNELS: &str = r#".version 8.0
.target sm_80
.address_size 64
.entry columns(.param .u64 out)
{
  .reg .b32 %r<4>;
  .shared .align 4 .b8 tile[4096];
  .loc 1 22 5
  mov.u32 %r1, %tid.x;
  mov.u32 %r2, tile;
  mad.lo.u32 %r3, %r1, 128, %r2;
  st.shared.u32 [%r3], %r1;
  ret;
}
.entry stops() { trap; }
.file 1 "transpose.cu"
"#;
const SETTINGS: &str = "file:///ptxq.toml";
const BLOCK: &str = "[[kernel]]\nname = 'columns'\nblock = '4'\n";

fn codes(editor: &mut Editor) -> Vec<String> {
    column(&editor.diagnostics(), "/code")
}

fn save_settings(editor: &mut Editor, uri: &str, text: &str) {
    editor.disk.save(uri, text);
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": uri, "type": 2}]}),
    );
}

#[test]
fn a_lint_comes_with_its_evidence_and_source_line() {
    let mut editor = Editor::open(KERNELS);
    let found = editor.diagnostics();
    assert_eq!(column(&found, "/code"), ["bank-conflict"]);
    assert_eq!(found[0]["severity"], 2);
    assert_eq!(found[0]["range"]["start"], editor.position("|st.shared"));
    let message = found[0]["message"].as_str().unwrap();
    assert!(
        message.contains("\naddress: tile + 128*%tid.x\n")
            && message.ends_with("\nfrom transpose.cu:22"),
        "{message}"
    );
}

#[test]
fn an_error_silences_the_lints_of_its_own_function() {
    let mut editor = Editor::open(KERNELS);
    editor.insert("trap|", "p");
    assert_eq!(codes(&mut editor), ["bank-conflict", "unknown-opcode"]);
    editor.insert("ret|", "t");
    assert_eq!(codes(&mut editor), ["unknown-opcode"; 2]);
}

#[test]
fn the_nearest_settings_give_rules_and_levels_as_soon_as_they_are_saved() {
    for is_slow in [false, true] {
        let mut editor = Editor::new();
        let watch = editor
            .take(|it| it["method"] == "client/registerCapability")
            .unwrap();
        assert_eq!(
            watch["params"]["registrations"][0]["registerOptions"]["watchers"][0]["globPattern"],
            "**/ptxq.toml"
        );
        editor.disk.0.borrow_mut().is_slow = is_slow;
        editor.disk.save(
            SETTINGS,
            "\u{FEFF}[[rule]]\r\nid = 'no-trap'\r\nfind = 'trap'\r\n",
        );
        editor.show(URI, KERNELS);
        assert_eq!(codes(&mut editor), ["bank-conflict", "no-trap"]);
        save_settings(
            &mut editor,
            "file:///project/ptxq.toml",
            "allow = ['bank-conflict']",
        );
        assert_eq!(codes(&mut editor), [""; 0]);
    }
}

#[test]
fn a_mistake_in_the_settings_is_shown_with_its_place() {
    let mut editor = Editor::open(KERNELS);
    save_settings(&mut editor, SETTINGS, "\nallow = ['bank-conflicts']");
    let found = editor.diagnostics();
    assert_eq!(column(&found, "/code"), ["settings", "bank-conflict"]);
    assert!(
        found[0]["message"]
            .as_str()
            .unwrap()
            .starts_with("file:///ptxq.toml:2:10: "),
        "{found}"
    );
}

#[test]
fn hover_on_a_mnemonic_has_the_facts_for_the_configured_block() {
    let mut editor = Editor::open(KERNELS);
    let hover = editor.hover("st.sh|ared");
    for wanted in [
        ", as is assumed: ",
        "`bank_ways=32`",
        "`stride=128`",
        "`divergent=false`",
        "[tile + 128*%tid.x]",
    ] {
        assert!(hover.contains(wanted), "{hover}");
    }
    assert!(!hover.contains("sectors") && !editor.hover("[%|r3]").contains("bank_ways"));
    save_settings(&mut editor, SETTINGS, BLOCK);
    editor.insert("%r1, 12|8", "+");
    let hover = editor.hover("s|t.shared");
    assert!(
        hover.contains("In blocks of 4: ") && hover.contains("`stride=20`"),
        "{hover}"
    );
}

#[test]
fn each_place_of_one_mistake_is_marked() {
    let uses = "  movv.u32 %r1, 1;\n".repeat(6);
    let found = Editor::open(&KERNELS.replace("  ret;\n", &uses)).diagnostics();
    let lines = found
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["range"]["start"]["line"].clone());
    assert_eq!(Value::from_iter(lines), json!([12, 13, 14, 15, 16, 17]));
}
