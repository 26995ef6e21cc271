//! Whether asynchronous work is still unfinished when something else touches its data.
//!
//! Branches may be related in ways that the analysis cannot see, so work counts as unfinished only
//! if no path from its start to the touch waits for it.

use foldhash::HashMap;
use ptx_isa_table::effect::{Control, Queue, Step};
use ptx_tree_analysis::TooComplex;
use ptx_tree_analysis::data::DataFlow;
use ptx_tree_records::{Instruction, OperandKind};
use std::ops::Range;

const STEPS_FOR_ANY_FUNCTION: usize = 1 << 20;
const STEPS_PER_INSTRUCTION: usize = 64;
/// How many blocks, and how many events, are searched for a wait that settles all before it.
const FARTHEST_WAIT: usize = 256;

/// Looking back from a touch: how many commits must follow a start for a wait to cover it.
type Commits = u8;
/// No wait follows.
const NEVER: Commits = Commits::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Commit,
    /// It covers the work that this many commits follow.
    Wait(Commits),
}

impl Event {
    /// What an instruction does for the work of `queue`. A call, or an mbarrier that is told of
    /// the work, may be a wait for all of it.
    pub fn of(instruction: Instruction<'_>, queue: Queue) -> Option<Self> {
        if instruction.control() == Some(Control::Call) {
            return Some(Self::Wait(0));
        }
        let part = instruction.asynchrony().filter(|it| it.queue == queue)?;
        match part.step {
            Step::Commit => Some(Self::Commit),
            Step::WaitAll | Step::Signal => Some(Self::Wait(0)),
            Step::Wait => {
                let pending = part.pending.and_then(|it| instruction.operands().nth(it));
                let pending = match pending.map(|operand| operand.kind()) {
                    Some(OperandKind::Constant(count)) => count.as_u64().unwrap_or(0),
                    _ => 0,
                };
                Some(Self::Wait(pending.min(u64::from(NEVER - 2)) as Commits + 1))
            }
            _ => None,
        }
    }

    /// The commits that are needed before it, given those that are after it.
    fn before(self, commits: Commits) -> Commits {
        match self {
            Self::Commit if commits == NEVER => NEVER,
            Self::Commit => commits.saturating_sub(1),
            Self::Wait(needed) => commits.min(needed),
        }
    }
}

/// Why work is unfinished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unfinished {
    /// No wait comes between.
    Unawaited,
    /// A wait comes between, but leaves its group running.
    Uncovered,
}

/// Which run of a start counts, where a loop runs it again and again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Latest,
    Earliest,
}

/// Where a search backwards begins and ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Search {
    block: usize,
    commits: Commits,
    /// The blocks that it enters but does not pass.
    stops: [Option<usize>; 2],
}

/// The commits and waits of one queue in one function. Instructions are known by their indices.
pub struct Timeline<'a, 'm> {
    pub data: &'a DataFlow<'m>,
    events: Vec<(usize, Event)>,
    /// For each search, the commits that are needed at the end of each block that it reached.
    searches: HashMap<Search, HashMap<usize, Commits>>,
    steps_left: usize,
}

impl<'a, 'm> Timeline<'a, 'm> {
    /// The events ascend.
    pub fn new(data: &'a DataFlow<'m>, events: Vec<(usize, Event)>) -> Self {
        let instructions = data.flow().instructions().len();
        Self {
            data,
            events,
            searches: HashMap::default(),
            steps_left: STEPS_FOR_ANY_FUNCTION + STEPS_PER_INSTRUCTION * instructions,
        }
    }

