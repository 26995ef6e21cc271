//! `ptxq tags`

use crate::input::{Input, Inputs, Origin};
use crate::output::{Output, Printer};
use crate::{Global, Status};
use anyhow::ensure;
use ptx_tree::{Locator, Module, Parser, TagRole, demangle, short_name};
use std::io;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Write JSON Lines in source order, calls included
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct JsonTag<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    name: &'a str,
    demangled: Option<String>,
    kind: &'a str,
    role: TagRole,
    line: u32,
    column: u32,
}

/// A line of a ctags file. Editors take the first line for a name, so definitions sort first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    name: String,
    role: TagRole,
    path: String,
    line: u32,
    kind: &'static str,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                if self.json {
                    print_json(input, &module, out)?;
                    return Ok(Vec::new());
                }
                entries(input, &module)
            })?;
        let status = run.status(|_| true);
        if !self.json {
            let mut entries: Vec<_> = run.results.into_iter().flatten().collect();
            entries.sort();
            Printer::once(global, |out| print_ctags(&entries, out))?;
        }
        Ok(status)
    }
}

fn print_json(input: &Input<'_>, module: &Module<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let mut locator = Locator::new(module.text());
    for tag in module.tags() {
        let position = locator.position(tag.span.start);
        out.json(&JsonTag {
            origin: &input.origin,
            name: tag.name,
            demangled: demangle(tag.name),
            kind: tag.kind,
            role: tag.role,
            line: position.line,
            column: position.column,
        })?;
        out.end_line()?;
    }
    Ok(())
}

/// An entry for each definition and declaration, and another under its source-level name.
fn entries(input: &Input<'_>, module: &Module<'_>) -> anyhow::Result<Vec<Entry>> {
    ensure!(
        input.file.is_some(),
        "a ctags file can only point into PTX files; use --json"
    );
    let path = &input.origin.path;
    ensure!(
        !path.contains(char::is_control),
        "a ctags file cannot hold this path; use --json"
    );
    let mut locator = Locator::new(module.text());
    let mut entries = Vec::new();
    for tag in module
        .tags()
        .into_iter()
        .filter(|tag| tag.role != TagRole::Reference)
    {
        let line = locator.position(tag.span.start).line;
        let kind = if tag.role == TagRole::Declaration {
            "prototype"
        } else {
            tag.kind
        };
        // Rust's mangling can spell any character.
        let short = short_name(tag.name).filter(|name| !name.contains(char::is_control));
        for name in short.into_iter().chain([tag.name.to_owned()]) {
            entries.push(Entry {
                name,
                role: tag.role,
                path: path.clone(),
                line,
                kind,
            });
        }
    }
    Ok(entries)
}

fn print_ctags(entries: &[Entry], out: &mut Output<'_>) -> io::Result<()> {
    out.plain("!_TAG_FILE_FORMAT\t2\t//\n!_TAG_FILE_SORTED\t1\t//\n");
    for entry in entries {
        out.text(&entry.name)
            .plain("\t")
            .text(&entry.path)
            .plain("\t")
            .number(entry.line);
        out.plain(";\"\tkind:").plain(entry.kind).end_line()?;
    }
    Ok(())
}
