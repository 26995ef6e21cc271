//! Runs jobs on several threads, as if one after the other.

use super::thread_count;
use crate::output::{Output, Printer};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// As the main thread's, so that deep nesting fares the same on every thread.
pub const STACK_BYTES: usize = 8 << 20;

type Work<'a, S, J, T> = dyn Fn(&mut S, &J, &mut Output<'_>) -> Vec<T> + Sync + 'a;

/// The results of all jobs in order. It stops early if the output closes.
pub fn run<S, J: Sync, T: Send>(
    jobs: &[J],
    threads: Option<NonZeroUsize>,
    printer: &Printer,
    state: &(dyn Fn() -> S + Sync),
    work: &Work<'_, S, J, T>,
) -> Vec<T> {
    printer.expect(jobs.len());
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut state = state();
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(job) = jobs.get(index).filter(|_| printer.is_open()) else {
                return results;
            };
            results.push((index, work(&mut state, job, &mut printer.output(index))));
        }
    };
    let helpers = if jobs.len() > 1 {
        thread_count(threads).min(jobs.len()) - 1
    } else {
        0
    };
    let mut results = std::thread::scope(|scope| {
        let spawn = |_| {
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, worker)
                .ok()
        };
        let helpers: Vec<_> = (0..helpers).filter_map(spawn).collect();
        let mut results = worker();
        for helper in helpers {
            results.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results
        .into_iter()
        .flat_map(|(_, results)| results)
        .collect()
}