    pub fn events(&self) -> &[(usize, Event)] {
        &self.events
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), TooComplex> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(TooComplex)?;
        Ok(())
    }

    /// A key by which instructions are ordered as they first run.
    pub fn moment(&self, index: usize) -> (usize, usize) {
        (self.data.flow().rank(self.data.block_at(index)), index)
    }

    /// Whether the work that `start` starts is unfinished when `touch` first runs after it.
    /// Without a start, it is whether no wait at all comes before.
    pub fn unfinished(
        &mut self,
        start: Option<usize>,
        run: Run,
        touch: usize,
    ) -> Result<Option<Unfinished>, TooComplex> {
        let flow = self.data.flow();
        let from = start.map_or(0, |start| self.data.block_at(start));
        let (after, to) = (start.map_or(0, |it| it + 1), self.data.block_at(touch));
        let commits = if from == to && after <= touch {
            self.look_back(after..touch, NEVER)?
        } else {
            let is_certain = flow.instructions()[touch].guard().is_none();
            let search = Search {
                block: to,
                commits: self.look_back(flow.blocks()[to].instructions.start..touch, NEVER)?,
                stops: [
                    is_certain.then_some(to),
                    (run == Run::Latest).then_some(from),
                ],
            };
            if !self.searches.contains_key(&search) {
                let ends = self.search(search)?;
                self.searches.insert(search, ends);
            }
            let at_end = self.searches[&search].get(&from).copied().unwrap_or(0);
            self.look_back(after..flow.blocks()[from].instructions.end, at_end)?
        };
        Ok(match commits {
            0 => None,
            NEVER => Some(Unfinished::Unawaited),
            _ => Some(Unfinished::Uncovered),
        })
    }

    /// A [moment](Self::moment) before which all work has finished when `touch` first runs after
    /// it, by the commits and waits that every path to `touch` passes.
    pub fn finished_before(&self, touch: usize) -> Option<(usize, usize)> {
        let (blocks, own) = (self.data.flow().blocks(), self.data.block_at(touch));
        let above = std::iter::successors(Some(own), |&it| self.data.dominators().parent(it));
        let passed = above.take(FARTHEST_WAIT).flat_map(|block| {
            let Range { start, end } = blocks[block].instructions;
            self.events_in(start..if block == own { touch } else { end })
                .rev()
        });
        let mut commits = NEVER;
        let last = passed.take(FARTHEST_WAIT).find(|&place| {
            commits = self.events[place].1.before(commits);
            commits == 0
        })?;
        Some(self.moment(self.events[last].0))
    }

    /// The places of the events among these instructions.
    fn events_in(&self, instructions: Range<usize>) -> Range<usize> {
        let place = |index| self.events.partition_point(|&(at, _)| at < index);
        place(instructions.start)..place(instructions.end)
    }

    /// Blocks that it does not reach lead to no touch, or only through a wait for everything.
    fn search(&mut self, search: Search) -> Result<HashMap<usize, Commits>, TooComplex> {
        let (flow, dominators) = (self.data.flow(), self.data.dominators());
        let (mut ends, mut pending) = (HashMap::default(), vec![(search.block, search.commits)]);
        while let Some((block, commits)) = pending.pop() {
            let is_passed_once = (flow.blocks()[block].innermost_loop)
                .is_none_or(|around| flow.loop_contains(around, search.block));
            if commits == 0 && is_passed_once && dominators.dominates(block, search.block) {
                continue;
            }
            for &before in flow.predecessors(block) {
                self.spend(1)?;
                if ends.get(&before).is_none_or(|&known| commits < known) {
                    ends.insert(before, commits);
                    if !search.stops.contains(&Some(before)) {
                        let whole = flow.blocks()[before].instructions.clone();
                        pending.push((before, self.look_back(whole, commits)?));
                    }
                }
            }
        }
        Ok(ends)
    }

    fn look_back(
        &mut self,
        over: Range<usize>,
        mut commits: Commits,
    ) -> Result<Commits, TooComplex> {
        let mut events = self.events_in(over);
        self.spend(1)?;
        while let Some(place) = events.next_back().filter(|_| commits > 0) {
            self.spend(1)?;
            commits = self.events[place].1.before(commits);
        }
        Ok(commits)
    }
}
