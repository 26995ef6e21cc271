use crate::editor::{Editor, FOLDER, URI, column, position_in};
use serde_json::{Value, json};

const USER: &str = "\
.extern .func _Z5scalef(.param .b32 x);
.extern .global .u32 table[];
.extern .func vprintf();
.func near() { call _Z5scalef, (a); }
.entry k()
{
  call near;
  call _Z5scalef, (a);
  call _Z5scalef, (b);
  mov.u64 %rd1, table;
  call vprintf;
}
";
const LIBRARY_URI: &str = "file:///project/lib%20%5B1%5D/math.ptx";
const LIBRARY: &str = "\
.visible .global .u32 table[4];
.func helper();
.visible .func _Z5scalef(.param .b32 x) { call helper; }
.func helper() { ret; }
";

/// Once with files that are there at once, and once with files that keep the server waiting.
fn editors() -> [Editor; 2] {
    [false, true].map(|is_slow| {
        let mut editor = Editor::new();
        editor.disk.0.borrow_mut().is_slow = is_slow;
        editor.disk.save(LIBRARY_URI, format!("\u{FEFF}{LIBRARY}"));
        editor.disk.save(
            "file:///project/private.ptx",
            ".func _Z5scalef() { ret; }\n.func own() { call _Z5scalef; }",
        );
        editor.disk.save(
            "file:///project/book.ptx",
            "<book> .func scale() { ret; } </book>",
        );
        editor.disk.save(URI, ".entry stale() { ret; }");
        editor.show(URI, USER);
        editor
    })
}

fn start(location: &Value) -> (Value, Value) {
    (location["uri"].clone(), location["range"]["start"].clone())
}

fn symbols(editor: &mut Editor, query: &str) -> Vec<String> {
    column(
        &editor
            .request("workspace/symbol", json!({"query": query}))
            .unwrap(),
        "/name",
    )
}

#[test]
fn an_extern_name_leads_to_the_module_that_exports_it() {
    for mut editor in editors() {
        for (used, defined) in [
            ("call _Z|5", "|_Z5"),
            (".func |_Z5", "|_Z5"),
            (", ta|ble", "|table"),
        ] {
            let wanted = (json!(LIBRARY_URI), position_in(LIBRARY, defined));
            assert_eq!(start(&editor.answer("definition", used)), wanted);
        }
        let declared = (json!(URI), editor.position("|vprintf"));
        assert_eq!(
            start(&editor.answer("definition", "call vp|rintf")),
            declared
        );
    }
}

#[test]
fn the_nearest_of_several_definitions_comes_first() {
    let mut editor = Editor::new();
    let uris = [
        "file:///project/sm_90/lib.ptx",
        "file:///project/sm_80/lib.ptx",
    ];
    uris.iter().for_each(|uri| editor.disk.save(uri, LIBRARY));
    editor.show("file:///project/sm_90/k.ptx", USER);
    assert_eq!(
        column(&editor.answer("definition", "call _Z|5"), "/uri"),
        uris
    );
}

#[test]
fn an_open_text_takes_the_place_of_its_file_however_its_uri_is_spelled() {
    for mut editor in editors() {
        let spelled_otherwise = "file:///project/lib [1]/math.ptx";
        editor.show(spelled_otherwise, &format!("\n{LIBRARY}"));
        editor.show(URI, USER);
        let wanted = (
            json!(spelled_otherwise),
            json!({"line": 3, "character": 15}),
        );
        assert_eq!(start(&editor.answer("definition", "call _Z|5")), wanted);
    }
}

#[test]
fn workspace_symbols_are_found_by_either_name() {
    for mut editor in editors() {
        assert_eq!(
            symbols(&mut editor, ""),
            ["k", "own", "near", "scale", "table", "scale", "helper"]
        );
        assert_eq!(symbols(&mut editor, "HLP"), ["helper"]);
        assert_eq!(symbols(&mut editor, "_Z5sc"), ["_Z5scalef"; 2]);
        let found = editor
            .request("workspace/symbol", json!({"query": "scale"}))
            .unwrap();
        assert_eq!(found[0]["containerName"], "scale(float)");
        assert_eq!(
            start(&found[0]["location"]),
            (json!(LIBRARY_URI), position_in(LIBRARY, "|_Z5"))
        );
    }
}

