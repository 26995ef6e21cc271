//! The `ptxq` command: arguments, inputs and printing. What it knows of PTX is the library's.

mod commands;
mod findings;
mod input;
mod lsp;
mod output;
mod status;

use clap::{CommandFactory, Parser};
use commands::Command;
use output::ColorChoice;
use status::{Purpose, Status};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;

/// Query, check, format and compare NVIDIA PTX.
///
/// Without a command, the arguments are those of `query`: ptxq '(instruction) @i' file.ptx
///
/// Exit status: 0 matched, clean or equal; 1 no match, findings or a difference; 2 trouble.
#[derive(Parser)]
#[command(
    name = "ptxq",
    version,
    override_usage = "ptxq QUERY [PATH]...\n       ptxq COMMAND [ARGS]..."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

/// The options that every command takes.
#[derive(clap::Args)]
struct Global {
    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// How many threads to use [default: one a core]
    #[arg(short = 'j', long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

fn main() -> ExitCode {
    let cli = Cli::parse_from(with_default_command(std::env::args_os().collect()));
    let status = cli.command.run(&cli.global).unwrap_or_else(|error| {
        if output::is_closed_pipe(&error) {
            return Status::Success;
        }
        output::complain(&format!("{error:#}"));
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

/// Inserts `query` unless the first word after the global options is a command or asks for help.
fn with_default_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let mut words = arguments.iter().skip(1).map(|word| word.to_string_lossy());
    let is_query = loop {
        match words.next().as_deref() {
            None | Some("help" | "-h" | "--help" | "-V" | "--version") => break false,
            Some("--color" | "--threads" | "-j") => drop(words.next()),
            Some(word)
                if ["--color=", "--threads=", "-j"]
                    .iter()
                    .any(|flag| word.starts_with(flag)) => {}
            Some(word) => break !<Command as clap::Subcommand>::has_subcommand(word),
        }
    };
    if is_query {
        arguments.insert(1, "query".into());
    }
    arguments
}

/// The whole command line, for completions, the man page and suggestions.
fn command_line() -> clap::Command {
    Cli::command()
}

#[test]
fn the_command_line_is_consistent() {
    command_line().debug_assert();
}
