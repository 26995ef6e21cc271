//! Finds the next node that can change a family, so that most nodes are never entered.

use super::{Extent, Family, Machine};
use crate::Capture;
use crate::document::{Cursor, Flags, Form, OUTSIDE, Shape};
use crate::pattern::{END, Pattern};
use ptx_tree_syntax::Field;

/// A shorter search is not worth remembering.
const SHORT_SEARCH: u32 = 4;

/// What is looked for among the members of a list.
#[derive(Clone, Copy)]
pub(super) enum Want {
    /// One that this step may take.
    Step(u32),
    /// One that a match may start in, where members are this deep in the pattern.
    Start(u32),
}

/// What is known of each [`Want`].
pub(super) struct Screens(Vec<Screen>);

#[derive(Clone, Default)]
struct Screen {
    by_shape: Vec<Option<bool>>,
    /// By item: the next member that is wanted, or 0 if that is not known.
    next: Vec<u32>,
}

impl Screens {
    pub fn new(pattern: &Pattern) -> Self {
        Self(vec![Screen::default(); pattern.steps.len() + 2])
    }

    fn of(&mut self, want: Want) -> &mut Screen {
        &mut self.0[match want {
            Want::Start(depth) => depth as usize,
            Want::Step(step) => step as usize + 2,
        }]
    }
}

