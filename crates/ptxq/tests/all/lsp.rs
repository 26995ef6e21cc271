use crate::support::command;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

const URI: &str = "file:///kernel.ptx";
const MODULE: &str = "\
.version 8.0
.target sm_80
.address_size 64
.func _Z4stepv() { ret; }
.entry k(.param .u64 data)
{
  .reg .b32 %r<4>;
  .reg .f32 %f<2>;
  /* 𝛑é */ mov.u32 %r1, %tid.x;
again:
  add.u32 %r2, %r1, 1;
  mov.f32 %f1, 0f3F800000;
  call _Z4stepv;
  bra again;
}
.entry other() { .reg .b32 %r<4>; mov.u32 %r1, 0; }
";

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    text: String,
    version: i32,
}

impl Editor {
    fn open(text: &str) -> Self {
        let mut server = command(&["lsp"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self {
            server,
            replies,
            text: text.into(),
            version: 1,
        };
        editor
            .request("initialize", json!({"capabilities": {}}))
            .unwrap();
        let document = json!({"uri": URI, "languageId": "ptx", "version": 1, "text": text});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        editor
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        let message = Message::from(Notification::new(method.into(), parameters));
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn request(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        let message = Message::from(Request::new(1.into(), method.into(), parameters));
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
        let reply = self.wait_for(|message| message["id"] == 1);
        reply
            .get("error")
            .cloned()
            .map_or(Ok(reply["result"].clone()), Err)
    }

    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            // The reader refuses the null id that answers a message which was not JSON.
            if let Ok(message) =
                Message::read(&mut self.replies).map(|message| json!(message.unwrap()))
                && wanted(&message)
            {
                return message;
            }
        }
    }

    /// The position of the `|` in `context`.
    fn position(&self, context: &str) -> Value {
        let offset =
            self.text.find(&context.replace('|', "")).unwrap() + context.find('|').unwrap();
        let lines: Vec<_> = self.text[..offset].split('\n').collect();
        json!({"line": lines.len() - 1, "character": lines.last().unwrap().encode_utf16().count()})
    }

    fn offset(&self, position: &Value) -> usize {
        let number = |key: &str| position[key].as_u64().unwrap() as usize;
        let start: usize = self
            .text
            .split_inclusive('\n')
            .take(number("line"))
            .map(str::len)
            .sum();
        let units: Vec<_> = self.text[start..]
            .encode_utf16()
            .take(number("character"))
            .collect();
        start + String::from_utf16(&units).unwrap().len()
    }

    fn ask(&mut self, method: &str, context: &str, more: Value) -> Result<Value, Value> {
        let position = self.position(context);
        let mut parameters = json!({"textDocument": {"uri": URI}, "position": position});
        parameters
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), parameters)
    }

    fn answer(&mut self, method: &str, context: &str) -> Value {
        self.ask(method, context, Value::Null).unwrap()
    }

    fn hover(&mut self, context: &str) -> String {
        self.answer("hover", context)["contents"]["value"]
            .as_str()
            .unwrap()
            .into()
    }

    fn choices(&mut self, context: &str) -> Vec<String> {
        let items = self.answer("completion", context)["items"].clone();
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap().into())
            .collect()
    }

    fn apply(&mut self, edits: &Value) {
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            self.text
                .replace_range(range, edit["newText"].as_str().unwrap());
            self.version += 1;
            let changes = json!([{"range": edit["range"], "text": edit["newText"]}]);
            let document = json!({"uri": URI, "version": self.version});
            self.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": changes}),
            );
        }
    }

    fn insert(&mut self, context: &str, text: &str) {
        let at = self.position(context);
        self.apply(&json!([{"range": {"start": at, "end": at}, "newText": text}]));
    }

    fn diagnostics(&mut self) -> Value {
        let version = self.version;
        self.wait_for(|message| message["params"]["version"] == version)["params"]["diagnostics"]
            .clone()
    }

    fn rename(&mut self, context: &str, name: &str) -> Result<(), Value> {
        let edit = self.ask("rename", context, json!({"newName": name}))?;
        self.apply(&edit["changes"][URI]);
        Ok(())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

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
        crate::support::ptxq_on(&["fmt"], MODULE).stdout
    );
}

#[test]
fn a_bad_request_gets_an_error_and_the_server_lives_on() {
    let mut editor = Editor::open(MODULE);
    editor
        .server
        .stdin
        .as_mut()
        .unwrap()
        .write_all(b"Content-Length: 4\r\n\r\n{no}")
        .unwrap();
    editor.notify("textDocument/didChange", json!(7));
    assert_eq!(
        editor.request("no/such", json!({})).unwrap_err()["code"],
        -32601
    );
    assert_eq!(
        editor.request("textDocument/hover", json!({})).unwrap_err()["code"],
        -32602
    );
    let far = json!({"position": {"line": 9999, "character": 9999}});
    assert_eq!(editor.ask("definition", "|", far), Ok(Value::Null));
    assert!(editor.hover("a|dd.u32").contains("Needs "));
    editor.request("shutdown", Value::Null).unwrap();
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}
