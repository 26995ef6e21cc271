//! Tries the fixes, and keeps those that work.
//!
//! All are applied at once, and the result is checked again. An error that was not there before,
//! or that should have gone, is put down to the nearest fix, which gives way to its next
//! alternative or is withdrawn.

use crate::edited::Edited;
use crate::finding::{Code, Finding, Severity};
use foldhash::HashSet;
use ptx_tree_records::{Module, Parser, Span};

/// What the rounds after the first may read.
const TRIAL_BYTES: usize = 1 << 20;
const MOST_ROUNDS: usize = 16;
/// Reading a byte of damaged text costs about as much as reading this many sound ones.
const COST_OF_DAMAGE: usize = 32;

/// A finding, and the versions of it whose fixes are yet to be tried.
struct Candidates<'f> {
    finding: &'f mut Finding,
    /// The one on trial is last.
    untried: Vec<Finding>,
}

pub(crate) fn keep_working(
    text: &str,
    findings: &mut [Finding],
    check: impl Fn(&Module<'_>) -> Vec<Finding>,
) {
    let mut all = Vec::from_iter(findings.iter_mut().map(|finding| {
        let mut untried = std::mem::take(&mut finding.alternatives);
        untried.reverse();
        untried.extend(finding.fix.is_some().then(|| finding.clone()));
        finding.fix = None;
        Candidates { finding, untried }
    }));
    let (mut parser, mut spent) = (None, 0);
    for round in 1.. {
        withdraw_overlaps(&mut all);
        if all.iter().all(|it| it.untried.is_empty()) {
            return;
        }
        let fixes = all.iter().filter_map(|it| it.untried.last()?.fix.as_ref());
        let edited = Edited::new(text, Span::from(0..text.len()), fixes);
        let module = parser.get_or_insert_with(Parser::new).parse(&edited.text);
        spent += text.len()
            * if module.errors().is_empty() {
                1
            } else {
                COST_OF_DAMAGE
            };
        let errors = check(&module)
            .into_iter()
            .filter(|it| it.severity == Severity::Error || it.code == Code::NewerThanTable);
        let failures = blame(&all, errors.map(|it| edited.origin(it.span)), text);
        let is_last = failures.is_empty() || spent > TRIAL_BYTES || round == MOST_ROUNDS;
        for (index, error) in failures {
            let Candidates { finding, untried } = &mut all[index];
            untried.pop();
            // A spelling that is wrong itself is no advice; one that uncovers a second mistake is.
            if error.start <= finding.span.start && finding.span.start < error.end {
                finding
                    .help
                    .take_if(|help| help.starts_with("did you mean"));
            }
            if is_last {
                untried.clear();
            }
        }
        if is_last {
            break;
        }
    }
    for Candidates {
        finding,
        mut untried,
    } in all
    {
        if let Some(working) = untried.pop() {
            *finding = working;
        }
    }
}

/// Of two fixes of the same text, only the first can be applied.
fn withdraw_overlaps(all: &mut [Candidates<'_>]) {
    let span = |it: &Candidates<'_>| Some(it.untried.last()?.fix.as_ref()?.span);
    let mut spans =
        Vec::from_iter((0..all.len()).filter_map(|index| Some((span(&all[index])?, index))));
    spans.sort();
    let mut kept: Option<Span> = None;
    for (span, index) in spans {
        match kept {
            Some(kept) if span.start < kept.end || span == kept => all[index].untried.clear(),
            _ => kept = Some(span),
        }
    }
}

/// The index of each candidate that fails, with the place of an error that shows it.
fn blame(
    all: &[Candidates<'_>],
    errors: impl Iterator<Item = Span>,
    text: &str,
) -> Vec<(usize, Span)> {
    let line_ends = Vec::from_iter(memchr::memchr_iter(b'\n', text.as_bytes()));
    let line = |span: Span| line_ends.partition_point(|&end| end < span.start as usize);
    let (mut expected, mut suspects) = (HashSet::default(), Vec::new());
    for (index, Candidates { finding, untried }) in all.iter().enumerate() {
        let places = finding.copies.iter().copied().chain([finding.span]);
        match untried.last().and_then(|it| it.fix.as_ref()) {
            Some(fix) => suspects.extend(places.chain([fix.span]).map(|it| (it.start, index))),
            None => expected.extend(places.map(line)),
        }
    }
    suspects.sort();
    let new =
        errors.filter(|span| !expected.contains(&line(*span)) || is_suspect(&suspects, *span));
    let mut failures = Vec::from_iter(new.filter_map(|span| {
        let after = suspects.partition_point(|(start, _)| *start < span.start);
        let around = suspects[after.saturating_sub(1)..].iter().take(2);
        let (_, index) = around.min_by_key(|(start, _)| start.abs_diff(span.start))?;
        Some((*index, span))
    }));
    failures.sort();
    failures.dedup_by_key(|(index, _)| *index);
    failures
}

fn is_suspect(suspects: &[(u32, usize)], error: Span) -> bool {
    suspects
        .binary_search_by_key(&error.start, |(start, _)| *start)
        .is_ok()
}
