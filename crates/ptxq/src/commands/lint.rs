//! `ptxq lint`

use super::selection::{Selection, readable_name};
use crate::findings::{FindingPrinter, FormatArgs};
use crate::input::Inputs;
use crate::{Global, Purpose, Status};
use ptx_tree::Parser;
use ptx_tree::lint::{self, Config, Level};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    selection: Selection,
    /// Make these codes errors; `warnings` and `all` stand for many
    #[arg(short = 'D', long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<String>,
    /// Make these codes warnings, which turns on those that are off by default
    #[arg(short = 'W', long, value_name = "CODE", value_delimiter = ',')]
    warn: Vec<String>,
    /// Turn these codes off
    #[arg(short = 'A', long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,
    #[command(flatten)]
    format: FormatArgs,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let mut config = Config::default();
        for (codes, level) in [
            (&self.allow, Level::Allow),
            (&self.warn, Level::Warn),
            (&self.deny, Level::Deny),
        ] {
            codes
                .iter()
                .try_for_each(|code| config.set_level(code, level))?;
        }
        let printer = FindingPrinter::new(&self.format);
        let run =
            self.inputs
                .for_each_as(Purpose::Gate, global, Parser::new, |parser, input, out| {
                    let module = input.parse(parser, out);
                    let functions = self.selection.functions(&module);
                    let functions = functions.unwrap_or_else(|| module.functions().collect());
                    let outcome = lint::lint_functions(&module, functions, &config);
                    for skipped in &outcome.skipped {
                        out.unread(&input.label, readable_name(&skipped.function));
                    }
                    Ok(printer.print(&outcome.findings, input, out)?)
                })?;
        self.selection.finish()?;
        Ok(printer.finish(&run, global)?)
    }
}
