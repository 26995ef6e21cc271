//! Finds the brace that is missing or extra, function by function.

use super::diagnosis::Diagnosis;
use super::statement::Event;
use crate::finding::{Code, Finding, Fix};
use ptx_tree_records::Span;

#[derive(Default)]
pub(super) struct Braces {
    events: Vec<(Event, Span)>,
    found: Vec<Diagnosis>,
}

impl Braces {
    pub fn push(&mut self, event: Event, span: Span) {
        match self.events.last_mut() {
            Some((last @ (Event::Code | Event::Declaration), run)) if *last == event => {
                run.end = span.end
            }
            _ if event == Event::HeaderWithoutBrace => {
                let end = Span::at(span.end);
                self.events
                    .extend([(Event::Header, span), (Event::Open, end)]);
                self.found.push(Diagnosis::replace(
                    end,
                    " {",
                    "missing `{` before the function's body",
                ));
            }
            _ => self.events.push((event, span)),
        }
    }

    /// What is wrong in each function whose braces do not pair.
    pub fn balance(mut self, text: &str) -> Vec<Diagnosis> {
        let parts: Vec<_> = self
            .events
            .chunk_by(|_, (event, _)| *event != Event::Header)
            .collect();
        let mut index = 0;
        while let Some(&part) = parts.get(index) {
            index += 1;
            let next = parts.get(index);
            match surplus(part) {
                // The next function stands inside this one, which another check reports.
                open @ 1.. if next.is_some_and(|next| surplus(next) == -open) => index += 1,
                _ => pair(part, next.map(|next| next[0].1), text, &mut self.found),
            }
        }
        self.found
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
    found: &mut Vec<Diagnosis>,
) {
    let mut open = Vec::new();
    // The latest `}` that closed the body, and whether code has followed it.
    let mut ended: Option<(Span, bool)> = None;
    // The first `{` that is doubled, or indented further than its `}`.
    let mut misaligned = None;
    let mut end = 0;
    for &(event, span) in events {
        match event {
            Event::Open => {
                let is_doubled = open
                    .last()
                    .is_some_and(|last: &Span| last.end == span.start);
                misaligned = misaligned.or(is_doubled.then_some(span));
                open.push(span);
            }
            Event::Close => match open.pop() {
                Some(start) => {
                    if misaligned.is_none() && is_misaligned(start, span, text) {
                        misaligned = Some(start);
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
    match misaligned {
        // Where an inner block was meant to end is a guess, and without its `{` no name is lost.
        Some(opened) if open.len() == 1 => {
            finding.related(opened, "this `{` seems never to be closed");
            let removal = Fix {
                span: opened,
                replacement: String::new(),
            };
            found.push(Diagnosis {
                edits: Some(vec![removal]),
                ..finding.into()
            });
        }
        _ => {
            finding.related(innermost, "this `{` is never closed");
            finding.fix(Span::at(end), "\n}".repeat(open.len()));
            found.push(finding.into());
        }
    }
}

fn extra(close: Span, ended: Option<(Span, bool)>) -> Diagnosis {
    let Some((early, true)) = ended else {
        return Diagnosis::replace(close, "", "this `}` closes nothing");
    };
    let mut diagnosis = Diagnosis::replace(early, "", "this `}` ends the function too early");
    diagnosis.findings[0]
        .help("remove it, or add the `{` that it was meant to close")
        .related(close, "so this one closes nothing");
    diagnosis
}

/// Whether both braces start their lines, the first further right.
fn is_misaligned(open: Span, close: Span, text: &str) -> bool {
    let indent = |brace: Span| {
        let before = &text[..brace.start as usize];
        let line = before.trim_end_matches([' ', '\t']);
        line.ends_with('\n').then_some(before.len() - line.len())
    };
    indent(open)
        .zip(indent(close))
        .is_some_and(|(open, close)| open > close)
}
