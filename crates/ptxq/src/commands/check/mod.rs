//! `ptxq check`

mod excerpt;
mod listing;
mod requires;

use crate::input::Inputs;
use crate::{Global, Status};
use ptx_tree::Parser;
use ptx_tree::check::{self, Options, Severity};
use ptx_tree::isa::{Target, Version};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Judge by this target, such as sm_80, in place of each module's own
    #[arg(long, value_name = "TARGET")]
    target: Option<Target>,
    /// Judge by this version, such as 7.8, in place of each module's own
    #[arg(long, value_name = "VERSION", value_parser = existing_version)]
    ptx_version: Option<Version>,
    /// Print the lowest version and targets that each module needs, and why
    #[arg(long, conflicts_with_all = ["target", "ptx_version"])]
    requires: bool,
    /// One line a finding, as path:line:column: error[code]: message
    #[arg(long, conflicts_with = "json")]
    short: bool,
    /// One JSON object a finding
    #[arg(long)]
    json: bool,
}

fn existing_version(text: &str) -> anyhow::Result<Version> {
    let version: Version = text.parse()?;
    anyhow::ensure!(
        version.exists() || version > Version::LATEST,
        "there is no such PTX version"
    );
    Ok(version)
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = parser.parse(input.text());
                let options = Options {
                    target: self.target,
                    version: self.ptx_version,
                    byte_order_mark: input.source.byte_order_mark,
                };
                let findings = match self.requires.then(|| check::requirements(&module)) {
                    None => check::check(&module, &options),
                    Some(Err(errors)) => errors,
                    Some(Ok(needs)) => {
                        requires::print(&needs, self.json, input, out)?;
                        return Ok(needs.requirement.targets().next().is_some());
                    }
                };
                match (self.json, self.short) {
                    (true, _) => listing::print_json(&findings, input, out)?,
                    (_, true) => listing::print_lines(&findings, input, out)?,
                    _ => excerpt::print(&findings, input, out)?,
                }
                Ok(findings
                    .iter()
                    .all(|finding| finding.severity != Severity::Error))
            })?;
        Ok(run.status(|clean| !clean.contains(&false)))
    }
}
