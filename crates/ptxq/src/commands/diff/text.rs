//! A summary of the differences, then their lines.

use crate::commands::find::source_note;
use crate::commands::selection::readable_name;
use crate::input::{Input, Sides};
use crate::output::{Output, style};
use anstyle::Style;
use ptx_tree::FunctionKind;
use ptx_tree::diff::{Difference, Line, Side, Subject, stable_name};
use std::cmp::Reverse;
use std::io::{self, Write};

/// How many changed counts of mnemonics a summary line names.
const SHOWN_MNEMONICS: usize = 6;

pub fn print(
    inputs: [&Input<'_>; 2],
    differences: &[Difference<'_>],
    summary_only: bool,
    sources: bool,
    out: &mut Output<'_>,
) -> io::Result<()> {
    if differences.is_empty() {
        return Ok(());
    }
    for (marker, input) in ["--- ", "+++ "].into_iter().zip(inputs) {
        out.plain(marker).styled(style::PATH, &input.label);
        out.end_line()?;
    }
    let titles = Vec::from_iter(differences.iter().map(title));
    for (difference, title) in differences.iter().zip(&titles) {
        summarize(difference, title, out)?;
    }
    for (difference, title) in differences.iter().zip(&titles).filter(|_| !summary_only) {
        let has_context = difference.lines().any(|line| line.side == Side::Both);
        for (index, hunk) in difference.hunks.iter().enumerate() {
            if index == 0 {
                out.plain("\n@@ ").styled(style::NAME, title);
                out.end_line()?;
            } else if has_context {
                out.plain("@@").end_line()?;
            }
            (hunk.iter()).try_for_each(|line| print_line(line, sources, out))?;
        }
    }
    Ok(())
}

pub fn print_unpaired(inputs: Sides<&Input<'_>>, out: &mut Output<'_>) -> io::Result<()> {
    for (side, input) in [Side::Old, Side::New].into_iter().zip(inputs) {
        if let Some(input) = input {
            out.styled(color(side), side.word());
            out.plain(" module ").styled(style::PATH, &input.label);
        }
    }
    out.end_line()
}

fn title(difference: &Difference<'_>) -> String {
    let kind = match difference.subject {
        Subject::Module => return "module scope".to_owned(),
        Subject::Function(FunctionKind::Entry) => "kernel",
        Subject::Function(FunctionKind::Func) => "function",
        Subject::Variable => "variable",
    };
    let name = readable_name(difference.name);
    match difference
        .old_name
        .filter(|old| stable_name(old) != stable_name(difference.name))
    {
        Some(old) => format!("{kind} {} -> {name}", readable_name(old)),
        None => format!("{kind} {name}"),
    }
}

fn summarize(difference: &Difference<'_>, title: &str, out: &mut Output<'_>) -> io::Result<()> {
    out.styled(color(difference.side), difference.side.word());
    out.plain(" ").styled(style::NAME, title);
    match (difference.side, difference.instructions) {
        (_, (0, 0)) => {}
        (Side::Both, (old, new)) if old != new => write!(out, ": {old} -> {new} instructions")?,
        (_, (1, 0 | 1) | (0, 1)) => write!(out, ": 1 instruction")?,
        (_, (old, new)) => write!(out, ": {} instructions", old.max(new))?,
    }
    let causes = difference.causes();
    for cause in &causes {
        out.end_line()?;
        out.text(&format!("  {}: {} -> {}", cause.what, cause.old, cause.new));
    }
    let mut lead = if causes.is_empty() {
        ", "
    } else {
        "\n  mnemonics: "
    };
    let mut mnemonics = Vec::from_iter(&difference.mnemonics);
    mnemonics.sort_by_key(|(_, change)| Reverse(change.abs()));
    for (mnemonic, change) in mnemonics.iter().take(SHOWN_MNEMONICS) {
        write!(out, "{}{change:+} ", std::mem::replace(&mut lead, ", "))?;
        out.text(mnemonic);
    }
    if mnemonics.len() > SHOWN_MNEMONICS {
        write!(out, " and {} more", mnemonics.len() - SHOWN_MNEMONICS)?;
    }
    out.end_line()
}

fn print_line(line: &Line<'_>, sources: bool, out: &mut Output<'_>) -> io::Result<()> {
    let marker = match line.side {
        Side::Old => '-',
        Side::New => '+',
        Side::Both => ' ',
    };
    out.styled(
        color(line.side),
        &format!("{marker} {:>5}  {}", line.number, line.text),
    );
    for (index, (old, new)) in line.renamed.iter().enumerate() {
        let lead = if index == 0 { "  //" } else { "," };
        out.styled(style::FAINT, &format!("{lead} {old} is now {new}"));
    }
    if let Some(location) = sources.then(|| line.location()).flatten() {
        out.plain("  ").styled(style::FAINT, &source_note(location));
    }
    out.end_line()
}

fn color(side: Side) -> Style {
    match side {
        Side::Old => style::REMOVED,
        Side::New => style::ADDED,
        Side::Both => Style::new(),
    }
}
