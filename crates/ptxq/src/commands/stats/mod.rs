//! `ptxq stats`

mod figure;
mod tables;

use super::ptxas_log::LogArgs;
use super::selection::{Selection, readable_name, with_bodies};
use crate::input::{Input, Inputs, Origin, SourceUse};
use crate::output::Output;
use crate::{Global, Status, output};
use figure::Figure;
use ptx_tree::find::{Filter, Search};
use ptx_tree::stats::{self, Inlined, Launch, Options, Record};
use ptx_tree::{FunctionKind, Parser};
use serde::Serialize;
use std::io;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    selection: Selection,
    /// Count only the instructions for which this holds, as in `find`; may be repeated
    #[arg(short = 'w', long = "where", value_name = "CONDITION")]
    filters: Vec<Filter>,
    /// List each module's functions by this figure, the worst first
    #[arg(long, value_name = "FIGURE")]
    sort: Option<Figure>,
    /// Also work out live registers and occupancy, which takes several times as long; implied
    /// by --kernel, --json and the options that bear on them
    #[arg(short, long, conflicts_with = "short")]
    registers: bool,
    /// The shape of a block, for occupancy
    #[arg(long, value_name = "X[,Y[,Z]]")]
    block: Option<ptx_tree::BlockShape>,
    /// The shared memory that a block gets at launch, for occupancy
    #[arg(long, value_name = "BYTES", default_value = "0")]
    dynamic_shared: u64,
    #[command(flatten)]
    log: LogArgs,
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
struct JsonLine<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    #[serde(flatten)]
    record: &'a Record<'a>,
}

impl Args {
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        self.inputs.source_use = SourceUse::Gathered;
        let log = self.log.read()?;
        anyhow::ensure!(
            log.is_some() || !self.sort.is_some_and(Figure::needs_log),
            "only ptxas knows that figure: give --ptxas-log, or sort by live_registers"
        );
        let columns = tables::columns(self.sort, log.is_some());
        let any = (!self.filters.is_empty())
            .then(|| "*".parse())
            .transpose()?;
        let search =
            any.map(|it| (self.filters.iter().cloned()).fold(Search::new(it), Search::only));
        let options = Options {
            launch: Launch {
                block: self.block,
                dynamic_shared_bytes: self.dynamic_shared,
                log: log.as_ref(),
            },
            only: search.as_ref(),
            mnemonics: self.by == Grouping::Mnemonic,
            lines: self.by.inlined(),
            counts_only: !self.asks_for_registers()
                && columns.iter().all(|figure| figure.is_a_count()),
        };
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                let functions = (self.selection.functions_in(input, &module))
                    .unwrap_or_else(|| with_bodies(&module).collect());
                let mut records = stats::records(&module, &functions, options);
                if input.host.is_some() {
                    place_in_host(&mut records, input);
                }
                self.sort.inspect(|figure| figure.sort(&mut records));
                self.print(&records, &columns, input, out)?;
                let is_fragment =
                    with_bodies(&module).next().is_none() && module.instructions().next().is_some();
                let doubt = match is_fragment {
                    true => Some("its instructions are in no function".to_owned()),
                    false => log.as_ref().and_then(|_| unlogged(&records)),
                };
                Ok(doubt.map(|doubt| format!("warning: {}: {doubt}", input.label)))
            })?;
        self.selection.finish()?;
        (run.results.iter().flatten()).for_each(|warning| output::complain(warning));
        Ok(run.status(|_| true))
    }

    fn asks_for_registers(&self) -> bool {
        let has_launch = self.block.is_some() || self.dynamic_shared > 0;
        !self.short && (self.registers || self.json || has_launch || self.selection.is_given())
    }

    fn print(
        &self,
        records: &[Record<'_>],
        columns: &[Figure],
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        if self.short {
            return tables::print_short(&input.label, records, columns, out);
        }
        for (index, record) in records.iter().enumerate() {
            if self.json {
                let origin = &input.origin;
                out.json(&JsonLine { origin, record })?;
            } else {
                tables::print_overview(&input.label, record, out)?;
                tables::print_mix(record, self.by, self.top, out)?;
            }
            if self.json || input.is_one_of_many || index + 1 < records.len() {
                out.end_line()?;
            }
        }
        Ok(())
    }
}

/// Inline assembly is a part of its function, so it has no registers of its own to count.
fn place_in_host<'a>(records: &mut [Record<'a>], input: &'a Input<'_>) {
    let mut places = input.places();
    for record in records {
        record.function = input.shown_name(record.function);
        record.line = places.position(record.view.span().start).line;
        (record.live_registers, record.live_registers_line) = (None, None);
        record.occupancy = None;
    }
}

fn unlogged(records: &[Record<'_>]) -> Option<String> {
    let kernels = records.iter().filter(|it| it.kind == FunctionKind::Entry);
    let mut missing = kernels.filter(|it| it.ptxas.is_none());
    let first = readable_name(missing.next()?.function);
    Some(match missing.count() {
        0 => format!("the ptxas log lacks {first}"),
        more => format!("the ptxas log lacks {first} and {more} more"),
    })
}
