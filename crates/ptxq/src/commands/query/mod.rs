//! `ptxq query`

mod json;

use super::find::report_given_up;
use super::rewrite::Destination;
use crate::input::{Input, Inputs, SourceUse};
use crate::output::{self, LinePrinter, Listing, Output, style};
use crate::{Global, Status};
use annotate_snippets::{AnnotationKind, Level, Snippet};
use anyhow::Context;
use json::JsonPrinter;
use ptx_tree::facts::Facts;
use ptx_tree::query::{Count, Match, Matches, Query, QueryError, Searcher};
use ptx_tree::rewrite::Replacement;
use ptx_tree::{BlockShape, Locator, Module, Parser, Source};
use std::io;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A tree-sitter query, such as '(instruction opcode: (opcode) @op)'
    #[arg(required_unless_present = "file")]
    query: Option<std::ffi::OsString>,
    #[command(flatten)]
    inputs: Inputs,
    /// Read the query from a file; every argument is then a path
    #[arg(short, long)]
    file: Option<PathBuf>,
    /// Print the text of each capture instead of whole lines
    #[arg(short, long, conflicts_with_all = ["json", "count", "files_with_matches"])]
    only_captures: bool,
    /// Put TEXT, which may quote captures as @name, in place of a capture, and print the module;
    /// may be repeated
    #[arg(long, value_name = "CAPTURE=TEXT")]
    #[arg(conflicts_with_all = ["json", "count", "files_with_matches", "only_captures"])]
    replace: Vec<String>,
    /// The block's shape for the facts of #where? [default: each kernel's own, or inferred]
    #[arg(long, value_name = "X[,Y[,Z]]")]
    block: Option<BlockShape>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    listing: Listing,
}

enum Found<'a> {
    Count(Count),
    Matches(Box<Matches<'a>>),
}

impl<'a> From<Matches<'a>> for Found<'a> {
    fn from(matches: Matches<'a>) -> Self {
        Self::Matches(Box::new(matches))
    }
}

