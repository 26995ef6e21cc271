//! `--diff` and `--write`: what `query` and `find` do with a `--replace`.

use crate::input::{FileType, Input, Inputs, SourceUse};
use crate::output::{self, Output, Printer, Staged, style};
use crate::{Global, Purpose, Status};
use anstyle::Style;
use anyhow::{Context, ensure};
use ptx_tree::rewrite::{Rewrite, unified_diff};
use ptx_tree::{Module, Parser};
use std::io;

#[derive(clap::Args)]
pub struct Destination {
    /// With --replace, print the changes as a patch
    #[arg(long, requires = "replace")]
    diff: bool,
    /// With --replace, save the changed files and list them; if any is refused, save none
    #[arg(long, requires = "replace")]
    write: bool,
}

/// What became of one module.
struct Outcome {
    has_match: bool,
    staged: Option<(String, Staged)>,
}

impl Destination {
    /// `edit` gives a module's edits and whether it had a match. Nothing is saved unless every
    /// input went well, and then `is_sound` agrees.
    pub fn run(
        &self,
        inputs: &mut Inputs,
        global: &Global,
        edit: impl for<'m> Fn(&'m Module<'m>, &mut Rewrite<'m>) -> anyhow::Result<bool> + Sync,
        is_sound: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<Status> {
        ensure!(
            self.diff || self.write || !inputs.are_many(),
            "--replace prints one module; for several, pass --diff or --write"
        );
        inputs.source_use = SourceUse::Refused;
        inputs.narrowing.default_to(FileType::Ptx);
        let run =
            inputs.for_each_as(Purpose::Gate, global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                let mut rewrite = Rewrite::new(&module);
                let has_match = edit(&module, &mut rewrite)?;
                let staged = self.deliver(rewrite, input, out)?;
                Ok(Outcome { has_match, staged })
            })?;
        is_sound()?;
        let status = run.status(|all| all.iter().any(|it| it.has_match));
        if status == Status::Trouble {
            ensure!(!self.write, "nothing was written");
            return Ok(status);
        }
        let staged = run.results.into_iter().filter_map(|it| it.staged);
        Ok(Printer::once(global, |out| {
            self.commit(staged, status, out)
        })?)
    }

    fn deliver(
        &self,
        rewrite: Rewrite<'_>,
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> anyhow::Result<Option<(String, Staged)>> {
        let rewritten = match rewrite.finish() {
            Ok(rewritten) => rewritten,
            Err(refusal) => {
                let position = input.places().position(refusal.offset);
                out.trouble(&format!("{}:{position}", input.label), refusal);
                return Ok(None);
            }
        };
        let source = &input.source;
        let bytes = rewritten.bytes(source);
        if !self.diff && !self.write {
            out.module(input, &bytes)?;
        }
        if rewritten.text() == input.text() {
            return Ok(None);
        }
        if self.diff {
            let patch = match source.is_utf8() {
                true => unified_diff(source.bytes(), &bytes),
                false => unified_diff(input.text().as_bytes(), rewritten.text().as_bytes()),
            };
            print_patch(&input.label, &patch, out)?;
        }
        if !self.write {
            return Ok(None);
        }
        let file = input.writable_file()?;
        ensure!(source.is_utf8() || !source.lossy, "it is not sound UTF-16");
        let staged = Staged::new(file, &bytes).context("left as it is")?;
        Ok(Some((input.label.clone(), staged)))
    }

    fn commit(
        &self,
        files: impl Iterator<Item = (String, Staged)>,
        mut status: Status,
        out: &mut Output<'_>,
    ) -> io::Result<Status> {
        for (label, staged) in files {
            match staged.commit() {
                Ok(()) if self.diff => {}
                Ok(()) => {
                    out.styled(style::PATH, &label);
                    out.end_line()?;
                }
                Err(error) => {
                    output::complain(&format!("{label}: left as it is: {error}"));
                    status = Status::Trouble;
                }
            }
        }
        Ok(status)
    }
}

fn print_patch(label: &str, hunks: &[u8], out: &mut Output<'_>) -> io::Result<()> {
    // `patch` takes a name with blanks only if a tab ends it.
    let end = if label.contains(' ') { "\t" } else { "" };
    for sign in ["--- ", "+++ "] {
        out.plain(sign)
            .styled(style::PATH, &label.replace('\n', " "));
        out.plain(end).end_line()?;
    }
    if !out.has_color() {
        return out.document(hunks);
    }
    for line in String::from_utf8_lossy(hunks).lines() {
        let style = match line.as_bytes().first() {
            Some(b'-') => style::REMOVED,
            Some(b'+') => style::ADDED,
            Some(b'@') => style::NAME,
            _ => Style::new(),
        };
        out.styled(style, line);
        out.end_line()?;
    }
    Ok(())
}
