//! `ptxq fmt`

use crate::input::{FileType, Input, Inputs};
use crate::output::{Output, Staged, style};
use crate::{Global, Purpose, Status};
use anyhow::{Context, bail, ensure};
use ptx_tree::Parser;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// List the files that are not formatted, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    /// Replace the files that are not formatted, and list them
    #[arg(short, long, conflicts_with = "check")]
    write: bool,
    /// Drop comments and debug information, and rename registers and labels, for git's textconv
    #[arg(long, conflicts_with_all = ["check", "write"])]
    normalize: bool,
}

impl Args {
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        let prints = !self.check && !self.write;
        if prints && self.inputs.are_many() {
            bail!("fmt prints one module; for several, pass --write or --check");
        }
        self.inputs.narrowing.default_to(FileType::Ptx);
        let run =
            self.inputs
                .for_each_as(Purpose::Gate, global, Parser::new, |parser, input, out| {
                    if prints {
                        self.print(parser, input, out).map(|()| true)
                    } else {
                        self.update(parser, input, out)
                    }
                })?;
        Ok(run.status(|formatted| !formatted.contains(&false)))
    }

    /// Text that does not parse is passed through, so that a filter loses nothing.
    fn print(
        &self,
        parser: &mut Parser,
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> anyhow::Result<()> {
        let module = input.parse(parser, out);
        let bytes = match self.normalize.then(|| ptx_tree::diff::normalize(&module)) {
            Some(Ok(normalized)) => normalized.into_bytes(),
            _ => {
                let text = ptx_tree::format(&module).unwrap_or_else(|_| input.text().to_owned());
                input.source.with_saved_bytes(text)
            }
        };
        Ok(out.module(input, &bytes)?)
    }

    /// Whether the input is formatted now.
    fn update(
        &self,
        parser: &mut Parser,
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> anyhow::Result<bool> {
        let file = self.write.then(|| input.writable_file()).transpose()?;
        let Ok(formatted) = ptx_tree::format(&input.parse(parser, out)) else {
            return Ok(false);
        };
        let source = &input.source;
        if formatted == input.text() && source.byte_order_mark.is_none() {
            return Ok(true);
        }
        if let Some(file) = file {
            ensure!(
                source.is_utf8() || !source.lossy,
                "left as it is: it is not sound UTF-16"
            );
            let staged = Staged::new(file, &source.with_saved_bytes(formatted));
            staged
                .and_then(|it| Ok(it.commit()?))
                .context("left as it is")?;
        }
        out.styled(style::PATH, &input.label);
        out.end_line()?;
        Ok(self.write)
    }
}
