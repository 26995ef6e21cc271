//! `ptxq cat`

mod remarks;
mod theme;

use super::selection::Selection;
use crate::findings::read_config;
use crate::input::{Input, Inputs};
use crate::output::{Output, Printer, style};
use crate::{Global, Status};
use ptx_tree::check::Finding;
use ptx_tree::lint;
use ptx_tree::view::{Highlight, Options, View};
use ptx_tree::{Module, Parser, Span};
use std::io::{self, Write};
use theme::Markup;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    selection: Selection,
    /// Leave out .loc, .file, debug sections and their labels
    #[arg(long)]
    no_debug: bool,
    /// Show C++ and Rust symbols by their source-level names
    #[arg(long)]
    demangle: bool,
    /// Set source lines beside their PTX, with the findings of `lint`
    #[arg(long)]
    source: bool,
    /// Write an HTML page
    #[arg(long)]
    html: bool,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let config = self.source.then(|| read_config(None)).transpose()?;
        let markup = if self.html {
            Printer::once(global, |out| out.write_all(theme::page_head().as_bytes()))?;
            Some(Markup::html())
        } else {
            global
                .color
                .applies_to(&io::stdout())
                .then(Markup::terminal)
        };
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                let functions = self.selection.functions(&module);
                let spans: Vec<_> = match &functions {
                    Some(functions) => functions.iter().map(|it| Some(it.span())).collect(),
                    None => vec![None],
                };
                let findings = config.as_ref().map(|config| {
                    let functions = functions.unwrap_or_else(|| module.functions().collect());
                    let outcome = lint::lint_functions(&module, functions, config);
                    super::lint::report_skipped(&outcome.skipped, input, out);
                    outcome.findings
                });
                if !spans.is_empty() {
                    let findings = findings.as_deref();
                    self.print(input, &module, &spans, findings, markup.as_ref(), out)?;
                }
                Ok(())
            })?;
        self.selection.finish()?;
        Ok(run.status(|_| true))
    }

    /// A span of `None` is the whole text. There are `findings` with `--source`.
    fn print(
        &self,
        input: &Input<'_>,
        module: &Module<'_>,
        spans: &[Option<Span>],
        findings: Option<&[Finding]>,
        markup: Option<&Markup>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        if self.html {
            let label = html_escape::encode_text(&input.label);
            out.plain("<h2>").text(&label).plain("</h2>\n");
            out.plain(if self.source {
                "<div class=\"beside\">"
            } else {
                ""
            });
            out.plain("<pre>\n");
        } else if input.is_one_of_many {
            out.styled(style::PATH, &format!("// {}", input.label));
            out.end_line()?;
        }
        let options = Options {
            highlights: markup.map(Markup::styled).unwrap_or_default(),
            demangle: self.demangle,
            hide_debug: self.no_debug || self.source,
        };
        let mut view = View::new(module, options);
        let remarks = findings.map_or(Vec::new(), |it| remarks::of(module, it, input));
        for (index, &span) in spans.iter().enumerate() {
            if index > 0 {
                out.end_line()?;
            }
            let whole = || (0..module.text().trim_end_matches('\0').len()).into();
            let Span { mut start, end } = span.unwrap_or_else(whole);
            let first = remarks.partition_point(|(offset, _)| *offset < start);
            // A finding on a function's last line goes after that line's end.
            for (offset, remark) in remarks[first..].iter().take_while(|it| it.0 <= end + 1) {
                let end = end.min(*offset);
                self.print_span(&mut view, Span { start, end }, markup, out)?;
                start = end;
                match self.html {
                    true => remark.print_html(out)?,
                    false => remark.print(out)?,
                }
            }
            self.print_span(&mut view, Span { start, end }, markup, out)?;
        }
        if self.html {
            out.plain(if self.source {
                "</pre></div>"
            } else {
                "</pre>"
            });
            out.end_line()?;
        }
        Ok(())
    }

    /// It ends the last line.
    fn print_span(
        &self,
        view: &mut View<'_>,
        span: Span,
        markup: Option<&Markup>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        let mut ends_line = true;
        view.try_for_each(Some(span), |text, highlight| {
            ends_line = text.ends_with('\n');
            self.print_piece(text, highlight, markup, out)
        })?;
        if ends_line { Ok(()) } else { out.end_line() }
    }

    fn print_piece(
        &self,
        text: &str,
        highlight: Option<Highlight>,
        markup: Option<&Markup>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        let around = markup.and_then(|markup| Some((markup.opening(highlight?)?, markup.closing)));
        let (opening, closing) = around.unwrap_or_default();
        out.plain(opening);
        match self.html {
            true => out.text(&html_escape::encode_text(text)),
            false => out.text(text),
        };
        // Unlike `plain`, this hands on a full buffer, and fails once the output has closed.
        out.write(closing.as_bytes()).map(drop)
    }
}
