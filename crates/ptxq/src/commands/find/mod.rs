//! `ptxq find`

mod gate;
mod json;
mod lines;

use super::rewrite::Destination;
use super::selection::{Selection, readable_name};
use crate::input::{Input, Inputs, SourceUse};
use crate::output::{self, Listing, Output};
use crate::{Global, Purpose, Status};
use gate::Outcome;
use json::JsonPrinter;
pub(super) use lines::source_note;
use lines::{MatchPrinter, Notes};
use ptx_tree::facts::Facts;
use ptx_tree::find::{Counts, Expected, Filter, Found, Matches, Pattern, Search, Survey};
use ptx_tree::rewrite::ModifierChange;
use ptx_tree::{BlockShape, Function, Instruction, Module, Parser};
use std::io;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("tally").args(["expect", "count"]).multiple(true))]
#[command(after_help = "\
Examples:
  ptxq find ld.global --where 'width<128' build/      loads that are not vectorised
  ptxq find '(ld|st).local' --expect 0 k.ptx          fail if local memory is used
  ptxq find mma --expect 1.. --each -k gemm k.ptx     fail if any instance lacks tensor cores
  ptxq find ld.global --replace .ca=.cg --diff k.ptx  show a change of cache operator")]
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
    /// Show what the analysis knows of each match, such as sectors and bank_ways
    #[arg(long)]
    facts: bool,
    /// The block's shape for those facts [default: each kernel's own, or inferred]
    #[arg(long, value_name = "X[,Y[,Z]]")]
    block: Option<BlockShape>,
    /// Succeed only with this many matches in all: 0, 4.., ..8 or 4..8
    #[arg(long, value_name = "RANGE")]
    expect: Option<Expected>,
    /// With --expect or --count, take each kernel by itself
    #[arg(long, requires = "tally")]
    each: bool,
    /// Swap a modifier (.ca=.cg), add one (=.nc) or drop one (.nc=), and print the module; may be
    /// repeated
    #[arg(long, value_name = "OLD=NEW")]
    #[arg(conflicts_with_all = ["expect", "quiet", "json", "count", "files_with_matches", "loc", "facts"])]
    replace: Vec<ModifierChange>,
    #[command(flatten)]
    destination: Destination,
    /// Print no matches; the exit status tells
    #[arg(short, long, conflicts_with_all = ["json", "count", "files_with_matches"])]
    quiet: bool,
    #[command(flatten)]
    listing: Listing,
}

fn where_help() -> String {
    format!(
        "Keep matches where this holds: 'width<128', 'space=generic', 'loop and not (guarded or \
         f64)'; may be repeated. Fields: {}",
        Vec::from_iter(Filter::fields()).join(", ")
    )
}

impl Args {
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        self.inputs.source_use = SourceUse::Gathered;
        self.selection.narrow(&mut self.inputs.narrowing);
        let search = Search::new(self.pattern.clone()).for_block(self.block);
        let search = self.filters.iter().cloned().fold(search, Search::only);
        let survey = search.survey();
        if !self.replace.is_empty() {
            return self.rewrite(&search, &survey, global);
        }
        let purpose = self.expect.map_or(Purpose::Search, |_| Purpose::Gate);
        let run = self
            .inputs
            .for_each_as(purpose, global, Parser::new, |parser, input, out| {
                self.search(&search, &survey, &input.parse(parser, out), input, out)
            })?;
        self.selection.finish()?;

