//! Findings for people: each with its lines of source.

use crate::input::Input;
use crate::output::{self, Output};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Snippet};
use ptx_tree::check::{Finding, Severity};
use ptx_tree::{Locator, Position, Span};
use std::collections::BTreeMap;
use std::io;

/// How much of a line is shown on each side of a place. A table's line can be megabytes long.
const MARGIN_BYTES: usize = 100;

/// Where each span of `findings` starts, found in one pass over the text.
pub fn positions(findings: &[Finding], text: &str) -> BTreeMap<u32, Position> {
    let mut starts = Vec::with_capacity(findings.len());
    for finding in findings {
        starts.push(finding.span.start);
        starts.extend(finding.fix.as_ref().map(|fix| fix.span.start));
        starts.extend(finding.related.as_ref().map(|related| related.span.start));
    }
    starts.sort_unstable();
    let mut locator = Locator::new(text);
    starts
        .into_iter()
        .map(|start| (start, locator.position(start)))
        .collect()
}

pub fn print(findings: &[Finding], input: &Input<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let positions = positions(findings, input.text());
    let renderer = output::renderer(out.has_color());
    let label = harmless(&input.label);
    for finding in findings {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(harmless(&finding.message));
        let mut group = Group::with_title(title.id(finding.code.name()));
        let related = finding
            .related
            .iter()
            .map(|it| (it.span, Some(&it.message)));
        for (span, note) in std::iter::once((finding.span, None)).chain(related) {
            let (text, marked) = line_around(input.text(), span);
            let Position { line, column } = positions[&span.start];
            let kind = note.map_or(AnnotationKind::Primary, |_| AnnotationKind::Context);
            // The renderer counts the column in the excerpt, which is wrong once that is cut.
            let is_cut = text.starts_with('…');
            if is_cut && note.is_none() {
                let origin = Origin::path(&label).line(line as usize);
                group = group.element(origin.char_column(column as usize));
            }
            let snippet = Snippet::source(text)
                .path((!is_cut).then_some(&label))
                .line_start(line as usize)
                .annotation(kind.span(marked).label(note.map(|note| harmless(note))));
            group = group.element(snippet);
        }
        let group = group.elements(
            finding
                .help
                .iter()
                .map(|help| Level::HELP.message(harmless(help))),
        );
        out.plain(&renderer.render(&[group]))
            .plain("\n")
            .end_line()?;
    }
    Ok(())
}

/// The line on which `span` starts, cut to a readable length, and the span's part of that.
fn line_around(text: &str, span: Span) -> (String, std::ops::Range<usize>) {
    let start = span.start as usize;
    let from = text.ceil_char_boundary(start.saturating_sub(MARGIN_BYTES));
    let to = text.floor_char_boundary(start + 2 * MARGIN_BYTES);
    let mut line = match text[from..start].rsplit_once('\n') {
        Some((_, before)) => harmless(before),
        None if from > 0 => format!("…{}", harmless(&text[from..start])),
        None => harmless(&text[..start]),
    };
    let (rest, is_cut) = match text[start..to].split_once('\n') {
        Some((rest, _)) => (rest.trim_end_matches('\r'), false),
        None => (&text[start..to], to < text.len()),
    };
    let (marked, after) = rest.split_at(span.range().len().min(rest.len()));
    let mark_start = line.len();
    line += &harmless(marked);
    let mark = mark_start..line.len();
    line += &harmless(after);
    line += if is_cut { "…" } else { "" };
    (line, mark)
}

/// The renderer's colours must reach the terminal, so controls are removed before it runs.
fn harmless(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\t' && c != '\n',
        "\u{FFFD}",
    )
}
