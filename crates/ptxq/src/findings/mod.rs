//! The one printer of findings, for `check` and `lint`.

mod excerpt;
mod lines;
mod policy;
mod sarif;
mod sources;

pub use policy::{Judged, PolicyArgs, read_config};
pub use sources::Sources;

use crate::input::{Input, Origin, Run};
use crate::output::{Output, Printer};
use crate::{Global, Status};
use ptx_tree::check::{Finding, FindingRecord, Severity};
use serde::Serialize;
use std::io;

#[derive(clap::Args)]
pub struct FormatArgs {
    /// How to print the findings
    #[arg(long, value_name = "FORMAT", conflicts_with_all = ["short", "json"])]
    format: Option<Format>,
    /// One line a finding, as path:line:column: error[code]: message
    #[arg(long, conflicts_with = "json")]
    short: bool,
    /// One JSON object a finding
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// With excerpts, for people (the default)
    Text,
    /// As --short
    Short,
    /// As --json
    Json,
    /// One SARIF 2.1.0 document, for code scanning
    Sarif,
    /// Workflow commands, which annotate a pull request in GitHub Actions
    Github,
}

impl FormatArgs {
    pub fn is_json(&self) -> bool {
        self.chosen() == Format::Json
    }

    fn chosen(&self) -> Format {
        match (self.json, self.short) {
            (true, _) => Format::Json,
            (_, true) => Format::Short,
            _ => self.format.unwrap_or(Format::Text),
        }
    }
}

/// Prints the findings of one run. Call [`FindingPrinter::finish`] after the last input.
pub struct FindingPrinter {
    format: Format,
    log: sarif::Log,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    #[serde(flatten)]
    finding: FindingRecord<'a>,
}

impl FindingPrinter {
    pub fn new(format: &FormatArgs) -> Self {
        Self {
            format: format.chosen(),
            log: sarif::Log::default(),
        }
    }

    /// Prints findings whose spans refer to the input's text, and says whether none is an error.
    pub fn print(
        &self,
        findings: &[Finding],
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> io::Result<bool> {
        match self.format {
            Format::Text => excerpt::print(findings, input, out)?,
            Format::Short => lines::print_short(findings, input, out)?,
            Format::Github => lines::print_github(findings, input, out)?,
            Format::Sarif => self.log.add(findings, input),
            Format::Json => {
                for finding in FindingRecord::all(findings, input.shown_text()) {
                    let origin = &input.origin;
                    out.json(&JsonLine { origin, finding })?;
                    out.end_line()?;
                }
            }
        }
        Ok(findings.iter().all(|it| it.severity != Severity::Error))
    }

    /// Prints what needs all inputs, and gives the verdict of a run whose results say which
    /// inputs passed.
    pub fn finish(self, run: &Run<bool>, global: &Global) -> io::Result<Status> {
        let status = run.status(|passed| !passed.contains(&false));
        if self.format != Format::Sarif {
            return Ok(status);
        }
        let printed = Printer::once(global, |out| {
            out.json(&self.log.document(status != Status::Trouble))?;
            out.end_line()
        });
        match printed {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(status),
        }
    }
}

/// The message with its evidence and its cure, a line each.
pub fn in_full(finding: &Finding) -> String {
    let notes = finding.notes.iter().map(|it| (it.label, &it.text));
    let help = finding.help.iter().map(|help| ("help", help));
    let more = (notes.chain(help)).map(|(label, text)| format!("\n{label}: {text}"));
    finding.message.clone() + &String::from_iter(more)
}

fn function_name(mangled: &str) -> String {
    ptx_tree::short_name(mangled).unwrap_or_else(|| mangled.to_owned())
}
