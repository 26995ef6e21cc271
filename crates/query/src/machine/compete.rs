//! The rule of the longest match: of two states at one step, one whose captures are among the
//! other's is dropped, and a finished match waits while a longer one may still come.

use super::{Family, Machine, Runaway, Sink, State};
use crate::pattern::END;

enum Loser {
    Earlier,
    Later,
    Neither,
}

impl Machine<'_> {
    /// Applies the rule, and gives out the matches that nothing can outdo.
    #[inline]
    pub(super) fn settle(&mut self, family: &mut Family, sink: Sink<'_>) -> Result<(), Runaway> {
        family.is_unsettled = false;
        match family.states[..] {
            [] => Ok(()),
            [only] if only.depth != END => Ok(()),
            [only] => {
                family.states.clear();
                self.finish(&only, sink)
            }
            _ => self.settle_many(family, sink),
        }
    }

    fn settle_many(&mut self, family: &mut Family, sink: Sink<'_>) -> Result<(), Runaway> {
        let states = &mut family.states;
        let before = states.len();
        states.sort_by_key(|state| state.order);
        states.iter_mut().for_each(|state| state.is_outdone = false);
        let mut index = 0;
        while index < states.len() {
            let is_kept = self.meet_later(states, index)?;
            let state = states[index];
            if is_kept && (state.depth != END || state.is_outdone) {
                index += 1;
                continue;
            }
            self.remove(states, index);
            if is_kept {
                self.finish(&state, sink)?;
            }
        }
        family.is_unsettled = states.len() < before && family.has_finished();
        Ok(())
    }

    /// Compares a state with those after it. False if it has lost.
    fn meet_later(&mut self, states: &mut Vec<State>, index: usize) -> Result<bool, Runaway> {
        let trail = states[index].trail;
        let end = if trail.is_empty() {
            u32::MAX
        } else {
            self.trails.last(trail).span.end
        };
        let mut later = index + 1;
        // Those whose captures start after its last have none in common with it.
        while states.get(later).is_some_and(|other| other.order <= end) {
            self.spend(1)?;
            let (earlier, rest) = states.split_at_mut(later);
            match self.meet(&mut earlier[index], &mut rest[0]) {
                Loser::Earlier => return Ok(false),
                Loser::Later => self.remove(states, later),
                Loser::Neither => later += 1,
            }
        }
        Ok(true)
    }

    fn meet(&mut self, earlier: &mut State, later: &mut State) -> Loser {
        let is_same_step = earlier.step == later.step;
        let mut outdoes = |winner: &State, other: &mut State| {
            let matters = is_same_step || other.depth == END;
            let has_all = matters
                && self
                    .trails
                    .contains(winner.trail, other.trail, &mut self.steps_left);
            other.is_outdone |= has_all;
            has_all && is_same_step && (other.is_strict || !winner.is_strict)
        };
        if outdoes(earlier, later) {
            Loser::Later
        } else if outdoes(later, earlier) {
            Loser::Earlier
        } else {
            Loser::Neither
        }
    }

    fn remove(&mut self, states: &mut Vec<State>, index: usize) {
        states.remove(index);
        self.steps_left -= (states.len() - index) as i64 / 4;
    }
}

impl Family {
    /// Whether a finished match is waiting.
    pub(super) fn has_finished(&self) -> bool {
        self.states.iter().any(|state| state.depth == END)
    }
}
