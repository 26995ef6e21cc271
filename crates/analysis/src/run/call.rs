//! Follows threads into calls and back.

use super::Run;
use super::cell::{Cell, Taint};
use super::group::{Group, Position, Progress, Region};
use super::stack::Contents;
use crate::program::{Leaf, Part, Program, Source};
use crate::threads::ThreadSet;
use foldhash::HashMap;
use ptx_tree_records::{Declaration, Instruction, Variable};
use std::rc::Rc;

const MAX_CALL_DEPTH: usize = 24;

pub(super) struct Frame<'m> {
    pub program: Rc<Program<'m>>,
    /// By definition.
    pub cells: Vec<Cell>,
    pub loops: Vec<Progress>,
    /// The call that made it.
    pub caller: Option<Position>,
    pub outermost_call: Option<Instruction<'m>>,
    /// The place in the order of groups of each call that leads to it.
    pub path: Vec<(usize, usize)>,
    /// The threads that have yet to return from it.
    pub inside: ThreadSet,
    entered: ThreadSet,
    pub variables: HashMap<Variable<'m>, Contents>,
}

impl<'m> Frame<'m> {
    pub fn new(program: Rc<Program<'m>>, caller: Option<Position>, threads: ThreadSet) -> Self {
        Self {
            cells: vec![Cell::UNSET; program.data.definition_count()],
            loops: vec![Progress::default(); program.data.flow().loops().len()],
            program,
            caller,
            outermost_call: None,
            path: Vec::new(),
            inside: threads,
            entered: threads,
            variables: HashMap::default(),
        }
    }
}

/// The `.param` variable at each place of a call's results or arguments.
fn listed<'m>(program: &Program<'m>, index: usize, parts: &[Part]) -> Vec<Option<Variable<'m>>> {
    let variable = |&part| match program.source(index, part) {
        (Source::Leaf(Leaf::Variable(variable)), _) => Some(variable),
        _ => None,
    };
    parts.iter().map(variable).collect()
}

impl<'m> Run<'_, 'm> {
    /// A frame, then those that called it.
    pub(super) fn callers(&self, at: Position) -> impl Iterator<Item = Position> + Clone {
        std::iter::successors(Some(at), |at| self.frames[at.frame].caller)
    }

    pub(super) fn call(&mut self, program: &Program<'m>, mut group: Group<'m>, index: usize) {
        let at = group.at;
        let after = Position {
            step: at.step + 1,
            ..at
        };
        let decision = self.decide(program, &group, index, true);
        if let Some(passing) = self.part(&mut group, &decision, index) {
            self.groups.push(Group {
                at: after,
                ..passing
            });
        }
        if group.threads.is_empty() {
            return;
        }
        self.memory
            .races
            .note_store(self.site(at.frame, index), Taint::empty());
        let call = program.instruction(index).call();
        let function = call.as_ref().and_then(|call| match call.callee.resolve()? {
            Declaration::Function(function) => Some(function),
            _ => None,
        });
        let is_followed = self
            .callers(at)
            .all(|it| self.frames[it.frame].program.function != function)
            && self.frames[at.frame].path.len() < MAX_CALL_DEPTH;
        let callee = function
            .filter(|_| is_followed)
            .and_then(|function| self.library.callee(function));
        let is_affordable = |callee: &Rc<Program<'m>>| {
            !self.is_hurried() && self.steps + callee.len() < self.allowed_steps * 3 / 4
        };
        let Some((function, callee)) = function.zip(callee.filter(is_affordable)) else {
            // The driver's own functions meet no other thread and touch no shared memory.
            if !function.is_some_and(|it| {
                matches!(it.name(), "vprintf" | "malloc" | "free" | "__assertfail")
            }) {
                self.meetings.is_unsure = true;
                self.memory.races.lose_track();
                self.memory.races.forget();
                self.forget_frame(at.frame);
            }
            return self.groups.push(Group { at: after, ..group });
        };

        self.steps += callee.data.definition_count() / 8;
        let mut frame = Frame::new(callee, Some(at), group.threads);
        let caller = &mut self.frames[at.frame];
        frame.outermost_call = caller.outermost_call.or(Some(program.instruction(index)));
        frame.path = caller
            .path
            .iter()
            .copied()
            .chain([(program.data.flow().rank(at.block), at.step + 1)])
            .collect();
        // The callee's own name is the first of the inputs.
        let arguments = listed(
            program,
            index,
            program.recipe(index).inputs.get(1..).unwrap_or_default(),
        );
        for (argument, parameter) in arguments.into_iter().zip(function.parameters()) {
            frame.variables.extend(
                argument
                    .and_then(|it| caller.variables.remove(&it))
                    .map(|it| (parameter.variable, it)),
            );
        }
        group.at = Position {
            frame: self.frames.len(),
            block: 0,
            step: 0,
        };
        if !decision.taint.is_empty() {
            group.open(Region {
                frame: group.at.frame,
                end: None,
                taint: decision.taint,
                guess: decision.guess,
                counted: None,
            });
        }
        self.frames.push(frame);
        self.groups.push(group);
    }

    pub(super) fn return_from(&mut self, mut group: Group<'m>) {
        let own = group.at.frame;
        let Some(at) = self.frames[own].caller else {
            return self.exit(&group);
        };
        let regions = group.regions.iter().filter(|it| it.frame == own);
        let decided_by = regions.fold(Taint::empty(), |all, it| all | it.taint.of_result());
        group.regions.retain(|it| it.frame != own);

        let (caller, callee) = (
            self.frames[at.frame].program.clone(),
            self.frames[own].program.function,
        );
        let index = caller.slice().steps(at.block)[at.step] as usize;
        let results = callee
            .into_iter()
            .flat_map(|function| function.signature().results());
        let is_first = self.frames[own].inside == self.frames[own].entered;
        for (receiver, result) in listed(&caller, index, &caller.recipe(index).outputs)
            .into_iter()
            .zip(results)
        {
            let Some(receiver) = receiver else { continue };
            let mut contents = self.frames[own]
                .variables
                .get(&result.variable)
                .cloned()
                .unwrap_or_default();
            let earlier = self.frames[at.frame]
                .variables
                .get(&receiver)
                .filter(|_| !is_first);
            for (offset, (cell, _)) in &mut contents {
                let other = earlier
                    .and_then(|it| it.get(offset))
                    .map_or(Cell::UNSET, |it| it.0);
                *cell = cell.tainted(self.algebra, decided_by).in_threads(
                    self.algebra,
                    &group.threads,
                    other,
                );
            }
            self.frames[at.frame].variables.insert(receiver, contents);
        }
        self.frames[own].inside = self.frames[own].inside - group.threads;
        while self.frames.len() > 1
            && self
                .frames
                .last()
                .is_some_and(|it| (it.inside & self.live).is_empty())
        {
            self.frames.pop();
        }
        group.at = Position {
            step: at.step + 1,
            ..at
        };
        self.groups.push(group);
    }
}
