//! An editor, with its files in memory and its clock in the test's hands.

use ptx_tree_ide::server::{Action, Event, Files, Pending, Server};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub const FOLDER: &str = "file:///project";
pub const URI: &str = "file:///project/kernel.ptx";
pub const MODULE: &str = "\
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

/// What a present-day editor says that it can do.
pub fn capabilities() -> Value {
    let every_kind = json!({"valueSet": Vec::from_iter(1..=26)});
    json!({
        "textDocument": {
            "hover": {"contentFormat": ["markdown", "plaintext"]},
            "publishDiagnostics": {"relatedInformation": true},
            "codeAction": {"codeActionLiteralSupport": {}, "isPreferredSupport": true},
            "rename": {"prepareSupport": true},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": every_kind},
            "completion": {"completionItemKind": every_kind},
            "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}},
            "documentLink": {"tooltipSupport": true},
        },
        "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}},
    })
}

#[derive(Default)]
pub struct Saved {
    pub files: BTreeMap<String, Vec<u8>>,
    /// As in a browser, each answer is pending when it is first asked for.
    pub is_slow: bool,
    asked: BTreeSet<String>,
    arrived: BTreeSet<String>,
    pub reads: usize,
}

#[derive(Clone, Default)]
pub struct Disk(pub Rc<RefCell<Saved>>);

impl Disk {
    pub fn save(&self, uri: &str, text: impl AsRef<[u8]>) {
        self.0
            .borrow_mut()
            .files
            .insert(uri.into(), text.as_ref().into());
    }

    fn ask<T>(&self, question: String, answer: impl FnOnce(&mut Saved) -> T) -> Result<T, Pending> {
        let saved = &mut *self.0.borrow_mut();
        if saved.is_slow && !saved.arrived.contains(&question) {
            saved.asked.insert(question);
            return Err(Pending);
        }
        Ok(answer(saved))
    }

    fn deliver(&self) -> bool {
        let saved = &mut *self.0.borrow_mut();
        let was_asked = !saved.asked.is_empty();
        saved.arrived.append(&mut saved.asked);
        was_asked
    }
}

impl Files for Disk {
    fn modules(&mut self, folder: &str) -> Result<Vec<String>, Pending> {
        self.ask(format!("modules {folder}"), |saved| {
            let paths = saved
                .files
                .keys()
                .filter_map(|uri| uri.strip_prefix(folder)?.strip_prefix('/'));
            let paths = paths.filter(|path| path.ends_with(".ptx"));
            paths
                .map(|path| {
                    percent_encoding::percent_decode_str(path)
                        .decode_utf8_lossy()
                        .into()
                })
                .collect()
        })
    }

    fn stamp(&mut self, uri: &str) -> Result<Option<String>, Pending> {
        self.ask(format!("stamp {uri}"), |saved| {
            Some(saved.files.get(uri)?.len().to_string())
        })
    }

    fn read(&mut self, uri: &str) -> Result<Option<Vec<u8>>, Pending> {
        self.ask(format!("read {uri}"), |saved| {
            saved.reads += usize::from(uri.ends_with(".ptx"));
            saved.files.get(uri).cloned()
        })
    }
}

pub struct Editor {
    pub server: Server,
    pub disk: Disk,
    /// What the server has sent, and no test has taken.
    pub inbox: Vec<Value>,
    pub has_exited: bool,
    pub uri: String,
    pub text: String,
    version: i32,
}

impl Editor {
    /// Before `initialize`.
    pub fn start() -> Self {
        let disk = Disk::default();
        Self {
            server: Server::new(disk.clone()),
            disk,
            inbox: Vec::new(),
            has_exited: false,
            uri: URI.into(),
            text: String::new(),
            version: 0,
        }
    }

    /// After `initialize`, whose result comes with it.
    pub fn able_to(capabilities: Value) -> (Self, Value) {
        let mut editor = Self::start();
        let parameters = json!({"capabilities": capabilities, "rootUri": FOLDER});
        let result = editor.request("initialize", parameters).unwrap();
        editor.notify("initialized", json!({}));
        (editor, result["capabilities"].clone())
    }

    pub fn new() -> Self {
        Self::able_to(capabilities()).0
    }

    pub fn open(text: &str) -> Self {
        let mut editor = Self::new();
        editor.show(URI, text);
        editor
    }

