use crate::editor::{Editor, MODULE, URI};
use ptx_tree_records::Module;
use serde_json::{Value, json};

#[test]
fn hover_explains_each_kind_of_word() {
    let mut editor = Editor::open(MODULE);
    assert!(editor.hover("a|dd.u32").contains("Needs "));
    assert!(
        editor
            .hover("*/ mov.u32 %|r1")
            .starts_with("```ptx\n.reg .b32 %r<4>\n```")
    );
    assert!(editor.hover("%t|id").contains(".sreg .v4 .u32 %tid"));
    assert!(editor.hover("0f3F|800000").starts_with("`1.0` (f32)"));
    assert!(editor.hover("call _Z|4").contains("```cpp\nstep()\n```"));
    assert_eq!(editor.answer("hover", "/* |𝛑"), Value::Null);
}

#[test]
fn definitions_are_right_before_and_just_after_an_edit() {
    let mut editor = Editor::open(MODULE);
    for (place, text) in [
        ("", ""),
        ("|again:", "/* é\n*/"),
        ("|.func", "\n\n"),
        ("0; |}", "ret; "),
    ] {
        if !text.is_empty() {
            editor.insert(place, text);
        }
        for (used, declared) in [
            ("bra ag|ain", "|again:"),
            ("call _|Z4", "|_Z4stepv()"),
            ("%r1|, 0", "{ .reg .b32 |%r<4>; mov"),
        ] {
            assert_eq!(
                editor.answer("definition", used)["range"]["start"],
                editor.position(declared)
            );
        }
    }
}

#[test]
fn highlights_tell_reads_from_writes_of_one_register() {
    let mut editor = Editor::open(MODULE);
    let found = editor.answer("documentHighlight", "%r2, %|r1");
    let places: Vec<_> = found
        .as_array()
        .unwrap()
        .iter()
        .map(|h| (h["range"]["start"].clone(), h["kind"].clone()))
        .collect();
    let wanted = [("|%r<4>", 1), ("*/ mov.u32 |%r1", 3), ("%r2, |%r1", 2)];
    assert_eq!(
        places,
        wanted.map(|(context, kind)| (editor.position(context), json!(kind)))
    );
    let uses = editor.ask(
        "references",
        "ag|ain:",
        json!({"context": {"includeDeclaration": false}}),
    );
    assert_eq!(uses.unwrap().as_array().unwrap().len(), 1);
}

#[test]
fn renaming_keeps_the_module_valid() {
    let mut editor = Editor::open(MODULE);
    editor.rename("%r2, %|r1", "%thread").unwrap();
    editor.rename("%|f<2>", "%x").unwrap();
    editor.rename("call _|Z4", "step").unwrap();
    assert!(
        editor.rename("ag|ain:", "data").unwrap_err()["message"]
            .as_str()
            .unwrap()
            .contains("in use")
    );
    assert!(editor.rename("ag|ain:", "a b").is_err());
    let wanted = (MODULE
        .replacen("%r1", "%thread", 2)
        .replacen("%r<4>", "%r<4>, %thread", 1))
    .replace("%f", "%x")
    .replace("_Z4stepv", "step");
    assert_eq!(editor.text, wanted);
    assert_eq!(editor.diagnostics(), json!([]));
}

#[test]
fn a_finding_comes_as_you_type_with_its_fix() {
    let mut editor = Editor::open(MODULE);
    assert_eq!(editor.diagnostics(), json!([]));
    editor.insert("*/ mov|.u32", "v");
    let range = editor.diagnostics()[0]["range"].clone();
    assert_eq!(range["start"], editor.position("|movv"));
    let actions = editor
        .ask("codeAction", "|movv", json!({"range": range}))
        .unwrap();
    editor.apply(&actions[0]["edit"]["changes"][URI]);
    assert_eq!(editor.text, MODULE);
    assert_eq!(editor.diagnostics(), json!([]));
}

#[test]
fn completion_offers_only_what_is_valid_next() {
    let mut editor = Editor::open(MODULE);
    editor.insert("|  call", "  ld.global.\n  shf\n  add.u32 %r\n");
    let modifiers = editor.choices("ld.global.|");
    assert!(modifiers.contains(&".nc".into()) && modifiers.contains(&".f32".into()));
    assert!(!modifiers.contains(&".shared".into()) && !modifiers.contains(&".rn".into()));
    assert_eq!(editor.choices("shf|\n"), ["shf", "shfl"]);
    assert_eq!(
        editor.choices("add.u32 %r|\n")[..4],
        ["%r0", "%r1", "%r2", "%r3"]
    );
}

#[test]
fn symbols_folds_tokens_and_formatting_describe_the_whole_file() {
    let mut editor = Editor::open(MODULE);
    let symbols = editor.answer("documentSymbol", "|");
    assert_eq!(
        [&symbols[0]["detail"], &symbols[1]["children"][0]["name"]],
        ["step()", "again"]
    );
    assert_eq!(
        editor.answer("foldingRange", "|"),
        json!([{"startLine": 4, "endLine": 14}])
    );

    let range = json!({"start": editor.position("/|* 𝛑"), "end": editor.position("mov|.u32")});
    let tokens = editor
        .ask("semanticTokens/range", "|", json!({"range": range}))
        .unwrap();
    let wanted = [
        [8, 2, 9, 0, 0],
        [0, 10, 3, 4, 0],
        [0, 3, 4, 5, 0],
        [0, 5, 3, 7, 0],
        [0, 5, 4, 7, 3],
        [0, 4, 2, 6, 0],
    ];
    assert_eq!(tokens["data"], json!(wanted.concat()));

    let edits = editor.answer("formatting", "|");
    editor.apply(&edits);
    assert_eq!(
        editor.text,
        ptx_tree_tools::format(&Module::parse(MODULE)).unwrap()
    );
}

#[test]
fn xml_gets_nothing_until_it_becomes_ptx() {
    let mut editor =
        Editor::open("\u{FEFF}\n<?xml version=\"1.0\"?>\n<pretext><book>add</book></pretext>\n");
    assert_eq!(editor.diagnostics(), json!([]));
    for method in [
        "hover",
        "completion",
        "semanticTokens/full",
        "formatting",
        "documentSymbol",
    ] {
        assert_eq!(editor.answer(method, "a|dd"), Value::Null, "{method}");
    }
    editor.change(json!({"text": ".version 8.0\n.target sm_80\n.entry k() { rett; }"}));
    assert_eq!(editor.diagnostics()[0]["code"], "unknown-opcode");
}

#[test]
fn at_most_a_thousand_diagnostics_are_sent() {
    let uses = String::from_iter((0..1100).map(|n| format!("bra missing{n}x;\n")));
    let mut editor = Editor::open(&format!(
        ".version 8.0\n.target sm_80\n.entry k() {{\n{uses}}}"
    ));
    assert_eq!(editor.diagnostics().as_array().unwrap().len(), 1000);
}

#[test]
fn hover_explains_directives_and_their_words() {
    let mut editor = Editor::open(
        &MODULE
            .replace("sm_80", "sm_80, debug")
            .replace("data)", "data) .reqntid 64"),
    );
    for (place, start) in [
        (".ver|sion", ".version major.minor"),
        ("de|bug", "debug"),
        (".req|ntid", ".reqntid nx"),
        ("|.reg .f32", ".reg "),
        (".reg .f|32", ".f32\n```\n\nA single-precision"),
    ] {
        let hover = editor.hover(place);
        assert!(hover.starts_with(&format!("```ptx\n{start}")), "{hover}");
    }
}
