//! Findings for programs: a line of text or of JSON each.

use crate::input::{Input, Origin};
use crate::output::{Output, style};
use ptx_tree::check::{Code, Finding, Severity};
use ptx_tree::{Locator, Span};
use serde::Serialize;
use std::io::{self, Write};

pub fn print_lines(
    findings: &[Finding],
    input: &Input<'_>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let mut locator = Locator::new(input.text());
    for finding in findings {
        out.styled(style::PATH, &input.label);
        write!(out, ":{}: ", locator.position(finding.span.start))?;
        match finding.severity {
            Severity::Error => out.styled(style::ERROR, "error"),
            Severity::Warning => out.styled(style::NAME, "warning"),
        }
        write!(out, "[{}]: ", finding.code)?;
        out.text(&finding.message);
        if let Some(help) = &finding.help {
            out.plain(" (").text(&help.replace('\n', " ")).plain(")");
        }
        out.end_line()?;
    }
    Ok(())
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    #[serde(flatten)]
    place: JsonPlace,
    severity: Severity,
    code: Code,
    message: &'a str,
    help: Option<&'a str>,
    fix: Option<JsonFix<'a>>,
    related: Option<JsonRelated<'a>>,
}

#[derive(Serialize)]
struct JsonPlace {
    line: u32,
    column: u32,
    start_byte: u32,
    end_byte: u32,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    #[serde(flatten)]
    place: JsonPlace,
    replacement: &'a str,
}

#[derive(Serialize)]
struct JsonRelated<'a> {
    #[serde(flatten)]
    place: JsonPlace,
    message: &'a str,
}

pub fn print_json(findings: &[Finding], input: &Input<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let positions = super::excerpt::positions(findings, input.text());
    let place = |Span { start, end }| JsonPlace {
        line: positions[&start].line,
        column: positions[&start].column,
        start_byte: start,
        end_byte: end,
    };
    for finding in findings {
        out.json(&JsonFinding {
            origin: &input.origin,
            place: place(finding.span),
            severity: finding.severity,
            code: finding.code,
            message: &finding.message,
            help: finding.help.as_deref(),
            fix: finding.fix.as_ref().map(|fix| JsonFix {
                place: place(fix.span),
                replacement: &fix.replacement,
            }),
            related: finding.related.as_ref().map(|related| JsonRelated {
                place: place(related.span),
                message: &related.message,
            }),
        })?;
        out.end_line()?;
    }
    Ok(())
}
