//! `ptxq query`

use super::rewrite::Destination;
use crate::input::{Input, Inputs, SourceUse};
use crate::output::{self, LinePrinter, Listing, Output, style};
use crate::{Global, Status};
use annotate_snippets::{AnnotationKind, Level, Snippet};
use anyhow::Context;
use ptx_tree::query::{Match, Matches, Query, QueryError};
use ptx_tree::rewrite::Replacement;
use ptx_tree::{Locator, Source};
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
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    listing: Listing,
}

impl Args {
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        self.inputs.source_use = SourceUse::Gathered;
        let source = self.take_source()?;
        let query = match Query::new(&source) {
            Ok(query) => query,
            Err(error) => {
                self.explain(&source, &error, global);
                return Ok(Status::Trouble);
            }
        };
        if !self.replace.is_empty() {
            return self.rewrite(&query, global);
        }
        let run = self.inputs.for_each(
            global,
            || query.searcher(),
            |searcher, input, out| {
                searcher.set_parallel(input.may_use_threads());
                let matches = searcher.search(input.text());
                input.report(matches.errors(), out);
                if self.listing.is_summary() {
                    let count = match input.host {
                        None => matches.count(),
                        Some(_) => matches
                            .to_vec()
                            .iter()
                            .filter(|it| is_written(it, input))
                            .count(),
                    };
                    self.listing.summarize(input, count, out)?;
                    return Ok(count > 0);
                }
                Ok(self.print(&query, &matches, input, out)?)
            },
        )?;
        Ok(run.status(|matched| matched.contains(&true)))
    }

    fn rewrite(mut self, query: &Query, global: &Global) -> anyhow::Result<Status> {
        let parse = |text: &String| Replacement::parse(text, query.capture_names());
        let replacements = Result::<Vec<_>, _>::from_iter(self.replace.iter().map(parse))?;
        self.destination.run(
            &mut self.inputs,
            global,
            |module, rewrite| {
                let matches = query.searcher().search(module.text()).to_vec();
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

    fn explain(&self, source: &str, error: &QueryError, global: &Global) {
        let name = self.file.as_ref().map(|file| file.display().to_string());
        let snippet = Snippet::source(source)
            .path(name)
            .annotation(AnnotationKind::Primary.span(error.span.range()));
        let help = error.help.as_ref().map(|help| Level::HELP.message(help));
        let report = Level::ERROR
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

/// Whether a match leaves out the functions and braces that are put around inline assembly.
fn is_written(found: &Match, input: &Input<'_>) -> bool {
    input.is_written(found.span) && found.captures.iter().all(|it| input.is_written(it.span))
}

/// Writes the fixed parts of each line as ready bytes, since matches come by the million.
struct JsonPrinter<'a> {
    input: &'a Input<'a>,
    locator: Locator<'a>,
    opening: String,
    capture_openings: Vec<String>,
}

impl<'a> JsonPrinter<'a> {
    fn new(query: &Query, input: &'a Input<'_>) -> Self {
        let opening = |name| format!(r#"{{"name":{},"kind":"#, serde_json::json!(name));
        Self {
            input,
            locator: Locator::new(input.shown_text()),
            opening: input.origin.json_opening(),
            capture_openings: query.capture_names().iter().map(opening).collect(),
        }
    }

    fn print(&mut self, found: &Match, out: &mut Output<'_>) -> io::Result<()> {
        out.plain(&self.opening)
            .plain(r#""pattern":"#)
            .number(found.pattern)
            .plain(r#","captures":["#);
        for (index, capture) in found.captures.iter().enumerate() {
            let shown = self.input.shown_span(capture.span);
            let position = self.locator.position(shown.start);
            out.plain(if index > 0 { "," } else { "" });
            out.plain(&self.capture_openings[capture.index as usize])
                .json(capture.kind)?;
            out.plain(r#","text":"#)
                .json(&self.input.text()[capture.span.range()])?;
            out.plain(r#","start_byte":"#).number(shown.start);
            out.plain(r#","end_byte":"#).number(shown.end);
            out.plain(r#","line":"#).number(position.line);
            out.plain(r#","column":"#)
                .number(position.column)
                .plain("}");
        }
        out.plain("]}").end_line()
    }
}
