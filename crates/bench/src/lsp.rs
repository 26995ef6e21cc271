//! Just enough of a language client to time a server over standard input and output.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub const URI: &str = "file:///benchmark.ptx";
const PATIENCE: Duration = Duration::from_secs(30);

/// A notification, or with an `id` a request, as it goes over the wire.
pub fn frame(id: Option<u32>, method: &str, params: Value) -> String {
    let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
    if let Some(id) = id {
        message["id"] = id.into();
    }
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

pub fn did_open(text: &str) -> Value {
    json!({"textDocument": {"uri": URI, "languageId": "ptx", "version": 0, "text": text}})
}

pub struct Client {
    server: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    last_id: u32,
    diagnosed: bool,
}

impl Client {
    pub fn start(words: &[OsString]) -> Result<Self> {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.stderr(Stdio::null()).spawn()?;
        let input = server.stdin.take().context("no standard input")?;
        let mut output = BufReader::new(server.stdout.take().context("no standard output")?);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|read| sender.send(read))
        });
        let mut client = Self {
            server,
            input,
            messages,
            last_id: 0,
            diagnosed: false,
        };
        client.request("initialize", json!({"capabilities": {}}))?;
        client.notify("initialized", json!({}))?;
        Ok(client)
    }

    pub fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        Ok(self
            .input
            .write_all(frame(None, method, params).as_bytes())?)
    }

    /// Waits for the answer, which must not be empty: an empty one is no work.
    pub fn request(&mut self, method: &str, params: Value) -> Result<()> {
        self.last_id += 1;
        self.input
            .write_all(frame(Some(self.last_id), method, params).as_bytes())?;
        loop {
            let message = self.receive()?;
            if message["id"] == self.last_id && message["method"].is_null() {
                let result = &message["result"];
                ensure!(
                    !result.is_null() && *result != json!([]),
                    "no answer to {method}"
                );
                return Ok(());
            }
        }
    }

    pub fn await_first_diagnostics(&mut self) -> Result<()> {
        while !self.diagnosed {
            self.receive()?;
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<Value> {
        let message = self
            .messages
            .recv_timeout(PATIENCE)
            .context("the server is silent")?;
        self.diagnosed |= message["method"] == "textDocument/publishDiagnostics";
        Ok(message)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers = output
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let length = headers
        .filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())
        .last()?;
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
