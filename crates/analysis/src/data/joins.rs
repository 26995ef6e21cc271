//! Finds where different definitions of a register meet and are still needed.

use super::definitions::{Definition, Place};
use super::{DataFlow, DefId};
use crate::TooComplex;
use crate::budget::Budget;
use crate::lists::Lists;
use ptx_tree_records::NameId;

const NONE: u32 = u32::MAX;
/// What takes memory counts for several of a budget's steps.
const STEPS_PER_INPUT: usize = 8;
const STEPS_PER_FRONTIER_ENTRY: usize = 16;

pub(super) fn place(data: &mut DataFlow<'_>) -> Result<(), TooComplex> {
    let blocks = data.flow.blocks().len();
    let mut budget = Budget::for_instructions(data.blocks.len());
    let found = find(data, &mut budget)?;
    let by_block = Lists::grouped(blocks, found.iter().copied());
    for block in 0..blocks {
        data.first_joins.push(data.definitions.len() as u32);
        for &register in by_block.get(block) {
            let (start, ways) = (data.inputs.len(), data.ways_into(block));
            budget.spend(STEPS_PER_INPUT * ways)?;
            data.inputs.resize(start + ways, DefId::NONE);
            let place = Place::Join(block as u32, start as u32);
            data.definitions.push(Definition { register, place });
        }
    }
    data.first_joins.push(data.definitions.len() as u32);
    Ok(())
}

/// The blocks that write each register, and those that read it before they do.
struct Touches {
    writes: Vec<(usize, u32)>,
    reads: Vec<(usize, u32)>,
}

impl Touches {
    /// Leaves out a register that one block writes above all that read it, as most are.
    fn of(data: &DataFlow<'_>) -> Self {
        let (mut writes, mut reads) = (Vec::with_capacity(data.blocks.len()), Vec::new());
        let mut last_writer = vec![NONE; data.names.len()];
        let mut may_join = vec![false; data.names.len()];
        for &block in data.flow.order() {
            for instruction in data.flow.blocks()[block].instructions.clone() {
                let slots = data.slots(instruction);
                for slot in slots.iter().filter(|slot| slot.reads || slot.keeps) {
                    let (register, writer) = (slot.name.index(), last_writer[slot.name.index()]);
                    if writer != block as u32 {
                        reads.push((register, block as u32));
                        may_join[register] |=
                            writer == NONE || !data.dominators.dominates(writer as usize, block);
                    }
                }
                for slot in slots.iter().filter(|slot| slot.writes) {
                    let register = slot.name.index();
                    let writer = std::mem::replace(&mut last_writer[register], block as u32);
                    if writer != block as u32 {
                        writes.push((register, block as u32));
                        may_join[register] |= writer != NONE;
                    }
                }
            }
        }
        writes.retain(|&(register, _)| may_join[register]);
        reads.retain(|&(register, _)| may_join[register]);
        Self { writes, reads }
    }
}

fn find(data: &DataFlow<'_>, budget: &mut Budget) -> Result<Vec<(usize, NameId)>, TooComplex> {
    let (flow, mut found) = (&data.flow, Vec::new());
    if flow
        .blocks()
        .iter()
        .all(|block| block.successors.is_empty())
    {
        return Ok(found);
    }
    let touches = Touches::of(data);
    let writers = Lists::grouped(data.names.len(), touches.writes.iter().copied());
    let readers = Lists::grouped(data.names.len(), touches.reads.iter().copied());
    let frontiers = frontiers(data, budget)?;
    let earliest = earliest_reachable(data);
    // By block: the last register that it writes, that is live into it, and that has a join there.
    let [mut writes, mut live, mut joins] = [(); 3].map(|()| vec![NONE; flow.blocks().len()]);
    let mut pending = Vec::new();
    for register in data.names.all() {
        let (writers, mark) = (writers.get(register.index()), register.0);
        let Some(&first) = writers.first() else {
            continue;
        };
        writers
            .iter()
            .for_each(|&block| writes[block as usize] = mark);
        pending.extend(readers.get(register.index()));
        while let Some(block) = pending.pop() {
            let block = block as usize;
            if flow.rank(block) >= earliest[first as usize]
                && std::mem::replace(&mut live[block], mark) != mark
            {
                let before = flow.predecessors(block);
                budget.spend(before.len())?;
                pending.extend(
                    before
                        .iter()
                        .filter(|&&from| writes[from] != mark)
                        .map(|&from| from as u32),
                );
            }
        }
        pending.extend(writers);
        while let Some(block) = pending.pop() {
            let frontier = frontiers.get(block as usize);
            budget.spend(frontier.len())?;
            for &meeting in frontier {
                if live[meeting] == mark && std::mem::replace(&mut joins[meeting], mark) != mark {
                    found.push((meeting, register));
                    pending.push(meeting as u32);
                }
            }
        }
    }
    Ok(found)
}

/// By block: a rank that no path from it, or from a later block, goes below.
fn earliest_reachable(data: &DataFlow<'_>) -> Vec<usize> {
    let flow = &data.flow;
    let mut earliest = vec![0; flow.blocks().len()];
    if flow.loops().iter().all(|it| !it.irreducible) {
        let mut outermost = 0..0;
        for (rank, &block) in flow.order().iter().enumerate() {
            if !outermost.contains(&rank) {
                outermost = flow
                    .loop_headed_by(block)
                    .map_or(rank..rank, |it| flow.loop_ranks(it));
            }
            earliest[block] = outermost.start;
        }
    }
    earliest
}

/// By block: where its dominance ends.
fn frontiers(data: &DataFlow<'_>, budget: &mut Budget) -> Result<Lists<usize>, TooComplex> {
    let (flow, mut pairs) = (&data.flow, Vec::new());
    let mut latest = vec![usize::MAX; flow.blocks().len()];
    for &meeting in flow.order() {
        let above = data.dominators.parent(meeting);
        for &from in flow.predecessors(meeting) {
            let mut runner = Some(from);
            while let Some(block) =
                runner.filter(|&block| runner != above && latest[block] != meeting)
            {
                budget.spend(STEPS_PER_FRONTIER_ENTRY)?;
                latest[block] = meeting;
                pairs.push((block, meeting));
                runner = data.dominators.parent(block);
            }
        }
    }
    Ok(Lists::grouped(flow.blocks().len(), pairs.iter().copied()))
}
