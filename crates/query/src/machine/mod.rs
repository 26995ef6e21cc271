//! Runs one pattern over one list of siblings.
//!
//! Unfinished matches advance node by node, and one whose captures are among another's gives way
//! to it. Only matches that start in the same list compete, and only while they agree on the
//! captures that every match has once. Such a *family* is small, so each is followed alone, depth
//! first, and skips to the next node that can change it.

mod compete;
mod join;
mod skip;
mod trail;

use crate::document::{Cursor, Document, ERROR, Flags};
use crate::pattern::{END, Entry, Pattern, Step};
use crate::{Capture, Match, Meaning};
use ptx_tree_syntax::{Field, Span, symbol_name};
use trail::{Trail, Trails};

/// Steps that a pattern may take on any text: under a second's worth.
const GRACE_STEPS: i64 = 100_000_000;
const STEPS_PER_BYTE: i64 = 32;
const STEPS_PER_MATCH: i64 = 64;
/// What entering a node or keeping a capture costs, where a comparison costs one.
const NODE_STEPS: i64 = 4;
const CAPTURE_STEPS: i64 = 8;
/// A pattern may have this many matches, and one more for each byte.
const GRACE_MATCHES: usize = 1 << 24;

/// The limit that a pattern has reached.
#[derive(Clone, Copy)]
pub(crate) enum Runaway {
    Steps,
    Matches(usize),
}

/// A finished match, and the nodes that it is made of.
#[derive(Default)]
pub(crate) struct Found {
    pub matched: Match,
    /// By capture.
    pub nodes: Vec<u32>,
    /// The node that it started from.
    pub origin: u32,
}

/// How far a run goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// To the end of the list.
    List,
    /// To the end of the list or of the item.
    Item,
    /// As `Item`, for all items of the shape: predicates are left to the caller.
    Shape,
}

pub(crate) struct Machine<'a> {
    document: &'a Document<'a>,
    pattern: &'a Pattern,
    pub meaning: &'a mut dyn Meaning,
    /// Whether a match that may have no capture was still waiting at the end of a run. It would
    /// have met those of the next item.
    pub left_undecided: bool,
    extent: Extent,
    trails: Trails,
    screens: skip::Screens,
    indexes: join::Indexes,
    /// Lists to reuse.
    spare: Vec<Vec<State>>,
    found: Found,
    steps_left: i64,
    matches: usize,
}

type Sink<'s> = &'s mut dyn FnMut(&Found);

/// An unfinished match.
#[derive(Clone, Copy)]
struct State {
    step: u32,
    /// That of the step.
    depth: u32,
    trail: Trail,
    /// One more than the start of its first capture, or 0.
    order: u32,
    /// The item and the node that it started from.
    origin: (u32, u32),
    is_strict: bool,
    ignores_anchor: bool,
    /// Whether another, which has all its captures, may still finish.
    is_outdone: bool,
}

struct Family {
    states: Vec<State>,
    /// Whether new matches start in it. The others are forks.
    starts_matches: bool,
    /// Whether a finished match may be let go at the next node, whatever that is.
    is_unsettled: bool,
    /// The step and list that a join was looked up for, and the items that it leaves, latest first.
    partners: Option<((u32, u32), Vec<u32>)>,
}

impl<'a> Machine<'a> {
    pub fn new(
        document: &'a Document<'a>,
        pattern: &'a Pattern,
        index: usize,
        meaning: &'a mut dyn Meaning,
    ) -> Self {
        let mut found = Found::default();
        found.matched.pattern = index;
        Self {
            document,
            pattern,
            meaning,
            left_undecided: false,
            extent: Extent::List,
            trails: Trails::new(),
            screens: skip::Screens::new(pattern),
            indexes: join::Indexes::default(),
            spare: Vec::new(),
            found,
            steps_left: GRACE_STEPS + STEPS_PER_BYTE * document.text.len() as i64,
            matches: 0,
        }
    }

    /// Finds the matches that start at `first` and its later siblings.
    pub fn run(&mut self, first: Cursor, extent: Extent, sink: Sink<'_>) -> Result<(), Runaway> {
        self.extent = extent;
        let mut family = self.family(true);
        let mut next = self.first_relevant(&mut family, Cursor { depth: 0, ..first });
        while let Some(at) = next {
            if family.states.is_empty() {
                self.trails.forget_after(Trail::default());
            }
            self.start(&mut family, at, sink)?;
            self.enter(&mut family, at, sink)?;
            next = self.next_node(&mut family, at);
        }
        self.close(family, sink)
    }

