//! `ptxq lsp`

use crate::{Global, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Use standard input and output, as is always done; some clients pass this
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub fn run(self, _: &Global) -> anyhow::Result<Status> {
        crate::lsp::serve()
    }
}
