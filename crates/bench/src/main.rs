//! Measures `ptxq` and its library beside their peers, and prints the figures as Markdown.

mod generate;
mod job;
mod launch;
mod lsp;
mod measure;
mod report;
mod sections;
mod setup;
mod work;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};

use report::Report;
use sections::Section;
use setup::Setup;

/// Measures ptxq and its library beside their peers, and prints the figures as Markdown.
///
/// Programs are looked for beside this one, then on PATH, then in the CUDA folder. What needs a
/// missing one is reported as skipped. A missed target does not change the exit status.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Arguments {
    /// The folder with cub.ptx, debug.ptx, tables.ptx, triton.ptx and small.ptx
    #[arg(required = true)]
    inputs: Option<PathBuf>,

    #[command(flatten)]
    options: Options,

    #[command(subcommand)]
    helper: Option<Helper>,
}

#[derive(clap::Args)]
struct Options {
    /// Run only these sections
    #[arg(long, value_delimiter = ',', value_name = "SECTION")]
    only: Vec<Section>,

    /// A folder of real .ptx files that nothing was tuned to; each subfolder is also timed whole
    #[arg(long, value_name = "FOLDER")]
    untuned: Option<PathBuf>,

    /// Another parser to measure; the words of COMMAND are split at spaces
    ///
    /// It gets a PTX file as its last argument and exits with 0 unless it rejects the file. To be
    /// compared in process too, it does its work PTX_BENCH_REPEAT times, and after each prints a
    /// line such as `cpu_seconds=0.0412 count=318004`; the count of instructions is optional.
    #[arg(long, value_name = "NAME=COMMAND")]
    peer: Vec<String>,

    /// The folder that holds bin/ptxas, bin/cuobjdump and lib/libcurand.so.*
    #[arg(long, env = "PTX_CUDA", value_name = "FOLDER")]
    cuda: Option<PathBuf>,

    /// CUTLASS's include folder, such as cutlass_library/source/include of PyPI's nvidia-cutlass
    #[arg(long, value_name = "FOLDER")]
    cutlass: Option<PathBuf>,

    /// The ptxq to measure
    #[arg(long, value_name = "PATH")]
    ptxq: Option<PathBuf>,

    /// How many times each command runs; a slow one stops repeating after five seconds
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

/// The benchmark starts itself for these, to have each measured in a process of its own.
#[derive(Subcommand)]
enum Helper {
    #[command(hide = true)]
    Launch(launch::Launch),
    #[command(hide = true)]
    Work { work: work::Work, file: PathBuf },
}

fn main() -> Result<()> {
    let Arguments {
        inputs,
        options,
        helper,
    } = Arguments::parse();
    match helper {
        Some(Helper::Launch(launch)) => launch.run(),
        Some(Helper::Work { work, file }) => work.run(&file),
        None => benchmark(inputs.unwrap_or_default(), &options),
    }
}

fn benchmark(inputs: PathBuf, options: &Options) -> Result<()> {
    let setup = Setup::new(inputs, options)?;
    let mut report = Report::start(setup.rounds);
    let sections = if options.only.is_empty() {
        Section::value_variants()
    } else {
        &options.only
    };
    for section in sections {
        section.run(&setup, &mut report)?;
    }
    report.finish();
    Ok(())
}
