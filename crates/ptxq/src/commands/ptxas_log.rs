//! `--ptxas-log`

use anyhow::Context;
use ptx_tree::Source;
use ptx_tree::stats::PtxasLog;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct LogArgs {
    /// The saved output of `ptxas -v` or `nvcc -Xptxas -v`, for true registers and spills
    #[arg(long, value_name = "FILE")]
    ptxas_log: Option<PathBuf>,
}

impl LogArgs {
    pub fn read(&self) -> anyhow::Result<Option<PtxasLog>> {
        let read = |path: &PathBuf| {
            let parse = || anyhow::Ok(Source::decode(&std::fs::read(path)?).text.parse()?);
            parse().with_context(|| path.display().to_string())
        };
        self.ptxas_log.as_ref().map(read).transpose()
    }
}
