//! What `--source` sets among the PTX: the lines that it was compiled from, and its findings.

use crate::findings::{Sources, in_full};
use crate::input::Input;
use crate::output::{Output, style};
use html_escape::encode_text;
use ptx_tree::check::{Finding, Frame, Frames, Severity};
use ptx_tree::{Module, Span, line_at};
use std::io;

/// A line of generated source can be megabytes long.
const LONGEST_LINE: usize = 200;

pub enum Remark<'a> {
    /// The PTX from here on comes from this line, whose text is given if its file is here.
    Line(Frame, Option<String>),
    Finding(&'a Finding),
}

/// The remarks in order, each with the offset of the line of PTX that it goes before.
pub fn of<'a>(
    module: &Module<'_>,
    findings: &'a [Finding],
    input: &Input<'_>,
) -> Vec<(u32, Remark<'a>)> {
    let (text, mut sources) = (module.text(), Sources::of(input));
    let after = |span: Span| {
        let rest = &text[span.end as usize..];
        span.end + rest.find('\n').map_or(rest.len(), |end| end + 1) as u32
    };
    let findings = findings
        .iter()
        .map(|it| (after(it.span), Remark::Finding(it)));
    let mut remarks = Vec::from_iter(findings);
    for function in module.functions() {
        let (mut location, mut shown) = (None, None);
        for instruction in function.instructions() {
            if std::mem::replace(&mut location, instruction.location()) == location {
                continue;
            }
            let Some(source) = location.and_then(Frames::of) else {
                continue;
            };
            let own = source.own();
            let line = Some((own.file.clone(), own.line));
            if std::mem::replace(&mut shown, line) != shown {
                let written = sources
                    .line(own)
                    .map(|it| it.trim().chars().take(LONGEST_LINE).collect());
                let start = line_at(text, instruction.span().start).start;
                remarks.push((start, Remark::Line(own.clone(), written)));
            }
        }
    }
    remarks.sort_by_key(|(offset, _)| *offset);
    remarks
}

impl Remark<'_> {
    /// As comments, so that the output is still PTX.
    pub fn print(&self, out: &mut Output<'_>) -> io::Result<()> {
        let (style, text) = match self {
            Self::Line(frame, None) => (style::PATH, format!("// {frame}")),
            Self::Line(frame, Some(text)) => (style::PATH, format!("// {frame}: {text}")),
            Self::Finding(finding) => (
                style::ERROR,
                format!("\t// ^ {}", wording(finding).replace('\n', "\n\t//   ")),
            ),
        };
        out.styled(style, &text);
        out.end_line()
    }

    /// Within a `<pre>` of the page's grid, whose left column has the source.
    pub fn print_html(&self, out: &mut Output<'_>) -> io::Result<()> {
        match self {
            Self::Line(frame, text) => {
                out.plain("</pre><div class=\"line\"><small>")
                    .text(&encode_text(&frame.to_string()));
                out.plain("</small>\n")
                    .text(&encode_text(text.as_deref().unwrap_or_default()));
                out.plain("</div><pre>").end_line()
            }
            Self::Finding(finding) => {
                out.plain(match finding.severity {
                    Severity::Error => "<span class=\"finding error\">",
                    Severity::Warning => "<span class=\"finding\">",
                });
                out.text(&encode_text(&wording(finding))).plain("</span>");
                Ok(())
            }
        }
    }
}

fn wording(finding: &Finding) -> String {
    format!(
        "{}[{}]: {}",
        finding.severity,
        finding.code,
        in_full(finding)
    )
}
