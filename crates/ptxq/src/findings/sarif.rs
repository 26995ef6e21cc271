//! Findings as one SARIF 2.1.0 document.

use super::sources::{Sources, from_working_folder};
use crate::input::Input;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ptx_tree::check::{Finding, Frame};
use ptx_tree::{Position, Span};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// The results by input, so that their order does not depend on the threads.
#[derive(Default)]
pub struct Log(Mutex<BTreeMap<String, Vec<Value>>>);

impl Log {
    pub fn add(&self, findings: &[Finding], input: &Input<'_>) {
        let mut places = Places {
            input,
            positions: Finding::positions(findings, input.shown_text()),
            sources: Sources::of(input),
        };
        let results = findings.iter().map(|it| places.result(it)).collect();
        let mut log = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        log.insert(input.label.clone(), results);
    }

    pub fn document(self, is_complete: bool) -> Value {
        let log = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let results = Vec::from_iter(log.into_values().flatten());
        let codes = BTreeSet::from_iter(results.iter().filter_map(|it| it["ruleId"].as_str()));
        let rules = Vec::from_iter(codes.into_iter().map(rule));
        let driver = json!({"name": "ptxq", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": driver},
                "invocations": [{"executionSuccessful": is_complete}],
                "columnKind": "unicodeCodePoints",
                "results": results,
            }],
        })
    }
}

fn rule(code: &str) -> Value {
    match ptx_tree::lint::Lint::named(code) {
        Some(lint) => json!({
            "id": code,
            "shortDescription": {"text": lint.summary()},
            "help": {"text": lint.lesson(), "markdown": lint.lesson()},
        }),
        None => json!({"id": code}),
    }
}

struct Places<'a> {
    input: &'a Input<'a>,
    positions: BTreeMap<u32, Position>,
    sources: Sources,
}

impl Places<'_> {
    /// It stands on the user's own line if that file is here, and else on the PTX.
    fn result(&mut self, finding: &Finding) -> Value {
        let described = |mut place: Value, text: &str| {
            place["message"] = json!({"text": text});
            place
        };
        let in_ptx = self.in_ptx(finding.span);
        let own = finding.source.as_ref().map(|source| source.own());
        let (mut location, mut related) = match own.map(|it| (it, self.sources.path(it))) {
            Some((frame, Some(path))) => (in_source(frame, &path), vec![described(in_ptx, "PTX")]),
            Some((frame, None)) => {
                let source = in_source(frame, &frame.file);
                (in_ptx, vec![described(source, "source")])
            }
            None => (in_ptx, Vec::new()),
        };
        if let Some(other) = &finding.related {
            let place = self.in_ptx(Span::at(other.span.start));
            related.push(described(place, &other.message));
        }
        if let Some(function) = &finding.function {
            let name = super::function_name(function);
            location["logicalLocations"] =
                json!([{"name": name, "decoratedName": function, "kind": "function"}]);
        }
        let mut result = json!({
            "ruleId": finding.code,
            "level": finding.severity,
            "message": {"text": super::in_full(finding)},
            "locations": [location],
            "relatedLocations": related,
        });
        if let (Some(fix), Some(_)) = (&finding.fix, &self.input.file) {
            let replacement = json!({
                "deletedRegion": self.region(fix.span),
                "insertedContent": {"text": fix.replacement},
            });
            let change =
                json!({"artifactLocation": self.artifact(), "replacements": [replacement]});
            result["fixes"] = json!([{"artifactChanges": [change]}]);
        }
        result
    }

    fn in_ptx(&self, span: Span) -> Value {
        let mut place = json!({"artifactLocation": self.artifact()});
        if self.input.origin.member.is_none() {
            place["region"] = self.region(span);
            return json!({"physicalLocation": place});
        }
        // A line of a member is no line of the file that holds it.
        let text = format!("{}:{}", self.input.label, self.positions[&span.start]);
        json!({"physicalLocation": place, "message": {"text": text}})
    }

    fn artifact(&self) -> Value {
        json!({"uri": uri(&from_working_folder(self.input.origin.path.as_ref()))})
    }

    fn region(&self, span: Span) -> Value {
        let (start, end) = (self.positions[&span.start], self.positions[&span.end]);
        json!({
            "startLine": start.line, "startColumn": start.column,
            "endLine": end.line, "endColumn": end.column,
        })
    }
}

fn in_source(frame: &Frame, path: &str) -> Value {
    let artifact = json!({"uri": uri(path)});
    json!({"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": frame.line}}})
}

fn uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    let encoded = |path| utf8_percent_encode(path, ESCAPED_IN_URI);
    match path.split_once(":/") {
        Some((drive, rest)) if drive.len() == 1 => format!("file:///{drive}:/{}", encoded(rest)),
        _ if path.starts_with('/') => format!("file://{}", encoded(&path)),
        _ => encoded(&path).to_string(),
    }
}
