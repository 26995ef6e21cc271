//! `ptxq man`

use crate::{Status, command_line};
use anyhow::Context;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Write ptxq.1, and a page for each command, to this folder
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Status> {
        let command = command_line().disable_help_subcommand(true);
        match self.dir {
            None => clap_mangen::Man::new(command).render(&mut std::io::stdout())?,
            Some(folder) => std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(command, &folder))
                .with_context(|| format!("cannot write to {folder:?}"))?,
        }
        Ok(Status::Success)
    }
}