    /// Follows states that have just taken the node `at`.
    fn follow(
        &mut self,
        mut family: Family,
        mut at: Cursor,
        sink: Sink<'_>,
    ) -> Result<(), Runaway> {
        let earlier = self.trails.newest();
        self.settle(&mut family, sink)?;
        while let Some(next) = self.next_node(&mut family, at) {
            at = next;
            self.enter(&mut family, at, sink)?;
        }
        self.close(family, sink)?;
        self.trails.forget_after(earlier);
        Ok(())
    }

    fn family(&mut self, starts_matches: bool) -> Family {
        let states = self.spare.pop().unwrap_or_default();
        Family {
            states,
            starts_matches,
            is_unsettled: false,
            partners: None,
        }
    }

    fn close(&mut self, mut family: Family, sink: Sink<'_>) -> Result<(), Runaway> {
        for state in family.states.drain(..).filter(|state| state.depth == END) {
            self.left_undecided |= !self.pattern.always_captures;
            self.finish(&state, sink)?;
        }
        self.spare.push(family.states);
        Ok(())
    }

    fn start(&mut self, family: &mut Family, at: Cursor, sink: Sink<'_>) -> Result<(), Runaway> {
        let (document, pattern) = (self.document, self.pattern);
        let is_in_error = document.is_in_error(at);
        let mut state = State {
            step: 0,
            depth: at.depth,
            trail: Trail::default(),
            order: 0,
            origin: (at.item, at.node),
            is_strict: true,
            ignores_anchor: false,
            is_outdone: false,
        };
        if pattern.matches_nothing
            && at.depth == 0
            && !is_in_error
            && document.facts(at.node).symbol != ERROR
        {
            self.finish(&state, sink)?;
        }
        for entry in &pattern.entries {
            let is_waited_at = family
                .states
                .last()
                .is_some_and(|last| last.step == entry.step);
            if is_waited_at || (is_in_error && !entry.starts_in_errors) || !self.is_tried(entry, at)
            {
                continue;
            }
            (state.step, state.trail, state.order) = (entry.step, Trail::default(), 0);
            if at.depth > 0 {
                let parent = document.parent(at);
                state.origin = (parent.item, parent.node);
                self.capture(&mut state, &entry.parent_captures, parent);
            }
            family.states.push(state);
        }
        Ok(())
    }

    #[inline]
    fn is_tried(&self, entry: &Entry, at: Cursor) -> bool {
        let (step, node) = (self.pattern.step(entry.step), self.document.facts(at.node));
        let fits_kind = match step.test.symbol {
            0 if step.test.flags.intersects(Flags::SUPERTYPES) => {
                node.flags.intersects(Flags::SUPERTYPES)
            }
            0 => node.symbol != ERROR,
            symbol => symbol == node.symbol,
        };
        fits_kind
            && step.depth == at.depth
            && (step.test.field == Field::None || step.test.field == node.field)
    }

    /// Offers a node to each state.
    fn enter(&mut self, family: &mut Family, at: Cursor, sink: Sink<'_>) -> Result<(), Runaway> {
        let (document, pattern) = (self.document, self.pattern);
        let node = document.facts(at.node);
        let mut fork = self.family(false);
        let offered = family.states.len();
        self.spend(NODE_STEPS + offered as i64)?;
        for index in 0..offered {
            let state = family.states[index];
            if state.depth != at.depth {
                family.states.push(state);
                continue;
            }
            let step = pattern.step(state.step);
            let is_held =
                step.is_anchored && !state.ignores_anchor && node.flags.contains(Flags::NAMED);
            let ends_field = step.test.field != Field::None
                && step.test.field == node.field
                && !node.flags.contains(Flags::FIELD_RECURS);
            let may_wait =
                !(state.is_strict || is_held || ends_field) && document.has_next_sibling(at);
            let is_taken = self.fits(step, at);
            if is_taken {
                self.take(
                    state,
                    at,
                    if step.forks {
                        &mut fork.states
                    } else {
                        &mut family.states
                    },
                );
            }
            if may_wait && (!is_taken || step.tries_all) {
                family.states.push(state);
            }
        }
        family.states.drain(..offered);
        match fork.states.is_empty() {
            true => self.spare.push(fork.states),
            false => self.follow(fork, at, sink)?,
        }
        self.settle(family, sink)
    }

