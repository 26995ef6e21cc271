//! Keeps the open files and the folders as the client has them.

use super::diagnostics::Findings;
use super::rpc::{Failure, Parameters};
use super::workspace::Symbols;
use super::{Action, Server, TYPING_PAUSE, content, convert};
use gen_lsp_types::{LspErrorCodes, Range};
use ptx_tree_lint::Config;
use ptx_tree_records::Span;
use serde::Deserialize;
use serde_json::{Value, json};

const FILES_CHANGED: &str = "workspace/didChangeWatchedFiles";

pub(super) struct OpenFile {
    pub version: i32,
    pub content: Box<dyn content::Content>,
    /// Those of the present text, once someone has asked.
    pub findings: Option<Findings>,
    pub symbols: Option<Symbols>,
    pub needs_check: bool,
}

#[derive(Deserialize)]
struct Opened<'a> {
    uri: &'a str,
    #[serde(rename = "languageId", default)]
    language: &'a str,
    version: i32,
    text: &'a str,
}

#[derive(Deserialize)]
struct Change {
    range: Option<Range>,
    text: String,
}

impl Server {
    pub(super) fn synchronize(&mut self, method: &str, note: &Parameters) -> Result<(), Failure> {
        match method {
            "textDocument/didOpen" => self.open(note)?,
            "textDocument/didChange" => self.change(note)?,
            "textDocument/didClose" => {
                let uri = note.uri()?;
                self.give_up_on(uri);
                if self.workspace.open.remove(uri).is_some() {
                    let none = json!({"uri": uri, "diagnostics": []});
                    self.notify("textDocument/publishDiagnostics", none);
                }
            }
            "initialized" if self.client.watches_files => {
                let watchers =
                    json!({"watchers": [{"globPattern": format!("**/{}", Config::FILE_NAME)}]});
                let watch =
                    json!({"id": "settings", "method": FILES_CHANGED, "registerOptions": watchers});
                self.ask(
                    "client/registerCapability",
                    json!({"registrations": [watch]}),
                );
            }
            FILES_CHANGED => {
                for file in self.workspace.open.values_mut() {
                    (file.findings, file.needs_check) = (None, true);
                }
                self.start_checks();
            }
            "workspace/didChangeWorkspaceFolders" => {
                self.change_folders(&note.0["event"]["added"], &note.0["event"]["removed"]);
            }
            "$/cancelRequest" => {
                self.give_up(LspErrorCodes::RequestCancelled, |it| it.id == note.0["id"]);
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, note: &Parameters) -> Result<(), Failure> {
        let opened = Opened::deserialize(&note.0["textDocument"])
            .map_err(|error| Failure::invalid(error.to_string()))?;
        let file = OpenFile {
            version: opened.version,
            content: content::open(opened.uri, opened.language, opened.text),
            findings: None,
            symbols: None,
            needs_check: true,
        };
        self.workspace.open.insert(opened.uri.to_owned(), file);
        self.start_checks();
        Ok(())
    }

    fn change(&mut self, note: &Parameters) -> Result<(), Failure> {
        let changes: Vec<Change> = note.get("contentChanges")?;
        let file = self.workspace.file(note)?;
        for Change { range, text } in changes {
            let lines = file.content.lines();
            let Some(range) = range else {
                file.content.edit(crate::EVERYTHING, &text);
                continue;
            };
            // What an edit leaves of a character that it cuts in two is as wide as U+FFFD.
            let [start, end] = [range.start, range.end]
                .map(|place| lines.halved_character(place.line, place.character));
            let span = convert::span(lines, range);
            let span = end.map_or(span, |halved| Span {
                end: halved.end,
                ..span
            });
            let [before, after] = [start, end].map(|halved| halved.map_or("", |_| "\u{FFFD}"));
            file.content.edit(span, &[before, &text, after].concat());
        }
        file.version = i32::deserialize(&note.0["textDocument"]["version"]).unwrap_or(file.version);
        (file.findings, file.symbols, file.needs_check) = (None, None, true);
        self.give_up_on(note.uri()?);
        self.actions.push(Action::SetTimer(TYPING_PAUSE));
        Ok(())
    }

    /// The positions in a waiting request are those of the text as it was.
    fn give_up_on(&mut self, uri: &str) {
        self.give_up(LspErrorCodes::ContentModified, |request| {
            request.parameters.uri().is_ok_and(|own| own == uri)
        });
    }

    pub(super) fn change_folders(&mut self, added: &Value, removed: &Value) {
        let uris = |folders: &Value| -> Vec<String> {
            let folders = folders.as_array().into_iter().flatten();
            folders
                .filter_map(|folder| Some(folder["uri"].as_str()?.to_owned()))
                .collect()
        };
        let removed = uris(removed);
        self.workspace
            .folders
            .retain(|folder| !removed.contains(folder));
        self.workspace.folders.extend(uris(added));
    }
}
