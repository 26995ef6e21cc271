//! Puts the output of jobs in order, and shows progress.

use super::{BUFFER_BYTES, Output, complain};
use crate::Global;
use indicatif::ProgressBar;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A job waits for its turn rather than hold back more than this.
const HELD_BYTES: usize = 16 << 20;
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

pub struct Printer {
    pub(super) color: bool,
    pub(super) terminal: bool,
    queue: Mutex<Queue>,
    turn_passed: Condvar,
}

struct Queue {
    /// The job that may print.
    turn: usize,
    jobs: usize,
    finished: BTreeMap<usize, (Vec<u8>, Vec<String>)>,
    finished_bytes: usize,
    /// The output of small jobs, gathered to save system calls.
    gathered: Vec<u8>,
    had_trouble: bool,
    failure: Option<io::Error>,
    /// When a progress bar is due, if there is a terminal to show it on.
    progress_from: Option<Instant>,
    progress: Option<ProgressBar>,
}

impl Printer {
    pub fn new(global: &Global) -> Self {
        let queue = Queue {
            turn: 0,
            jobs: 0,
            finished: BTreeMap::new(),
            finished_bytes: 0,
            gathered: Vec::new(),
            had_trouble: false,
            failure: None,
            progress_from: io::stderr()
                .is_terminal()
                .then(|| Instant::now() + PROGRESS_DELAY),
            progress: None,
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
        let printer = Self::new(global);
        let result = write(&mut printer.output(0));
        printer.finish().and(result)
    }

    /// Sets the length of the progress bar.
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

    pub fn is_open(&self) -> bool {
        self.lock().failure.is_none()
    }

    /// Whether any job had trouble.
    pub fn finish(self) -> io::Result<bool> {
        let mut queue = self.lock();
        queue.progress.take().inspect(ProgressBar::finish_and_clear);
        queue.write(&[]);
        queue.failure.take().map_or(Ok(queue.had_trouble), Err)
    }

    /// Prints and empties `buffer` if it is this job's turn.
    pub(super) fn offer(&self, job: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        let mut queue = self.wait_for_room(job, buffer.len());
        if queue.turn == job {
            queue.write(buffer);
            buffer.clear();
        }
        queue
            .failure
            .as_ref()
            .map_or(Ok(()), |failure| Err(failure.kind().into()))
    }

    pub(super) fn complete(&self, job: usize, buffer: Vec<u8>, complaints: Vec<String>) {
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
            if queue.failure.is_none() {
                queue.had_trouble |= !complaints.is_empty();
                complaints
                    .iter()
                    .for_each(|message| queue.without_progress(|| complain(message)));
            }
        }
        queue.show_progress();
        self.turn_passed.notify_all();
    }

    fn wait_for_room(&self, job: usize, bytes: usize) -> MutexGuard<'_, Queue> {
        let is_full = |queue: &mut Queue| {
            queue.turn != job
                && queue.failure.is_none()
                && queue.finished_bytes + bytes > HELD_BYTES
        };
        self.turn_passed
            .wait_while(self.lock(), is_full)
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Queue {
    /// Writes what was gathered, then `bytes`.
    fn write(&mut self, bytes: &[u8]) {
        if self.failure.is_none() && self.gathered.len() + bytes.len() > 0 {
            let written = self.without_progress(|| {
                let mut stdout = io::stdout().lock();
                stdout.write_all(&self.gathered)?;
                stdout.write_all(bytes)?;
                stdout.flush()
            });
            self.failure = written.err();
        }
        self.gathered.clear();
    }

    fn without_progress<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.progress {
            Some(progress) => progress.suspend(print),
            None => print(),
        }
    }

    fn show_progress(&mut self) {
        if self.turn < self.jobs && self.progress_from.is_some_and(|due| due <= Instant::now()) {
            let progress = self
                .progress
                .get_or_insert_with(|| ProgressBar::new(self.jobs as u64));
            progress.set_position(self.turn as u64);
        }
    }
}
