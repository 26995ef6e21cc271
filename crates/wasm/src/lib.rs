//! Runs the language server in a wasm module. `editors/vscode/src/server.ts` is the other side.
#![cfg(target_family = "wasm")]

use ptx_tree_ide::server::{Action, Check, Event, Files, Pending, Server};
use std::cell::RefCell;
use std::collections::VecDeque;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Copies the bytes whose length the host has just given.
    fn take(into: *mut u8);
    fn send(json: *const u8, length: usize);
    fn panicked(message: *const u8, length: usize);
    /// Puts a question about files. It gives the answer's length, [`MISSING`] or [`PENDING`].
    fn ask(question: *const u8, length: usize) -> isize;
    safe fn set_timer(milliseconds: u32);
    /// Asks for one call of [`run_check`], after the messages that are waiting.
    safe fn schedule_check();
    safe fn exit_server();
}

const MISSING: isize = -1;
const PENDING: isize = -2;

thread_local! {
    static SERVER: RefCell<Server> = {
        std::panic::set_hook(Box::new(|panic| {
            let message = panic.to_string();
            // SAFETY: the host reads just these bytes.
            unsafe { panicked(message.as_ptr(), message.len()) }
        }));
        RefCell::new(Server::new(Host))
    };
    static CHECKS: RefCell<VecDeque<Check>> = RefCell::default();
}

/// The client has sent a message of this length.
#[unsafe(no_mangle)]
pub extern "C" fn message(length: usize) {
    handle(Event::Message(taken(length)));
}

/// The time of the latest `set_timer` has passed.
#[unsafe(no_mangle)]
pub extern "C" fn timer() {
    handle(Event::Timer);
}

/// Every answer that was pending has arrived.
#[unsafe(no_mangle)]
pub extern "C" fn files_arrived() {
    handle(Event::FilesArrived);
}

/// Runs the check that has waited longest.
#[unsafe(no_mangle)]
pub extern "C" fn run_check() {
    if let Some(check) = CHECKS.with_borrow_mut(VecDeque::pop_front) {
        handle(Event::Checked(check.run()));
    }
}

fn handle(event: Event) {
    for action in SERVER.with_borrow_mut(|server| server.handle(event)) {
        match action {
            // SAFETY: the host reads just these bytes.
            Action::Send(json) => unsafe { send(json.as_ptr(), json.len()) },
            Action::SetTimer(pause) => set_timer(pause.as_millis() as u32),
            Action::Run(check) => {
                CHECKS.with_borrow_mut(|checks| checks.push_back(check));
                schedule_check();
            }
            // A worker ends with its editor.
            Action::Watch(_) => {}
            Action::Exit => exit_server(),
        }
    }
}

fn taken(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    // SAFETY: the host writes as many bytes as it announced.
    unsafe { take(bytes.as_mut_ptr()) };
    bytes
}

struct Host;

impl Host {
    fn ask(verb: &str, uri: &str) -> Result<Option<Vec<u8>>, Pending> {
        let question = format!("{verb} {uri}");
        // SAFETY: the host reads just these bytes.
        match unsafe { ask(question.as_ptr(), question.len()) } {
            PENDING => Err(Pending),
            MISSING => Ok(None),
            length => Ok(Some(taken(length as usize))),
        }
    }

    fn ask_for_text(verb: &str, uri: &str) -> Result<Option<String>, Pending> {
        Ok(Self::ask(verb, uri)?.and_then(|bytes| String::from_utf8(bytes).ok()))
    }
}

impl Files for Host {
    fn modules(&mut self, folder: &str) -> Result<Vec<String>, Pending> {
        let paths = Self::ask_for_text("modules", folder)?.unwrap_or_default();
        Ok(paths.split_terminator('\0').map(str::to_owned).collect())
    }

    fn stamp(&mut self, uri: &str) -> Result<Option<String>, Pending> {
        Self::ask_for_text("stamp", uri)
    }

    fn read(&mut self, uri: &str) -> Result<Option<Vec<u8>>, Pending> {
        Self::ask("read", uri)
    }
}
