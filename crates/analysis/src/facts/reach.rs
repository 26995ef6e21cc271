//! Which threads may run each block, and how far they agree on it.

use crate::program::Program;
use crate::threads::ThreadSet;
use crate::values::{Algebra, Spread, Value};
use ptx_isa_table::effect::Control;

/// Loops and dominators are climbed no further, which keeps deep nests linear.
pub(super) const MAX_CLIMB: usize = 64;

/// The threads that may get somewhere.
#[derive(Clone, Copy, Default)]
pub(crate) struct Active {
    pub threads: ThreadSet,
    /// Whether only a few of them do, and it is not known which.
    pub is_picked: bool,
}

impl Active {
    /// Those in which a predicate may be false, and true, and how far they agree on it.
    pub fn split(self, algebra: &mut Algebra<'_>, predicate: Value) -> ([Self; 2], Spread) {
        let outcomes = algebra.outcomes(predicate);
        let sides = [0, 1].map(|side| Self {
            threads: self.threads & outcomes.threads[side],
            is_picked: self.is_picked || outcomes.picks[side],
        });
        let spread = match sides.map(|side| side.threads) {
            [one, other] if one.is_empty() || other.is_empty() => Spread::Block,
            _ if !predicate.is_known() => algebra.spread(predicate),
            [one, other] if (one.whole_warps() & other).is_empty() => Spread::Warp,
            _ => Spread::Thread,
        };
        (sides, spread)
    }

