//! The figures of a function, for people.

use super::{Figure, Grouping};
use crate::commands::selection::kind_word;
use crate::output::{Output, RowNames, style};
use ptx_tree::isa::effect::Direction;
use ptx_tree::stats::{LineCount, Record, Tally};
use std::io::{self, Write};

const BAR_CELLS: u64 = 24;
/// Longer keys push their count to the right, rather than every count.
const WIDEST_KEY: usize = 64;

/// The columns of `--short`: the usual ones, then those that the options ask about.
pub fn columns(sort: Option<Figure>, has_log: bool) -> Vec<Figure> {
    use Figure::*;
    let mut columns = vec![
        Instructions,
        F64,
        TensorCore,
        Generic,
        SharedBytes,
        LocalBytes,
    ];
    if has_log {
        columns.extend([Registers, Spills, Occupancy]);
    }
    columns.extend(sort.filter(|figure| !columns.contains(figure)));
    columns
}

pub fn print_short(
    label: &str,
    records: &[Record<'_>],
    columns: &[Figure],
    out: &mut Output<'_>,
) -> io::Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    out.styled(style::PATH, label);
    out.plain(":").end_line()?;
    let headings = Vec::from_iter(columns.iter().map(|figure| figure.heading()));
    out.styled(
        style::FAINT,
        &format!("   line  {}  name", headings.join("  ")),
    );
    out.end_line()?;
    let names = RowNames::new(records.iter().map(|it| it.function), out.is_terminal());
    for record in records {
        write!(out, "{:>7}  ", record.line)?;
        for &figure in columns {
            let mut cell = figure.of(record).map_or("-".into(), |it| it.to_string());
            if figure == Figure::SharedBytes && record.stats.dynamic_shared {
                cell += "+";
            }
            write!(out, "{cell:>0$}  ", figure.heading().len())?;
        }
        out.styled(style::NAME, names.get(record.function));
        out.end_line()?;
    }
    Ok(())
}

pub fn print_overview(label: &str, record: &Record<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let stats = &record.stats;
    out.styled(style::PATH, label);
    write!(out, ":{}: {} ", record.line, kind_word(record.view))?;
    let demangled = ptx_tree::demangle(record.function);
    out.styled(style::NAME, demangled.as_deref().unwrap_or(record.function));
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
    print_resources(record, out)?;

    let Some(greatest) = stats.accesses.iter().map(|row| row.count).max() else {
        return Ok(());
    };
    out.end_line()?;
    out.styled(style::FAINT, "  access    space    bits    count");
    out.end_line()?;
    for row in &stats.accesses {
        let access = match row.direction {
            Some(Direction::Read) => "copy from",
            Some(_) => "copy to",
            None => row.access.name(),
        };
        out.blanks(2);
        for (word, width) in [(access, 9_usize), (row.space, 8)] {
            out.plain(word).blanks(width.saturating_sub(word.len()) + 1);
        }
        match row.width {
            Some(bits) => out.number_in(4, bits),
            None => out.plain("   -"),
        };
        out.blanks(1).number_in(8, row.count);
        end_with_bar(row.count, greatest, out)?;
    }
    Ok(())
}

fn print_resources(record: &Record<'_>, out: &mut Output<'_>) -> io::Result<()> {
    if let (Some(live), Some(line)) = (record.live_registers, record.live_registers_line) {
        write!(out, "  live registers     {live} at line {line}")?;
        if let Some(source) = &record.live_registers_source {
            out.text(&format!(" ({}:{})", source.file, source.line));
        }
        out.end_line()?;
    }
    if let Some(usage) = record.ptxas {
        let registers = usage.registers.map(|count| format!("{count} registers, "));
        writeln!(
            out,
            "  ptxas              {}{} bytes of stack, {} spilled",
            registers.unwrap_or_default(),
            usage.stack_bytes,
            usage.spill_stores
        )?;
    }
    let Some(occupancy) = &record.occupancy else {
        return Ok(());
    };
    writeln!(
        out,
        "  occupancy          {}% on {} ({} of {} warps), limited by {}",
        occupancy.percent,
        occupancy.target,
        occupancy.warps,
        occupancy.max_warps,
        occupancy.describe_limits()
    )?;
    let demand = occupancy.demand;
    let is_logged = record.ptxas.is_some_and(|usage| usage.registers.is_some());
    let lacks_dynamic =
        record.stats.dynamic_shared && demand.shared_bytes <= record.stats.shared_bytes;
    let assumptions = [
        (record.threads_are_assumed).then(|| format!("{} threads a block", demand.threads)),
        (!is_logged).then(|| format!("{} registers", demand.registers)),
        lacks_dynamic.then(|| "no dynamic shared memory".to_owned()),
    ];
    let assumptions = Vec::from_iter(assumptions.into_iter().flatten());
    if !assumptions.is_empty() {
        writeln!(out, "{:21}assuming {}", "", assumptions.join(", "))?;
    }
    Ok(())
}

pub fn print_mix(
    record: &Record<'_>,
    by: Grouping,
    top: Option<usize>,
    out: &mut Output<'_>,
) -> io::Result<()> {
    let (stats, top) = (&record.stats, top.unwrap_or(usize::MAX));
    if let Some(lines) = &record.lines {
        let row = |row: &LineCount| match (&row.file, row.line) {
            (Some(file), Some(line)) => (format!("{file}:{line}"), row.count),
            _ => ("(no line)".to_owned(), row.count),
        };
        return print_tally(
            "source line",
            &Tally(lines.iter().map(row).collect()),
            top,
            out,
        );
    }
    if let Some(mnemonics) = &record.mnemonics {
        return print_tally("mnemonic", mnemonics, top, out);
    }
    match by {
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
    let others = (!rest.is_empty()).then(|| format!("({} more)", rest.len()));
    let others = (others.as_deref()).map(|key| (key, rest.iter().map(|(_, count)| count).sum()));
    let rows = shown.iter().map(|(key, count)| (key.as_ref(), *count));
    let rows = rows.chain(others);
    let widths = rows.clone().map(|(key, _)| key.chars().count());
    let width = widths.fold(title.len(), usize::max).min(WIDEST_KEY);
    let total = tally.total();
    out.end_line()?;
    let padding = " ".repeat(width - title.len());
    out.styled(
        style::FAINT,
        &["  ", title, &padding, "    count  share"].concat(),
    );
    out.end_line()?;
    for (key, count) in rows {
        let (padding, percent) = (
            width.saturating_sub(key.chars().count()),
            (count * 200 / total).div_ceil(2),
        );
        out.blanks(2).text(key).blanks(padding + 1);
        out.number_in(8, count).blanks(1);
        out.number_in(5, percent).plain("%");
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
