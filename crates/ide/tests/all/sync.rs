use crate::editor::{Editor, MODULE, URI};
use ptx_testing::texts;
use ptx_tree_ide::server::{Action, Event};
use serde_json::{Value, json};

#[test]
fn any_uri_is_served_and_comes_back_as_it_was_sent() {
    for uri in [
        "file:///a[1]/my k.ptx",
        "file:///é.ptx",
        "file:///c%3A/%zz.ptx",
        "untitled:Untitled-1",
        "k",
        "",
    ] {
        let mut editor = Editor::new();
        editor.show(uri, &MODULE.replace("ret;", "rett;"));
        assert_eq!(editor.diagnostics()[0]["code"], "unknown-opcode");
        assert_eq!(editor.answer("definition", "bra a|gain")["uri"], uri);
        editor.rename("ag|ain:", "top").unwrap();
        assert!(editor.text.contains("bra top;"));
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn positions_stay_in_step_after_half_a_character() {
    let change = |text: &str| {
        let change = format!(r#"{{"range": {}, "text": "{text}"}}"#, range(0, 2, 2));
        let parameters = format!(
            r#"{{"textDocument": {{"uri": "{URI}", "version": 2}}, "contentChanges": [{change}]}}"#
        );
        format!(r#"{{"method": "textDocument/didChange", "params": {parameters}}}"#)
    };
    let label =
        |editor: &mut Editor| editor.answer("documentSymbol", "|")[0]["selectionRange"].clone();
    for (text, width) in [
        (r"\ud835", 1),
        (r"\uDED1\ud835", 2),
        (r"\ud835\ud835\uded1", 3),
        (r"\\ud835\udc00é", 8),
    ] {
        let mut editor = Editor::open("/**/ top:");
        editor.send(change(text));
        assert_eq!(label(&mut editor), range(0, 5 + width, 8 + width), "{text}");
    }
    for (start, end, text) in [(2, 3, ""), (3, 4, ""), (3, 3, "x"), (3, 5, "")] {
        let mut editor = Editor::open("/*𝛑𝛑*/ top:");
        editor.change(json!({"range": range(0, start, end), "text": text}));
        let column = 9 + text.len() as u32 - (end - start);
        assert_eq!(label(&mut editor), range(0, column, column + 3));
    }
    let mut editor = Editor::open("/**/ top:");
    let latin_1 = change("?")
        .into_bytes()
        .into_iter()
        .map(|byte| if byte == b'?' { 0xE9 } else { byte });
    editor.handle(Event::Message(latin_1.collect()));
    assert_eq!(label(&mut editor), range(0, 6, 9));
}

#[test]
fn once_edits_settle_answers_equal_those_of_a_fresh_open() {
    let answers = |editor: &mut Editor| {
        let mut answers = vec![editor.diagnostics()];
        for method in [
            "documentSymbol",
            "foldingRange",
            "semanticTokens/range",
            "inlayHint",
        ] {
            answers.push(editor.throughout(method));
        }
        for line in 0..editor.text.lines().count() {
            let at = json!({"position": {"line": line, "character": 7}});
            answers.extend(
                ["hover", "definition"].map(|method| editor.ask(method, "|", at.clone()).unwrap()),
            );
        }
        answers
    };
    let mut rng = texts::seeded();
    for _ in 0..12 {
        let mut editor = Editor::open(&texts::text(&mut rng));
        for _ in 0..2 {
            editor.text = texts::damage(&editor.text, &mut rng);
            editor.change(json!({"text": editor.text}));
            editor.answer("completion", "|");
            let mut fresh = Editor::open(&editor.text);
            assert_eq!(answers(&mut editor), answers(&mut fresh), "{}", editor.text);
        }
    }
}

#[test]
fn the_findings_of_an_older_text_are_never_published() {
    let mut editor = Editor::open(MODULE);
    editor.insert("|again:", "rett;");
    let Some(Action::Run(check)) = editor.server.handle(Event::Timer).pop() else {
        panic!("no check");
    };
    let checked = check.run();
    editor.notify(
        "textDocument/didClose",
        json!({"textDocument": {"uri": URI}}),
    );
    editor.handle(Event::Checked(checked));
    assert_eq!(
        editor.inbox.pop().unwrap()["params"],
        json!({"uri": URI, "diagnostics": []})
    );
}
