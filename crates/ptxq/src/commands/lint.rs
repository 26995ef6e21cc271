//! `ptxq lint`

use super::ptxas_log::LogArgs;
use super::selection::{Selection, readable_name};
use crate::findings::{FindingPrinter, FormatArgs, Judged, PolicyArgs};
use crate::input::{Input, Inputs};
use crate::output::{self, Output, Printer, style};
use crate::{Global, Purpose, Status};
use ptx_tree::lint::{self, Config, Level, Lint, Skipped};
use ptx_tree::{BlockShape, Parser};
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nvcc -ptx -lineinfo k.cu && ptxq lint k.ptx
  ptxq lint --deny warnings --baseline old/ new/     fail on any new finding
  ptxq explain bank-conflict")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    selection: Selection,
    /// The shape of a block [default: each kernel's own, or one inferred]
    #[arg(long, value_name = "X[,Y[,Z]]")]
    block: Option<BlockShape>,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    policy: PolicyArgs,
    /// List the lints and rules, with their levels
    #[arg(long, conflicts_with_all = ["paths", "format", "json"])]
    list: bool,
    #[command(flatten)]
    format: FormatArgs,
}

impl Args {
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        self.selection.narrow(&mut self.inputs.narrowing);
        let mut config = self.policy.config()?;
        if self.list {
            Printer::once(global, |out| list(&config, out))?;
            return Ok(Status::Success);
        }
        config.block = self.block;
        // The log is of the new build alone.
        let known = self
            .policy
            .baseline(&self.inputs, global, |parser, input, out| {
                let module = input.parse(parser, out);
                Judged::of(&module, lint::lint(&module, &config).findings)
            })?;
        config.log = self.log.read()?;
        let printer = FindingPrinter::new(&self.format);
        let idle_rules = Mutex::new(Vec::from_iter(config.rules().map(|(id, ..)| id)));
        let judge = |parser: &mut Parser, input: &Input<'_>, out: &mut Output<'_>| {
            let module = input.parse(parser, out);
            anyhow::ensure!(!module.is_blank(), "there is no PTX to judge");
            let functions = self.selection.functions(&module);
            let functions = functions.unwrap_or_else(|| module.functions().collect());
            let mut outcome = lint::lint_functions(&module, functions, &config);
            known.remove_from(&mut outcome.findings, input);
            report_skipped(&outcome.skipped, input, out);
            let mut idle = idle_rules.lock().unwrap_or_else(PoisonError::into_inner);
            idle.retain(|rule| outcome.idle_rules.contains(rule));
            drop(idle);
            Ok(printer.print(&outcome.findings, input, out)?)
        };
        let run = (self.inputs).for_each_as(Purpose::Gate, global, Parser::new, judge)?;
        self.selection.finish()?;
        let idle_rules = idle_rules
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        for rule in idle_rules.iter().filter(|_| !run.results.is_empty()) {
            output::complain(&format!(
                "warning: the rule `{rule}` selects no kernel here"
            ));
        }
        Ok(printer.finish(&run, global)?)
    }
}

pub fn report_skipped(all: &[Skipped], input: &Input<'_>, out: &mut Output<'_>) {
    let mut places = input.places();
    for skipped in all {
        match &skipped.function {
            Some(function) => {
                let line = places.position(skipped.span.start).line;
                let what = format!("{}: {}", readable_name(function), skipped.reason);
                out.unread(&format!("{}:{line}", input.label), what);
            }
            None => out.unread(&input.label, &skipped.reason),
        }
    }
}

fn list(config: &Config, out: &mut Output<'_>) -> io::Result<()> {
    let is_free = |lint: &&Lint| config.rules().all(|(id, ..)| id != lint.code);
    let lints = Lint::all().iter().filter(is_free);
    let lints = lints.map(|lint| (lint.code, lint.level, lint.summary()));
    let rows = Vec::from_iter(lints.chain(config.rules()));
    let width = rows.iter().map(|(code, ..)| code.len()).max().unwrap_or(0);
    for (code, default, summary) in rows {
        let level = match config.level(code, default) {
            Level::Allow => "off",
            Level::Warn => "warning",
            Level::Deny => "error",
        };
        out.styled(style::NAME, code);
        write!(out, "{:1$}  {level:<7}  ", "", width - code.len())?;
        out.text(summary).end_line()?;
    }
    Ok(())
}