    /// Opens a document, which later calls are about.
    pub fn show(&mut self, uri: &str, text: &str) {
        (self.uri, self.text, self.version) = (uri.into(), text.into(), 1);
        let document = json!({"uri": uri, "languageId": "ptx", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn handle(&mut self, event: Event) {
        for action in self.server.handle(event) {
            match action {
                Action::Send(message) => self.inbox.push(serde_json::from_str(&message).unwrap()),
                Action::Run(check) => self.handle(Event::Checked(check.run())),
                Action::Exit => self.has_exited = true,
                Action::SetTimer(_) | Action::Watch(_) => {}
            }
        }
    }

    pub fn send(&mut self, message: impl ToString) {
        self.handle(Event::Message(message.to_string().into()));
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": parameters}));
    }

    pub fn deliver_files(&mut self) {
        while self.disk.deliver() {
            self.handle(Event::FilesArrived);
        }
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}));
        self.deliver_files();
        let reply = self.take(|message| message["id"] == 1).expect("a reply");
        reply
            .get("error")
            .cloned()
            .map_or_else(|| Ok(reply["result"].clone()), Err)
    }

    /// The latest such message.
    pub fn take(&mut self, wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        Some(self.inbox.remove(self.inbox.iter().rposition(wanted)?))
    }

    /// The position of the `|` in `context`.
    pub fn position(&self, context: &str) -> Value {
        position_in(&self.text, context)
    }

    fn offset(&self, position: &Value) -> usize {
        let number = |key: &str| position[key].as_u64().unwrap() as usize;
        let start: usize = self
            .text
            .split_inclusive('\n')
            .take(number("line"))
            .map(str::len)
            .sum();
        let units = Vec::from_iter(self.text[start..].encode_utf16().take(number("character")));
        start + String::from_utf16(&units).unwrap().len()
    }

    pub fn text_of(&self, range: &Value) -> &str {
        &self.text[self.offset(&range["start"])..self.offset(&range["end"])]
    }

    pub fn ask(&mut self, method: &str, context: &str, more: Value) -> Result<Value, Value> {
        let mut parameters =
            json!({"textDocument": {"uri": self.uri}, "position": self.position(context)});
        (parameters.as_object_mut().unwrap()).extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), parameters)
    }

    pub fn answer(&mut self, method: &str, context: &str) -> Value {
        self.ask(method, context, Value::Null).unwrap()
    }

    /// The answer for a range that holds the whole text.
    pub fn throughout(&mut self, method: &str) -> Value {
        let end = json!({"line": self.text.lines().count() + 1, "character": 0});
        let range = json!({"start": self.position("|"), "end": end});
        self.ask(method, "|", json!({"range": range})).unwrap()
    }

    pub fn hover(&mut self, context: &str) -> String {
        self.answer("hover", context)["contents"]["value"]
            .as_str()
            .unwrap()
            .into()
    }

    pub fn choices(&mut self, context: &str) -> Vec<String> {
        column(&self.answer("completion", context)["items"], "/label")
    }

    pub fn apply(&mut self, edits: &Value) {
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            self.text
                .replace_range(range, edit["newText"].as_str().unwrap());
            self.change(json!({"range": edit["range"], "text": edit["newText"]}));
        }
    }

    /// Tells the server of a change, without making it to `text`.
    pub fn change(&mut self, change: Value) {
        self.version += 1;
        let document = json!({"uri": self.uri, "version": self.version});
        let parameters = json!({"textDocument": document, "contentChanges": [change]});
        self.notify("textDocument/didChange", parameters);
    }

    pub fn insert(&mut self, context: &str, text: &str) {
        let at = self.position(context);
        self.apply(&json!([{"range": {"start": at, "end": at}, "newText": text}]));
    }

    /// Lets the typing pause pass, and gives what is published for the present text.
    pub fn diagnostics(&mut self) -> Value {
        self.handle(Event::Timer);
        self.deliver_files();
        let (uri, version) = (self.uri.clone(), self.version);
        let published =
            self.take(|it| it["params"]["uri"] == *uri && it["params"]["version"] == version);
        published.expect("diagnostics")["params"]["diagnostics"].clone()
    }

    pub fn rename(&mut self, context: &str, name: &str) -> Result<(), Value> {
        let edit = self.ask("rename", context, json!({"newName": name}))?;
        self.apply(&edit["changes"][&self.uri].clone());
        Ok(())
    }
}

/// The position in `text` of the `|` in `context`.
pub fn position_in(text: &str, context: &str) -> Value {
    let (before, after) = context.split_once('|').unwrap();
    let offset = text.find(&[before, after].concat()).expect(context) + before.len();
    let lines: Vec<_> = text[..offset].split('\n').collect();
    json!({"line": lines.len() - 1, "character": lines.last().unwrap().encode_utf16().count()})
}

/// The string at `pointer` in each item of a list.
pub fn column(list: &Value, pointer: &str) -> Vec<String> {
    let cell = |item: &Value| item.pointer(pointer).unwrap().as_str().unwrap().to_owned();
    list.as_array().unwrap().iter().map(cell).collect()
}