impl Args {
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        self.inputs.source_use = SourceUse::Gathered;
        let source = self.take_source()?;
        let query = match Query::new(&source) {
            Ok(query) => query,
            Err(error) => {
                self.explain(Level::ERROR, &source, &error, global);
                return Ok(Status::Trouble);
            }
        };
        if let Some(doubt) = query.doubt() {
            self.explain(Level::WARNING, &source, doubt, global);
        }
        if !self.replace.is_empty() {
            return self.rewrite(&query, &source, global);
        }
        let run = self.inputs.for_each(
            global,
            || (query.searcher(), Parser::new()),
            |(searcher, parser), input, out| {
                let module = query.needs_meaning().then(|| parser.parse(input.text()));
                match self.search(&query, searcher, module.as_ref(), input, out) {
                    Ok(found) => Ok(self.show(&query, &found, input, out)?),
                    Err(error) => {
                        out.trouble(&input.label, naming_the_pattern(&error, &source));
                        Ok(false)
                    }
                }
            },
        )?;
        Ok(run.status(|matched| matched.contains(&true)))
    }

    fn search<'a, 'q: 'a>(
        &self,
        query: &'a Query,
        searcher: &mut Searcher<'q>,
        module: Option<&'a Module<'a>>,
        input: &'a Input<'_>,
        out: &mut Output<'_>,
    ) -> Result<Found<'a>, QueryError> {
        // Of a source file's matches, only those in what was written count.
        let only_counts = self.listing.is_summary() && input.host.is_none();
        let Some(module) = module else {
            return match only_counts {
                true => searcher.count(input.text()).map(Found::Count),
                false => searcher.search(input.text()).complete().map(Found::from),
            };
        };
        let mut facts = facts_of(module, self.block);
        let found = match only_counts {
            true => query.count(module, &mut facts).map(Found::Count),
            false => query.search(module, &mut facts).map(Found::from),
        };
        report_given_up(&facts, input, out);
        found
    }

    /// Whether there was any match.
    fn show(
        &self,
        query: &Query,
        found: &Found<'_>,
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> io::Result<bool> {
        let count = match found {
            Found::Count(count) => {
                input.report(&count.errors, out);
                count.matches
            }
            Found::Matches(matches) => {
                input.report(matches.errors(), out);
                if !self.listing.is_summary() {
                    return self.print(query, matches, input, out);
                }
                matches
                    .to_vec()
                    .iter()
                    .filter(|it| is_written(it, input))
                    .count()
            }
        };
        self.listing.summarize(input, count, out)?;
        Ok(count > 0)
    }

    fn rewrite(mut self, query: &Query, source: &str, global: &Global) -> anyhow::Result<Status> {
        let parse = |text: &String| Replacement::parse(text, query.capture_names());
        let replacements = Result::<Vec<_>, _>::from_iter(self.replace.iter().map(parse))?;
        self.destination.run(
            &mut self.inputs,
            global,
            |module, rewrite| {
                let mut facts = facts_of(module, self.block);
                let matches = query.search(module, &mut facts);
                let matches = matches
                    .map_err(|it| anyhow::anyhow!(naming_the_pattern(&it, source)))?
                    .to_vec();
                anyhow::ensure!(
                    facts.given_up().is_empty(),
                    "a function is too complex for the query's predicates"
                );
                for found in &matches {
                    replacements
                        .iter()
                        .for_each(|it| rewrite.replace(found, it));
                }
                Ok(!matches.is_empty())
            },
            || Ok(()),
        )
    }

    fn take_source(&mut self) -> anyhow::Result<String> {
        let Some(file) = &self.file else {
            return Ok(self
                .query
                .take()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned());
        };
        self.inputs
            .paths
            .splice(0..0, self.query.take().map(PathBuf::from));
        let bytes = std::fs::read(file).with_context(|| file.display().to_string())?;
        Ok(Source::decode(&bytes).text.into_owned())
    }

    fn explain(&self, level: Level<'_>, source: &str, error: &QueryError, global: &Global) {
        let name = self.file.as_ref().map(|file| file.display().to_string());
        let snippet = Snippet::source(source)
            .path(name)
            .annotation(AnnotationKind::Primary.span(error.span.range()));
        let help = error.help.as_ref().map(|help| Level::HELP.message(help));
        let report = level
            .primary_title(&error.message)
            .element(snippet)
            .elements(help);
        eprintln!(
            "{}",
            output::renderer(global.color.applies_to(&io::stderr())).render(&[report])
        );
    }

    /// Whether there was any match.
    fn print(
        &self,
        query: &Query,
        matches: &Matches<'_>,
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> io::Result<bool> {
        let mut any = false;
        let mut json = JsonPrinter::new(query, input);
        let mut lines = LinePrinter::new(&self.listing, input);
        let mut spans = Vec::new();
        matches.try_for_each(|found| {
            if !is_written(found, input) {
                return Ok(());
            }
            any = true;
            if self.listing.json {
                return json.print(found, out);
            }
            if self.only_captures {
                return found.captures.iter().try_for_each(|capture| {
                    out.styled(style::MATCH, &input.text()[capture.span.range()]);
                    out.end_line()
                });
            }
            spans.clear();
            spans.extend(found.captures.iter().map(|capture| capture.span));
            spans.extend(found.captures.is_empty().then_some(found.span));
            spans.sort_unstable();
            lines.print(&spans, matches.function_at(found.span.start), None, out)
        })?;
        lines.finish(out)?;
        Ok(any)
    }
}

fn facts_of<'m>(module: &'m Module<'m>, block: Option<BlockShape>) -> Facts<'m> {
    let mut facts = Facts::new(module);
    facts.set_block(block);
    facts
}

/// One line on a pattern that ran away.
fn naming_the_pattern(error: &QueryError, source: &str) -> String {
    let line = Locator::new(source).position(error.span.start).line;
    let pattern = Vec::from_iter(source[error.span.range()].split_whitespace()).join(" ");
    let help = error.help.as_deref().unwrap_or_default();
    format!("`{pattern}`, on line {line} of the query: {error}; {help}")
}

/// Whether a match leaves out the functions and braces that are put around inline assembly.
fn is_written(found: &Match, input: &Input<'_>) -> bool {
    input.is_written(found.span) && found.captures.iter().all(|it| input.is_written(it.span))
}
