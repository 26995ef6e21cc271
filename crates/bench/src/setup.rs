//! The programs and inputs that this run has to hand.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use tempfile::TempDir;

use crate::Options;
use crate::job::Job;
use crate::measure::{self, Run};
use crate::work::Work;

pub struct Setup {
    pub rounds: u32,
    /// A folder of real inputs that nothing was tuned to.
    pub untuned: Option<PathBuf>,
    pub curand: Option<PathBuf>,
    pub cutlass: Option<PathBuf>,
    inputs: PathBuf,
    scratch: TempDir,
    search_path: Vec<PathBuf>,
    ptxq: Result<PathBuf, String>,
    ptxq_help: String,
    given_peers: Vec<Job>,
}

impl Setup {
    pub fn new(inputs: PathBuf, options: &Options) -> Result<Self> {
        ensure!(
            inputs.join("cub.ptx").is_file(),
            "{} holds no cub.ptx",
            inputs.display()
        );
        let mut search_path = vec![std::env::current_exe()?.with_file_name("")];
        search_path.extend(std::env::split_paths(
            &std::env::var_os("PATH").unwrap_or_default(),
        ));
        search_path.extend(options.cuda.iter().map(|cuda| cuda.join("bin")));

        let ptxq = find(
            &search_path,
            options.ptxq.as_deref().unwrap_or("ptxq".as_ref()),
        );
        let help = ptxq
            .iter()
            .find_map(|ptxq| Command::new(ptxq).arg("--help").output().ok());
        let folders = options
            .cuda
            .iter()
            .flat_map(|cuda| [cuda.join("lib"), cuda.join("lib64")]);
        let mut libraries = folders.flat_map(|folder| files_in(&folder).unwrap_or_default());
        let given_peers = options.peer.iter().map(|peer| {
            let (name, command) = peer.split_once('=').context("a peer is NAME=COMMAND")?;
            let mut words = command.split_whitespace();
            let program = words.next().context("a peer's command is empty")?;
            Ok(Job::new(name, find(&search_path, program.as_ref())).args(words))
        });
        Ok(Self {
            rounds: options.rounds,
            untuned: options.untuned.clone(),
            curand: libraries.find(|file| file_name(file).starts_with("libcurand.so")),
            cutlass: options.cutlass.clone(),
            inputs,
            scratch: tempfile::tempdir()?,
            given_peers: given_peers.collect::<Result<_>>()?,
            search_path,
            ptxq,
            ptxq_help: String::from_utf8(help.map(|help| help.stdout).unwrap_or_default())?,
        })
    }

    pub fn input(&self, name: &str) -> PathBuf {
        self.inputs.join(name)
    }

    pub fn cub_text(&self) -> Result<String> {
        Ok(fs::read_to_string(self.input("cub.ptx"))?)
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Writes a file that lasts as long as the run.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.scratch(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(&path, contents)?;
        Ok(path)
    }

    pub fn measure(&self, jobs: &[Job]) -> Result<Vec<Run>> {
        measure::interleave(jobs, self.rounds)
    }

    pub fn tool(&self, name: &str) -> Job {
        Job::new(name, find(&self.search_path, name.as_ref()))
    }

    /// `ptxq` with these words, the first of which is a subcommand.
    pub fn ptxq(&self, words: &[&str]) -> Job {
        let listed = |line: &str| line.split_whitespace().next() == Some(words[0]);
        let program = self.ptxq.clone().and_then(|ptxq| {
            let known = self.ptxq_help.lines().any(listed);
            known
                .then_some(ptxq)
                .ok_or_else(|| format!("no `ptxq {}`", words[0]))
        });
        let quoted = words.iter().map(|&word| {
            if word.contains([' ', '*']) {
                format!("'{word}'")
            } else {
                word.into()
            }
        });
        let name = format!("`ptxq {}`", quoted.collect::<Vec<_>>().join(" "));
        // Status 1 is an answer too: no match, a finding or a difference.
        Job::new(&name, program).args(words).exits_with(&[0, 1])
    }

    /// The library at one piece of work.
    pub fn work(&self, work: Work) -> Job {
        let name = work
            .to_possible_value()
            .map(|value| value.get_name().to_owned());
        let name = name.unwrap_or_default();
        let this = std::env::current_exe().map_err(|error| error.to_string());
        Job::new(&name, this).args(["work", &name])
    }

    /// Every peer as a whole command, the `ptxlint` program first.
    pub fn peers(&self) -> Vec<Job> {
        let mut peers = self.library_peers();
        peers[0] = self.tool("ptxlint");
        peers
    }

    /// Every peer as a parser alone: ptxlint without its lints, ptx-syntax, then the others.
    pub fn library_peers(&self) -> Vec<Job> {
        let crates = ["ptxlint", "ptx-syntax", "singe-ptx"];
        let crates = crates.map(|name| self.tool("ptx-bench-peers").named(name).arg(name));
        [&crates, &self.given_peers[..]].concat()
    }
}

fn find(search_path: &[PathBuf], program: &Path) -> Result<PathBuf, String> {
    let is_path = program.components().count() > 1;
    let mut candidates = search_path.iter().map(|folder| folder.join(program));
    let found = if is_path {
        Some(program.into())
    } else {
        candidates.find(|path| path.is_file())
    };
    found
        .filter(|path| path.is_file())
        .ok_or_else(|| format!("no {}", program.display()))
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut files = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

pub fn file_size(path: &Path) -> Result<f64> {
    Ok(path
        .metadata()
        .with_context(|| path.display().to_string())?
        .len() as f64)
}
