//! Finds the brace that is missing or extra, function by function.

use crate::{Code, Finding, Fix};
use ptx_tree_records::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// A function or section that has a body.
    Header,
    Open,
    Close,
    /// A statement that must be inside a body.
    Code,
    /// A statement that may be outside.
    Declaration,
}

#[derive(Default)]
pub struct Braces {
    events: Vec<(Event, Span)>,
    opens_after_next: bool,
}

impl Braces {
    pub fn push(&mut self, event: Event, span: Span) {
        match self.events.last_mut() {
            Some((last @ (Event::Code | Event::Declaration), run)) if *last == event => {
                run.end = span.end
            }
            _ => self.events.push((event, span)),
        }
        if std::mem::take(&mut self.opens_after_next) {
            self.events.push((Event::Open, Span::at(span.end)));
        }
    }

    /// Counts a `{` that a repair puts after the next statement.
    pub fn open_after_next(&mut self) {
        self.opens_after_next = true;
    }

    /// A finding and an edit for each function whose braces do not pair.
    pub fn balance(&self, text: &str) -> Vec<(Finding, Fix)> {
        let parts: Vec<_> = self
            .events
            .chunk_by(|_, (event, _)| *event != Event::Header)
            .collect();
        let mut found = Vec::new();
        let mut index = 0;
        while let Some(&part) = parts.get(index) {
            index += 1;
            let next = parts.get(index);
            match surplus(part) {
                // The next function stands inside this one, which another check reports.
                open @ 1.. if next.is_some_and(|next| surplus(next) == -open) => index += 1,
                _ => pair(part, next.map(|next| next[0].1), text, &mut found),
            }
        }
        found
    }
}

fn surplus(events: &[(Event, Span)]) -> isize {
    let step = |(event, _): &(Event, Span)| {
        isize::from(*event == Event::Open) - isize::from(*event == Event::Close)
    };
    events.iter().map(step).sum()
}

fn pair(
    events: &[(Event, Span)],
    next_header: Option<Span>,
    text: &str,
    found: &mut Vec<(Finding, Fix)>,
) {
    let mut open = Vec::new();
    // The latest `}` that closed the body, and whether code has followed it.
    let mut ended: Option<(Span, bool)> = None;
    // The first `{` that is doubled, or indented further than its `}`.
    let mut askew = None;
    let mut end = 0;
    for &(event, span) in events {
        match event {
            Event::Open => {
                let is_doubled = open
                    .last()
                    .is_some_and(|last: &Span| last.end == span.start);
                askew = askew.or(is_doubled.then_some(span));
                open.push(span);
            }
            Event::Close => match open.pop() {
                Some(start) => {
                    if askew.is_none() && is_askew(start, span, text) {
                        askew = Some(start);
                    }
                    ended = ended.or(open.is_empty().then_some((span, false)));
                }
                None => found.push(extra(span, ended.replace((span, false)))),
            },
            _ => {}
        }
        if let (Event::Code | Event::Open, Some((_, has_code))) = (event, &mut ended) {
            *has_code = true;
        }
        if event != Event::Declaration {
            end = span.end;
        }
    }
    let Some(&innermost) = open.last() else {
        return;
    };
    let mut finding = match next_header {
        Some(header) => Finding::new(Code::Syntax, header, "missing `}` before this"),
        None => Finding::new(
            Code::Syntax,
            Span::at(end),
            "missing `}` at the end of the text",
        ),
    };
    let edit = match askew {
        // Where an inner block was meant to end is a guess, and without its `{` no name is lost.
        Some(opened) if open.len() == 1 => {
            finding.related(opened, "this `{` seems never to be closed");
            Fix {
                span: opened,
                replacement: String::new(),
            }
        }
        _ => {
            let (span, replacement) = (Span::at(end), "\n}".repeat(open.len()));
            finding
                .related(innermost, "this `{` is never closed")
                .fix(span, &replacement);
            Fix { span, replacement }
        }
    };
    found.push((finding, edit));
}

fn extra(close: Span, ended: Option<(Span, bool)>) -> (Finding, Fix) {
    let mut finding = match ended {
        Some((early, true)) => {
            let mut finding =
                Finding::new(Code::Syntax, early, "this `}` ends the function too early");
            finding.help("remove it, or add the `{` that it was meant to close");
            finding.related(close, "so this one closes nothing");
            finding
        }
        _ => Finding::new(Code::Syntax, close, "this `}` closes nothing"),
    };
    let span = finding.span;
    finding.fix(span, "");
    (
        finding,
        Fix {
            span,
            replacement: String::new(),
        },
    )
}

/// Whether both braces start their lines, the first further right.
fn is_askew(open: Span, close: Span, text: &str) -> bool {
    let indent = |brace: Span| {
        let before = &text[..brace.start as usize];
        let line = before.trim_end_matches([' ', '\t']);
        line.ends_with('\n').then_some(before.len() - line.len())
    };
    indent(open)
        .zip(indent(close))
        .is_some_and(|(open, close)| open > close)
}
