//! How many registers hold a value that may yet be read.
//!
//! Most values die in the block that makes them, which one pass over the instructions shows. The
//! others are followed up from their uses 64 at a time, as the bits of one word a block.

use super::{DataFlow, DefId, Origin};
use crate::TooComplex;
use crate::budget::Budget;
use crate::flow::ControlFlow;
use crate::lists::Lists;
use foldhash::HashMap;
use std::collections::BinaryHeap;
use std::ops::Range;

/// For each instruction, the 32-bit registers whose value it or a later one may read. A 64-bit
/// register counts twice; predicates, and registers that nothing has written, do not count.
#[derive(Clone, Debug)]
pub struct Liveness(Vec<u32>);

impl Liveness {
    /// That of a function.
    pub fn of(data: &DataFlow<'_>) -> Result<Self, TooComplex> {
        let instructions = data.flow.instructions().len();
        let mut counts = Counts(vec![0; instructions + 1]);
        let Uses {
            mut lives,
            batches,
            distant,
            ..
        } = Uses::of(data);
        let distant = Lists::grouped(batches.len(), distant.iter().copied());
        let mut walk = Walk::new(&data.flow);
        for (number, batch) in batches.iter().enumerate() {
            walk.follow(batch, distant.get(number), &mut lives, &mut counts)?;
        }
        for life in lives {
            counts.add(life.start as usize..life.end as usize, life.words.into());
        }
        let mut live = 0u32;
        let totals = counts.0[..instructions].iter().map(|&step| {
            live = live.wrapping_add(step);
            live
        });
        Ok(Self(totals.collect()))
    }

    /// The count as the instruction at `index` starts.
    #[inline]
    pub fn at(&self, index: usize) -> u32 {
        self.0[index]
    }

    /// The first instruction with the highest count, and that count.
    pub fn peak(&self) -> Option<(usize, u32)> {
        let most = *self.0.iter().max()?;
        Some((self.0.iter().position(|&live| live == most)?, most))
    }
}

/// By instruction: the change from the count before it.
struct Counts(Vec<u32>);

impl Counts {
    #[inline]
    fn add(&mut self, instructions: Range<usize>, words: u32) {
        self.0[instructions.start] = self.0[instructions.start].wrapping_add(words);
        self.0[instructions.end] = self.0[instructions.end].wrapping_sub(words);
    }
}

/// A definition in the block that makes it.
struct Life {
    /// That block; none for what a register holds at the entry.
    home: Option<u32>,
    /// The instructions at which it is live there.
    start: u32,
    end: u32,
    /// How many registers it counts for.
    words: u16,
    /// Its batch and its bit, if another block needs it.
    place: Option<(u32, u8)>,
}

/// Up to 64 definitions of one size.
struct Batch {
    words: u16,
    members: Vec<DefId>,
}

/// Where one of a batch is needed, outside the block that makes it.
#[derive(Clone, Copy)]
struct DistantUse {
    bit: u8,
    block: u32,
    /// The instruction after the last at which it is needed; none if a join after the block does.
    end: Option<u32>,
}

struct Uses {
    /// By definition.
    lives: Vec<Life>,
    batches: Vec<Batch>,
    /// By size: the batch that is being filled.
    open: HashMap<u16, usize>,
    /// Each with its batch. Those of one block's instructions ascend.
    distant: Vec<(usize, DistantUse)>,
}

impl Uses {
    fn of(data: &DataFlow<'_>) -> Self {
        let (flow, blocks) = (&data.flow, data.flow.blocks());
        let life = |definition| {
            let start = match data.origin(definition) {
                Origin::Instruction(index) => index as u32 + 1,
                Origin::Join(block) => blocks[block].instructions.start as u32,
                Origin::Entry => 0,
            };
            let bits = data.bits(definition);
            let is_counted = bits > 1 && !data.is_unset(definition);
            Life {
                home: data.block_of(definition).map(|block| block as u32),
                start,
                end: start,
                words: u16::from(is_counted) * bits.div_ceil(u32::BITS) as u16,
                place: None,
            }
        };
        let mut uses = Self {
            lives: data.definitions().map(life).collect(),
            batches: Vec::new(),
            open: HashMap::default(),
            distant: Vec::with_capacity(data.blocks.len()),
        };
        for &block in flow.order() {
            for join in data.joins(block) {
                for (&from, &input) in flow.predecessors(block).iter().zip(data.merged(join)) {
                    uses.add(input, from, blocks[from].instructions.end, true);
                }
            }
            for index in blocks[block].instructions.clone() {
                for slot in data.slots(index) {
                    if slot.reads {
                        uses.add(slot.read, block, index + 1, false);
                    }
                    if slot.keeps {
                        uses.add(data.merged(slot.written)[0], block, index + 1, false);
                    }
                }
            }
        }
        uses
    }

