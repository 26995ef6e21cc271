//! The benchmark's sections. Each prints its tables and judges its targets.

mod analysis;
mod commands;
mod curand;
mod editor;
mod features;
mod hostile;
mod inline;
mod library;
mod ordinary;
mod python;
mod queries;
mod scale;
mod unusual;

use anyhow::Result;

use crate::job::Job;
use crate::report::{MEGABYTE, Report};
use crate::setup::Setup;
use crate::work::{PATTERN, QUERY};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Section {
    /// Whole commands on cub.ptx beside the peers, and start-up time
    Headline,
    /// Every command, with text and JSON output
    Commands,
    /// The library beside the peers, in process
    Library,
    /// The files and folders under --untuned, beside ptxlint
    Untuned,
    /// Printing JSON against counting
    Json,
    /// Queries that span statements, beside `tree-sitter query`
    Spanning,
    /// `check` beside ptxas
    Check,
    /// `lint` beside ptxlint
    Lint,
    /// `check` on the inline assembly of --cutlass, beside nvcc
    Inline,
    /// The Python package beside the command and `re`
    Python,
    /// `diff` beside `stats`
    Diff,
    /// cuRAND as a library and as a folder of modules
    Curand,
    /// Threads and memory over a folder
    Folder,
    /// Each feature on small and large input, and at ten times the size
    Features,
    /// A module of one gigabyte
    Gigabyte,
    /// A giant kernel, many small files, a syntax error, text that repeats nothing
    Unusual,
    /// Incremental parsing and the language server
    Editor,
    /// Bad input under caps of time and memory
    Hostile,
}

impl Section {
    pub fn run(self, setup: &Setup, report: &mut Report) -> Result<()> {
        let section = match self {
            Self::Headline => commands::headline,
            Self::Commands => commands::every_command,
            Self::Library => library::in_process,
            Self::Untuned => ordinary::untuned,
            Self::Json => queries::json,
            Self::Spanning => queries::spanning,
            Self::Check => commands::check,
            Self::Lint => analysis::lint,
            Self::Inline => inline::cutlass,
            Self::Python => python::package,
            Self::Diff => commands::diff,
            Self::Curand => curand::library_and_modules,
            Self::Folder => scale::folder,
            Self::Features => features::small_to_large,
            Self::Gigabyte => scale::gigabyte,
            Self::Unusual => unusual::synthetic,
            Self::Editor => editor::responsiveness,
            Self::Hostile => hostile::under_caps,
        };
        section(setup, report)
    }
}

/// Our commands should be this many times as fast as the fastest peer.
const LEAD: f64 = 2.0;

fn memory_allowance(input_size: f64) -> f64 {
    4.0 * input_size + 16.0 * MEGABYTE
}

/// The three commands that are held against the peers everywhere; each still needs its path.
fn daily_commands(setup: &Setup) -> [Job; 3] {
    [
        setup.ptxq(&["query", QUERY, "-c"]),
        setup.ptxq(&["find", PATTERN]),
        setup.ptxq(&["stats"]),
    ]
}

/// Every command that reads a file, given the name of a kernel in it.
fn reading_commands(setup: &Setup, kernel: &str) -> Vec<Job> {
    let with_json: [&[&str]; 7] = [
        &["query", QUERY],
        &["find", "*"],
        &["ls"],
        &["stats"],
        &["dump"],
        &["check"],
        &["tags"],
    ];
    let mut jobs = Vec::new();
    for words in with_json {
        jobs.extend([
            setup.ptxq(words),
            setup.ptxq(&[words, &["--json"]].concat()),
        ]);
    }
    jobs.extend([setup.ptxq(&["fmt"]), setup.ptxq(&["cat", "--color=always"])]);
    jobs.extend(["extract", "cfg"].map(|command| setup.ptxq(&[command]).arg(kernel)));
    jobs
}
