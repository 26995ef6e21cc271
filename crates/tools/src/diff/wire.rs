//! The JSON of a difference, which the page of `diff` describes.

use super::{Cause, Difference, Side, Subject};
use ptx_tree_records::FunctionKind;
use ptx_tree_records::wire::WholeChain;
use serde::Serialize;
use std::collections::BTreeMap;

/// A [`Difference`] as `ptxq diff --json` prints it, less the two paths.
#[derive(Serialize)]
pub struct DifferenceRecord<'a> {
    change: &'static str,
    kind: &'static str,
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_name: Option<&'a str>,
    old_instructions: usize,
    new_instructions: usize,
    causes: Vec<Cause>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<WholeChain<'a>>,
}

impl Side {
    /// `removed`, `added` or `changed`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Old => "removed",
            Self::New => "added",
            Self::Both => "changed",
        }
    }
}

impl Difference<'_> {
    /// Its JSON. With `sources`, a line has the source position that its `.loc` gives.
    pub fn record(&self, sources: bool) -> DifferenceRecord<'_> {
        let lines = self.lines().map(|line| LineRecord {
            change: if line.side == Side::Both {
                "none"
            } else {
                line.side.word()
            },
            line: line.number,
            text: &line.text,
            renamed: line.renamed.iter().copied().collect(),
            source: sources.then(|| line.location()).flatten().map(WholeChain),
        });
        DifferenceRecord {
            change: self.side.word(),
            kind: match self.subject {
                Subject::Module => "module",
                Subject::Function(FunctionKind::Entry) => "entry",
                Subject::Function(FunctionKind::Func) => "func",
                Subject::Variable => "variable",
            },
            name: (self.subject != Subject::Module).then_some(self.name),
            old_name: self.old_name,
            old_instructions: self.instructions.0,
            new_instructions: self.instructions.1,
            causes: self.causes(),
            mnemonics: &self.mnemonics,
            lines: lines.collect(),
        }
    }
}