    #[inline(always)]
    fn add(&mut self, definition: DefId, block: usize, end: usize, is_for_join: bool) {
        let (life, block) = (&mut self.lives[definition.index()], block as u32);
        if life.home == Some(block) {
            life.end = life.end.max(end as u32);
        } else if life.words > 0 {
            let (batch, bit) = life.place.unwrap_or_else(|| self.enlist(definition));
            let end = (!is_for_join).then_some(end as u32);
            let distant = DistantUse { bit, block, end };
            self.distant.push((batch as usize, distant));
        }
    }

    fn enlist(&mut self, definition: DefId) -> (u32, u8) {
        let life = &mut self.lives[definition.index()];
        let (words, next) = (life.words, self.batches.len());
        let number = *self.open.entry(words).or_insert(next);
        if number == next {
            let members = Vec::with_capacity(u64::BITS as usize);
            self.batches.push(Batch { words, members });
        }
        let members = &mut self.batches[number].members;
        members.push(definition);
        if members.len() == u64::BITS as usize {
            self.open.remove(&words);
        }
        *life.place.insert((number as u32, members.len() as u8 - 1))
    }
}

/// The members of a batch that one block makes, and those that are live as it starts and ends.
#[derive(Clone, Copy, Default)]
struct Members {
    made: u64,
    at_start: u64,
    at_end: u64,
    is_pending: bool,
}

struct Walk<'a, 'm> {
    flow: &'a ControlFlow<'m>,
    /// By block; all empty between batches.
    blocks: Vec<Members>,
    /// The blocks that the batch is live into.
    entered: Vec<usize>,
    /// Ranks. Taking the latest first, a block outside loops is visited once.
    pending: BinaryHeap<usize>,
    budget: Budget,
}

impl<'a, 'm> Walk<'a, 'm> {
    fn new(flow: &'a ControlFlow<'m>) -> Self {
        Self {
            flow,
            blocks: vec![Members::default(); flow.blocks().len()],
            entered: Vec::new(),
            pending: BinaryHeap::new(),
            budget: Budget::for_instructions(flow.instructions().len()),
        }
    }

    /// Counts a batch outside the blocks that make it, and lengthens its lives in those.
    fn follow(
        &mut self,
        batch: &Batch,
        uses: &[DistantUse],
        lives: &mut [Life],
        counts: &mut Counts,
    ) -> Result<(), TooComplex> {
        let home = |life: &Life| life.home.map(|block| block as usize);
        for (bit, member) in batch.members.iter().enumerate() {
            if let Some(block) = home(&lives[member.index()]) {
                self.blocks[block].made |= 1 << bit;
            }
        }
        self.spread(uses)?;

        let (flow, words) = (self.flow, u32::from(batch.words));
        for &block in &self.entered {
            let Members { made, at_end, .. } = self.blocks[block];
            let throughout = words * (at_end & !made).count_ones();
            counts.add(flow.blocks()[block].instructions.clone(), throughout);
        }
        for &DistantUse { bit, block, end } in uses.iter().rev() {
            let counted = &mut self.blocks[block as usize].at_end;
            if let Some(end) = end.filter(|_| *counted >> bit & 1 == 0) {
                *counted |= 1 << bit;
                let start = flow.blocks()[block as usize].instructions.start;
                counts.add(start..end as usize, words);
            }
        }
        for (bit, member) in batch.members.iter().enumerate() {
            let life = &mut lives[member.index()];
            if let Some(block) = home(life).filter(|&it| self.blocks[it].at_end >> bit & 1 == 1) {
                life.end = flow.blocks()[block].instructions.end as u32;
            }
        }
        let homes = (batch.members.iter()).filter_map(|member| home(&lives[member.index()]));
        for block in self.entered.drain(..).chain(homes) {
            self.blocks[block] = Members::default();
        }
        Ok(())
    }

    fn spread(&mut self, uses: &[DistantUse]) -> Result<(), TooComplex> {
        for &DistantUse { bit, block, end } in uses {
            self.blocks[block as usize].at_end |= u64::from(end.is_none()) << bit;
            self.need(block as usize, 1 << bit);
        }
        while let Some(rank) = self.pending.pop() {
            let block = self.flow.order()[rank];
            let (needed, before) = (self.blocks[block].at_start, self.flow.predecessors(block));
            self.blocks[block].is_pending = false;
            self.budget.spend(before.len())?;
            for &from in before {
                self.blocks[from].at_end |= needed;
                self.need(from, needed);
            }
        }
        Ok(())
    }

    #[inline]
    fn need(&mut self, block: usize, needed: u64) {
        let members = &mut self.blocks[block];
        let new = needed & !members.made & !members.at_start;
        if new != 0 {
            self.entered
                .extend((members.at_start == 0).then_some(block));
            members.at_start |= new;
            if !std::mem::replace(&mut members.is_pending, true) {
                self.pending.push(self.flow.rank(block));
            }
        }
    }
}
