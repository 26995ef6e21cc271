//! `ptxq lsp`

use crate::{Global, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Use standard input and output, as is always done; some clients pass this
    #[arg(long)]
    stdio: bool,
    /// Stop when this process, the editor's, has ended
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process: Option<u32>,
}

impl Args {
    pub fn run(self, _: &Global) -> anyhow::Result<Status> {
        crate::lsp::serve(self.client_process)
    }
}
