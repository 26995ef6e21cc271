//! One module a subcommand, each with its `Args` and their `run`.

mod check;
mod dump;
mod query;

use crate::{Global, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a tree-sitter query (the default command)
    Query(query::Args),
    /// Show a module's records or its syntax tree
    Dump(dump::Args),
    /// Report what ptxas would refuse
    Check(check::Args),
}

impl Command {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        match self {
            Self::Query(args) => args.run(global),
            Self::Dump(args) => args.run(global),
            Self::Check(args) => args.run(global),
        }
    }
}
