//! Whether a rewrite broke anything.

use super::{Edit, Refusal};
use foldhash::HashMap;
use ptx_isa_table::Target;
use ptx_tree_check::{Code, Finding, Options, Severity, check, requirements};
use ptx_tree_records::Module;
use std::fmt::Display;

pub(super) fn adds_no_error(old: &Module<'_>, new: &str, edits: &[Edit]) -> Result<(), Refusal> {
    let new = Module::parse(new);
    let mut options = Options::default();
    if old.header().target().is_none() {
        options.target = fitting_target(&new).or_else(|| fitting_target(old));
        options.target = options.target.or_else(|| Target::all().last());
    }
    let new_errors = errors(&new, &options);
    if new_errors.is_empty() {
        return Ok(());
    }
    // An error is an old one if its statement had one of that kind, or else if it has only moved.
    let statement = |offset| {
        old.statement_at(offset)
            .map_or(offset, |it| it.span().start)
    };
    let old_errors = errors(old, &options);
    let mut known = HashMap::<_, Vec<_>>::default();
    for error in old_errors.iter().filter(|it| it.code != Code::Limit) {
        for offset in places(error) {
            known
                .entry((error.code, statement(offset)))
                .or_default()
                .push(&error.message);
        }
    }
    let map = OffsetMap::new(old.text(), edits);
    let mut elsewhere = Vec::new();
    for error in &new_errors {
        for offset in places(error).map(|offset| map.original(offset)) {
            let here = known.get_mut(&(error.code, statement(offset)));
            if here.and_then(Vec::pop).is_none() {
                elsewhere.push((offset, &error.message));
            }
        }
    }
    let mut gone = HashMap::<_, usize>::default();
    known
        .into_values()
        .flatten()
        .for_each(|message| *gone.entry(message).or_default() += 1);
    for (offset, message) in elsewhere {
        let Some(left @ 1..) = gone.get_mut(message) else {
            return Err(refusal(offset, message));
        };
        *left -= 1;
    }
    // An old finding does not excuse text that no longer parses. And text with a NUL may be
    // binary data, so `check` says nothing of its syntax.
    let is_unexplained = new_errors.iter().all(|it| it.code == Code::Encoding);
    match new.errors().get(old.errors().len()) {
        Some(error) if old.errors().is_empty() || is_unexplained => {
            Err(refusal(map.original(error.span.start), error))
        }
        _ => Ok(()),
    }
}

fn refusal(offset: u32, error: impl Display) -> Refusal {
    let message = format!("the result would have a new error: {error}");
    Refusal { offset, message }
}

/// `check` judges the instructions of a fragment only for a target.
fn fitting_target(fragment: &Module<'_>) -> Option<Target> {
    requirements(fragment).ok()?.requirement.targets().next()
}

fn errors(module: &Module<'_>, options: &Options) -> Vec<Finding> {
    let mut findings = check(module, options);
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}

fn places(error: &Finding) -> impl Iterator<Item = u32> {
    std::iter::once(&error.span)
        .chain(&error.copies)
        .map(|span| span.start)
}

/// Leads from the new text back to the old.
struct OffsetMap<'a> {
    edits: &'a [Edit],
    /// Where each edit's text starts and ends in the new text.
    written: Vec<(u32, u32)>,
}

impl<'a> OffsetMap<'a> {
    fn new(old: &str, edits: &'a [Edit]) -> Self {
        let written = edits.iter().scan((0, 0), |(old_end, new_end), edit| {
            let start = *new_end + (edit.span.start - *old_end);
            (*old_end, *new_end) = (edit.span.end, start + edit.length(old) as u32);
            Some((start, *new_end))
        });
        let written = written.collect();
        Self { edits, written }
    }

    /// What an edit wrote leads to the start of what it replaced.
    fn original(&self, offset: u32) -> u32 {
        let after = self.written.partition_point(|&(start, _)| start <= offset);
        let Some(index) = after.checked_sub(1) else {
            return offset;
        };
        let replaced = self.edits[index].span;
        (offset.checked_sub(self.written[index].1))
            .map_or(replaced.start, |past| replaced.end + past)
    }
}
