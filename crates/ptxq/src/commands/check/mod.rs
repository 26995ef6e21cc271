//! `ptxq check`

mod requires;

use crate::findings::{FindingPrinter, FormatArgs};
use crate::input::{Inputs, SourceUse};
use crate::{Global, Purpose, Status};
use ptx_tree::Parser;
use ptx_tree::check::{self, Options, Release};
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
    /// Judge as this release of CUDA would, such as 12.2
    #[arg(long, value_name = "RELEASE")]
    cuda: Option<Release>,
    /// Judge as ptxas does without -c: no other module can define an .extern name
    #[arg(long)]
    whole_program: bool,
    /// Print the lowest version, targets and CUDA release that each module needs, and why
    #[arg(long, conflicts_with_all = ["target", "ptx_version", "cuda", "whole_program", "format"])]
    requires: bool,
    #[command(flatten)]
    format: FormatArgs,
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
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        self.inputs.source_use = SourceUse::Statements;
        let printer = FindingPrinter::new(&self.format);
        let run =
            self.inputs
                .for_each_as(Purpose::Gate, global, Parser::new, |parser, input, out| {
                    let options = Options {
                        target: self.target,
                        version: self.ptx_version,
                        release: self.cuda,
                        whole_program: self.whole_program,
                        byte_order_mark: input.source.byte_order_mark,
                    };
                    if let Some(host) = input.host {
                        let (needs, findings) = match self.requires {
                            true => check::inline::requirements(&host.assembly, parser),
                            false => (
                                Vec::new(),
                                check::inline::check(&host.assembly, &options, parser),
                            ),
                        };
                        let has_targets =
                            requires::print_statements(&needs, self.format.is_json(), input, out)?;
                        return Ok(printer.print(&findings, input, out)? && has_targets);
                    }
                    let module = parser.parse(input.text());
                    let findings = match self.requires.then(|| check::requirements(&module)) {
                        None => check::check(&module, &options),
                        Some(Err(errors)) => errors,
                        Some(Ok(needs)) => {
                            requires::print(&needs, self.format.is_json(), input, out)?;
                            return Ok(needs.requirement.targets().next().is_some());
                        }
                    };
                    Ok(printer.print(&findings, input, out)?)
                })?;
        Ok(printer.finish(&run, global)?)
    }
}
