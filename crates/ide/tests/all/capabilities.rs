use crate::editor::{Editor, MODULE, URI, capabilities, column};
use serde_json::{Value, json};

fn plain_editor(text: &str) -> Editor {
    let mut editor = Editor::able_to(json!({})).0;
    editor.show(URI, text);
    editor
}

#[test]
fn options_are_offered_only_to_a_client_that_knows_them() {
    let [plain, modern] = [json!({}), capabilities()].map(|it| Editor::able_to(it).1);
    assert_eq!(plain["renameProvider"], true);
    assert_eq!(plain["codeActionProvider"], Value::Null);
    assert_eq!(modern["renameProvider"], json!({"prepareProvider": true}));
    assert_eq!(
        modern["codeActionProvider"],
        json!({"codeActionKinds": ["quickfix"]})
    );
}

#[test]
fn a_plain_client_gets_plain_text_flat_symbols_and_the_first_kinds() {
    let mut editor = plain_editor(MODULE);
    assert_eq!(
        editor.answer("hover", "|_Z4stepv()")["contents"],
        json!({"kind": "plaintext", "value": ".func _Z4stepv()\n\nstep()"})
    );
    assert!(!editor.hover("add.u|32").contains(['`', '*']));
    let symbols = editor.answer("documentSymbol", "|");
    assert_eq!(
        column(&symbols, "/name"),
        ["_Z4stepv", "k", "again", "other"]
    );
    assert_eq!(
        [&symbols[2]["containerName"], &symbols[2]["kind"]],
        [&json!("k"), &json!(14)]
    );
    assert_eq!(symbols[2]["location"]["uri"], URI);
    assert_eq!(
        editor.answer("completion", "add.|u32")["items"][0]["kind"],
        12
    );
    assert_eq!(
        Editor::open(MODULE).answer("completion", "add.|u32")["items"][0]["kind"],
        20
    );
    let help = editor.answer("signatureHelp", "add.u32 |");
    assert_eq!(
        column(&help["signatures"][0]["parameters"], "/label"),
        ["d", "a", "b"]
    );
}

#[test]
fn a_related_place_goes_in_the_message_where_it_has_no_other() {
    let twice = MODULE.replace("  bra again;", "again:");
    let plain = plain_editor(&twice).diagnostics()[0].clone();
    assert!(
        plain["message"].as_str().unwrap().contains("\nline 10: "),
        "{plain}"
    );
    assert_eq!(plain["relatedInformation"], Value::Null);
    let modern = Editor::open(&twice).diagnostics()[0].clone();
    assert_eq!(
        modern["relatedInformation"][0]["location"]["range"]["start"]["line"],
        9
    );
}

#[test]
fn a_fix_is_a_command_for_a_client_without_action_literals() {
    let broken = MODULE.replace("ret;", "rett;");
    assert_eq!(plain_editor(&broken).throughout("codeAction"), json!([]));
    let mut editor = Editor::able_to(json!({"workspace": {"applyEdit": true}})).0;
    editor.show(URI, &broken);
    let command = editor.throughout("codeAction")[0].clone();
    editor.request("workspace/executeCommand", command).unwrap();
    let asked = editor
        .take(|it| it["method"] == "workspace/applyEdit")
        .unwrap();
    editor.apply(&asked["params"]["edit"]["changes"][URI]);
    assert_eq!(editor.text, MODULE);
}

#[test]
fn fixes_are_given_only_where_quick_fixes_are_asked_for() {
    let mut editor = Editor::open(&MODULE.replace("ret;", "rett;"));
    let at = editor.position("|rett");
    for (only, count) in [
        (Value::Null, 1),
        (json!(["refactor", "quickfix"]), 1),
        (json!([""]), 1),
        (json!(["source.organizeImports"]), 0),
        (json!(["quickfix.other"]), 0),
    ] {
        let more = json!({"range": {"start": at, "end": at}, "context": {"only": only}});
        let actions = editor.ask("codeAction", "|", more).unwrap();
        assert_eq!(actions.as_array().unwrap().len(), count, "{only}");
    }
}

#[test]
fn the_largest_folds_are_kept_within_a_limit() {
    let mut editor =
        Editor::able_to(json!({"textDocument": {"foldingRange": {"rangeLimit": 2}}})).0;
    editor.show(URI, ".entry a() {\n{\n}\n}\n.entry b() {\n}\n");
    let wanted = json!([{"startLine": 0, "endLine": 3}, {"startLine": 4, "endLine": 5}]);
    assert_eq!(editor.answer("foldingRange", "|"), wanted);
}

#[test]
fn formatting_follows_the_options_and_the_line_ends() {
    let text = ".entry k(){{ret; /* a\n    b */}}";
    let laid_out = |blank: &str| {
        format!(".entry k()\n{{\n{blank}{{\n{blank}{blank}ret; /* a\n    b */\n{blank}}}\n}}")
    };
    let spaces = |key: &str| json!({"tabSize": 2, "insertSpaces": true, key: false});
    for (text, options, wanted) in [
        (
            text.to_owned(),
            json!({"tabSize": 8, "insertSpaces": false}),
            laid_out("\t") + "\n",
        ),
        (
            text.to_owned(),
            spaces("trimFinalNewlines"),
            laid_out("  ") + "\n",
        ),
        (
            text.to_owned(),
            spaces("insertFinalNewline"),
            laid_out("  "),
        ),
        (
            format!("{text}\n\n"),
            spaces("insertFinalNewline"),
            laid_out("  ") + "\n",
        ),
        (
            format!("{text}\n\n"),
            spaces("trimFinalNewlines"),
            laid_out("  ") + "\n\n",
        ),
        (
            text.replace('\n', "\r\n"),
            spaces("other"),
            (laid_out("  ") + "\n").replace('\n', "\r\n"),
        ),
    ] {
        let mut editor = Editor::open(&text);
        let edits = editor
            .ask("formatting", "|", json!({"options": options}))
            .unwrap();
        editor.apply(&edits);
        assert_eq!(editor.text, wanted);
        assert_eq!(
            editor.ask("formatting", "|", json!({"options": options})),
            Ok(json!([]))
        );
    }
    let refusal = Editor::open("\n.entry k( {")
        .ask("formatting", "|", Value::Null)
        .unwrap_err();
    assert!(
        refusal["message"]
            .as_str()
            .unwrap()
            .starts_with("line 2 does not parse")
    );
}

#[test]
fn a_client_with_colours_of_its_own_gets_only_the_names() {
    let mut editor = Editor::able_to(
        json!({"textDocument": {"semanticTokens": {"augmentsSyntaxTokens": true}}}),
    )
    .0;
    editor.show(URI, "top: bra.uni top; // again");
    let labels = [[0, 0, 3, 10, 0], [0, 13, 3, 10, 0]];
    assert_eq!(
        editor.answer("semanticTokens/full", "|")["data"],
        json!(labels.concat())
    );
}
