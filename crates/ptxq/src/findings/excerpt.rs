//! Findings for people: each with its lines of source.

use super::{Sources, function_name};
use crate::input::Input;
use crate::output::{self, Output};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Snippet};
use ptx_tree::check::{Code, Finding, Frames, Severity};
use ptx_tree::{Position, Span};
use std::collections::{BTreeMap, HashMap};
use std::io;

/// How much of a line is shown on each side of a place. A table's line can be megabytes long.
const MARGIN_BYTES: usize = 100;
/// In how many functions one warning is shown in full.
const MOST_ALIKE: usize = 10;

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

/// A lint that recurs in other instances of one template, or a warning in very many functions, is
/// shown once, with their number.
fn without_instances(findings: &[Finding]) -> Vec<(&Finding, usize)> {
    let mut shown: Vec<(&Finding, usize)> = Vec::new();
    let (mut firsts, mut alike) = (HashMap::new(), HashMap::<_, Vec<usize>>::new());
    for finding in findings {
        let template = (finding.function.as_deref())
            .filter(|_| is_lint(finding))
            .and_then(ptx_tree::short_name);
        let line = finding.source.as_ref().map(Frames::own);
        let key = template.map(|template| (template, finding.code, &finding.message, line));
        let alike = alike.entry((finding.code, &finding.message)).or_default();
        let is_cost = is_lint(finding) && finding.severity == Severity::Warning;
        let first = key.as_ref().and_then(|key| firsts.get(key));
        let first = first.or(alike.get(MOST_ALIKE - 1).filter(|_| is_cost));
        match first.and_then(|&index| shown.get_mut(index)) {
            Some((first, others)) if first.function != finding.function => *others += 1,
            _ => {
                if alike
                    .last()
                    .is_none_or(|&last| shown[last].0.function != finding.function)
                {
                    alike.push(shown.len());
                }
                firsts.extend(key.map(|key| (key, shown.len())));
                shown.push((finding, 0));
            }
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
            let places = counted(instances, "more place");
            notes.push((
                "note",
                format!("and {places} in other functions; `--short` lists all"),
            ));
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
        let Some(source) = &finding.source else {
            let function = finding.function.as_deref().map(function_name);
            notes.extend(function.map(|name| ("function", with_details(name, None, finding))));
            return self.ptx_places(group, finding);
        };
        if !source.inlined_at.is_empty() {
            notes.push(("source", source.to_string()));
        }
        let line = |span: Span| self.positions[&span.start].line;
        let in_ptx = |span| format!("{}:{}", self.label, line(span));
        if let Some(related) = &finding.related {
            notes.push((
                "related",
                format!("{} ({})", related.message, in_ptx(related.span)),
            ));
        }
        let own = source.own();
        let origin = match &finding.function {
            Some(function) => format!("{own} in {}", function_name(function)),
            None => own.to_string(),
        };
        let origin = with_details(origin, Some(in_ptx(finding.span)), finding);
        // Compilers often give the column of the statement only, so nothing is marked.
        let (number, (text, _)) = match self.sources.line(own) {
            Some(text) => (own.line as usize, line_around(text, Span::at(0))),
            None => (
                line(finding.span) as usize,
                line_around(self.input.shown_text(), finding.span),
            ),
        };
        let excerpt: Excerpt = Snippet::source(text).line_start(number).fold(false);
        group.element(excerpt.path(harmless(&origin)))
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
}

type Excerpt = Snippet<'static, Annotation<'static>>;

/// `transpose.cu:22 in transpose (k.ptx:799, in 1 loop, 4 copies)`
fn with_details(place: String, in_ptx: Option<String>, finding: &Finding) -> String {
    let loops = finding.loop_depth.filter(|&depth| depth > 0);
    let loops = loops.map(|depth| format!("in {}", counted(depth as usize, "loop")));
    let copies =
        (!finding.copies.is_empty()).then(|| format!("{} copies", finding.copies.len() + 1));
    match Vec::from_iter([in_ptx, loops, copies].into_iter().flatten()).join(", ") {
        details if details.is_empty() => place,
        details => format!("{place} ({details})"),
    }
}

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
