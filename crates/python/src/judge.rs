//! `check`, `lint`, `stats` and `diff`, each with its options.

use crate::call::{UnreadError, error, json, parsed};
use crate::document::Document;
use ptx_tree::check::{self, FindingRecord};
use ptx_tree::lint::{self, Config, Level};
use ptx_tree::{diff, stats};
use pyo3::prelude::*;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Check {
    target: Option<String>,
    version: Option<String>,
    cuda: Option<String>,
    whole_program: bool,
}

impl Check {
    pub fn run(&self, document: &Document) -> PyResult<String> {
        let options = check::Options {
            target: parsed("target", self.target.as_deref())?,
            version: parsed("version", self.version.as_deref())?,
            release: parsed("cuda", self.cuda.as_deref())?,
            whole_program: self.whole_program,
            byte_order_mark: document.byte_order_mark,
        };
        let findings = check::check(&document.module, &options);
        json(&FindingRecord::all(&findings, document.module.text()))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Lint {
    kernels: Vec<String>,
    block: Option<String>,
    /// The path and text of a `ptxq.toml`.
    config: Option<(String, String)>,
    allow: Vec<String>,
    warn: Vec<String>,
    deny: Vec<String>,
    allow_unread: bool,
}

impl Lint {
    pub fn run(&self, document: &Document) -> PyResult<String> {
        let mut config = match &self.config {
            None => Config::default(),
            Some((path, text)) => {
                Config::parse(text).map_err(|it| error(format_args!("{path}:{it}")))?
            }
        };
        config.block = parsed("block", self.block.as_deref())?;
        for (codes, level) in [
            (&self.allow, Level::Allow),
            (&self.warn, Level::Warn),
            (&self.deny, Level::Deny),
        ] {
            codes
                .iter()
                .try_for_each(|code| config.set_level(code, level))
                .map_err(error)?;
        }
        let functions = document.selected_or_all(&self.kernels)?;
        let outcome = lint::lint_functions(&document.module, functions, &config);
        if let Some(skipped) = outcome.skipped.first().filter(|_| !self.allow_unread) {
            let (name, reason) = (
                skipped.function.as_deref().unwrap_or("the module"),
                &skipped.reason,
            );
            let advice = "pass allow_unread=True for the findings in the rest";
            return Err(UnreadError::new_err(format!("{name}: {reason}; {advice}")));
        }
        json(&FindingRecord::all(
            &outcome.findings,
            document.module.text(),
        ))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Stats {
    kernels: Vec<String>,
    block: Option<String>,
}

impl Stats {
    pub fn run(&self, document: &Document) -> PyResult<String> {
        let mut options = stats::Options::default();
        options.launch.block = parsed("block", self.block.as_deref())?;
        let functions = document.selected_or_all(&self.kernels)?;
        json(&stats::records(&document.module, &functions, options))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Diff {
    /// The items of two functions to compare in place of the modules.
    functions: Option<(u32, u32)>,
    context: usize,
    ignore_respelling: bool,
}

impl Diff {
    pub fn run(&self, old: &Document, new: &Document) -> PyResult<String> {
        let mut options = diff::Options::default();
        (options.context, options.ignore_respelling) = (self.context, self.ignore_respelling);
        let differences = match self.functions {
            Some((was, now)) => Vec::from_iter(diff::compare_functions(
                old.function(was)?,
                new.function(now)?,
                options,
            )),
            None => diff::compare_with(&old.module, &new.module, options),
        };
        json(&Vec::from_iter(
            differences.iter().map(|it| it.record(true)),
        ))
    }
}
