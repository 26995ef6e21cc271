//! Joins a pattern's steps, which are first a list with detours, into a graph.

use super::{END, Entry, Move, Pattern, Step};
use crate::QueryError;
use crate::document::Flags;
use ptx_tree_syntax::Span;
use std::ops::Range;

/// Tree-sitter ignores any more on one node.
const MAX_CAPTURES: usize = 3;
/// Each optional part adds a move to the steps before it, and each nested repetition may double them.
const MAX_MOVES: usize = 1 << 20;

/// A pattern that is being read.
#[derive(Default)]
pub(super) struct Draft {
    pub pattern: Pattern,
    /// By step.
    pub roles: Vec<Role>,
    /// By step: another step that is tried along with it.
    detours: Vec<Option<usize>>,
    /// By step: whether it starts an optional part.
    is_optional: Vec<bool>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Role {
    /// Takes a node. In the query, `head` runs to the end of its name, and `end` follows its children.
    Node {
        head: Range<usize>,
        end: usize,
    },
    /// Leads only to its detour.
    Jump,
    /// Leads on, and also back along its detour.
    Repeat {
        in_choice: bool,
    },
    End,
}

impl Draft {
    pub fn len(&self) -> usize {
        self.roles.len()
    }

    pub fn push(&mut self, role: Role, depth: u32) -> &mut Step {
        let index = self.len();
        self.roles.push(role);
        self.detours.push(None);
        self.is_optional.push(false);
        self.pattern.steps.push(Step {
            depth,
            ..Step::default()
        });
        &mut self.pattern.steps[index]
    }

    /// `first`, and the steps before `end` that its detours lead on to.
    fn starts(&self, first: usize, end: usize) -> Vec<usize> {
        let next = |&step: &usize| self.detours[step].filter(|&next| step < next && next < end);
        std::iter::successors(Some(first), next).collect()
    }

    /// Changes each step that the part from `first` on can start with.
    pub fn for_each_start(&mut self, first: usize, mut change: impl FnMut(&mut Step)) {
        for step in self.starts(first, self.len()) {
            change(&mut self.pattern.steps[step]);
        }
    }

    pub fn capture(&mut self, first: usize, index: u16) {
        self.for_each_start(first, |step| {
            step.captures
                .extend((step.captures.len() < MAX_CAPTURES).then_some(index));
        });
    }

    pub fn anchor_last(&mut self, first: usize) {
        // After a predicate, the anchor falls on whichever step came last.
        let first = match self.roles[first] {
            Role::Repeat { .. } => self.detours[first].unwrap_or(first),
            _ => first,
        };
        self.for_each_start(first, |step| step.is_last = true);
    }

    /// Each choice but the last has been followed by a jump.
    pub fn join_choices(&mut self, starts: &[usize]) {
        for pair in starts.windows(2) {
            self.detours[pair[0]] = Some(pair[1]);
            self.detours[pair[1] - 1] = Some(self.len());
        }
    }

    pub fn repeat(
        &mut self,
        first: usize,
        depth: u32,
        in_choice: bool,
        sign: Span,
    ) -> Result<(), QueryError> {
        let end = self.len();
        self.push(Role::Repeat { in_choice }, depth);
        self.detours[end] = Some(first);
        let mut is_reached = vec![false; end + 1];
        is_reached[first] = true;
        for step in first..end {
            let next = match self.roles[step] {
                Role::Repeat { .. } => Some(step + 1),
                _ => self.detours[step],
            };
            if let Some(next) = next.filter(|_| is_reached[step]) {
                is_reached[next] = true;
            }
        }
        if is_reached[end] {
            Err(endless(sign))
        } else {
            Ok(())
        }
    }

    pub fn make_optional(&mut self, first: usize, repeats: bool) {
        let starts = self.starts(first, self.len() - usize::from(repeats));
        let last = starts[starts.len() - 1];
        (self.detours[last], self.is_optional[last]) = (Some(self.len()), true);
    }

    pub fn finish(&mut self, span: Span) -> Result<(), QueryError> {
        self.pattern.span = span;
        let end = self.len();
        self.push(Role::End, END);
        self.list_entries()?;
        (0..end).for_each(|step| self.keep_repetition_in_its_choice(step, end));
        let mut moves_left = MAX_MOVES;
        for step in (0..self.len() - 1).filter(|&step| step != end) {
            let moves = self.moves_after(step, moves_left).ok_or_else(|| {
                QueryError::new(
                    span,
                    "this pattern has too many optional and repeated parts",
                )
            })?;
            moves_left -= moves.len();
            self.pattern.steps[step].moves = moves;
        }
        Ok(())
    }

