//! Findings for people: each with its lines of source.

use super::Sources;
use crate::input::Input;
use crate::output::{self, Output};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Snippet};
use ptx_tree::check::{Code, Finding, Frame, Frames, Severity};
use ptx_tree::{Position, Span};
use std::collections::{BTreeMap, HashMap};
use std::io;

/// How much of a line is shown on each side of a place. A table's line can be megabytes long.
const MARGIN_BYTES: usize = 100;

pub fn print(findings: &[Finding], input: &Input<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let renderer = output::renderer(out.has_color());
    let mut page = Page {
        input,
        label: harmless(&input.label),
        positions: Finding::positions(findings, input.shown_text()),
        sources: Sources::of(input),
    };
    for (finding, instances) in without_instances(findings) {
        let group = page.group(finding, instances);
        out.plain(&renderer.render(&[group])).plain("\n");
        out.end_line()?;
    }
    Ok(())
}

/// A lint that recurs in other instances of one template is shown once, with their number.
fn without_instances(findings: &[Finding]) -> Vec<(&Finding, usize)> {
    let mut shown: Vec<(&Finding, usize)> = Vec::new();
    let mut firsts = HashMap::new();
    for finding in findings {
        let template = (finding.function.as_deref())
            .filter(|_| is_lint(finding))
            .and_then(ptx_tree::short_name);
        let line = finding.source.as_ref().map(Frames::own);
        let first = template.map(|template| {
            let key = (template, finding.code, &finding.message, line);
            *firsts.entry(key).or_insert(shown.len())
        });
        match first.and_then(|index| shown.get_mut(index)) {
            Some((first, others)) if first.function != finding.function => *others += 1,
            _ => shown.push((finding, 0)),
        }
    }
    shown
}

fn is_lint(finding: &Finding) -> bool {
    matches!(finding.code, Code::Lint(_))
}

struct Page<'a> {
    input: &'a Input<'a>,
    label: String,
    positions: BTreeMap<u32, Position>,
    sources: Sources,
}

impl Page<'_> {
    fn group(&mut self, finding: &Finding, instances: usize) -> Group<'static> {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(harmless(&finding.message));
        let group = Group::with_title(title.id(finding.code.name()));
        let mut notes = Vec::new();
        let group = if is_lint(finding) {
            self.lint_places(group, finding, &mut notes)
        } else {
            notes.extend(finding.source.iter().map(|it| ("source", it.to_string())));
            self.ptx_places(group, finding)
        };
        notes.extend(finding.notes.iter().map(|it| (it.label, it.text.clone())));
        if instances > 0 {
            let functions = counted(instances, "other function");
            notes.push(("note", format!("also in {functions} of this name")));
        }
        let note = |(label, text): (&'static str, String)| {
            Level::NOTE.with_name(label).message(harmless(&text))
        };
        let help = finding.help.as_deref().map(harmless);
        (group.elements(notes.into_iter().map(note)))
            .elements(help.map(|help| Level::HELP.message(help)))
    }

    /// A mistake is in the PTX, which therefore leads.
    fn ptx_places(&self, mut group: Group<'static>, finding: &Finding) -> Group<'static> {
        let related = finding.related.iter();
        let related = related.map(|it| (it.span, Some(it.message.as_str())));
        for (span, note) in std::iter::once((finding.span, None)).chain(related) {
            let (snippet, is_cut) = self.ptx_line(span, note);
            // The renderer counts the column in the excerpt, which is wrong once that is cut.
            if is_cut && note.is_none() {
                let Position { line, column } = self.positions[&span.start];
                let origin = Origin::path(self.label.clone()).line(line as usize);
                group = group.element(origin.char_column(column as usize));
            }
            group = group.element(snippet.path((!is_cut).then(|| self.label.clone())));
        }
        group
    }

    /// A lint is cured in the program that was compiled, so the user's own line leads.
    fn lint_places(
        &mut self,
        group: Group<'static>,
        finding: &Finding,
        notes: &mut Vec<(&'static str, String)>,
    ) -> Group<'static> {
        let own = finding.source.as_ref().map(Frames::own);
        let excerpt = own.and_then(|frame| self.source_line(frame));
        let excerpt = excerpt.unwrap_or_else(|| self.ptx_line(finding.span, None).0);
        let inlined = finding.source.iter().filter(|it| !it.inlined_at.is_empty());
        notes.extend(inlined.map(|source| ("source", source.to_string())));
        if let Some(related) = &finding.related {
            let line = self.positions[&related.span.start].line;
            let text = format!("{} ({}:{line})", related.message, self.label);
            notes.push(("related", text));
        }
        let origin = Origin::path(harmless(&self.lint_origin(finding, own)));
        group.element(origin).element(excerpt)
    }

    /// `transpose.cu:22 in transpose (k.ptx:799, in 1 loop, 4 copies)`
    fn lint_origin(&self, finding: &Finding, own: Option<&Frame>) -> String {
        let in_ptx = format!(
            "{}:{}",
            self.label, self.positions[&finding.span.start].line
        );
        let (mut origin, mut details) = match own {
            Some(frame) => (frame.to_string(), vec![in_ptx]),
            None => (in_ptx, Vec::new()),
        };
        if let Some(function) = &finding.function {
            origin += " in ";
            origin += ptx_tree::short_name(function).as_ref().unwrap_or(function);
        }
        let loops = finding.loop_depth.filter(|&depth| depth > 0);
        details.extend(loops.map(|depth| format!("in {}", counted(depth as usize, "loop"))));
        if !finding.copies.is_empty() {
            details.push(format!("{} copies", finding.copies.len() + 1));
        }
        match details.is_empty() {
            true => origin,
            false => format!("{origin} ({})", details.join(", ")),
        }
    }

    /// The line of `span`, and whether its start was cut off.
    fn ptx_line(&self, span: Span, note: Option<&str>) -> (Excerpt, bool) {
        let (text, marked) = line_around(self.input.shown_text(), span);
        let kind = note.map_or(AnnotationKind::Primary, |_| AnnotationKind::Context);
        let is_cut = text.starts_with('…');
        let snippet = Snippet::source(text)
            .line_start(self.positions[&span.start].line as usize)
            .annotation(kind.span(marked).label(note.map(harmless)));
        (snippet, is_cut)
    }

    /// The frame's line, unmarked: compilers often give the column of the statement only.
    fn source_line(&mut self, frame: &Frame) -> Option<Excerpt> {
        let (text, _) = line_around(self.sources.line(frame)?, Span::at(0));
        Some(
            Snippet::source(text)
                .line_start(frame.line as usize)
                .fold(false),
        )
    }
}

type Excerpt = Snippet<'static, Annotation<'static>>;

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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