    fn join(self, other: Self) -> Self {
        match (self.threads.is_empty(), other.threads.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                threads: self.threads | other.threads,
                is_picked: self.is_picked && other.is_picked,
            },
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Block {
    active: Active,
    /// Who passes its last instruction by, and who runs it.
    leaving: [Active; 2],
    /// The agreement on that.
    branch: Spread,
    /// The agreement on how it is reached from the block that dominates it.
    arrival: Spread,
    /// The agreement on whether it is reached, loops aside.
    control: Spread,
    /// The first block that runs exactly if it does.
    equivalent: usize,
}

pub(super) struct Reach<'a, 'm> {
    program: &'a Program<'m>,
    blocks: Vec<Block>,
    /// By loop: the agreement on the trip in which it is left, and on the back edge taken.
    exits: Vec<Spread>,
    returns: Vec<Spread>,
    /// By block: the latest climb that passed it.
    climbed: Vec<u32>,
    climbs: u32,
    /// Whether threads may leave some loop in different trips.
    pub has_uneven_exits: bool,
}

impl<'a, 'm> Reach<'a, 'm> {
    pub fn new(program: &'a Program<'m>) -> Self {
        let flow = program.data.flow();
        let (blocks, loops) = (flow.blocks().len(), flow.loops().len());
        Self {
            program,
            blocks: vec![Block::default(); blocks],
            exits: vec![Spread::Block; loops],
            returns: vec![Spread::Block; loops],
            climbed: vec![0; blocks],
            climbs: 0,
            has_uneven_exits: false,
        }
    }

    /// Works out a block from those before it, and gives the agreement on the way into it.
    pub fn enter(&mut self, block: usize, all: ThreadSet) -> Spread {
        let (flow, dominators) = (self.program.data.flow(), self.program.data.dominators());
        let everyone = Active {
            threads: all,
            is_picked: false,
        };
        let mut entered = Block {
            active: everyone,
            equivalent: block,
            ..Block::default()
        };
        if let Some(above) = dominators.parent(block) {
            let ways = flow
                .predecessors(block)
                .iter()
                .copied()
                .filter(|&from| !dominators.dominates(block, from));
            if ways.clone().all(|from| flow.rank(from) < flow.rank(block))
                && !self.is_irreducible(block)
            {
                entered.active = ways.clone().fold(Active::default(), |sum, from| {
                    sum.join(self.along(from, block))
                });
                entered.arrival = self.climb(ways, above);
            } else {
                entered.arrival = Spread::Unknown;
            }
            entered.control = self.blocks[above].control.max(entered.arrival);
            let mut candidate = Some(above);
            for _ in 0..MAX_CLIMB {
                let Some(above) =
                    candidate.filter(|&it| self.program.post_dominators().dominates(block, it))
                else {
                    break;
                };
                entered.equivalent = self.blocks[above].equivalent;
                entered.control = self.blocks[above].control;
                entered.active.is_picked = self.blocks[above].active.is_picked;
                candidate = dominators.parent(entered.equivalent);
            }
        }
        entered.leaving = [entered.active; 2];
        self.blocks[block] = entered;
        entered.arrival
    }

    fn is_irreducible(&self, block: usize) -> bool {
        let flow = self.program.data.flow();
        flow.blocks()[block]
            .innermost_loop
            .is_some_and(|it| flow.loops()[it].irreducible)
    }

    /// Takes in the guard and the table index of a block's last instruction.
    pub fn leave(
        &mut self,
        block: usize,
        algebra: &mut Algebra<'_>,
        guard: Option<Value>,
        index: Option<Value>,
    ) {
        let block = &mut self.blocks[block];
        if let Some(guard) = guard {
            (block.leaving, block.branch) = block.active.split(algebra, guard);
        }
        if let Some(index) = index {
            block.branch = block.branch.max(algebra.spread(index));
            block.leaving[1].is_picked |= algebra.spread(index) > Spread::Warp;
        }
    }

    /// The threads that may go from one block straight to another.
    pub fn along(&self, from: usize, to: usize) -> Active {
        let edges = &self.program.data.flow().blocks()[from].successors;
        let jumps = self
            .program
            .terminator(from)
            .and_then(|last| self.program.recipe(last).control);
        let [passing, running] = self.blocks[from].leaving;
        match edges.as_slice() {
            [jump, next] if jumps == Some(Control::Branch) && jump.to != next.to => {
                if jump.to == to { running } else { passing }
            }
            [_] if jumps.is_some_and(Control::leaves) => passing,
            _ => self.blocks[from].active,
        }
    }

    /// The widest disagreement on the branches from `top` down to the ends of these blocks, less
    /// those whose sides have met again.
    fn climb(&mut self, ends: impl Iterator<Item = usize>, top: usize) -> Spread {
        let dominators = self.program.data.dominators();
        let mut spread = Spread::Block;
        self.climbs += 1;
        for end in ends {
            spread = spread.max(self.blocks[end].branch);
            let mut block = self.blocks[end].equivalent;
            while block != top && dominators.dominates(top, block) && spread < Spread::Thread {
                if std::mem::replace(&mut self.climbed[block], self.climbs) == self.climbs {
                    break;
                }
                spread = spread.max(self.blocks[block].arrival);
                block = dominators
                    .parent(block)
                    .map_or(top, |above| self.blocks[above].equivalent);
            }
        }
        spread
    }

    /// Takes in a pass over a loop, and says whether the next must be less hopeful.
    pub fn close_loop(&mut self, index: usize, exits: &[usize]) -> bool {
        let flow = self.program.data.flow();
        let header = flow.loops()[index].header;
        let latches = flow
            .predecessors(header)
            .iter()
            .copied()
            .filter(|&from| flow.loop_contains(index, from));
        let floor = if flow.loops()[index].irreducible {
            Spread::Unknown
        } else {
            Spread::Block
        };
        let returns = if latches.clone().count() > 1 {
            self.climb(latches, header)
        } else {
            Spread::Block
        };
        let exits = self.climb(exits.iter().copied(), header);
        let old = (self.exits[index], self.returns[index]);
        (self.exits[index], self.returns[index]) =
            (old.0.max(exits).max(floor), old.1.max(returns).max(floor));
        self.has_uneven_exits |= self.exits[index] > Spread::Block;
        // The exits of an outermost loop matter only to what follows it.
        old.1 != self.returns[index]
            || old.0 != self.exits[index] && flow.loops()[index].parent.is_some()
    }

    pub fn give_up_on_loop(&mut self, index: usize) {
        self.exits[index] = self.exits[index].max(Spread::Unknown);
        self.has_uneven_exits = true;
    }

    pub fn returns(&self, index: usize) -> Spread {
        self.returns[index]
    }

    /// The agreement on the trips in which the loops around `from` were left, on the way to `to`.
    #[inline]
    pub fn between(&self, from: usize, to: usize) -> Spread {
        let flow = self.program.data.flow();
        let mut spread = Spread::Block;
        let mut around = flow.blocks()[from].innermost_loop;
        for _ in 0..MAX_CLIMB {
            let Some(index) = around.filter(|&index| !flow.loop_contains(index, to)) else {
                return spread;
            };
            (spread, around) = (spread.max(self.exits[index]), flow.loops()[index].parent);
        }
        spread.max(Spread::Unknown)
    }

    /// For each block: who may run it, and how far they agree on that.
    pub fn finish(mut self) -> Vec<(Active, Spread)> {
        let flow = self.program.data.flow();
        for (index, it) in flow.loops().iter().enumerate() {
            self.exits[index] =
                self.exits[index].max(it.parent.map_or(Spread::Block, |outer| self.exits[outer]));
        }
        let with_loops = |(block, own): (&Block, &crate::flow::BasicBlock<'_>)| {
            (
                block.active,
                block.control.max(
                    own.innermost_loop
                        .map_or(Spread::Block, |it| self.exits[it]),
                ),
            )
        };
        self.blocks
            .iter()
            .zip(flow.blocks())
            .map(with_loops)
            .collect()
    }
}
