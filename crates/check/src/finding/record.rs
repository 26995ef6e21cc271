//! A finding as JSON gives it.

use super::{Code, Finding, Frame, Frames, Note, Severity};
use ptx_tree_records::{Locator, Position, Span};
use serde::Serialize;
use std::collections::BTreeMap;

/// A [`Finding`] with lines and columns. Its keys are those of `--json`.
#[derive(Clone, Debug, Serialize)]
pub struct FindingRecord<'a> {
    #[serde(flatten)]
    place: Place,
    severity: Severity,
    code: Code,
    message: &'a str,
    help: Option<&'a str>,
    fix: Option<FixRecord<'a>>,
    related: Option<RelatedRecord<'a>>,
    function: Option<&'a str>,
    source: Option<&'a Frames>,
    user_source: Option<&'a Frame>,
    notes: &'a [Note],
    #[serde(rename = "loop")]
    loop_depth: Option<u32>,
    copies: Vec<Place>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Place {
    line: u32,
    column: u32,
    start_byte: u32,
    end_byte: u32,
}

#[derive(Clone, Debug, Serialize)]
struct FixRecord<'a> {
    #[serde(flatten)]
    place: Place,
    replacement: &'a str,
}

#[derive(Clone, Debug, Serialize)]
struct RelatedRecord<'a> {
    #[serde(flatten)]
    place: Place,
    message: &'a str,
}

impl<'a> FindingRecord<'a> {
    /// The records of findings whose spans refer to `text`.
    pub fn all(findings: &'a [Finding], text: &str) -> Vec<Self> {
        let positions = Finding::positions(findings, text);
        let place = |Span { start, end }| Place {
            line: positions[&start].line,
            column: positions[&start].column,
            start_byte: start,
            end_byte: end,
        };
        let record = |finding: &'a Finding| Self {
            place: place(finding.span),
            severity: finding.severity,
            code: finding.code,
            message: &finding.message,
            help: finding.help.as_deref(),
            fix: finding.fix.as_ref().map(|fix| FixRecord {
                place: place(fix.span),
                replacement: &fix.replacement,
            }),
            related: finding.related.as_ref().map(|related| RelatedRecord {
                place: place(related.span),
                message: &related.message,
            }),
            function: finding.function.as_deref(),
            source: finding.source.as_ref(),
            user_source: finding.source.as_ref().map(Frames::own),
            notes: &finding.notes,
            loop_depth: finding.loop_depth,
            copies: finding.copies.iter().copied().map(place).collect(),
        };
        findings.iter().map(record).collect()
    }
}

impl Finding {
    /// The position of each offset at which a span of `findings` starts, and of the end of each
    /// finding and fix. It takes one pass over `text`.
    pub fn positions(findings: &[Self], text: &str) -> BTreeMap<u32, Position> {
        let mut offsets = Vec::with_capacity(2 * findings.len());
        for finding in findings {
            let fix = finding.fix.as_ref().map(|fix| fix.span);
            let ranges = std::iter::once(finding.span).chain(fix);
            offsets.extend(ranges.flat_map(|span| [span.start, span.end]));
            offsets.extend(finding.related.as_ref().map(|related| related.span.start));
            offsets.extend(finding.copies.iter().map(|copy| copy.start));
        }
        offsets.sort_unstable();
        let mut locator = Locator::new(text);
        let located = |offset| (offset, locator.position(offset));
        offsets.into_iter().map(located).collect()
    }
}
