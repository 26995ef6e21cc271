//! The language server: messages in and out, open documents, and when to check them.

mod convert;
mod requests;
mod semantic;

use crate::Status;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::{PublishDiagnosticsParams, Uri};
use ptx_tree::Span;
use ptx_tree::ide::{Document, Snapshot};
use requests::Failure;
use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

/// How long after an edit the text is checked, unless another edit comes first.
const TYPING_PAUSE: Duration = Duration::from_millis(120);

/// A document's URI and version, with its text or, once it is closed, nothing.
type CheckJob = (Uri, Option<(i32, Arc<Snapshot>)>);

struct OpenFile {
    uri: Uri,
    version: i32,
    document: Document,
    needs_check: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server {
    phase: Phase,
    files: HashMap<String, OpenFile>,
    check_at: Option<Instant>,
    checker: Sender<CheckJob>,
}

/// Serves standard input until the client says `exit` or goes away.
pub fn serve() -> anyhow::Result<Status> {
    let (to_server, messages) = mpsc::channel();
    std::thread::spawn(move || read_messages(&to_server));
    let (checker, jobs) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(crate::input::STACK_BYTES)
        .spawn(move || publish_findings(&jobs))?;

    let mut server = Server {
        phase: Phase::Starting,
        files: HashMap::new(),
        check_at: None,
        checker,
    };
    loop {
        let wait = server.check_at.map_or(Duration::MAX, |due| {
            due.saturating_duration_since(Instant::now())
        });
        match messages.recv_timeout(wait) {
            Ok(Message::Request(request)) => send(server.answer(request))?,
            Ok(Message::Notification(notification))
                if notification.method == notice::Exit::METHOD =>
            {
                break;
            }
            Ok(Message::Notification(notification)) => {
                if let Err(error) = server.take_note(notification) {
                    crate::output::complain(&format!("ignored a notification: {error}"));
                }
            }
            Ok(Message::Response(_)) => {}
            Err(RecvTimeoutError::Timeout) => server.start_checks(),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(Status::success_if(server.phase == Phase::ShutDown))
}

/// `lsp_server::Connection` would stop at the first message that is not JSON.
fn read_messages(to_server: &Sender<Message>) -> Option<()> {
    loop {
        match Message::read(&mut io::stdin().lock()) {
            Ok(message) => to_server.send(message?).ok()?,
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                let error = serde_json::json!({"code": ErrorCode::ParseError as i32, "message": error.to_string()});
                // The library's responses cannot have the null id that this one needs.
                let body =
                    serde_json::json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
                let mut stdout = io::stdout().lock();
                io::Write::write_all(
                    &mut stdout,
                    format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes(),
                )
                .ok()?;
                io::Write::flush(&mut stdout).ok()?;
            }
            Err(_) => return None,
        }
    }
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// Runs apart from the requests, and skips states that a later one has replaced.
fn publish_findings(jobs: &Receiver<CheckJob>) -> io::Result<()> {
    while let Ok(first) = jobs.recv() {
        let waiting = std::iter::once(first).chain(jobs.try_iter());
        let latest: HashMap<_, _> = waiting
            .map(|job| (job.0.as_str().to_owned(), job))
            .collect();
        for (uri, state) in latest.into_values() {
            let diagnostics = state
                .as_ref()
                .map(|(_, snapshot)| convert::diagnostics(&uri, snapshot));
            let parameters = PublishDiagnosticsParams::new(
                uri,
                diagnostics.unwrap_or_default(),
                state.map(|(version, _)| version),
            );
            send(Notification::new(
                notice::PublishDiagnostics::METHOD.into(),
                parameters,
            ))?;
        }
    }
    Ok(())
}

impl Server {
    fn answer(&mut self, request: Request) -> Response {
        let Request { id, method, params } = request;
        let result = match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Running;
                Ok(requests::capabilities())
            }
            (Phase::Starting, _) => Err(Failure(
                ErrorCode::ServerNotInitialized,
                "initialize comes first".into(),
            )),
            (Phase::ShutDown, _) | (_, "initialize") => Err(Failure(
                ErrorCode::InvalidRequest,
                format!("it is too late for {method}"),
            )),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(serde_json::Value::Null)
            }
            _ => catch_unwind(AssertUnwindSafe(|| {
                requests::answer(&mut self.files, &method, params)
            }))
            .unwrap_or_else(|_| {
                Err(Failure(
                    ErrorCode::InternalError,
                    format!("{method} failed"),
                ))
            }),
        };
        match result {
            Ok(value) => Response::new_ok(id, value),
            Err(Failure(code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn take_note(&mut self, notification: Notification) -> anyhow::Result<()> {
        let parameters = notification.params;
        match notification.method.as_str() {
            notice::DidOpenTextDocument::METHOD => {
                let opened =
                    serde_json::from_value::<lsp_types::DidOpenTextDocumentParams>(parameters)?
                        .text_document;
                let file = OpenFile {
                    uri: opened.uri,
                    version: opened.version,
                    document: Document::new(opened.text),
                    needs_check: true,
                };
                self.files.insert(file.uri.as_str().to_owned(), file);
                self.start_checks();
            }
            notice::DidChangeTextDocument::METHOD => {
                let changed: lsp_types::DidChangeTextDocumentParams =
                    serde_json::from_value(parameters)?;
                let Some(file) = self.files.get_mut(changed.text_document.uri.as_str()) else {
                    anyhow::bail!("the changed document is not open");
                };
                for change in changed.content_changes {
                    let span = change
                        .range
                        .map(|range| convert::span(file.document.lines(), range));
                    file.document.edit(
                        span.unwrap_or(Span {
                            start: 0,
                            end: u32::MAX,
                        }),
                        &change.text,
                    );
                }
                (file.version, file.needs_check) = (changed.text_document.version, true);
                self.check_at = Some(Instant::now() + TYPING_PAUSE);
            }
            notice::DidCloseTextDocument::METHOD => {
                let uri =
                    serde_json::from_value::<lsp_types::DidCloseTextDocumentParams>(parameters)?
                        .text_document
                        .uri;
                self.files.remove(uri.as_str());
                self.checker.send((uri, None)).ok();
            }
            _ => {}
        }
        Ok(())
    }

    fn start_checks(&mut self) {
        self.check_at = None;
        for file in self.files.values_mut().filter(|file| file.needs_check) {
            file.needs_check = false;
            // The checker stops only when the client has gone.
            self.checker
                .send((
                    file.uri.clone(),
                    Some((file.version, file.document.snapshot())),
                ))
                .ok();
        }
    }
}
