//! Inline assembly.

mod advice;
mod cases;
mod headers;

use ptx_tree_check::{Finding, Options, Severity, inline};
use ptx_tree_hosts::Assembly;
use ptx_tree_records::Parser;

fn errors(assembly: &Assembly<'_>, target: Option<&str>) -> Vec<Finding> {
    let options = Options {
        target: target.map(|name| name.parse().unwrap()),
        ..Options::default()
    };
    let mut findings = inline::check(assembly, &options, &mut Parser::new());
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}
