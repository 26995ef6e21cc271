//! The `ptxq` command: arguments, inputs and printing. What it knows of PTX is the library's.

mod commands;
mod findings;
mod input;
mod lsp;
mod output;
mod status;
mod usage;

use clap::{CommandFactory, Parser};
use commands::Command;
use output::ColorChoice;
use status::{Purpose, Status};
use std::ffi::OsString;
use std::num::NonZeroUsize;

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

/// Runs the command line, the program's name first, and returns the exit status. For help and for
/// wrong arguments it ends the process. The Python package calls it too.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let arguments = usage::complete(arguments);
    let cli = Cli::parse_from(arguments.unwrap_or_else(|error| error.exit()));
    let status = cli.command.run(&cli.global).unwrap_or_else(|error| {
        if output::is_closed_pipe(&error) {
            return Status::Success;
        }
        output::complain(&format!("{error:#}"));
        Status::Trouble
    });
    status as u8
}

/// The whole command line, for completions, the man page and suggestions.
fn command_line() -> clap::Command {
    Cli::command()
}

#[test]
fn the_command_line_is_consistent() {
    command_line().debug_assert();
}
