//! `ptxq fmt`

use crate::input::{FileType, Input, Inputs};
use crate::output::{Output, style};
use crate::{Global, Purpose, Status};
use anyhow::{Context, bail, ensure};
use ptx_tree::Parser;
use std::fs;
use std::io::Write;
use std::path::Path;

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
        let paths = &self.inputs.paths;
        if prints && (paths.len() > 1 || paths.iter().any(|path| path.is_dir())) {
            bail!("fmt prints one module; for several, pass --write or --check");
        }
        if self.inputs.narrowing.types.is_empty() {
            self.inputs.narrowing.types.push(FileType::Ptx);
        }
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
        if input.is_one_of_many {
            let label = input.label.replace('\n', " ");
            out.plain("// ").text(&label).end_line()?;
        }
        Ok(out.document(&bytes)?)
    }

    /// Whether the input is formatted now.
    fn update(
        &self,
        parser: &mut Parser,
        input: &Input<'_>,
        out: &mut Output<'_>,
    ) -> anyhow::Result<bool> {
        let file = input.file.as_deref().filter(|_| self.write);
        ensure!(
            self.check || file.is_some(),
            "--write takes PTX files, not standard input or compiled inputs"
        );
        let Ok(formatted) = ptx_tree::format(&input.parse(parser, out)) else {
            return Ok(false);
        };
        let source = &input.source;
        if formatted == input.text() && source.byte_order_mark.is_none() {
            return Ok(true);
        }
        if let Some(file) = file {
            ensure!(
                source.is_utf8(),
                "left as it is: it is saved as {}, and fmt writes UTF-8",
                source.byte_order_mark.unwrap_or_default()
            );
            replace(file, &source.with_saved_bytes(formatted)).context("left as it is")?;
        }
        out.styled(style::PATH, &input.label);
        out.end_line()?;
        Ok(self.write)
    }
}

/// Renames a finished copy over the file, so that no reader and no crash sees half of it.
fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let path = fs::canonicalize(path)?;
    let metadata = fs::metadata(&path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    let mut copy = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    copy.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away; others can still keep its group.
        let _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| fchown(copy.as_file(), None, Some(metadata.gid())));
    }
    copy.as_file().set_permissions(metadata.permissions())?;
    copy.as_file().sync_all()?;
    copy.persist(&path)?;
    Ok(())
}
