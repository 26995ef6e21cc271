//! What the analysis knows of one instruction.

use crate::markdown::code_block;
use ptx_tree_analysis::{BlockShape, BlockSource};
use ptx_tree_records::Instruction;
use ptx_tree_tools::facts::Facts;

/// Its facts under the names that conditions use, and its addresses.
pub(crate) fn describe(instruction: Instruction<'_>, block: Option<BlockShape>) -> Option<String> {
    let (module, function) = (instruction.item().module, instruction.function()?.span());
    if module
        .errors()
        .iter()
        .any(|error| function.contains(error.span.start))
    {
        return None;
    }
    let mut facts = Facts::new(module);
    facts.set_block(block);
    let known = facts.analysed(instruction).into_iter();
    let known =
        Vec::from_iter(known.filter_map(|(name, value)| Some(format!("`{name}={}`", value?))));
    let analysis = facts.analysis().ok()?;
    let assumed = match analysis.block_source() {
        BlockSource::Assumed => ", as is assumed",
        BlockSource::Given | BlockSource::Required => "",
    };
    let summary = format!(
        "In blocks of {}{assumed}: {}",
        analysis.block(),
        known.join(" ")
    );
    let accesses = analysis.accesses(analysis.data().flow().index_of(instruction)?);
    let addresses = accesses.map(|access| format!("[{}]", analysis.expression(access.address)));
    let addresses = addresses.map(|address| format!("\n\n{}", code_block("ptx", &address)));
    Some(summary + &String::from_iter(addresses))
}
