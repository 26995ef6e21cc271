//! The protocol by which a command reports its own time, free of start-up and reading.
//!
//! The command gets a PTX file as its last argument. It reads the file, then does its work as
//! many times as the variable `PTX_BENCH_REPEAT` says (once if unset), starting afresh and freeing
//! everything each time. After each it prints a line such as
//!
//! ```text
//! cpu_seconds=0.0412 count=318004
//! ```
//!
//! where `count`, which is optional, is how many instructions or matches it saw. Other lines are
//! ignored. An exit status other than 0 means that the command rejects the file.

use std::time::Duration;

use anyhow::Result;
use nix::time::ClockId;

/// The environment variable that holds the number of repeats.
pub const REPEAT: &str = "PTX_BENCH_REPEAT";

/// One line of the protocol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lap {
    /// User and system time, on all threads.
    pub cpu_seconds: f64,
    /// How many instructions or matches the work saw.
    pub count: Option<u64>,
}

impl Lap {
    /// Reads a line of a command's output.
    pub fn parse(line: &str) -> Option<Self> {
        let value = |key| {
            line.split_whitespace()
                .find_map(|word| word.strip_prefix(key))
        };
        let cpu_seconds = value("cpu_seconds=")?.parse().ok()?;
        Some(Self {
            cpu_seconds,
            count: value("count=").and_then(|count| count.parse().ok()),
        })
    }
}

/// Repeats, times and reports `work`, which returns its count.
pub fn report(mut work: impl FnMut() -> Result<usize>) -> Result<()> {
    let repeats = std::env::var(REPEAT).map_or(Ok(1), |repeats| repeats.parse::<usize>())?;
    for _ in 0..repeats {
        let start = cpu_time()?;
        let count = work()?;
        println!(
            "cpu_seconds={} count={count}",
            (cpu_time()? - start).as_secs_f64()
        );
    }
    Ok(())
}

/// The CPU time that this process has used.
pub fn cpu_time() -> Result<Duration> {
    Ok(ClockId::CLOCK_PROCESS_CPUTIME_ID.now()?.into())
}
