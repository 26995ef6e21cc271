//! How many registers hold a value that may yet be read.

use super::{DataFlow, DefId, Origin, User};
use crate::TooComplex;
use crate::budget::Budget;

/// For each instruction, the 32-bit registers whose value it or a later one may read. A 64-bit
/// register counts twice; predicates, and registers that nothing has written, do not count.
#[derive(Clone, Debug)]
pub struct Liveness(Vec<u32>);

impl Liveness {
    /// That of a function.
    pub fn of(data: &DataFlow<'_>) -> Result<Self, TooComplex> {
        let (instructions, blocks) = (data.flow.instructions().len(), data.flow.blocks().len());
        let mut ranges = Ranges {
            data,
            steps: vec![0; instructions + 1],
            ends: vec![(DefId::NONE, 0); blocks],
            pending: Vec::new(),
            budget: Budget::for_instructions(instructions),
        };
        for definition in data.definitions() {
            ranges.add(definition)?;
        }
        let mut live = 0u32;
        let counts = ranges.steps[..instructions].iter().map(|&step| {
            live = live.wrapping_add_signed(step);
            live
        });
        Ok(Self(counts.collect()))
    }

    /// The count as the instruction at `index` starts.
    #[inline]
    pub fn at(&self, index: usize) -> u32 {
        self.0[index]
    }

    /// The first instruction with the highest count, and that count.
    pub fn peak(&self) -> Option<(usize, u32)> {
        self.0
            .iter()
            .copied()
            .enumerate()
            .rev()
            .max_by_key(|&(_, live)| live)
    }
}

struct Ranges<'a, 'm> {
    data: &'a DataFlow<'m>,
    /// By instruction: the change from the count before it.
    steps: Vec<i32>,
    /// By block: the latest definition that is live in it, and where that ends.
    ends: Vec<(DefId, usize)>,
    /// Blocks, each with the instruction before which the definition is needed.
    pending: Vec<(usize, usize)>,
    budget: Budget,
}

impl Ranges<'_, '_> {
    /// Walks up from each use to the definition.
    fn add(&mut self, definition: DefId) -> Result<(), TooComplex> {
        let (data, bits) = (self.data, self.data.bits(definition));
        let (flow, origin) = (&data.flow, data.origin(definition));
        if bits == 1 || data.is_unset(definition) {
            return Ok(());
        }
        let (words, home) = (bits.div_ceil(32) as i32, data.block_of(definition));
        let through = |block: usize| (block, flow.blocks()[block].instructions.end);
        let up_to = |index: usize| (data.block_at(index), index + 1);
        let mut users = data.users(definition).to_vec();
        users.dedup();
        for user in users {
            match user {
                User::Instruction(index) => self.pending.push(up_to(index as usize)),
                User::Merge(merge) => match data.origin(merge) {
                    Origin::Instruction(index) => self.pending.push(up_to(index)),
                    Origin::Join(block) => {
                        let ways = flow.predecessors(block).iter().zip(data.merged(merge));
                        self.budget.spend(ways.len() / 8)?;
                        let ways = ways.filter(|(_, input)| **input == definition);
                        self.pending.extend(ways.map(|(&from, _)| through(from)));
                    }
                    Origin::Entry => {}
                },
            }
        }
        while let Some((block, end)) = self.pending.pop() {
            self.budget.spend(1)?;
            let (latest, reached) = &mut self.ends[block];
            if std::mem::replace(latest, definition) != definition {
                *reached = match origin {
                    Origin::Instruction(index) if home == Some(block) => index + 1,
                    _ => flow.blocks()[block].instructions.start,
                };
                if home != Some(block) {
                    self.pending
                        .extend(flow.predecessors(block).iter().map(|&from| through(from)));
                }
            }
            if *reached < end {
                self.steps[*reached] += words;
                self.steps[end] -= words;
                *reached = end;
            }
        }
        Ok(())
    }
}
