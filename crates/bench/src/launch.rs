//! Runs one command under limits and records what it used.
//!
//! This is a process of its own because Linux charges a child with its parent's peak memory, and
//! because limits set here reach the command without touching the benchmark.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use nix::sys::resource::{Resource, UsageWho, getrusage, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

const MAX_RSS_UNIT: f64 = if cfg!(target_os = "macos") {
    1.0
} else {
    1024.0
};

#[derive(clap::Args)]
pub struct Launch {
    #[arg(long)]
    usage_file: PathBuf,
    #[arg(long)]
    seconds: u64,
    #[arg(long)]
    address_space: Option<u64>,
    program: OsString,
    arguments: Vec<OsString>,
}

#[derive(Serialize, Deserialize)]
pub struct Usage {
    /// `None` if a signal ended the command.
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub peak_bytes: f64,
}

impl Launch {
    pub fn run(self) -> Result<()> {
        setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
        if let Some(bytes) = self.address_space {
            setrlimit(Resource::RLIMIT_AS, bytes, bytes)?;
        }
        let start = Instant::now();
        let mut child = Command::new(self.program).args(self.arguments).spawn()?;
        let pid = Pid::from_raw(child.id().try_into()?);
        let (running, ended) = mpsc::channel::<()>();
        let watchdog = std::thread::spawn(move || {
            ended.recv_timeout(Duration::from_secs(self.seconds)) == Err(RecvTimeoutError::Timeout)
                && kill(pid, Signal::SIGKILL).is_ok()
        });
        let status = child.wait()?;
        let wall_seconds = start.elapsed().as_secs_f64();
        drop(running);

        let used = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        let usage = Usage {
            exit_code: status.code(),
            timed_out: watchdog.join().unwrap_or(true),
            cpu_seconds: (used.user_time() + used.system_time()).num_microseconds() as f64 / 1e6,
            wall_seconds,
            peak_bytes: used.max_rss() as f64 * MAX_RSS_UNIT,
        };
        Ok(std::fs::write(
            self.usage_file,
            serde_json::to_vec(&usage)?,
        )?)
    }
}
