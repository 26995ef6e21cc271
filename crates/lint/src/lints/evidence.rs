//! What the lints on accesses say of one.

use ptx_isa_table::effect::Direction;
use ptx_tree_analysis::{Access, Analysis, BlockSource};
use ptx_tree_check::Finding;

/// The widest access of one thread.
pub const VECTOR_BYTES: u32 = 16;

/// `load from`, `store to` or `update`.
pub fn verb(direction: Direction) -> &'static str {
    match direction {
        Direction::Read => "load from",
        Direction::Write => "store to",
        Direction::Update => "update",
    }
}

/// Notes the address, and the block's shape if it is a guess that could matter.
pub fn note_address(finding: &mut Finding, analysis: &Analysis<'_>, access: &Access<'_, '_>) {
    finding.note("address", analysis.expression(access.address));
    let block = analysis.block();
    if analysis.block_source() == BlockSource::Assumed && block.y * block.z > 1 {
        finding.note(
            "note",
            format!("assuming blocks of {block}; `--block` gives their shape"),
        );
    }
}
