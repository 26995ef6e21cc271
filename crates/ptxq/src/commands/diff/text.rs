//! A summary of the differences, then their lines.

use super::{change_word, line_numbers};
use crate::commands::selection::readable_name;
use crate::input::{Input, Sides};
use crate::output::{Output, style};
use anstyle::{AnsiColor, Style};
use ptx_tree::FunctionKind;
use ptx_tree::diff::{Difference, Line, Side, Subject};
use std::cmp::Reverse;
use std::io::{self, Write};

/// How many changed counts of mnemonics a summary line names.
const SHOWN_MNEMONICS: usize = 6;

pub fn print(
    inputs: [&Input<'_>; 2],
    differences: &[Difference<'_>],
    summary_only: bool,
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
    let mut number = line_numbers(inputs);
    for (difference, title) in differences.iter().zip(&titles).filter(|_| !summary_only) {
        let has_context = difference.lines().any(|line| line.side == Side::Both);
        for (index, hunk) in difference.hunks.iter().enumerate() {
            if index == 0 {
                out.plain("\n@@ ").styled(style::NAME, title);
                out.end_line()?;
            } else if has_context {
                out.plain("@@").end_line()?;
            }
            (hunk.iter()).try_for_each(|line| print_line(line, number(line), out))?;
        }
    }
    Ok(())
}

pub fn print_unpaired(inputs: Sides<&Input<'_>>, out: &mut Output<'_>) -> io::Result<()> {
    for (side, input) in [Side::Old, Side::New].into_iter().zip(inputs) {
        if let Some(input) = input {
            out.styled(color(side), change_word(side));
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
    format!("{kind} {}", readable_name(difference.name))
}

fn summarize(difference: &Difference<'_>, title: &str, out: &mut Output<'_>) -> io::Result<()> {
    out.styled(color(difference.side), change_word(difference.side));
    out.plain(" ").styled(style::NAME, title);
    match (difference.side, difference.instructions) {
        (_, (0, 0)) => {}
        (Side::Both, (old, new)) if old != new => write!(out, ": {old} -> {new} instructions")?,
        (_, (1, 0 | 1) | (0, 1)) => write!(out, ": 1 instruction")?,
        (_, (old, new)) => write!(out, ": {} instructions", old.max(new))?,
    }
    let mut mnemonics = Vec::from_iter(&difference.mnemonics);
    mnemonics.sort_by_key(|(_, change)| Reverse(change.abs()));
    for (mnemonic, change) in mnemonics.iter().take(SHOWN_MNEMONICS) {
        write!(out, ", {change:+} ")?;
        out.text(mnemonic);
    }
    if mnemonics.len() > SHOWN_MNEMONICS {
        write!(out, " and {} more", mnemonics.len() - SHOWN_MNEMONICS)?;
    }
    out.end_line()
}

fn print_line(line: &Line<'_>, number: usize, out: &mut Output<'_>) -> io::Result<()> {
    let marker = match line.side {
        Side::Old => '-',
        Side::New => '+',
        Side::Both => ' ',
    };
    out.styled(
        color(line.side),
        &format!("{marker} {number:>5}  {}", line.text),
    );
    for (index, (old, new)) in line.renamed.iter().enumerate() {
        let lead = if index == 0 { "  //" } else { "," };
        out.styled(style::FAINT, &format!("{lead} {old} is now {new}"));
    }
    out.end_line()
}

fn color(side: Side) -> Style {
    match side {
        Side::Old => AnsiColor::Red.on_default(),
        Side::New => AnsiColor::Green.on_default(),
        Side::Both => Style::new(),
    }
}
