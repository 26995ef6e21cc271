//! What one lint finds in one function, with the copies of each finding gathered.

use crate::Subject;
use foldhash::HashMap;
use ptx_isa_table::Opcode;
use ptx_tree_check::{Code, Finding, Frames, Severity};
use ptx_tree_records::{Declaration, Instruction, Location, Span};
use std::cmp::Reverse;

/// Without source lines, how many errors of one kind a function lists before the rest are copies.
const MOST_UNPLACED_ERRORS: usize = 8;

pub(crate) struct Report<'m> {
    code: &'static str,
    found: Vec<(Finding, Option<Instruction<'m>>)>,
    has_given_up: bool,
}

/// What the copies of one finding have in common.
#[derive(PartialEq, Eq, Hash)]
enum Cause {
    /// The user's outermost and innermost lines, and what is done there.
    Lines([(String, u64); 2], Opcode),
    /// The message, and for a bug the start of its basic block.
    Words(String, Option<usize>),
    Alone(Span),
}

impl<'m> Report<'m> {
    pub fn new(code: &'static str) -> Self {
        Self {
            code,
            found: Vec::new(),
            has_given_up: false,
        }
    }

    /// Reports an instruction. Report every copy: the one with the greatest [`Finding::cost`]
    /// stands for the rest. Without source lines copies are known by their message, so put
    /// registers, threads and addresses in notes.
    pub fn at(&mut self, instruction: Instruction<'m>, message: impl Into<String>) -> &mut Finding {
        self.add(instruction.span(), Some(instruction), message)
    }

    /// Reports the function as a whole.
    pub fn on_function(
        &mut self,
        subject: &Subject<'_, 'm>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let function = subject.function;
        let name = Declaration::Function(function).name();
        let finding = self.add(name.span(), None, message);
        let places = function.instructions().filter_map(Instruction::location);
        finding.source = places.take(1).find_map(Frames::of);
        finding
    }

    /// Says that the lint reached its limit of work, and so may have missed something.
    pub fn give_up(&mut self) {
        self.has_given_up = true;
    }

    pub fn has_given_up(&self) -> bool {
        self.has_given_up
    }

    fn add(
        &mut self,
        span: Span,
        instruction: Option<Instruction<'m>>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let finding = Finding::new(Code::Lint(self.code), span, message);
        self.found.push((finding, instruction));
        &mut self.found.last_mut().expect("one was just added").0
    }

    /// One finding for each cause.
    pub fn finish(mut self, subject: &Subject<'_, 'm>, severity: Severity) -> Vec<Finding> {
        let finds_bugs = crate::Lint::named(self.code).is_some_and(|it| it.finds_bugs());
        self.found
            .sort_by_key(|(finding, _)| (Reverse(finding.cost), finding.span));
        let (mut leaders, mut places) = (Vec::<Finding>::new(), HashMap::default());
        let mut latest: Option<(Location<'m>, Option<Frames>)> = None;
        for (mut finding, instruction) in self.found {
            if let Some(location) = instruction.and_then(Instruction::location) {
                latest.take_if(|(known, _)| *known != location);
                let (_, frames) = latest.get_or_insert_with(|| (location, Frames::of(location)));
                finding.source = frames.clone();
            }
            let cause = match (instruction, &finding.source) {
                (None, _) => Cause::Alone(finding.span),
                (Some(it), Some(source)) => Cause::Lines(own_lines(source), it.opcode()),
                (Some(it), None) => {
                    let is_listed = finds_bugs && leaders.len() < MOST_UNPLACED_ERRORS;
                    let block = is_listed.then(|| subject.flow().block_of(it)).flatten();
                    let start = block.map(|block| block.instructions.start);
                    Cause::Words(finding.message.clone(), start)
                }
            };
            let place = *places.entry(cause).or_insert(leaders.len());
            match leaders.get_mut(place) {
                Some(leader) if leader.span == finding.span => {}
                Some(leader) => leader.copies.push(finding.span),
                None => {
                    finding.severity = severity;
                    finding.function = Some(subject.function.name().to_owned());
                    finding.loop_depth = instruction.map(|it| subject.loop_depth(it));
                    leaders.push(finding);
                }
            }
        }
        for leader in &mut leaders {
            leader.copies.sort_unstable();
            leader.copies.dedup();
        }
        leaders
    }
}

fn own_lines(source: &Frames) -> [(String, u64); 2] {
    let innermost = source.iter().find(|frame| !frame.is_in_library());
    [source.own(), innermost.unwrap_or(source.own())].map(|it| (it.file.clone(), it.line))
}
