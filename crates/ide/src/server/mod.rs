//! The Language Server Protocol: events in, actions out.
//!
//! Whoever runs a [`Server`] has the pipes, the clock, the threads and the [`Files`], so the same
//! server runs in `ptxq lsp` and, as wasm, in a browser.
//!
//! ```
//! # mod ptx_tree { pub use ptx_tree_ide as ide; }
//! use ptx_tree::ide::server::{Action, Event, Files, Pending, Server};
//!
//! struct NoFiles;
//! impl Files for NoFiles {
//!     fn modules(&mut self, _: &str) -> Result<Vec<String>, Pending> { Ok(Vec::new()) }
//!     fn stamp(&mut self, _: &str) -> Result<Option<String>, Pending> { Ok(None) }
//!     fn read(&mut self, _: &str) -> Result<Option<Vec<u8>>, Pending> { Ok(None) }
//! }
//!
//! let initialize = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}"#;
//! let actions = Server::new(NoFiles).handle(Event::Message(initialize.into()));
//! assert!(matches!(&actions[..], [Action::Send(reply)] if reply.contains("hoverProvider")));
//! ```

mod assistance;
mod client;
mod content;
mod convert;
mod diagnostics;
mod hierarchy;
#[cfg(feature = "hosts")]
mod host;
mod links;
mod module;
mod navigation;
mod requests;
mod rpc;
mod semantic;
mod settings;
mod structure;
mod sync;
mod uri;
mod workspace;

pub use diagnostics::{Check, Checked};
pub use workspace::{Files, Pending};

use client::Client;
use gen_lsp_types::{ErrorCodes, LspErrorCodes, MessageType};
use rpc::{Answer, Failure, Incoming, Parameters, Request};
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use workspace::Workspace;

/// How long after an edit the text is checked, unless another edit comes first.
const TYPING_PAUSE: Duration = Duration::from_millis(120);

/// What happens to a [`Server`].
pub enum Event {
    /// The client sent this JSON.
    Message(Vec<u8>),
    /// The client sent something that is no message, for this reason.
    Garbage(String),
    /// The time of the latest [`Action::SetTimer`] has passed.
    Timer,
    /// An [`Action::Run`] is done.
    Checked(Checked),
    /// What [`Files`] gave as [`Pending`] has arrived.
    FilesArrived,
}

/// What a [`Server`] wants done.
pub enum Action {
    /// Send this JSON to the client.
    Send(String),
    /// Report [`Event::Timer`] after this time, in place of any timer that is running.
    SetTimer(Duration),
    /// Run this, on any thread, and report [`Event::Checked`].
    Run(Check),
    /// Stop once this process, the client's, has ended.
    Watch(u32),
    /// Stop.
    Exit,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

/// A language server.
pub struct Server {
    phase: Phase,
    client: Client,
    workspace: Workspace,
    /// The requests that wait for files. Each is tried afresh when some arrive.
    waiting: Vec<Request>,
    requests_sent: u64,
    actions: Vec<Action>,
}

impl Server {
    /// A server that waits for `initialize`.
    pub fn new(files: impl Files + 'static) -> Self {
        Self {
            phase: Phase::Starting,
            client: Client::default(),
            workspace: Workspace::new(Box::new(files)),
            waiting: Vec::new(),
            requests_sent: 0,
            actions: Vec::new(),
        }
    }

    /// What to do about `event`, in order.
    pub fn handle(&mut self, event: Event) -> Vec<Action> {
        match event {
            Event::Message(bytes) => match rpc::parse(&bytes) {
                Incoming::Request(request) => self.answer(request),
                Incoming::Notification(method, parameters) => self.take_note(&method, &parameters),
                Incoming::Response => {}
                Incoming::Invalid(id, failure) => self.reply(&id, Err(failure)),
            },
            Event::Garbage(reason) => {
                self.reply(
                    &Value::Null,
                    Err(Failure::new(ErrorCodes::ParseError, reason)),
                );
            }
            Event::Timer => self.start_checks(),
            Event::Checked(checked) => self.publish(checked),
            Event::FilesArrived => {
                for request in std::mem::take(&mut self.waiting) {
                    self.answer(request);
                }
                self.start_checks();
            }
        }
        std::mem::take(&mut self.actions)
    }

    /// Whether the client has said `shutdown`, so that stopping now is no failure.
    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    fn answer(&mut self, request: Request) {
        let (method, parameters) = (request.method.as_str(), &request.parameters);
        let answer = match (self.phase, method) {
            (Phase::Starting, "initialize") => self.initialize(parameters),
            (Phase::Starting, _) => Err(Failure::new(
                ErrorCodes::ServerNotInitialized,
                "initialize comes first",
            )),
            (Phase::ShutDown, _) | (_, "initialize") => Err(Failure::new(
                ErrorCodes::InvalidRequest,
                format!("it is too late for {method}"),
            )),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.give_up(LspErrorCodes::RequestCancelled, |_| true);
                Err(Failure::Silent)
            }
            (_, "workspace/executeCommand") => self.apply_fix(parameters),
            _ => catch_unwind(AssertUnwindSafe(|| {
                requests::handler(method)?(&mut self.workspace, &self.client, parameters)
            }))
            .unwrap_or_else(|_| {
                Err(Failure::new(
                    ErrorCodes::InternalError,
                    format!("{method} failed"),
                ))
            }),
        };
        match answer {
            Err(Failure::Pending) => self.waiting.push(request),
            answer => self.reply(&request.id, answer),
        }
    }

    fn initialize(&mut self, parameters: &Parameters) -> Answer {
        if !parameters.0.is_object() {
            return Err(Failure::invalid("initialize takes an object"));
        }
        self.phase = Phase::Running;
        self.client = Client::new(&parameters.0["capabilities"]);
        match parameters.0["workspaceFolders"].as_array() {
            Some(_) => self.change_folders(&parameters.0["workspaceFolders"], &Value::Null),
            None => (self.workspace.folders).extend(parameters.text("rootUri").map(str::to_owned)),
        }
        if let Ok(process) = parameters.get("processId") {
            self.actions.push(Action::Watch(process));
        }
        rpc::answer(requests::capabilities(&self.client))
    }

    fn take_note(&mut self, method: &str, parameters: &Parameters) {
        if method == "exit" {
            self.actions.push(Action::Exit);
        } else if self.phase == Phase::Running
            && let Err(Failure::Error(_, reason)) = self.synchronize(method, parameters)
        {
            let message = format!("ignored {method}: {reason}");
            self.notify(
                "window/logMessage",
                json!({"type": MessageType::Warning, "message": message}),
            );
        }
    }

    /// Fails the waiting requests that `is_affected` picks.
    fn give_up(&mut self, code: LspErrorCodes, is_affected: impl Fn(&Request) -> bool) {
        let affected: Vec<_> = self.waiting.extract_if(.., |it| is_affected(it)).collect();
        for request in affected {
            let failure = Failure::new(code, "given up while waiting for files");
            self.reply(&request.id, Err(failure));
        }
    }

    fn reply(&mut self, id: &Value, answer: Answer) {
        self.actions.push(Action::Send(rpc::response(id, answer)));
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        let message = json!({"jsonrpc": "2.0", "method": method, "params": parameters});
        self.actions.push(Action::Send(message.to_string()));
    }

    /// Sends a request whose response changes nothing here.
    fn ask(&mut self, method: &str, parameters: Value) {
        self.requests_sent += 1;
        let id = format!("ptxq-{}", self.requests_sent);
        let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": parameters});
        self.actions.push(Action::Send(message.to_string()));
    }
}
