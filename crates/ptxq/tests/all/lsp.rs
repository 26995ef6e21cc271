//! The transport. The server's own tests are in its crate.

use crate::support::command;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

const MODULE: &str =
    ".version 8.0\n.target sm_80\n.extern .func far();\n.entry k() { call far; }\n";

struct Connection {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Connection {
    fn start(options: &[&str], initialize: Value) -> Self {
        let mut server = command(&["lsp"]);
        server
            .args(options)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = server.spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut connection = Self { server, replies };
        connection.request("initialize", initialize);
        connection
    }

    fn write(&mut self, text: &str) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    fn send(&mut self, message: Value) {
        let body = message.to_string();
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let lines = self.replies.by_ref().lines().map(Result::unwrap);
            let headers = String::from_iter(lines.take_while(|line| !line.is_empty()));
            let mut body = vec![0; headers["Content-Length: ".len()..].parse().unwrap()];
            self.replies.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if wanted(&message) {
                return message;
            }
        }
    }

    fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}));
        self.receive(|message| message["id"] == 1)["result"].clone()
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": parameters}));
    }

    fn open(&mut self, uri: &str) {
        let document = json!({"uri": uri, "languageId": "ptx", "version": 1, "text": MODULE});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Its exit status, with its input still open.
    fn wait(mut self) -> Option<i32> {
        let _input = self.server.stdin.take();
        self.server.wait().unwrap().code()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

#[test]
fn an_edit_is_checked_after_a_pause_and_exit_follows_shutdown() {
    let (mut connection, uri) = (Connection::start(&["--stdio"], json!({})), "file:///k.ptx");
    connection.open(uri);
    let changes = json!([{"text": MODULE.replace("call", "cal")}]);
    let change = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": changes});
    connection.notify("textDocument/didChange", change);
    let published = connection.receive(|message| message["params"]["version"] == 2);
    assert_eq!(
        published["params"]["diagnostics"][0]["code"],
        "unknown-opcode"
    );
    connection.request("shutdown", Value::Null);
    connection.notify("exit", Value::Null);
    assert_eq!(connection.wait(), Some(0));

    let mut connection = Connection::start(&[], json!({}));
    connection.notify("exit", Value::Null);
    assert_eq!(connection.wait(), Some(1));
}

#[test]
fn an_absurd_length_is_refused_and_the_next_message_is_answered() {
    let mut connection = Connection::start(&[], json!({}));
    for length in ["99999999999999", "99999999999999999999999", "-1", "many"] {
        connection.write(&format!(
            "Content-Length: {length}\r\n\r\n{}",
            "{}".repeat(3000)
        ));
        assert_eq!(connection.receive(|_| true)["error"]["code"], -32700);
        assert_eq!(
            connection.request("workspace/symbol", json!({"query": ""})),
            json!([])
        );
    }
    let body = r#"{"id":2,"method":"shutdown"}"#;
    connection.write(&format!(
        "content-length:{}\r\nContent-Type: a/b\r\n\r\n{body}",
        body.len()
    ));
    assert_eq!(connection.receive(|_| true)["id"], 2);
}

#[test]
fn the_server_stops_when_the_editors_process_ends() {
    for by_option in [true, false] {
        let editor = Connection::start(&[], json!({}));
        let process = editor.server.id();
        let connection = match by_option {
            true => Connection::start(&[&format!("--clientProcessId={process}")], json!({})),
            false => Connection::start(&[], json!({"processId": process})),
        };
        drop(editor);
        assert_eq!(connection.wait(), Some(1));
    }
}

#[test]
#[cfg(unix)]
fn other_modules_are_found_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    for path in [
        "a [é]/lib 1/far.ptx",
        "a [é]/.hidden/far.ptx",
        "a [é]/far.txt",
    ] {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, ".visible .func far() { ret; }").unwrap();
    }
    let root = format!("file://{}/a%20[é]", folder.path().display());
    let mut connection = Connection::start(&[], json!({"workspaceFolders": [{"uri": root}]}));
    let uri = format!("{root}/k.ptx");
    connection.open(&uri);
    let at = json!({"textDocument": {"uri": uri}, "position": {"line": 3, "character": 19}});
    let found = connection.request("textDocument/definition", at);
    assert_eq!(found["uri"], format!("{root}/lib%201/far.ptx"));
}
