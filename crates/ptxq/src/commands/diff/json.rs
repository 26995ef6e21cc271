//! A line of JSON for each difference.

use super::{change_word, line_numbers};
use crate::input::{Input, Origin, Sides};
use crate::output::Output;
use ptx_tree::FunctionKind;
use ptx_tree::diff::{Difference, Side, Subject};
use serde::Serialize;
use std::collections::BTreeMap;
use std::io;

#[derive(Serialize)]
struct Record<'a> {
    old: Option<&'a Origin>,
    new: Option<&'a Origin>,
    change: &'static str,
    kind: &'static str,
    name: Option<&'a str>,
    old_instructions: usize,
    new_instructions: usize,
    mnemonics: &'a BTreeMap<&'a str, isize>,
    lines: Vec<LineRecord<'a>>,
}

#[derive(Serialize)]
struct LineRecord<'a> {
    change: &'static str,
    line: usize,
    text: &'a str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    renamed: BTreeMap<&'a str, &'a str>,
}

pub fn print(
    inputs: [&Input<'_>; 2],
    differences: &[Difference<'_>],
    out: &mut Output<'_>,
) -> io::Result<()> {
    let mut number = line_numbers(inputs);
    for difference in differences {
        let lines = difference.lines().map(|line| LineRecord {
            change: match line.side {
                Side::Both => "none",
                side => change_word(side),
            },
            line: number(line),
            text: &line.text,
            renamed: line.renamed.iter().copied().collect(),
        });
        out.json(&Record {
            old: Some(&inputs[0].origin),
            new: Some(&inputs[1].origin),
            change: change_word(difference.side),
            kind: match difference.subject {
                Subject::Module => "module",
                Subject::Function(FunctionKind::Entry) => "entry",
                Subject::Function(FunctionKind::Func) => "func",
                Subject::Variable => "variable",
            },
            name: (difference.subject != Subject::Module).then_some(difference.name),
            old_instructions: difference.instructions.0,
            new_instructions: difference.instructions.1,
            mnemonics: &difference.mnemonics,
            lines: lines.collect(),
        })?;
        out.end_line()?;
    }
    Ok(())
}

pub fn print_unpaired(inputs: Sides<&Input<'_>>, out: &mut Output<'_>) -> io::Result<()> {
    let [old, new] = inputs.map(|input| input.map(|input| &input.origin));
    out.json(&Record {
        old,
        new,
        change: change_word(if old.is_some() { Side::Old } else { Side::New }),
        kind: "module",
        name: None,
        old_instructions: 0,
        new_instructions: 0,
        mnemonics: &BTreeMap::new(),
        lines: Vec::new(),
    })?;
    out.end_line()
}
