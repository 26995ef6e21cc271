//! Runs jobs on several threads, as if one after the other.

use crate::output::{Output, Printer};
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// As the main thread's, so that deep nesting fares the same on every thread.
pub const STACK_BYTES: usize = 8 << 20;

type Work<'a, S, J, T> = dyn Fn(&mut S, &J, &mut Output<'_>) -> Vec<T> + Sync + 'a;

/// Each thread must learn the shapes anew, which only pays for this much input or time.
const HEAVY_BYTES: u64 = 2 << 20;
const TIME_ALONE: Duration = Duration::from_millis(20);
/// How many of the jobs are sized up before the first starts.
const SIZED_JOBS: usize = 8;

/// The results of all jobs in order. It stops early if the output closes.
pub fn run<S, J: Sync, T: Send>(
    jobs: &[J],
    size: impl Fn(&J) -> u64,
    threads: Option<NonZeroUsize>,
    printer: &Printer,
    state: &(dyn Fn() -> S + Sync),
    work: &Work<'_, S, J, T>,
) -> Vec<T> {
    printer.expect(jobs.len());
    let next = AtomicUsize::new(0);
    let worker = |before_job: &mut dyn FnMut()| {
        // The process is about to end, so freeing the caches would be wasted.
        let mut state = ManuallyDrop::new(state());
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(job) = jobs.get(index).filter(|_| printer.is_open()) else {
                return results;
            };
            before_job();
            results.push((index, work(&mut state, job, &mut printer.output(index))));
        }
    };
    let first_bytes = || jobs.iter().take(SIZED_JOBS).map(size).sum::<u64>();
    let is_heavy = jobs.len() > 1 && (threads.is_some() || first_bytes() >= HEAVY_BYTES);
    let started = Instant::now();
    let mut results = std::thread::scope(|scope| {
        let spawn = |_| {
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || worker(&mut || {})).ok()
        };
        let mut helpers = None;
        let mut results = worker(&mut || {
            if helpers.is_none() && (is_heavy || started.elapsed() > TIME_ALONE) {
                let count = thread_count(threads).min(jobs.len()) - 1;
                helpers = Some(Vec::from_iter((0..count).filter_map(spawn)));
            }
        });
        for helper in helpers.into_iter().flatten() {
            let joined = helper.join();
            results.extend(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results
        .into_iter()
        .flat_map(|(_, results)| results)
        .collect()
}

fn thread_count(wanted: Option<NonZeroUsize>) -> usize {
    wanted
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get)
}
