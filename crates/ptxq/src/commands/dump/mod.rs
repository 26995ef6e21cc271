//! `ptxq dump`

mod records;
mod syntax;

use crate::input::{Input, Inputs, Origin};
use crate::output::{Output, style};
use crate::{Global, Status};
use ptx_tree::{Module, Parser};
use std::io::{self, BufWriter, Write};

/// Deeper lines give their depth as a number, so that output stays in proportion to input.
const DEEPEST_INDENT: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print each module as one line of JSON
    #[arg(long)]
    json: bool,
    /// Show the syntax tree that queries run on
    #[arg(long, conflicts_with = "json")]
    cst: bool,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                if input.is_one_of_many && !self.json {
                    out.styled(style::PATH, &input.label);
                    out.plain(":\n");
                }
                if self.json {
                    print_json(input, &module, out)?;
                } else if !self.cst {
                    records::print(&module, out)?;
                } else if !module.errors().iter().any(|error| error.kind.is_limit()) {
                    syntax::print(input, out)?;
                }
                Ok(())
            })?;
        Ok(run.status(|_| true))
    }
}

fn print_json(input: &Input<'_>, module: &Module<'_>, out: &mut Output<'_>) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        origin: &'a Origin,
        #[serde(flatten)]
        module: &'a Module<'a>,
    }
    // The line is many times the size of the module, so it is handed on as it grows.
    let (origin, mut stream) = (&input.origin, BufWriter::new(out));
    serde_json::to_writer(&mut stream, &Line { origin, module })?;
    writeln!(stream)?;
    stream.flush()
}

fn indent(depth: usize, out: &mut Output<'_>) -> io::Result<()> {
    out.write_all(&[b' '; 2 * DEEPEST_INDENT][..2 * depth.min(DEEPEST_INDENT)])?;
    if depth > DEEPEST_INDENT {
        out.plain("[").number(depth).plain("] ");
    }
    Ok(())
}
