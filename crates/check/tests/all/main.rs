//! The checker against ptxas's verdicts, recorded and live.

mod advice;
mod conformance;
mod corpus;
mod damage;
mod differential;
mod edits;
mod faults;
#[cfg(feature = "hosts")]
mod inline;
mod modules;
mod mutants;
mod options;
mod releases;
mod requirements;
mod rules;
mod table;

use ptx_tree_check::{Finding, Options, Severity, check};
use ptx_tree_records::{Locator, Module, Source};
use std::path::PathBuf;

fn fixture(name: &str) -> PathBuf {
    ptx_testing::repository().join("test/check").join(name)
}

/// The rows of a table in `test/check`, less its heading.
fn rows(name: &str) -> Vec<Vec<String>> {
    let table = std::fs::read_to_string(fixture(name)).unwrap();
    let cells = |row: &str| row.split('\t').map(str::to_owned).collect();
    table.lines().skip(1).map(cells).collect()
}

/// The errors in a file's bytes.
fn errors(bytes: impl AsRef<[u8]>) -> Vec<Finding> {
    let source = Source::decode(bytes.as_ref());
    let options = Options {
        byte_order_mark: source.byte_order_mark,
        ..Options::default()
    };
    let mut findings = check(&Module::parse(source.text), &options);
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}

fn line_of(finding: &Finding, text: &str) -> u32 {
    Locator::new(text).position(finding.span.start).line
}

/// `text` after the finding's fix.
fn fixed(finding: &Finding, text: &str) -> Option<String> {
    let fix = finding.fix.as_ref()?;
    let mut text = text.to_owned();
    text.replace_range(fix.span.range(), &fix.replacement);
    Some(text)
}
