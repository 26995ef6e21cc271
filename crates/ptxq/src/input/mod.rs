//! Turns paths into modules, and hands each to a command, on many threads but printed in order.

mod compiled;
mod files;
mod host;
mod ordered;
mod pairs;
mod pass;
mod types;

pub use host::{HostFile, Places, SourceUse};
pub use ordered::STACK_BYTES;
pub use pairs::Sides;
pub use types::FileType;

use crate::output::{Gaps, Output, Printer};
use crate::{Purpose, Status};
use anyhow::Context;
use compiled::ArchsMet;
use ptx_tree::syntax::SyntaxError;
use ptx_tree::{Locator, Module, Parser, Selector, Source, check};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

#[derive(clap::Args)]
pub struct Inputs {
    /// PTX files, compiled files, or folders to search for both; none or - is standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub narrowing: Narrowing,
    #[arg(skip)]
    pub source_use: SourceUse,
}

/// Which of the files and modules under the paths are read.
#[derive(Clone, clap::Args)]
pub struct Narrowing {
    /// In folders, read only files of these types [default: ptx,compiled]
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    pub types: Vec<FileType>,
    /// Of a compiled input, read only the modules for these architectures, such as sm_90a
    #[arg(long, value_name = "ARCH", value_delimiter = ',')]
    pub arch: Vec<String>,
    /// Let a test pass even if something was not read, such as machine code that has no PTX
    #[arg(long)]
    allow_unread: bool,
    /// If there are any, unread code that has none of these functions does not matter.
    #[arg(skip)]
    pub kernels: Vec<Selector>,
    #[arg(skip)]
    archs_met: Arc<Mutex<ArchsMet>>,
}

impl Inputs {
    /// Whether the paths may name more than one file.
    pub fn are_many(&self) -> bool {
        self.paths.len() > 1 || self.paths.iter().any(|path| path.is_dir())
    }
}

impl Narrowing {
    /// Without `--type`, searches folders for this type alone.
    pub fn default_to(&mut self, only: FileType) {
        if self.types.is_empty() {
            self.types.push(only);
        }
    }

    fn finish(&self, printer: Printer) -> anyhow::Result<Gaps> {
        let mut gaps = printer.finish()?;
        self.check_archs()?;
        gaps.unread &= !self.allow_unread;
        Ok(gaps)
    }

    fn types(&self) -> &[FileType] {
        match &self.types[..] {
            [] => FileType::DEFAULT,
            types => types,
        }
    }
}

/// Where a module comes from, as every line of JSON says it.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Origin {
    pub path: String,
    /// Which module of a compiled input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arch: Option<String>,
}

impl Origin {
    /// The start of a JSON object with these keys, ready for more.
    pub fn json_opening(&self) -> String {
        let object = serde_json::to_string(self).unwrap_or_default();
        format!("{},", object.strip_suffix('}').unwrap_or("{"))
    }
}

fn label(path: &str, member: &str) -> String {
    match member {
        "" => path.to_owned(),
        _ => format!("{path}({member})"),
    }
}

/// One module's text.
pub struct Input<'a> {
    pub origin: Origin,
    /// The origin as text output names it.
    pub label: String,
    /// The file that holds just this text; none for standard input and compiled inputs.
    pub file: Option<PathBuf>,
    pub source: Source<'a>,
    /// The file, if it is in another language.
    pub host: Option<&'a HostFile<'a>>,
    pub is_one_of_many: bool,
}

impl Input<'_> {
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The file for `--write` to replace.
    pub fn writable_file(&self) -> anyhow::Result<&Path> {
        (self.file.as_deref()).context(
            "--write takes PTX files, not standard input, compressed files or compiled inputs",
        )
    }

    /// The module, with its first syntax error reported as trouble.
    pub fn parse(&self, parser: &mut Parser, out: &mut Output<'_>) -> Module<'_> {
        let module = parser.parse(self.text());
        if !module.errors().is_empty() {
            self.explain(module.errors(), &module, out);
        }
        module
    }

    /// Names the first bad place, and any limit that was reached.
    pub fn report(&self, errors: &[SyntaxError], out: &mut Output<'_>) {
        if !errors.is_empty() {
            self.explain(errors, &Module::parse(self.text()), out);
        }
    }

    fn explain(&self, errors: &[SyntaxError], module: &Module<'_>, out: &mut Output<'_>) {
        let mut locator = Locator::new(self.shown_text());
        let mut place = |span| {
            format!(
                "{}:{}",
                self.label,
                locator.position(self.shown_span(span).start)
            )
        };
        let first = check::first_syntax_error(module);
        if let Some((first, others)) = &first {
            let more = match others {
                0 => String::new(),
                count => format!(" (and {count} more; see `ptxq check`)"),
            };
            let message = format_args!("syntax error: {}{more}", first.message);
            out.trouble(&place(first.span), message);
        }
        let limit = errors.iter().find(|error| error.kind.is_limit());
        if let Some(error) = limit.or(errors.first().filter(|_| first.is_none())) {
            out.trouble(&place(error.span), error);
        }
    }
}

/// What a command gave for each module, in input order.
pub struct Run<T> {
    pub results: Vec<T>,
    pub gaps: Gaps,
    purpose: Purpose,
}

impl<T> Run<T> {
    /// As `succeeded` judges the results, unless there was trouble, or a gate would pass over
    /// something that was not read.
    pub fn status(&self, succeeded: impl FnOnce(&[T]) -> bool) -> Status {
        let succeeded = succeeded(&self.results);
        let is_unproven = succeeded && self.gaps.unread && self.purpose == Purpose::Gate;
        if self.gaps.trouble || is_unproven {
            Status::Trouble
        } else {
            Status::success_if(succeeded)
        }
    }
}
