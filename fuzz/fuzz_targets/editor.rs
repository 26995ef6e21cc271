//! After any edit, the language server answers a request about any place of a module or a source.
#![no_main]

use ptx_fuzz::{choices, language_of};
use ptx_tree::Source;
use ptx_tree::hosts::Language;
use ptx_tree::ide::server::{Action, Event, Files, Pending, Server};
use serde_json::{Value, json};
use std::cell::RefCell;

ptx_fuzz::mutate_ptx!(damage_one_in: 4);

const REQUESTS: [&str; 9] = [
    "hover",
    "definition",
    "completion",
    "signatureHelp",
    "documentHighlight",
    "documentSymbol",
    "semanticTokens/range",
    "inlayHint",
    "prepareCallHierarchy",
];
const TYPED: [&str; 8] = [" ", "", "\n", ".", "%", ";", "}", "😀"];

struct NoFiles;

impl Files for NoFiles {
    fn modules(&mut self, _: &str) -> Result<Vec<String>, Pending> {
        Ok(Vec::new())
    }

    fn stamp(&mut self, _: &str) -> Result<Option<String>, Pending> {
        Ok(None)
    }

    fn read(&mut self, _: &str) -> Result<Option<Vec<u8>>, Pending> {
        Ok(None)
    }
}

thread_local! {
    static SERVER: RefCell<Server> = {
        let mut server = Server::new(NoFiles);
        server.handle(message(Some(0), "initialize", json!({})));
        server.into()
    };
}

fn message(id: Option<u32>, method: &str, parameters: Value) -> Event {
    let id = id.map_or(String::new(), |id| format!(r#""id":{id},"#));
    Event::Message(format!(r#"{{{id}"method":"{method}","params":{parameters}}}"#).into())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, mut choices) = (Source::decode(bytes).text, choices(bytes));
    let language = match language_of(&text) {
        None => "ptx",
        Some(Language::Python) => "python",
        Some(Language::Rust) => "rust",
        Some(_) => "cuda",
    };
    let lines = Vec::from_iter(text.split('\n').enumerate());
    let (line, written) = lines[choices.usize(..lines.len())];
    let [start, end] =
        [(); 2].map(|()| json!({"line": line, "character": choices.usize(..=written.len())}));
    let (document, range) = (
        json!({"uri": "file:///k"}),
        json!({"start": start, "end": end}),
    );
    let opened = json!({"uri": "file:///k", "languageId": language, "version": 0, "text": text});
    let request = format!("textDocument/{}", choices.choice(REQUESTS).unwrap());
    SERVER.with_borrow_mut(|server| {
        server.handle(message(
            None,
            "textDocument/didOpen",
            json!({"textDocument": opened}),
        ));
        if choices.bool() {
            let changes = json!([{"range": range, "text": choices.choice(TYPED)}]);
            let change = json!({"textDocument": document, "contentChanges": changes});
            server.handle(message(None, "textDocument/didChange", change));
        }
        let question = json!({"textDocument": document, "position": start, "range": range});
        let actions = server.handle(message(Some(1), &request, question));
        assert!(
            matches!(&actions[..], [Action::Send(reply)] if reply.contains(r#""id":1,"result":"#))
        );
    });
});
