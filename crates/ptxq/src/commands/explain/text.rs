//! Explanations as headings and two columns.

use crate::output::{Output, style};
use ptx_tree::isa::FormExplanation;
use std::io;

/// What the form needs, and the choices that are still to make.
pub fn overview(form: &FormExplanation) -> Vec<[String; 2]> {
    let sets = form
        .open_slots
        .iter()
        .filter(|slot| slot.name != slot.choices[0].modifier);
    let choices = sets.map(|slot| {
        let modifiers: Vec<_> = slot.choices.iter().map(|choice| choice.modifier).collect();
        [slot.name.to_owned(), modifiers.join(" ")]
    });
    choices
        .chain([["needs".to_owned(), form.requirement.to_string()]])
        .collect()
}

pub fn print_in_full(
    out: &mut Output<'_>,
    form: &FormExplanation,
    mnemonic: Option<&str>,
) -> io::Result<()> {
    let usage = mnemonic.map(|mnemonic| format!("{mnemonic} {}", form.signature));
    heading(
        out,
        usage.as_deref().unwrap_or(form.syntax).trim_end(),
        form.summary,
    )?;
    let facts = match (mnemonic, &form.example) {
        (Some(_), example) => [
            Some(["form".to_owned(), form.syntax.to_owned()]),
            example
                .clone()
                .map(|example| ["example".to_owned(), example]),
            Some(["needs".to_owned(), form.requirement.to_string()]),
        ]
        .into_iter()
        .flatten()
        .collect(),
        (None, _) => overview(form),
    };
    let open = form
        .open_slots
        .iter()
        .filter(|_| mnemonic.is_none())
        .flat_map(|it| &it.choices);
    let modifiers = form.modifiers.iter().chain(open);
    let modifiers: Vec<_> = modifiers
        .map(|it| [it.modifier.to_owned(), it.meaning.clone()])
        .collect();
    let mut operands = Vec::new();
    for operand in &form.operands {
        operands.push([operand.name.to_owned(), operand.meaning.to_owned()]);
        let role = operand.role.name().replace('_', " and ");
        let optional = if operand.optional { ", optional" } else { "" };
        let accepts = operand.accepts.replace('`', "");
        let details = format!("{role}{optional}: {accepts}");
        operands.push([String::new(), details.trim_end_matches(": ").to_owned()]);
    }
    for rows in [facts, modifiers, operands]
        .iter()
        .filter(|rows| !rows.is_empty())
    {
        out.end_line()?;
        table(out, rows)?;
    }
    Ok(())
}

pub fn heading(out: &mut Output<'_>, title: &str, summary: &str) -> io::Result<()> {
    out.styled(anstyle::Style::new().bold(), title);
    out.end_line()?;
    out.plain("  ").plain(summary).end_line()
}

/// Two columns. A row with no key continues the one above it.
pub fn table(out: &mut Output<'_>, rows: &[[String; 2]]) -> io::Result<()> {
    let width = rows.iter().map(|[key, _]| key.len()).max().unwrap_or(0);
    for [key, value] in rows {
        out.plain("  ").styled(style::NAME, key);
        out.plain(&" ".repeat(width + 2 - key.len()));
        if key.is_empty() {
            out.styled(style::FAINT, value);
        } else {
            out.plain(value);
        }
        out.end_line()?;
    }
    Ok(())
}
