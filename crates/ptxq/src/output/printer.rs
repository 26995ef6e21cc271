//! Puts the output of jobs in order, and shows progress.

use super::{BUFFER_BYTES, Complaint, Output, complain};
use crate::{Global, Purpose};
use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A job waits for its turn rather than hold back more than this.
const HELD_BYTES: usize = 16 << 20;
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Why the results of a run may not be all that there is.
#[derive(Clone, Copy, Default)]
pub struct Gaps {
    /// Something could not be read or understood.
    pub trouble: bool,
    /// Something that is no fault, such as machine code, was passed over.
    pub unread: bool,
}

pub struct Printer {
    pub(super) color: bool,
    pub(super) terminal: bool,
    queue: Mutex<Queue>,
    turn_passed: Condvar,
}

struct Queue {
    purpose: Purpose,
    /// The job that may print.
    turn: usize,
    jobs: usize,
    finished: BTreeMap<usize, (Vec<u8>, Vec<Complaint>)>,
    finished_bytes: usize,
    /// The output of small jobs, gathered to save system calls.
    gathered: Vec<u8>,
    gaps: Gaps,
    failure: Option<io::Error>,
    /// When the count of jobs is next shown, if there is a terminal to show it on.
    progress_due: Option<Instant>,
    /// The width of that count, while it is on the screen.
    progress_width: usize,
    /// How many jobs wait for their turn.
    waiting: usize,
}

impl Printer {
    pub fn new(global: &Global, purpose: Purpose) -> Self {
        let queue = Queue {
            purpose,
            turn: 0,
            jobs: 0,
            finished: BTreeMap::new(),
            finished_bytes: 0,
            gathered: Vec::new(),
            gaps: Gaps::default(),
            failure: None,
            progress_due: io::stderr()
                .is_terminal()
                .then(|| Instant::now() + PROGRESS_DELAY),
            progress_width: 0,
            waiting: 0,
        };
        let (color, terminal) = (
            global.color.applies_to(&io::stdout()),
            io::stdout().is_terminal(),
        );
        Self {
            color,
            terminal,
            queue: Mutex::new(queue),
            turn_passed: Condvar::new(),
        }
    }

    /// Prints what `write` does, for a command that has no inputs to keep in order.
    pub fn once<T>(
        global: &Global,
        write: impl FnOnce(&mut Output<'_>) -> io::Result<T>,
    ) -> io::Result<T> {
        let printer = Self::new(global, Purpose::Gate);
        let result = write(&mut printer.output(0));
        printer.finish().and(result)
    }

    /// Sets the number of jobs that progress is shown against.
    pub fn expect(&self, jobs: usize) {
        self.lock().jobs = jobs;
    }

    /// The output of a job. Jobs count from 0, and each must be asked for once.
    pub fn output(&self, job: usize) -> Output<'_> {
        Output {
            printer: self,
            job,
            buffer: Vec::new(),
            complaints: Vec::new(),
            offer_at: BUFFER_BYTES,
        }
    }

    /// Whether the remaining jobs are still worth doing.
    pub fn is_open(&self) -> bool {
        self.lock().reason_to_stop().is_none()
    }

    /// Prints the rest. A gate's verdict stands even if no one reads its output.
    pub fn finish(self) -> io::Result<Gaps> {
        let mut queue = self.lock();
        queue.hide_progress();
        queue.write(&[]);
        let is_gate = queue.purpose == Purpose::Gate;
        let matters = |failure: &io::Error| !is_gate || failure.kind() != io::ErrorKind::BrokenPipe;
        (queue.failure.take().filter(matters)).map_or(Ok(queue.gaps), Err)
    }

    /// Prints and empties `buffer` if it is this job's turn.
    pub(super) fn offer(&self, job: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        let mut queue = self.wait_for_room(job, buffer.len());
        if queue.turn == job || queue.failure.is_some() {
            queue.write(buffer);
            buffer.clear();
        }
        queue
            .reason_to_stop()
            .map_or(Ok(()), |kind| Err(kind.into()))
    }

    pub(super) fn complete(&self, job: usize, buffer: Vec<u8>, complaints: Vec<Complaint>) {
        let mut guard = self.wait_for_room(job, buffer.len());
        let queue = &mut *guard;
        queue.finished_bytes += buffer.len();
        queue.finished.insert(job, (buffer, complaints));
        while let Some((buffer, complaints)) = queue.finished.remove(&queue.turn) {
            queue.finished_bytes -= buffer.len();
            queue.turn += 1;
            if self.terminal
                || !complaints.is_empty()
                || queue.gathered.len() + buffer.len() > BUFFER_BYTES
            {
                queue.write(&buffer);
            } else {
                queue.gathered.extend_from_slice(&buffer);
            }
            if queue.reason_to_stop().is_none() {
                complaints.into_iter().for_each(|it| queue.report(it));
            }
        }
        queue.show_progress();
        if queue.waiting > 0 {
            self.turn_passed.notify_all();
        }
    }

    fn wait_for_room(&self, job: usize, bytes: usize) -> MutexGuard<'_, Queue> {
        let is_full = |queue: &mut Queue| {
            queue.turn != job
                && queue.failure.is_none()
                && queue.finished_bytes + bytes > HELD_BYTES
        };
        let mut queue = self.lock();
        queue.waiting += 1;
        let waited = self.turn_passed.wait_while(queue, is_full);
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
        queue.waiting -= 1;
        queue
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Queue {
    /// A search ends with its output. A gate goes on, and what it prints is dropped.
    fn reason_to_stop(&self) -> Option<io::ErrorKind> {
        let failure = self.failure.as_ref().map(io::Error::kind);
        failure.filter(|_| self.purpose == Purpose::Search)
    }

    fn report(&mut self, complaint: Complaint) {
        let message = match complaint {
            Complaint::Trouble(message) => {
                self.gaps.trouble = true;
                message
            }
            Complaint::Unread(message) => {
                self.gaps.unread = true;
                format!("not read: {message}")
            }
        };
        self.hide_progress();
        complain(&message);
    }

    /// Writes what was gathered, then `bytes`.
    fn write(&mut self, bytes: &[u8]) {
        if self.failure.is_none() && self.gathered.len() + bytes.len() > 0 {
            self.hide_progress();
            let mut stdout = io::stdout().lock();
            let written = (stdout.write_all(&self.gathered))
                .and_then(|()| stdout.write_all(bytes))
                .and_then(|()| stdout.flush());
            self.failure = written.err();
        }
        self.gathered.clear();
    }

    /// A crate for progress bars would have every run load the C maths library.
    fn show_progress(&mut self) {
        if self.turn < self.jobs && self.progress_due.is_some_and(|due| due <= Instant::now()) {
            let count = format!("{}/{}", self.turn, self.jobs);
            let _ = write!(io::stderr(), "\r{count}");
            self.progress_width = count.len();
            self.progress_due = Some(Instant::now() + PROGRESS_INTERVAL);
        }
    }

    fn hide_progress(&mut self) {
        let width = std::mem::take(&mut self.progress_width);
        if width > 0 {
            let _ = write!(io::stderr(), "\r{:width$}\r", "");
        }
    }
}