impl Machine<'_> {
    /// Leaves the node `at`, or goes into it.
    #[inline]
    pub(super) fn next_node(&mut self, family: &mut Family, mut at: Cursor) -> Option<Cursor> {
        let document = self.document;
        if self.looks_as_deep(family, at.depth + 1)
            && let Some(child) = document.first_child(at)
            && let Some(next) = self.first_relevant(family, child)
        {
            return Some(next);
        }
        loop {
            let before = family.states.len();
            family
                .states
                .retain(|state| state.depth <= at.depth || state.depth == END);
            family.is_unsettled |= family.states.len() < before && family.has_finished();
            if family.states.is_empty() && !family.starts_matches {
                return None;
            }
            if self.looks_as_deep(family, at.depth)
                && let Some(sibling) = self.next_sibling(at)
                && let Some(next) = self.first_relevant(family, sibling)
            {
                return Some(next);
            }
            if at.depth == 0 {
                return None;
            }
            at = document.parent(at);
        }
    }

    #[inline]
    fn looks_as_deep(&self, family: &Family, depth: u32) -> bool {
        family.is_unsettled
            || (family.starts_matches && self.pattern.entry_depth >= depth)
            || family
                .states
                .iter()
                .any(|state| (depth..END).contains(&state.depth))
    }

    #[inline]
    fn next_sibling(&self, at: Cursor) -> Option<Cursor> {
        let stays_in_item = at.depth == 0 && self.extent != Extent::List;
        if stays_in_item && !self.document.facts(at.node).flags.contains(Flags::FOLLOWED) {
            return None;
        }
        self.document.next_sibling(at)
    }

    /// The first of `at` and its later siblings that must be entered.
    #[inline]
    pub(super) fn first_relevant(&mut self, family: &mut Family, mut at: Cursor) -> Option<Cursor> {
        let (document, pattern) = (self.document, self.pattern);
        let cannot_wait = family.states.iter().any(|state| {
            state.depth == at.depth
                && (state.is_strict
                    || (pattern.step(state.step).is_anchored && !state.ignores_anchor))
        });
        if cannot_wait || family.is_unsettled {
            return Some(at);
        }
        // The commonest case by far: one state, within a statement.
        if let ([only], false) = (&family.states[..], family.starts_matches)
            && document.facts(at.node).parent != OUTSIDE
            && only.depth == at.depth
        {
            let test = pattern.step(only.step).test;
            let mut siblings = document
                .siblings_from(at.node)
                .inspect(|_| self.steps_left -= 1);
            let node = siblings.find(|&node| test.passes(document.facts(node)))?;
            return Some(Cursor { node, ..at });
        }
        // A state gives up at the last sibling, or the last in its field, which may let a match go.
        let has_finished = family.has_finished();
        loop {
            if document.is_member(at) && (at.depth > 0 || self.extent == Extent::List) {
                return self.first_relevant_member(family, at);
            }
            let node = document.facts(at.node);
            let is_awaited = family.states.iter().any(|state| {
                let test = pattern.step(state.step).test;
                let shares_field =
                    has_finished && test.field == node.field && test.field != Field::None;
                state.depth == at.depth && (test.passes(node) || shares_field)
            });
            if is_awaited || (family.starts_matches && self.may_start(at)) {
                return Some(at);
            }
            self.steps_left -= 1;
            match self.next_sibling(at) {
                Some(next) => at = next,
                None => return has_finished.then_some(at),
            }
        }
    }

    /// Whether a match may start at the node or, below a wildcard, at one of its children.
    #[inline]
    pub fn may_start(&self, at: Cursor) -> bool {
        let (pattern, node) = (self.pattern, self.document.facts(at.node));
        let has_children = node.size > 1 || node.flags.contains(Flags::HOLDS_ITEMS);
        (at.depth == 0 && (pattern.matches_nothing || (pattern.entry_depth > 0 && has_children)))
            || pattern.entries.iter().any(|entry| self.is_tried(entry, at))
    }

    fn first_relevant_member(&mut self, family: &mut Family, at: Cursor) -> Option<Cursor> {
        let last = self.document.last_member(at.list);
        let mut nearest = last;
        if family.starts_matches && at.depth <= self.pattern.entry_depth {
            nearest = self.next_wanted(Want::Start(at.depth), at.item, last);
        } else if let [only] = family.states[..] {
            for &needed in &self.pattern.step(only.step).later_needs {
                let want = Want::Step(needed);
                if only.depth == at.depth
                    && self.next_wanted(want, at.item, last) == last
                    && !self.is_wanted(want, last)
                {
                    return None;
                }
            }
        }
        for index in 0..family.states.len() {
            let state = family.states[index];
            if state.depth == at.depth && nearest > at.item {
                let next = match self.next_partner(family, &state, at) {
                    Some(partner) => partner,
                    None => self.next_wanted(Want::Step(state.step), at.item, last),
                };
                nearest = nearest.min(next);
            }
        }
        Some(self.document.member(nearest, at.list, at.depth))
    }

    /// The first wanted member from `from` on, or else the `last`.
    fn next_wanted(&mut self, want: Want, from: u32, last: u32) -> u32 {
        let document = self.document;
        let (mut item, mut passed) = (from, 0);
        while item != last && !self.is_wanted(want, item) {
            if let Some(&known @ 1..) = self.screens.of(want).next.get(item as usize) {
                item = known;
                break;
            }
            (item, passed) = (document.item_after(item), passed + 1);
        }
        if passed > SHORT_SEARCH {
            let next = &mut self.screens.of(want).next;
            if next.is_empty() {
                *next = vec![0; document.shape_ids().len()];
            }
            let members =
                std::iter::successors(Some(from), |&member| Some(document.item_after(member)));
            members
                .take(passed as usize)
                .for_each(|member| next[member as usize] = item);
        }
        item
    }

    #[inline]
    pub(super) fn is_wanted(&mut self, want: Want, item: u32) -> bool {
        let shape = self.document.shape_ids()[item as usize] as usize;
        if let Some(&Some(is_wanted)) = self.screens.of(want).by_shape.get(shape) {
            return is_wanted;
        }
        let is_wanted = self.screen(want, &self.document.shapes[shape]);
        let by_shape = &mut self.screens.of(want).by_shape;
        by_shape.resize(self.document.shapes.len(), None);
        by_shape[shape] = Some(is_wanted);
        is_wanted
    }

    /// False only if no item of the shape is wanted.
    fn screen(&mut self, want: Want, shape: &Shape) -> bool {
        let pattern = self.pattern;
        if matches!(shape.form, Form::Damaged { .. }) {
            return true;
        }
        let mut can_pass = |first: u32, depth: u32| {
            pattern.can_rise(first, depth + 1, |step| {
                self.has_node_for(step, depth, shape)
            })
        };
        match want {
            Want::Start(0) if pattern.matches_nothing => true,
            Want::Start(depth) => {
                let mut firsts = pattern.entries.iter().map(|entry| entry.step);
                firsts.any(|first| pattern.step(first).depth >= depth && can_pass(first, depth))
            }
            Want::Step(step) if pattern.step(step).tries_all => {
                can_pass(step, pattern.step(step).depth)
            }
            // It spends its one try on the first node of its kind, whatever is inside.
            Want::Step(step) => pattern
                .step(step)
                .test
                .passes(self.document.facts(shape.nodes.start)),
        }
    }

    /// Whether the shape, standing `depth` deep in the pattern, may have a node for the step.
    fn has_node_for(&mut self, step: u32, depth: u32, shape: &Shape) -> bool {
        let (document, pattern) = (self.document, self.pattern);
        let step = pattern.step(step);
        shape.nodes.clone().any(|node| {
            let facts = document.facts(node);
            let node_depth = depth + u32::from(facts.depth);
            if node_depth != step.depth {
                return node_depth < step.depth && facts.flags.contains(Flags::HOLDS_ITEMS);
            }
            let mut checks = step.checks.iter().map(|&index| &pattern.predicates[index]);
            step.test.passes(facts)
                && (!facts.flags.contains(Flags::FIXED_TEXT)
                    || checks.all(|predicate| {
                        predicate.only_text_capture().is_none_or(|index| {
                            let capture = Capture {
                                span: document.span(shape.sample, node),
                                index: index.into(),
                                kind: "",
                            };
                            predicate.holds(&[capture], document.text, self.meaning)
                        })
                    }))
        })
    }
}
