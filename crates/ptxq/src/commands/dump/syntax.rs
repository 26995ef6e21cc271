//! `ptxq dump`

use crate::input::{Input, Inputs};
use crate::output::{Output, style};
use crate::{Global, Status};
use ptx_tree::{Locator, Parser, syntax};
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Show the syntax tree that queries run on
    #[arg(long)]
    cst: bool,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                if input.is_one_of_many {
                    out.styled(style::PATH, &input.label);
                    out.plain(":\n");
                }
                if !module.errors().iter().any(|error| error.kind.is_limit()) {
                    print_syntax_tree(input, out)?;
                }
                Ok(())
            })?;
        Ok(run.status(|_| true))
    }
}

/// A line a node, spelled as a query would name it, with its place and any text.
fn print_syntax_tree(input: &Input<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let text = input.text();
    let Some(tree) = syntax::parse(text) else {
        out.trouble(&input.label, "too much damage to show the syntax tree");
        return Ok(());
    };
    let (mut cursor, mut locator, mut depth) = (tree.walk(), Locator::new(text), 0);
    loop {
        let node = cursor.node();
        write!(out, "{:1$}", "", 2 * depth)?;
        if let Some(field) = cursor.field_name() {
            write!(out, "{field}: ")?;
        }
        if node.is_missing() {
            out.styled(style::ERROR, "MISSING ");
        }
        match node.kind() {
            kind if !node.is_named() => write!(out, "{kind:?}")?,
            kind => out.styled(
                if node.is_error() {
                    style::ERROR
                } else {
                    style::NAME
                },
                &format!("({kind})"),
            ),
        }
        out.styled(
            style::NUMBER,
            &format!(" {}", locator.position(node.start_byte() as u32)),
        );
        if node.is_named() && node.child_count() == 0 {
            write!(out, " {:?}", &text[node.byte_range()])?;
        }
        out.end_line()?;
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Ok(());
            }
            depth -= 1;
        }
    }
}
