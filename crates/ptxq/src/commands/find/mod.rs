//! `ptxq find`

mod expect;
mod json;

use super::selection::{Selection, readable_name};
use crate::input::{Input, Inputs, SourceUse};
use crate::output::{self, LinePrinter, Listing, Output};
use crate::{Global, Purpose, Status};
use expect::Expected;
use json::JsonPrinter;
use ptx_tree::find::{Filter, Found, Pattern, Search};
use ptx_tree::{Location, Module, Parser, Statement};
use std::cell::OnceCell;
use std::io;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ptxq find ld.global --where 'width<128' build/      loads that are not vectorised
  ptxq find '(ld|st).local' --expect 0 k.ptx          fail if local memory is used
  ptxq find '*' --where f64 --loc --kernel saxpy k.ptx")]
pub struct Args {
    /// An opcode and modifiers in any order, with * ? | and (): 'ld.global', '*.ftz', 'mma|wgmma'
    pattern: Pattern,
    #[command(flatten)]
    inputs: Inputs,
    #[arg(short = 'w', long = "where", value_name = "CONDITION", help = where_help())]
    filters: Vec<Filter>,
    #[command(flatten)]
    selection: Selection,
    /// Show the source line of each match, and where it was inlined
    #[arg(long)]
    loc: bool,
    /// Succeed only with this many matches in all: 0, 4.., ..8 or 4..8
    #[arg(long, value_name = "RANGE")]
    expect: Option<Expected>,
    /// Print no matches; the exit status tells
    #[arg(short, long, conflicts_with_all = ["json", "count", "files_with_matches"])]
    quiet: bool,
    #[command(flatten)]
    listing: Listing,
}

fn where_help() -> String {
    format!(
        "Keep matches where this holds: 'width<128', 'space=generic', 'loop and not guarded'; \
         may be repeated. Fields: {}",
        Vec::from_iter(Filter::fields()).join(", ")
    )
}

/// What one module gave.
struct Outcome {
    count: usize,
    has_locations: bool,
    is_empty_source: bool,
}

impl Args {
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        self.inputs.source_use = SourceUse::Gathered;
        let search = Search::new(self.pattern.clone());
        let search = self.filters.iter().cloned().fold(search, Search::only);
        let purpose = self.expect.map_or(Purpose::Search, |_| Purpose::Gate);
        let run = self
            .inputs
            .for_each_as(purpose, global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                let is_empty = || {
                    module
                        .statements()
                        .all(|it| matches!(it, Statement::Trivia(_)))
                };
                anyhow::ensure!(
                    self.expect.is_none() || input.host.is_some() || !is_empty(),
                    "there is no PTX to test"
                );
                let functions = self.selection.functions_in(input, &module);
                let mut has_locations = !self.loc;
                let matches = search
                    .matches_in(&module, functions.as_deref())
                    .inspect(|found| {
                        has_locations = has_locations || found.instruction.location().is_some();
                    });
                let count = self.print(matches, &module, input, out)?;
                Ok(Outcome {
                    count,
                    has_locations,
                    is_empty_source: input.host.is_some() && is_empty(),
                })
            })?;
        self.selection.finish()?;

        let count = run.results.iter().map(|outcome| outcome.count).sum();
        if count == 0
            && let Some(doubt) = self.pattern.doubt()
        {
            output::complain(&format!("warning: {doubt}"));
        }
        if count > 0 && !run.results.iter().any(|outcome| outcome.has_locations) {
            output::complain("warning: no match has a source line; compile with -lineinfo or -g");
        }
        let Some(expected) = self.expect else {
            return Ok(run.status(|_| count > 0));
        };
        let is_untested = run.results.iter().all(|outcome| outcome.is_empty_source);
        anyhow::ensure!(
            !is_untested || run.gaps.trouble,
            "there is no inline PTX to test"
        );
        if !expected.allows(count) {
            output::complain(&format!("expected {expected}, but found {count}"));
        }
        Ok(run.status(|_| expected.allows(count)))
    }

    /// Returns how many matches there were.
    fn print<'m>(
        &self,
        mut matches: impl Iterator<Item = Found<'m>>,
        module: &'m Module<'m>,
        input: &'m Input<'m>,
        out: &mut Output<'_>,
    ) -> io::Result<usize> {
        if self.quiet {
            Ok(matches.count())
        } else if self.listing.is_summary() {
            let count = matches.count();
            self.listing.summarize(input, count, out).map(|()| count)
        } else if self.listing.json {
            let mut printer = JsonPrinter::new(input, module);
            matches.try_fold(0, |count, found| {
                printer.print(found, out).map(|()| count + 1)
            })
        } else {
            self.print_lines(matches, module, input, out)
        }
    }

    fn print_lines<'m>(
        &self,
        matches: impl Iterator<Item = Found<'m>>,
        module: &'m Module<'m>,
        input: &'m Input<'m>,
        out: &mut Output<'_>,
    ) -> io::Result<usize> {
        // The printer borrows each name until the end.
        let names = Vec::from_iter(module.functions().map(|_| OnceCell::new()));
        let mut unused = module.functions().zip(&names);
        let mut lines = LinePrinter::new(&self.listing, input);
        let (mut count, mut function, mut name) = (0, None, None);
        let (mut location, mut note) = (None, None);
        for found in matches {
            if function != found.function {
                function = found.function;
                name = function.map(|function| function.name());
                // Scripts get the mangled name, which has no colons.
                if out.is_terminal()
                    && function.is_some()
                    && let Some((function, cell)) = unused.find(|(it, _)| Some(*it) == function)
                {
                    name = Some(cell.get_or_init(|| readable_name(function.name())).as_str());
                }
            }
            if self.loc && location != found.instruction.location() {
                location = found.instruction.location();
                note = location.map(source_note);
            }
            lines.print(&[found.instruction.span()], name, note.as_deref(), out)?;
            count += 1;
        }
        lines.finish(out).map(|()| count)
    }
}

pub(super) fn source_note(location: Location<'_>) -> String {
    let place = |location: Location<'_>| {
        let path = location.file().map(|file| file.full_path());
        format!(
            "{}:{}",
            path.as_deref().unwrap_or("?"),
            location.position.line
        )
    };
    let chain = location.chain().take(Location::LONGEST_CHAIN);
    format!(
        "// {}",
        Vec::from_iter(chain.map(place)).join(", inlined at ")
    )
}
