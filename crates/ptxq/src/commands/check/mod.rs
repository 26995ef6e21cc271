//! `ptxq check`

mod requires;

use crate::findings::{FindingPrinter, FormatArgs, Judged, PolicyArgs};
use crate::input::{Input, Inputs, SourceUse};
use crate::output::Output;
use crate::{Global, Purpose, Status};
use ptx_tree::Parser;
use ptx_tree::check::{self, Finding, Options, Release};
use ptx_tree::isa::{Target, Version};
use std::io;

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
    #[arg(long, conflicts_with_all = ["target", "ptx_version", "cuda", "whole_program", "format", "baseline"])]
    requires: bool,
    #[command(flatten)]
    policy: PolicyArgs,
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
        let config = self.policy.config()?;
        let known = self
            .policy
            .baseline(&self.inputs, global, |parser, input, _| {
                let mut judged = self.judge(parser, input);
                config.apply_to(&mut judged.findings);
                judged
            })?;
        let printer = FindingPrinter::new(&self.format);
        let work = |parser: &mut Parser, input: &Input<'_>, out: &mut Output<'_>| {
            if self.requires {
                let (errors, has_targets) = self.print_requirements(parser, input, out)?;
                return Ok(printer.print(&errors, input, out)? && has_targets);
            }
            let mut findings = self.judge(parser, input).findings;
            config.apply_to(&mut findings);
            known.remove_from(&mut findings, input);
            Ok(printer.print(&findings, input, out)?)
        };
        let run = (self.inputs).for_each_as(Purpose::Gate, global, Parser::new, work)?;
        Ok(printer.finish(&run, global)?)
    }

    fn judge(&self, parser: &mut Parser, input: &Input<'_>) -> Judged {
        let options = Options {
            target: self.target,
            version: self.ptx_version,
            release: self.cuda,
            whole_program: self.whole_program,
            byte_order_mark: input.source.byte_order_mark,
        };
        if let Some(host) = input.host {
            return Judged {
                findings: check::inline::check(&host.assembly, &options, parser),
                functions: Vec::new(),
            };
        }
        let module = parser.parse(input.text());
        Judged::of(&module, check::check(&module, &options))
    }

    /// Gives the errors that stand in their way, and whether some target meets them.
    fn print_requirements(
        &self,
        parser: &mut Parser,
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> io::Result<(Vec<Finding>, bool)> {
        let as_json = self.format.is_json();
        if let Some(host) = input.host {
            let (needs, errors) = check::inline::requirements(&host.assembly, parser);
            return Ok((
                errors,
                requires::print_statements(&needs, as_json, input, out)?,
            ));
        }
        match check::requirements(&parser.parse(input.text())) {
            Err(errors) => Ok((errors, true)),
            Ok(needs) => {
                requires::print(&needs, as_json, input, out)?;
                Ok((Vec::new(), needs.requirement.targets().next().is_some()))
            }
        }
    }
}
