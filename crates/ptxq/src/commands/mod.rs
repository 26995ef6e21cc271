//! One module a subcommand, each with its `Args` and their `run`.

mod cat;
mod cfg;
mod check;
mod completions;
mod diff;
mod dump;
mod explain;
mod extract;
mod find;
mod fmt;
mod lint;
mod ls;
mod lsp;
mod man;
mod one_function;
mod ptxas_log;
mod query;
mod rewrite;
mod selection;
mod stats;
mod tags;
mod trace;

use crate::{Global, Status};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run a tree-sitter query (the default command)
    Query(query::Args),
    /// Find instructions by opcode, modifiers and what they do
    Find(find::Args),
    /// List kernels, functions and variables, with their signatures
    Ls(ls::Args),
    /// Count each function's instructions, memory accesses and declared storage
    Stats(stats::Args),
    /// Print a function's control-flow graph as Graphviz DOT
    Cfg(cfg::Args),
    /// Show a module's records or its syntax tree
    Dump(dump::Args),
    /// Lay modules out in the canonical style
    Fmt(fmt::Args),
    /// Print a module that holds just one kernel and what it needs
    Extract(extract::Args),
    /// Show what has changed, apart from comments, debug lines and register numbers
    Diff(diff::Args),
    /// Report what ptxas would refuse
    Check(check::Args),
    /// Say why a kernel is slow or wrong, on its source line
    Lint(lint::Args),
    /// Show where an instruction's operands come from, or where its results go
    Trace(trace::Args),
    /// Say what an instruction does, and what it needs
    Explain(explain::Args),
    /// Print PTX with syntax highlighting
    Cat(cat::Args),
    /// List definitions and calls, as a ctags file or JSON
    Tags(tags::Args),
    /// Serve an editor over the Language Server Protocol
    Lsp(lsp::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the manual page, or write one for every command
    Man(man::Args),
}

impl Command {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        match self {
            Self::Query(args) => args.run(global),
            Self::Find(args) => args.run(global),
            Self::Ls(args) => args.run(global),
            Self::Stats(args) => args.run(global),
            Self::Cfg(args) => args.run(global),
            Self::Dump(args) => args.run(global),
            Self::Fmt(args) => args.run(global),
            Self::Diff(args) => args.run(global),
            Self::Extract(args) => args.run(global),
            Self::Explain(args) => args.run(global),
            Self::Check(args) => args.run(global),
            Self::Trace(args) => args.run(global),
            Self::Lint(args) => args.run(global),
            Self::Cat(args) => args.run(global),
            Self::Tags(args) => args.run(global),
            Self::Lsp(args) => args.run(global),
            Self::Completions(args) => args.run(),
            Self::Man(args) => args.run(),
        }
    }
}

/// `text` with each run of white space as one blank.
fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