    #[inline]
    fn fits(&self, step: &Step, at: Cursor) -> bool {
        let (document, node) = (self.document, self.document.facts(at.node));
        let is_forbidden = |field: Field| step.absent_fields.contains(&field);
        step.test.passes(node)
            && !(step.is_last && document.has_later_named(at))
            && (step.absent_fields.is_empty()
                || node.symbol == ERROR
                || !document
                    .children(at.node)
                    .any(|child| is_forbidden(child.field)))
    }

    /// Moves `state` past the node, in each way that it can go on.
    #[inline]
    fn take(&mut self, mut state: State, at: Cursor, moved: &mut Vec<State>) {
        let step = self.pattern.step(state.step);
        self.capture(&mut state, &step.captures, at);
        if !step.checks.is_empty() && self.extent != Extent::Shape {
            self.gather(state.trail);
            if !self.passes(&step.checks, true) {
                return;
            }
        }
        self.steps_left -= step.moves.len() as i64;
        for to in &step.moves {
            if !(to.needs_last && self.document.has_later_named(at)) {
                let depth = self.pattern.step(to.step).depth;
                moved.push(State {
                    step: to.step,
                    depth,
                    is_strict: to.is_strict,
                    ignores_anchor: to.ignores_anchor,
                    ..state
                });
            }
        }
    }

    #[inline]
    fn capture(&mut self, state: &mut State, captures: &[u16], at: Cursor) {
        for &index in captures {
            let span = self.document.span(at.item, at.node);
            if state.trail.is_empty() {
                state.order = span.start + 1;
            }
            state.trail = self
                .trails
                .extend(state.trail, span, at.item, at.node, index);
            self.steps_left -= CAPTURE_STEPS;
        }
    }

    /// Puts the captures of `trail` in `self.found`.
    fn gather(&mut self, trail: Trail) {
        let Found { matched, nodes, .. } = &mut self.found;
        matched.captures.clear();
        nodes.clear();
        for link in self.trails.backwards(trail) {
            let kind = symbol_name(self.document.facts(link.node).symbol);
            matched.captures.push(Capture {
                span: link.span,
                index: link.index.into(),
                kind,
            });
            nodes.push(link.node);
        }
        matched.captures.reverse();
        nodes.reverse();
        self.steps_left -= nodes.len() as i64 * NODE_STEPS;
    }

    /// Whether the gathered captures pass these predicates. With `is_early`, one whose captures
    /// are not all made yet is left for later.
    fn passes(&mut self, checks: &[usize], is_early: bool) -> bool {
        let captures = &self.found.matched.captures;
        let is_made = |index: u16| {
            captures
                .iter()
                .any(|capture| capture.index == u32::from(index))
        };
        checks
            .iter()
            .map(|&index| &self.pattern.predicates[index])
            .all(|predicate| {
                self.steps_left -= predicate.steps(captures);
                (is_early && !predicate.captures().all(is_made))
                    || predicate.holds(captures, self.document.text, self.meaning)
            })
    }

    fn finish(&mut self, state: &State, sink: Sink<'_>) -> Result<(), Runaway> {
        self.gather(state.trail);
        if self.extent == Extent::Shape || self.passes(&self.pattern.final_checks, false) {
            let spans = self
                .found
                .matched
                .captures
                .iter()
                .map(|capture| capture.span);
            let (item, node) = state.origin;
            self.found.matched.span = spans
                .reduce(Span::cover)
                .unwrap_or_else(|| self.document.span(item, node));
            self.found.origin = node;
            sink(&self.found);
            self.steps_left += STEPS_PER_MATCH;
            self.matches += 1;
        }
        match GRACE_MATCHES + self.document.text.len() {
            most if self.matches > most => Err(Runaway::Matches(most)),
            _ => self.spend(0),
        }
    }

    #[inline]
    fn spend(&mut self, steps: i64) -> Result<(), Runaway> {
        self.steps_left -= steps;
        if self.steps_left < 0 {
            Err(Runaway::Steps)
        } else {
            Ok(())
        }
    }
}
