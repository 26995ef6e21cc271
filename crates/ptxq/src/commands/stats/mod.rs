//! `ptxq stats`

mod tables;

use super::selection::{Selection, with_bodies};
use crate::input::{Inputs, Origin};
use crate::{Global, Status, output};
use ptx_tree::stats::{self, Counter, Inlined, Stats, Tally};
use ptx_tree::{Function, FunctionKind, Locator, Parser};
use serde::Serialize;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    selection: Selection,
    /// What to count instructions by
    #[arg(long, default_value = "opcode")]
    by: Grouping,
    /// Show only the N greatest counts of each function
    #[arg(long, value_name = "N", conflicts_with = "json")]
    top: Option<usize>,
    /// One line for each function
    #[arg(short, long, conflicts_with_all = ["json", "by", "top"])]
    short: bool,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Grouping {
    /// The first word: ld
    Opcode,
    /// The opcode and modifiers: ld.global.f32
    Mnemonic,
    /// The group of the instruction set: memory
    Family,
    /// The source line; for inlined code, that of the inlined function
    #[value(alias = "source")]
    Line,
    /// The source line; for inlined code, that of the outermost call
    OuterLine,
}

impl Grouping {
    fn inlined(self) -> Option<Inlined> {
        match self {
            Self::Line => Some(Inlined::Innermost),
            Self::OuterLine => Some(Inlined::Outermost),
            _ => None,
        }
    }
}

#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    function: &'a str,
    kind: FunctionKind,
    line: u32,
    #[serde(flatten)]
    stats: &'a Stats<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mnemonics: Option<Tally<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<Vec<LineRecord>>,
}

#[derive(Serialize)]
struct LineRecord {
    file: Option<String>,
    line: Option<u64>,
    count: u64,
}

fn line_records(function: Function<'_>, inlined: Inlined) -> Vec<LineRecord> {
    let lines = stats::source_lines(function, inlined).0.into_iter();
    let records = lines.map(|(place, count)| {
        let (file, line) = place.map(|place| (place.file, place.line)).unzip();
        LineRecord { file, line, count }
    });
    records.collect()
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                let mut functions = (self.selection.functions(&module))
                    .unwrap_or_else(|| with_bodies(&module).collect());
                functions.retain(|function| function.body().is_some());
                if self.short && !functions.is_empty() {
                    tables::print_short_heading(&input.label, out)?;
                }
                let (mut counter, mut locator) =
                    (Counter::new(&module), Locator::new(input.text()));
                for &function in &functions {
                    let line = locator.position(function.span().start).line;
                    let stats = counter.stats(function);
                    if self.json {
                        out.json(&self.record(&input.origin, function, line, &stats))?;
                        out.end_line()?;
                    } else if self.short {
                        tables::print_short(function, line, &stats, out)?;
                    } else {
                        tables::print_overview(&input.label, function, line, &stats, out)?;
                        tables::print_mix(function, &stats, self.by, self.top, out)?;
                        if input.is_one_of_many || functions.last() != Some(&function) {
                            out.end_line()?;
                        }
                    }
                }
                let is_fragment =
                    with_bodies(&module).next().is_none() && module.instructions().next().is_some();
                Ok(is_fragment.then(|| input.label.clone()))
            })?;
        self.selection.finish()?;
        for label in run.results.iter().flatten() {
            output::complain(&format!(
                "warning: {label}: its instructions are in no function"
            ));
        }
        Ok(run.status(|_| true))
    }

    fn record<'a>(
        &self,
        origin: &'a Origin,
        function: Function<'a>,
        line: u32,
        stats: &'a Stats<'a>,
    ) -> Record<'a> {
        Record {
            origin,
            function: function.name(),
            kind: function.kind(),
            line,
            stats,
            mnemonics: (self.by == Grouping::Mnemonic).then(|| stats::mnemonics(function)),
            lines: self
                .by
                .inlined()
                .map(|inlined| line_records(function, inlined)),
        }
    }
}
