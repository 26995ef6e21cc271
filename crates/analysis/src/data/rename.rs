//! Gives each write a definition, and each read the one that it sees.

use super::definitions::{Definition, Place};
use super::{DataFlow, DefId};
use ptx_tree_records::NameId;

/// The definition of each register at one point of a walk down the dominator tree.
struct Current {
    by_register: Vec<DefId>,
    at_entry: Vec<DefId>,
    replaced: Vec<(NameId, DefId)>,
}

impl Current {
    #[inline]
    fn get(&mut self, register: NameId, definitions: &mut Vec<Definition>) -> DefId {
        let current = self.by_register[register.index()].get();
        current.unwrap_or_else(|| self.initial(register, definitions))
    }

    fn initial(&mut self, register: NameId, definitions: &mut Vec<Definition>) -> DefId {
        let known = &mut self.at_entry[register.index()];
        if *known == DefId::NONE {
            *known = DefId(definitions.len() as u32);
            definitions.push(Definition {
                register,
                place: Place::Entry,
            });
        }
        *known
    }

    #[inline]
    fn set(&mut self, register: NameId, definition: DefId) {
        let old = std::mem::replace(&mut self.by_register[register.index()], definition);
        self.replaced.push((register, old));
    }

    fn rewind(&mut self, length: usize) {
        for (register, old) in self.replaced.drain(length..).rev() {
            self.by_register[register.index()] = old;
        }
    }
}

pub(super) fn link(data: &mut DataFlow<'_>) {
    let mut current = Current {
        by_register: vec![DefId::NONE; data.names.len()],
        at_entry: vec![DefId::NONE; data.names.len()],
        replaced: Vec::with_capacity(data.blocks.len()),
    };
    let mut path: Vec<(usize, usize)> = Vec::new();
    for block in data.dominators.preorder().to_vec() {
        while let Some((_, length)) =
            path.pop_if(|(above, _)| !data.dominators.dominates(*above, block))
        {
            current.rewind(length);
        }
        path.push((block, current.replaced.len()));
        if block == 0 {
            fill_joins(data, &mut current, block, data.ways_into(block) - 1);
        }
        for join in data.joins(block) {
            current.set(data.register(join), join);
        }
        for instruction in data.flow.blocks()[block].instructions.clone() {
            link_instruction(data, &mut current, instruction);
        }
        for edge in 0..data.flow.blocks()[block].successors.len() {
            let to = data.flow.blocks()[block].successors[edge].to;
            let way = data
                .flow
                .predecessors(to)
                .partition_point(|&from| from < block);
            fill_joins(data, &mut current, to, way);
        }
    }
}

#[inline]
fn link_instruction(data: &mut DataFlow<'_>, current: &mut Current, instruction: usize) {
    let range = data.slot_range(instruction);
    let (slots, definitions) = (&mut data.slots[range], &mut data.definitions);
    for slot in slots.iter_mut().filter(|slot| slot.reads) {
        slot.read = current.get(slot.name, definitions);
    }
    for slot in slots.iter_mut().filter(|slot| slot.writes) {
        let kept = if slot.keeps {
            current.get(slot.name, definitions)
        } else {
            DefId::NONE
        };
        slot.written = DefId(definitions.len() as u32);
        definitions.push(Definition {
            register: slot.name,
            place: Place::Instruction(instruction as u32, kept),
        });
        current.set(slot.name, slot.written);
    }
}

fn fill_joins(data: &mut DataFlow<'_>, current: &mut Current, block: usize, way: usize) {
    for join in data.joins(block) {
        if let Definition {
            register,
            place: Place::Join(_, start),
        } = data.definitions[join.index()]
        {
            data.inputs[start as usize + way] = current.get(register, &mut data.definitions);
        }
    }
}
