//! A command to be measured, and one run of it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use ptx_bench::Lap;

use crate::launch::Usage;
use crate::measure::{Outcome, Sample};

/// An in-process run does its work until about this much text has gone by.
const BYTES_PER_RUN: u64 = 3_000_000;
const MAX_LAPS: u64 = 50;

#[derive(Clone)]
pub struct Job {
    pub name: String,
    /// The program and its arguments, or why it cannot run here.
    words: Result<Vec<OsString>, String>,
    exit_codes: &'static [i32],
    laps: Option<u64>,
    stdin: Option<PathBuf>,
    seconds: u64,
    address_space: Option<u64>,
}

impl Job {
    pub fn new(name: &str, program: Result<PathBuf, String>) -> Self {
        Self {
            name: name.into(),
            words: program.map(|program| vec![program.into()]),
            exit_codes: &[0],
            laps: None,
            stdin: None,
            seconds: 120,
            address_space: None,
        }
    }

    pub fn named(self, name: &str) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        if let Ok(words) = &mut self.words {
            words.extend(
                arguments
                    .into_iter()
                    .map(|argument| argument.as_ref().into()),
            );
        }
        self
    }

    /// The exit codes that mean that the command did its job.
    pub fn exits_with(self, exit_codes: &'static [i32]) -> Self {
        Self { exit_codes, ..self }
    }

    pub fn reading(self, stdin: &Path) -> Self {
        Self {
            stdin: Some(stdin.into()),
            ..self
        }
    }

    pub fn capped(self, seconds: u64, address_space: u64) -> Self {
        Self {
            seconds,
            address_space: Some(address_space),
            ..self
        }
    }

    /// Runs on `file`, and takes the CPU time that the command reports by the protocol.
    pub fn in_process(self, file: &Path) -> Self {
        let size = file.metadata().map_or(1, |file| file.len().max(1));
        Self {
            laps: Some((BYTES_PER_RUN / size).clamp(1, MAX_LAPS)),
            ..self.arg(file)
        }
    }

    pub fn words(&self) -> Result<&[OsString], &str> {
        self.words.as_deref().map_err(String::as_str)
    }

    pub fn run(&self) -> Result<Outcome> {
        let words = match self.words() {
            Ok(words) => words,
            Err(reason) => return Ok(Outcome::Skipped(reason.into())),
        };
        let usage_file = tempfile::NamedTempFile::new()?;
        let mut launcher = Command::new(std::env::current_exe()?);
        launcher
            .arg("launch")
            .arg("--usage-file")
            .arg(usage_file.path());
        launcher.arg(format!("--seconds={}", self.seconds));
        launcher.args(
            self.address_space
                .map(|bytes| format!("--address-space={bytes}")),
        );
        launcher.arg("--").args(words).stderr(Stdio::null());
        match self.laps {
            Some(laps) => launcher.env(ptx_bench::REPEAT, laps.to_string()),
            None => launcher.env_remove(ptx_bench::REPEAT).stdout(Stdio::null()),
        };
        if let Some(stdin) = &self.stdin {
            launcher.stdin(File::open(stdin)?);
        }
        let output = launcher.output()?;
        ensure!(
            output.status.success(),
            "cannot start {}",
            words[0].display()
        );
        let usage = serde_json::from_slice(&std::fs::read(usage_file.path())?)?;
        Ok(self.judge(&usage, &String::from_utf8_lossy(&output.stdout)))
    }

    fn judge(&self, usage: &Usage, stdout: &str) -> Outcome {
        const PANIC: i32 = 101;
        let whole = Sample {
            cpu: usage.cpu_seconds,
            wall: usage.wall_seconds,
            peak: usage.peak_bytes,
            count: None,
        };
        match usage.exit_code {
            _ if usage.timed_out => Outcome::Failed(format!("over {} s", self.seconds)),
            None | Some(PANIC) => Outcome::Failed("crashes".into()),
            Some(code) if !self.exit_codes.contains(&code) => Outcome::Failed("rejects".into()),
            Some(_) if self.laps.is_none() => Outcome::Measured(whole),
            Some(_) => {
                let laps = stdout.lines().filter_map(Lap::parse);
                let laps = laps.map(|lap| Sample {
                    cpu: lap.cpu_seconds,
                    count: lap.count,
                    ..whole
                });
                Sample::median(&laps.collect::<Vec<_>>()).map_or(
                    Outcome::Skipped("reports no time".into()),
                    Outcome::Measured,
                )
            }
        }
    }
}