        let count: usize = run.results.iter().map(|outcome| outcome.count).sum();
        if self.loc && count > 0 && !run.results.iter().any(|outcome| outcome.has_locations) {
            output::complain("warning: no match has a source line; compile with -lineinfo or -g");
        }
        match (self.expect, survey.finish()) {
            (Some(_), Err(doubt)) => anyhow::bail!("this test cannot be trusted: {doubt}"),
            (Some(expected), Ok(())) => gate::verdict(expected, self.each, run),
            (None, doubt) => {
                doubt.unwrap_or_else(|doubt| output::complain(&format!("warning: {doubt}")));
                Ok(run.status(|_| count > 0))
            }
        }
    }

    fn search<'m>(
        &self,
        search: &Search,
        survey: &Survey<'_>,
        module: &'m Module<'m>,
        input: &'m Input<'m>,
        out: &mut Output<'_>,
    ) -> anyhow::Result<Outcome> {
        let is_empty = module.is_blank();
        anyhow::ensure!(
            self.expect.is_none() || input.host.is_some() || !is_empty,
            "there is no PTX to test"
        );
        let roots = self.selection.roots_in(input, module);
        let calls = self.selection.call_graph(module, roots.as_deref());
        let reached = calls
            .as_ref()
            .zip(roots.clone())
            .map(|(calls, roots)| calls.reachable(roots));
        let functions = reached.as_deref().or(roots.as_deref());
        if let Err(doubt) = survey.add(module, functions) {
            out.unread(&input.label, doubt);
        }

        let mut outcome = Outcome {
            is_empty,
            ..Outcome::default()
        };
        let (mut matches, mut counts) = (search.matches_in(module, functions), Counts::default());
        self.print(&mut matches, module, input, out, |found| {
            outcome.count += 1;
            outcome.has_locations =
                outcome.has_locations || self.loc && found.instruction.location().is_some();
            if self.each {
                counts.add(found);
            }
        })?;
        report_given_up(matches.facts(), input, out);
        if self.each {
            let counts = match &roots {
                Some(roots) => counts.of_functions(roots, calls.as_ref()),
                None => counts.of_kernels(module),
            };
            if self.listing.count {
                gate::print_counts(&counts, self.listing.json, input, out)?;
            }
            self.expect
                .inspect(|&expected| outcome.judge_each(&counts, expected, input));
        }
        if self.listing.is_summary() && !(self.each && self.listing.count) {
            self.listing.summarize(input, outcome.count, out)?;
        }
        Ok(outcome)
    }

    /// Shows each match to `count`, and prints it if that is asked for.
    fn print<'m>(
        &self,
        matches: &mut Matches<'_, 'm, impl Iterator<Item = Instruction<'m>>>,
        module: &'m Module<'m>,
        input: &'m Input<'m>,
        out: &mut Output<'_>,
        mut count: impl FnMut(Found<'m>),
    ) -> io::Result<()> {
        if self.quiet || self.listing.is_summary() {
            matches.for_each(count);
        } else if self.listing.json {
            let mut printer = JsonPrinter::new(input, module);
            while let Some(found) = matches.next() {
                count(found);
                printer.print(found, self.facts.then(|| matches.facts()), out)?;
            }
        } else {
            let notes = Notes {
                loc: self.loc,
                facts: self.facts,
            };
            let names = std::cell::OnceCell::new();
            let mut printer = MatchPrinter::new(&self.listing, notes, input, &names);
            while let Some(found) = matches.next() {
                count(found);
                printer.print(found, matches.facts(), out)?;
            }
            printer.finish(out)?;
        }
        Ok(())
    }

    fn rewrite(
        mut self,
        search: &Search,
        survey: &Survey<'_>,
        global: &Global,
    ) -> anyhow::Result<Status> {
        let (selection, replace) = (&self.selection, &self.replace);
        self.destination.run(
            &mut self.inputs,
            global,
            |module, rewrite| {
                let functions = selection.functions(module);
                survey.add(module, functions.as_deref())?;
                let mut matches = search.matches_in(module, functions.as_deref());
                let changes = matches
                    .by_ref()
                    .map(|it| rewrite.change_modifiers(it.instruction, replace));
                let has_changed = changes.max().unwrap_or(false);
                let is_whole = matches.facts().given_up().is_empty();
                anyhow::ensure!(
                    is_whole,
                    "a function is too complex for the facts asked for"
                );
                Ok(has_changed)
            },
            || {
                selection.finish()?;
                Ok(survey.finish()?)
            },
        )
    }
}

pub(super) fn report_given_up(facts: &Facts<'_>, input: &Input<'_>, out: &mut Output<'_>) {
    for function in facts.given_up() {
        let name = function
            .map(Function::name)
            .map_or("the fragment".into(), readable_name);
        out.unread(
            &input.label,
            format_args!("{name} is too complex for the facts asked for"),
        );
    }
}