#[test]
fn a_file_is_read_again_only_when_it_has_changed() {
    let [mut editor, _] = editors();
    assert_eq!(symbols(&mut editor, "helper"), ["helper"]);
    let reads = editor.disk.0.borrow().reads;
    editor.disk.save(LIBRARY_URI, ".func helper2() { ret; }");
    assert_eq!(symbols(&mut editor, "helper"), ["helper2"]);
    assert_eq!(editor.disk.0.borrow().reads, reads + 1);
    let event = json!({"added": [], "removed": [{"uri": FOLDER}]});
    editor.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": event}),
    );
    assert_eq!(symbols(&mut editor, ""), ["k", "near"]);
}

/// Each call's other end, with the lines of its sites.
fn calls(editor: &mut Editor, direction: &str, item: &Value) -> Vec<String> {
    let calls = editor.request(
        &format!("callHierarchy/{direction}Calls"),
        json!({"item": item}),
    );
    let describe = |call: &Value| {
        let end = call.get("from").unwrap_or(&call["to"]);
        let sites = call["fromRanges"].as_array().unwrap().iter();
        let lines = Vec::from_iter(sites.map(|site| site["start"]["line"].as_u64().unwrap()));
        let file = end["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{} in {file} {lines:?}", end["name"].as_str().unwrap())
    };
    calls
        .unwrap()
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn the_call_hierarchy_crosses_modules() {
    for mut editor in editors() {
        let kernel = editor.answer("prepareCallHierarchy", "mo|v.u64")[0].clone();
        assert_eq!(
            calls(&mut editor, "outgoing", &kernel),
            [
                "near in kernel.ptx [6]",
                "scale in math.ptx [7, 8]",
                "vprintf in kernel.ptx [10]"
            ]
        );
        let scale = editor.answer("prepareCallHierarchy", "call _Z|5")[0].clone();
        assert_eq!(scale["detail"], "scale(float)");
        assert_eq!(
            calls(&mut editor, "outgoing", &scale),
            ["helper in math.ptx [2]"]
        );
        assert_eq!(
            calls(&mut editor, "incoming", &scale),
            ["near in kernel.ptx [3]", "k in kernel.ptx [7, 8]"]
        );
    }
}

#[test]
fn indirect_calls_and_aliases_are_in_the_hierarchy() {
    let mut editor = Editor::open(
        ".func f() { ret; }\n.func also();\n.alias also, f;\n\
         .entry k() { .reg .b64 p;\nlist: .calltargets f;\ncall p, list;\ncall also; }",
    );
    let f = editor.answer("prepareCallHierarchy", "|f()")[0].clone();
    assert_eq!(
        calls(&mut editor, "incoming", &f),
        ["also in kernel.ptx [1]", "k in kernel.ptx [5]"]
    );
}

const LOCATED: &str = r#".entry k()
{
  .loc 1 12 5
  .loc 2 7 0, function_name $L__info0, inlined_at 1 13 9
  .loc 3 1 1
  .loc 4 2 1
}
.file 1 "/home/ci/checkout/src/my kernel.cu"
.file 2 "/opt/cuda/../include/math.h"
.file 3 "gone.cu"
.file 4 "C:\\build\\beside.cu"
"#;

#[test]
fn a_loc_leads_to_its_source_line_wherever_that_was_compiled() {
    let [kernel, header, beside] = [
        "file:///project/src/my%20kernel.cu",
        "file:///opt/include/math.h",
        "file:///project/out/beside.cu",
    ];
    for mut editor in editors() {
        for uri in [kernel, header, beside, "file:///project/my%20kernel.cu"] {
            editor.disk.save(uri, "");
        }
        editor.show("file:///project/out/k.ptx", LOCATED);
        let links = editor.answer("documentLink", "|");
        let ranges = links
            .as_array()
            .unwrap()
            .iter()
            .map(|link| editor.text_of(&link["range"]));
        assert_eq!(
            Vec::from_iter(ranges.take(4)),
            ["1 12 5", "2 7 0", "1 13 9", "4 2 1"]
        );
        let lines = [
            (kernel, "#L12,5"),
            (header, "#L7,1"),
            (kernel, "#L13,9"),
            (beside, "#L2,1"),
            (kernel, ""),
            (header, ""),
            (beside, ""),
        ];
        assert_eq!(
            column(&links, "/target"),
            lines.map(|(uri, line)| format!("{uri}{line}"))
        );
        for (place, uri, line, character) in [
            ("|  .loc 1", kernel, 11, 4),
            ("2 |7", header, 6, 0),
            ("13 9|", kernel, 12, 8),
        ] {
            let wanted = (json!(uri), json!({"line": line, "character": character}));
            assert_eq!(start(&editor.answer("definition", place)), wanted);
        }
        assert_eq!(editor.answer("definition", "3 |1 1"), Value::Null);
    }
}
