//! `--expect` and `--each`

use crate::Status;
use crate::input::{Input, Run};
use crate::output::{self, Output, RowNames, style};
use anyhow::ensure;
use ptx_tree::Function;
use ptx_tree::find::{Count, Expected};
use std::io;

/// What one module gave.
#[derive(Default)]
pub struct Outcome {
    pub count: usize,
    pub has_locations: bool,
    pub is_empty: bool,
    /// With `--each`: whether any kernel was tested, and the words for each that failed.
    pub has_subject: bool,
    pub failures: Vec<String>,
}

impl Outcome {
    pub fn judge_each(&mut self, counts: &[Count<'_>], expected: Expected, input: &Input<'_>) {
        self.has_subject = counts.iter().any(|it| it.is_subject);
        let failed = counts.iter().filter(|it| !it.meets(expected));
        let names = failed.clone().filter_map(|it| name(it, input));
        let names = RowNames::new(names, false);
        self.failures.extend(failed.map(|it| {
            let name = name(it, input).map_or("outside functions", |name| names.get(name));
            format!(
                "{}: {name}: expected {expected}, but found {}",
                input.label, it.count
            )
        }));
    }
}

fn name<'a>(count: &Count<'a>, input: &'a Input<'_>) -> Option<&'a str> {
    count
        .function
        .map(Function::name)
        .map(|name| input.shown_name(name))
}

/// What was not read could only add matches, or kernels.
pub fn verdict(expected: Expected, each: bool, mut run: Run<Outcome>) -> anyhow::Result<Status> {
    let outcomes = &run.results;
    let count = outcomes.iter().map(|it| it.count).sum();
    if !run.gaps.trouble {
        ensure!(
            outcomes.iter().any(|it| !it.is_empty),
            "there is no inline PTX to test"
        );
        let is_tested = !each || expected.allows(0) || outcomes.iter().any(|it| it.has_subject);
        ensure!(
            is_tested,
            "there is no kernel to test; name functions with --kernel"
        );
    }
    let failures = match each {
        true => outcomes.iter().flat_map(|it| it.failures.clone()).collect(),
        false if expected.allows(count) => Vec::new(),
        false if run.gaps.trouble || run.gaps.unread => vec![format!(
            "expected {expected}, but found {count} in what could be read"
        )],
        false => vec![format!("expected {expected}, but found {count}")],
    };
    failures
        .iter()
        .for_each(|failure| output::complain(failure));
    let could_change = match each {
        true => failures.is_empty(),
        false if failures.is_empty() => expected.is_exceeded_by(usize::MAX),
        false => !expected.is_exceeded_by(count),
    };
    run.gaps.trouble |= std::mem::take(&mut run.gaps.unread) && could_change;
    Ok(run.status(|_| failures.is_empty()))
}

/// `path:function:count`
pub fn print_counts(
    counts: &[Count<'_>],
    as_json: bool,
    input: &Input<'_>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let names = counts.iter().filter_map(|count| name(count, input));
    // Scripts get the mangled name, which has no colons.
    let names = RowNames::new(names.filter(|_| out.is_terminal()), true);
    for count in counts {
        let name = name(count, input);
        if as_json {
            out.plain(&input.origin.json_opening())
                .plain(r#""function":"#)
                .json(&name)?;
            out.plain(r#","count":"#).number(count.count).plain("}");
        } else {
            out.styled(style::PATH, &input.label);
            out.plain(":")
                .styled(style::NAME, names.get(name.unwrap_or_default()));
            out.plain(":").number(count.count);
        }
        out.end_line()?;
    }
    Ok(())
}