    /// A pattern whose root is a wildcard starts from its first child, if that has a kind.
    fn list_entries(&mut self) -> Result<(), QueryError> {
        let steps = &self.pattern.steps;
        let (mut next, mut after_wildcard, mut visits) = (Some(0), None, 0);
        while let Some(mut step) = next {
            visits += 1;
            if visits > steps.len() {
                return Err(endless(self.pattern.span));
            }
            let Step { test, depth, .. } = steps[step];
            let leads =
                |child: &Step| child.depth == 1 && child.test.symbol != 0 && !child.is_anchored;
            if test.symbol == 0
                && depth == 0
                && test.field == ptx_tree_syntax::Field::None
                && leads(&steps[step + 1])
            {
                after_wildcard = self.detours[step];
                step += 1;
            }
            next = self.detours[step].or_else(|| after_wildcard.take());
            match steps[step].depth {
                END => self.pattern.matches_nothing = true,
                _ => self.pattern.entries.push(self.entry(step)),
            }
        }
        // Wildcards are tried first, and of equals the later one.
        self.pattern.entries.reverse();
        (self.pattern.entries).sort_by_key(|entry| steps[entry.step as usize].test.symbol != 0);
        Ok(())
    }

    fn entry(&self, step: usize) -> Entry {
        let steps = &self.pattern.steps;
        let is_outermost = |other: &usize| steps[*other].depth == 0;
        let is_node = |other: &usize| matches!(self.roles[*other], Role::Node { .. });
        let parent = (0..step)
            .rev()
            .filter(is_node)
            .find(is_outermost)
            .filter(|_| steps[step].depth > 0);
        let mut rest_of_choice =
            (step + 1..self.len()).take_while(|&later| self.roles[later] != Role::Jump);
        Entry {
            step: step as u32,
            parent_captures: parent.map_or_else(Vec::new, |parent| steps[parent].captures.clone()),
            starts_in_errors: is_outermost(&step)
                && !rest_of_choice.any(|later| is_outermost(&later)),
        }
    }

    /// A second round must not stray into the next choice, so it starts from a copy of the step.
    fn keep_repetition_in_its_choice(&mut self, repeat: usize, end: usize) {
        if self.roles[repeat] == (Role::Repeat { in_choice: true })
            && let Some(first) = self.detours[repeat]
            && self.detours[first].is_some_and(|next| first < next && next < end)
        {
            let (copy, step) = (self.len(), self.pattern.steps[first].clone());
            let depth = step.depth;
            *self.push(self.roles[first].clone(), depth) = step;
            self.push(Role::Jump, depth);
            (self.detours[repeat], self.detours[copy + 1]) = (Some(copy), Some(first + 1));
        }
    }

    /// In the order that decides which of two equal matches is kept. Nothing if there are too many.
    fn moves_after(&self, step: usize, most: usize) -> Option<Vec<Move>> {
        let steps = &self.pattern.steps;
        let test = steps[step].test;
        let takes_any_token = test.symbol == 0
            && !test.flags.intersects(Flags::NAMED)
            && test.flags != Flags::MISSING;
        let is_strict = takes_any_token && steps[step + 1].is_anchored;
        let mut pending = vec![Move {
            step: step as u32 + 1,
            is_strict,
            ..Move::default()
        }];
        let mut moves = Vec::new();
        while let Some(here) = pending.pop() {
            let index = here.step as usize;
            let detour = self.detours[index].map(|next| Move {
                step: next as u32,
                ..here
            });
            match self.roles[index] {
                Role::Jump => pending.extend(detour),
                Role::Repeat { .. } => {
                    pending.extend(detour.map(|again| Move {
                        is_strict: true,
                        ..again
                    }));
                    pending.push(Move {
                        step: here.step + 1,
                        ..here
                    });
                }
                _ => {
                    moves.push(here);
                    pending.extend(detour.map(|next| self.past(index, next)));
                }
            }
            if moves.len() > most {
                return None;
            }
        }
        Some(moves)
    }

    /// What becomes of the anchors around `step` on its detour.
    fn past(&self, step: usize, mut next: Move) -> Move {
        let steps = &self.pattern.steps;
        if self.is_optional[step] {
            next.needs_last |= steps[step].is_last;
            if !steps[step].is_anchored {
                next.ignores_anchor = self.pattern.step(next.step).depth == steps[step].depth;
            } else if step > 0 && steps[step - 1].depth < steps[step].depth {
                next.is_strict = true;
            }
        }
        next
    }
}

/// Tree-sitter never finishes compiling or running such a pattern.
fn endless(span: Span) -> QueryError {
    QueryError::new(span, "this repeats a pattern that may match nothing")
}
