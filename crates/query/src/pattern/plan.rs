//! Finds the shortcuts that leave a pattern's matches as they are.

use super::{END, Join, Pattern};

/// Each fork is a level of recursion.
const MAX_FORKS: usize = 64;
/// How many steps ahead to look for one that every match needs.
const LOOKAHEAD: usize = 16;

impl Pattern {
    pub(super) fn planned(mut self) -> Self {
        let first_steps = || self.entries.iter().map(|entry| self.step(entry.step));
        let targets = || self.steps.iter().flat_map(|step| &step.moves);
        let looks_around = first_steps().any(|step| {
            step.depth == 0 && (step.is_last || step.moves.iter().any(|to| to.needs_last))
        });
        let reaches_sibling = self.reachable().into_iter().any(|step| {
            self.step(step)
                .moves
                .iter()
                .any(|to| self.step(to.step).depth == 0)
        });
        // A match that waits at an entry keeps another from starting there, so none is alone.
        let returns_to_entry =
            targets().any(|to| self.entries.iter().any(|entry| entry.step == to.step));
        self.entry_depth = first_steps().map(|step| step.depth).max().unwrap_or(0);
        self.stays_in_node = !(looks_around || reaches_sibling || self.matches_nothing);
        self.always_captures = self.entries.iter().all(|entry| {
            let captures_nothing = |step| self.step(step).captures.is_empty();
            !entry.parent_captures.is_empty() || !self.can_rise(entry.step, 0, captures_nothing)
        });

        let singles = if returns_to_entry {
            Vec::new()
        } else {
            self.single_captures()
        };
        self.place_checks(&singles);
        for step in 0..self.steps.len() as u32 {
            if !returns_to_entry && self.step(step).depth != END {
                let (join, later_needs) = (self.join_at(step), self.later_needs(step));
                let step = &mut self.steps[step as usize];
                (step.join, step.later_needs) = (join, later_needs);
            }
        }
        self
    }

    fn reachable(&self) -> Vec<u32> {
        let mut steps = Vec::new();
        self.visit_paths(|_| 0, |step, _| steps.push(step));
        steps
    }

    /// Visits each step with each total, up to 2, of the `weight` of the steps on a path to it.
    fn visit_paths(&self, weight: impl Fn(u32) -> usize, mut visit: impl FnMut(u32, usize)) {
        let mut is_seen = vec![[false; 3]; self.steps.len()];
        let mut pending = Vec::from_iter(self.entries.iter().map(|entry| (entry.step, 0)));
        while let Some((step, total)) = pending.pop() {
            if !std::mem::replace(&mut is_seen[step as usize][total], true) {
                visit(step, total);
                let total = (total + weight(step)).min(2);
                pending.extend(self.step(step).moves.iter().map(|to| (to.step, total)));
            }
        }
    }

    /// The captures that every match has exactly once.
    fn single_captures(&self) -> Vec<u16> {
        let mut captures = Vec::from_iter(self.steps.iter().flat_map(|step| step.captures.clone()));
        captures.sort_unstable();
        captures.dedup();
        captures.truncate(MAX_FORKS);
        captures.retain(|capture| {
            // A wildcard parent is captured anew for each child.
            let mut is_single = !self
                .entries
                .iter()
                .any(|entry| entry.parent_captures.contains(capture));
            let uses = |step| {
                self.step(step)
                    .captures
                    .iter()
                    .filter(|&it| it == capture)
                    .count()
            };
            self.visit_paths(uses, |step, total| {
                is_single &= self.step(step).depth != END || total == 1
            });
            is_single
        });
        captures
    }

    /// A predicate on single captures is tested as soon as they are made: the matches that it
    /// ends early could only have displaced others that fail it too.
    fn place_checks(&mut self, singles: &[u16]) {
        for step in &mut self.steps {
            step.forks = step
                .captures
                .iter()
                .any(|capture| singles.contains(capture));
        }
        for (index, predicate) in self.predicates.iter().enumerate() {
            if !predicate
                .captures()
                .all(|capture| singles.contains(&capture))
            {
                self.final_checks.push(index);
                continue;
            }
            for step in &mut self.steps {
                if predicate
                    .captures()
                    .any(|capture| step.captures.contains(&capture))
                {
                    step.checks.push(index);
                }
            }
        }
        // Meaning costs more than text.
        for checks in self
            .steps
            .iter_mut()
            .map(|step| &mut step.checks)
            .chain([&mut self.final_checks])
        {
            checks.sort_by_key(|&index| self.predicates[index].needs_meaning());
        }
    }

    fn join_at(&self, step: u32) -> Option<Join> {
        let makes = |step: u32, capture| self.step(step).captures.contains(&capture);
        let join = |(predicate, known, sought): (usize, u16, u16)| {
            let is_made_inside =
                !self.can_rise(step, self.step(step).depth + 1, |step| !makes(step, sought));
            let mut is_known = true;
            self.visit_paths(
                |step| usize::from(makes(step, known)),
                |at, total| is_known &= at != step || total == 1,
            );
            let makers = self
                .steps
                .iter()
                .filter(|step| step.captures.contains(&sought));
            (is_made_inside && is_known).then(|| Join {
                predicate,
                known,
                sought: makers.map(|step| step.test).collect(),
            })
        };
        let early = (0..self.predicates.len()).filter(|index| !self.final_checks.contains(index));
        let ties = early.filter_map(|index| Some((index, self.predicates[index].tie()?)));
        let mut ties =
            Vec::from_iter(ties.flat_map(|(index, [a, b])| [(index, a, b), (index, b, a)]));
        // A relation leaves fewer candidates than equal text does.
        ties.sort_by_key(|&(index, ..)| !self.predicates[index].needs_meaning());
        ties.into_iter().find_map(join)
    }

    fn later_needs(&self, step: u32) -> Vec<u32> {
        let depth = self.step(step).depth;
        let later = (step + 1..self.steps.len() as u32).take(LOOKAHEAD);
        let siblings = later.filter(|&other| self.step(other).depth == depth);
        siblings
            .filter(|&needed| !self.can_rise(step, depth, |other| other != needed))
            .collect()
    }
}
