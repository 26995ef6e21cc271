//! The figures of a function, for people.

use super::Grouping;
use crate::commands::selection::{kind_word, readable_name};
use crate::output::{Output, style};
use ptx_tree::Function;
use ptx_tree::stats::{self, SourceLine, Stats, Tally};
use std::io::{self, Write};

const BAR_CELLS: u64 = 24;
/// Longer keys push their count to the right, rather than every count.
const WIDEST_KEY: usize = 64;

pub fn print_short_heading(label: &str, out: &mut Output<'_>) -> io::Result<()> {
    out.styled(style::PATH, label);
    out.plain(":").end_line()?;
    let heading = "   line  instructions     f64  tensor  generic  shared B  local B  name";
    out.styled(style::FAINT, heading);
    out.end_line()
}

pub fn print_short(
    function: Function<'_>,
    line: u32,
    stats: &Stats<'_>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let generic = stats.accesses.iter().filter(|row| row.space == "generic");
    let generic: u64 = generic.map(|row| row.count).sum();
    let shared = format!(
        "{}{}",
        stats.shared_bytes,
        if stats.dynamic_shared { "+" } else { "" }
    );
    write!(
        out,
        "{line:>7}  {:>12}  {:>6}  {:>6}  {generic:>7}  {shared:>8}  {:>7}  ",
        stats.instructions, stats.f64, stats.tensor_core, stats.local_bytes
    )?;
    out.styled(style::NAME, &readable_name(function.name()));
    out.end_line()
}

pub fn print_overview(
    label: &str,
    function: Function<'_>,
    line: u32,
    stats: &Stats<'_>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    out.styled(style::PATH, label);
    write!(out, ":{line}: {} ", kind_word(function))?;
    out.styled(style::NAME, &readable_name(function.name()));
    out.end_line()?;
    writeln!(
        out,
        "  instructions       {} ({} f64, {} tensor core)",
        stats.instructions, stats.f64, stats.tensor_core
    )?;
    let dynamic = if stats.dynamic_shared {
        " and more at launch"
    } else {
        ""
    };
    writeln!(
        out,
        "  declared bytes     {} shared{dynamic}, {} local",
        stats.shared_bytes, stats.local_bytes
    )?;
    write!(
        out,
        "  virtual registers  {}",
        stats.virtual_registers.total()
    )?;
    for (index, (ty, count)) in stats.virtual_registers.0.iter().enumerate() {
        write!(out, "{}{count} .{ty}", if index > 0 { ", " } else { " (" })?;
    }
    out.plain(if stats.virtual_registers.0.is_empty() {
        ""
    } else {
        ")"
    })
    .end_line()?;

    let Some(greatest) = stats.accesses.iter().map(|row| row.count).max() else {
        return Ok(());
    };
    out.end_line()?;
    out.styled(style::FAINT, "  access  space    bits    count");
    out.end_line()?;
    for row in &stats.accesses {
        let width = row.width.map_or("-".to_owned(), |width| width.to_string());
        write!(
            out,
            "  {:<7} {:<8} {width:>4} {:>8}",
            row.access, row.space, row.count
        )?;
        end_with_bar(row.count, greatest, out)?;
    }
    Ok(())
}

pub fn print_mix(
    function: Function<'_>,
    stats: &Stats<'_>,
    by: Grouping,
    top: Option<usize>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let top = top.unwrap_or(usize::MAX);
    if let Some(inlined) = by.inlined() {
        let place = |place: Option<SourceLine>| {
            place.map_or("(no line)".to_owned(), |it| {
                format!("{}:{}", it.file, it.line)
            })
        };
        let lines = stats::source_lines(function, inlined).0.into_iter();
        let lines = Tally(lines.map(|(line, count)| (place(line), count)).collect());
        return print_tally("source line", &lines, top, out);
    }
    match by {
        Grouping::Mnemonic => print_tally("mnemonic", &stats::mnemonics(function), top, out),
        Grouping::Family => {
            let families = stats
                .families
                .0
                .iter()
                .map(|(it, count)| (it.name(), *count));
            print_tally("family", &Tally(families.collect()), top, out)
        }
        _ => print_tally("opcode", &stats.opcodes, top, out),
    }
}

fn print_tally(
    title: &str,
    tally: &Tally<impl AsRef<str>>,
    top: usize,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let (shown, rest) = tally.0.split_at(top.min(tally.0.len()));
    let Some(&(_, greatest)) = shown.first() else {
        return Ok(());
    };
    let others = format!("({} more)", rest.len());
    let others = (others.as_str(), rest.iter().map(|(_, count)| count).sum());
    let rows = shown.iter().map(|(key, count)| (key.as_ref(), *count));
    let rows = rows.chain((!rest.is_empty()).then_some(others));
    let widths = rows.clone().map(|(key, _)| key.chars().count());
    let width = widths.fold(title.len(), usize::max).min(WIDEST_KEY);
    let total = tally.total();
    out.end_line()?;
    out.styled(style::FAINT, &format!("  {title:<width$}    count  share"));
    out.end_line()?;
    for (key, count) in rows {
        let (padding, percent) = (
            width.saturating_sub(key.chars().count()),
            (count * 200 / total).div_ceil(2),
        );
        out.plain("  ").text(key);
        write!(out, "{:padding$} {count:>8} {percent:>5}%", "")?;
        end_with_bar(count.min(greatest), greatest, out)?;
    }
    Ok(())
}

fn end_with_bar(count: u64, greatest: u64, out: &mut Output<'_>) -> io::Result<()> {
    if out.is_terminal() {
        let eighths = (count * BAR_CELLS * 8 / greatest).max(1) as usize;
        let tip = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        out.plain("  ")
            .styled(style::NUMBER, &("█".repeat(eighths / 8) + tip));
    }
    out.end_line()
}
