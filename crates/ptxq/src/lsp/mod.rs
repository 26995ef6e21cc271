//! Runs the library's language server on standard input and output.

mod disk;
mod frames;

use crate::Status;
use process_alive::{Pid, State};
use ptx_tree::ide::server::{Action, Check, Event, Server};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

/// How often the client's process is looked for.
const WATCH_PERIOD: Duration = Duration::from_secs(1);

/// `None` says that the client has gone.
type Events = Sender<Option<Event>>;

/// Serves until the client says `exit` or goes away.
pub fn serve(client_process: Option<u32>) -> anyhow::Result<Status> {
    let (events, received) = mpsc::channel();
    let (checker, checks) = mpsc::channel();
    spawn(&events, read_messages)?;
    spawn(&events, move |events| run_checks(&checks, events))?;
    if let Some(process) = client_process {
        watch(&events, process)?;
    }

    let mut server = Server::new(disk::Disk);
    let mut timer: Option<Instant> = None;
    'serving: loop {
        let wait = timer.map_or(Duration::MAX, |due| {
            due.saturating_duration_since(Instant::now())
        });
        let event = match received.recv_timeout(wait) {
            Ok(Some(event)) => event,
            Err(RecvTimeoutError::Timeout) => {
                timer = None;
                Event::Timer
            }
            Ok(None) | Err(RecvTimeoutError::Disconnected) => break,
        };
        for action in server.handle(event) {
            match action {
                Action::Send(message) if frames::write(&message).is_ok() => {}
                Action::SetTimer(pause) => timer = Some(Instant::now() + pause),
                Action::Run(check) => checker.send(check).unwrap_or_default(),
                Action::Watch(process) => watch(&events, process)?,
                Action::Send(_) | Action::Exit => break 'serving,
            }
        }
    }
    Ok(Status::success_if(server.is_shut_down()))
}

fn spawn(events: &Events, work: impl FnOnce(&Events) + Send + 'static) -> io::Result<()> {
    let (events, thread) = (events.clone(), thread::Builder::new());
    let thread = thread.stack_size(crate::input::STACK_BYTES);
    thread.spawn(move || work(&events)).map(drop)
}

fn read_messages(events: &Events) {
    let mut input = io::stdin().lock();
    while let Ok(event) = frames::read(&mut input) {
        events.send(Some(event)).ok();
    }
    events.send(None).ok();
}

/// Runs apart from the requests, which so need not wait for a check.
fn run_checks(checks: &Receiver<Check>, events: &Events) {
    for check in checks {
        if let Ok(checked) = catch_unwind(AssertUnwindSafe(|| check.run())) {
            events.send(Some(Event::Checked(checked))).ok();
        }
    }
}

fn watch(events: &Events, process: u32) -> io::Result<()> {
    let has_ended = move || process_alive::state(Pid::from(process)) == State::Dead;
    // A client outside our container, or on another machine, cannot be seen from the start.
    if has_ended() {
        return Ok(());
    }
    spawn(events, move |events| {
        while !has_ended() {
            thread::sleep(WATCH_PERIOD);
        }
        events.send(None).ok();
    })
}
