//! `ptxq completions`

use crate::{Status, command_line};
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Status> {
        // The generator panics if a write fails, as it does on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command_line(), "ptxq", &mut script);
        std::io::stdout().write_all(&script)?;
        Ok(Status::Success)
    }
}
