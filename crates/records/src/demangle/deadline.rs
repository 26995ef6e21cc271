//! A time limit for the C++ demangler, which backtracks exponentially on some malformed names
//! and cannot be interrupted.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

/// The milliseconds that this process may still lose to slow failures. Real names take microseconds.
static PATIENCE: AtomicU64 = AtomicU64::new(2000);
const SLOW: Duration = Duration::from_millis(20);
const STACK_BYTES: usize = 16 << 20;

type Job = Box<dyn FnOnce() + Send>;

thread_local! {
    static WORKER: Cell<Option<Sender<Job>>> = const { Cell::new(None) };
}

/// Runs `work` on another thread. One that overruns is abandoned and uses up the patience, so
/// that no more are started.
pub(super) fn run(work: impl FnOnce() -> Option<String> + Send + 'static) -> Option<String> {
    let patience = Some(PATIENCE.load(Relaxed)).filter(|&left| left > 0)?;
    let worker = WORKER.take().or_else(start_worker)?;
    let (sender, receiver) = mpsc::sync_channel(1);
    let start = Instant::now();
    worker
        .send(Box::new(move || drop(sender.send(work()))))
        .ok()?;
    let answer = receiver.recv_timeout(Duration::from_millis(patience));
    WORKER.set(answer.is_ok().then_some(worker));
    let answer = answer.ok().flatten();
    if answer.is_none() && start.elapsed() > SLOW {
        PATIENCE.fetch_min(
            patience.saturating_sub(start.elapsed().as_millis() as u64),
            Relaxed,
        );
    }
    answer
}

/// It ends with the thread that started it.
fn start_worker() -> Option<Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread
        .spawn(move || jobs.iter().for_each(|job| job()))
        .ok()?;
    Some(sender)
}
