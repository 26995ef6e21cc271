//! Instructions by the line that they were compiled from.

use super::Tally;
use ptx_tree_records::{Function, Instruction, Location, Module};
use serde::Serialize;

/// A line of the program that was compiled to PTX.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct SourceLine {
    /// The path; empty if no `.file` gives it.
    pub file: String,
    /// The line; 0 for code that has none.
    pub line: u64,
}

/// Which end of an inlining chain an instruction is counted at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlined {
    /// The line of the inlined function.
    Innermost,
    /// The line of the call, in the function itself.
    Outermost,
}

/// The instructions by source line. Those without a `.loc` are counted under `None`.
pub fn source_lines(function: Function<'_>, inlined: Inlined) -> Tally<Option<SourceLine>> {
    source_lines_of(function.item().module, function.instructions(), inlined)
}

pub(super) fn source_lines_of<'m>(
    module: &'m Module<'m>,
    instructions: impl Iterator<Item = Instruction<'m>>,
    inlined: Inlined,
) -> Tally<Option<SourceLine>> {
    let counted = |location: Location<'_>| {
        let outward = location.chain().take(match inlined {
            Inlined::Innermost => 1,
            Inlined::Outermost => Location::LONGEST_CHAIN,
        });
        outward
            .last()
            .map(|location| (location.position.file, location.position.line))
    };
    let places = instructions.map(|it| (it.location().and_then(counted), 1));
    let line = |(file, line)| SourceLine {
        file: module
            .file(file)
            .map(|file| file.full_path())
            .unwrap_or_default(),
        line,
    };
    let Tally(places) = places.collect();
    places
        .into_iter()
        .map(|(place, count)| (place.map(line), count))
        .collect()
}
