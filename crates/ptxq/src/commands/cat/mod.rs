//! `ptxq cat`

mod theme;

use super::selection::Selection;
use crate::input::{Input, Inputs};
use crate::output::{Output, Printer, style};
use crate::{Global, Status};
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
    /// Write an HTML page
    #[arg(long)]
    html: bool,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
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
                let spans: Vec<_> = match self.selection.functions(&module) {
                    Some(functions) => functions.iter().map(|it| Some(it.span())).collect(),
                    None => vec![None],
                };
                if !spans.is_empty() {
                    self.print(input, &module, &spans, markup.as_ref(), out)?;
                }
                Ok(())
            })?;
        self.selection.finish()?;
        Ok(run.status(|_| true))
    }

    /// A span of `None` is the whole text.
    fn print(
        &self,
        input: &Input<'_>,
        module: &Module<'_>,
        spans: &[Option<Span>],
        markup: Option<&Markup>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        if self.html {
            let label = html_escape::encode_text(&input.label);
            out.plain("<h2>").text(&label).plain("</h2>\n<pre>\n");
        } else if input.is_one_of_many {
            out.styled(style::PATH, &format!("// {}", input.label));
            out.end_line()?;
        }
        let options = Options {
            highlights: markup.map(Markup::styled).unwrap_or_default(),
            demangle: self.demangle,
            hide_debug: self.no_debug,
        };
        let mut view = View::new(module, options);
        for (index, &span) in spans.iter().enumerate() {
            if index > 0 {
                out.end_line()?;
            }
            let mut ends_line = true;
            view.try_for_each(span, |text, highlight| {
                ends_line = text.ends_with('\n');
                self.print_piece(text, highlight, markup, out)
            })?;
            if !ends_line {
                out.end_line()?;
            }
        }
        if self.html {
            out.plain("</pre>").end_line()?;
        }
        Ok(())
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
