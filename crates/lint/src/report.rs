//! What one lint finds in one function, with the copies of each finding gathered.

use crate::Subject;
use foldhash::{HashMap, HashSet};
use ptx_isa_table::Opcode;
use ptx_tree_check::{Code, Finding, Frames, Related, Severity};
use ptx_tree_records::{Declaration, Instruction, Item, Location, Module, Span};
use std::cmp::Reverse;

/// Without source lines, how many errors of one kind a function lists before the rest are copies.
const MOST_UNPLACED_ERRORS: usize = 8;

pub(crate) struct Report<'m> {
    code: &'static str,
    gathering: Gathering,
    found: Vec<(Finding, Option<Instruction<'m>>)>,
    has_given_up: bool,
    /// What [`Report::costly`] has been told since the source position last changed.
    explained: (Option<Location<'m>>, HashSet<(Opcode, String, u64)>),
}

/// Which places count as copies of one finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gathering {
    /// Those of one source line; without lines, those with one message in one basic block.
    Bugs,
    /// Those of one source line; without lines, those with one message.
    Costs,
    /// Those of one source line; without lines, none.
    Matches,
    /// All in the function.
    Function,
}

/// What the copies of one finding have in common.
#[derive(PartialEq, Eq, Hash)]
enum Cause {
    /// The user's outermost and innermost lines, and what is done there.
    Lines([(String, u64); 2], Opcode),
    /// The message, and for a bug the start of its basic block.
    Words(String, Option<usize>),
    Alone(Span),
    Function,
}

impl<'m> Report<'m> {
    pub fn new(code: &'static str, gathering: Gathering) -> Self {
        Self {
            code,
            gathering,
            found: Vec::new(),
            has_given_up: false,
            explained: Default::default(),
        }
    }

    /// Reports an instruction. Report every copy: the one with the greatest [`Finding::cost`]
    /// stands for the rest. Without source lines copies are known by their message, so put
    /// registers, threads and addresses in notes.
    pub fn at(&mut self, instruction: Instruction<'m>, message: impl Into<String>) -> &mut Finding {
        self.add(instruction.span(), Some(instruction), message)
    }

    /// As [`Report::at`] with a cost, for a lint that goes in source order and whose evidence takes
    /// time to gather. It gives nothing to fill in for what is sure to be a copy.
    pub fn costly(
        &mut self,
        instruction: Instruction<'m>,
        message: impl Into<String>,
        cost: u64,
    ) -> Option<&mut Finding> {
        let ((location, explained), message) = (&mut self.explained, message.into());
        if std::mem::replace(location, instruction.location()) != *location {
            explained.clear();
        }
        let is_first = explained.insert((instruction.opcode(), message.clone(), cost));
        let finding = self.at(instruction, message);
        finding.cost = cost;
        is_first.then_some(finding)
    }

    /// Reports text that is no instruction.
    pub fn on_text(&mut self, span: Span, message: impl Into<String>) -> &mut Finding {
        self.add(span, None, message)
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
    pub fn finish(mut self, subject: Option<&Subject<'_, 'm>>, severity: Severity) -> Vec<Finding> {
        self.found
            .sort_by_key(|(finding, _)| (Reverse(finding.cost), finding.span));
        let (mut leaders, mut places) = (Vec::<Finding>::new(), HashMap::default());
        let mut latest: Option<(Location<'m>, Option<Frames>)> = None;
        for (mut finding, instruction) in self.found {
            if let Some(location) = instruction.and_then(|it| line_of(it.item())) {
                latest.take_if(|(known, _)| *known != location);
                let (_, frames) = latest.get_or_insert_with(|| (location, Frames::of(location)));
                finding.source = frames.clone();
            }
            let cause = match (instruction, &finding.source) {
                _ if self.gathering == Gathering::Function => Cause::Function,
                (None, _) => Cause::Alone(finding.span),
                (_, None) if self.gathering == Gathering::Matches => Cause::Alone(finding.span),
                (Some(it), Some(source)) => Cause::Lines(own_lines(source), it.opcode()),
                (Some(it), None) => {
                    let is_listed =
                        self.gathering == Gathering::Bugs && leaders.len() < MOST_UNPLACED_ERRORS;
                    let block = subject
                        .filter(|_| is_listed)
                        .and_then(|own| own.flow().block_of(it));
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
                    finding.function = subject.map(|it| it.function.name().to_owned());
                    finding.loop_depth =
                        subject.zip(instruction).map(|(own, it)| own.loop_depth(it));
                    if let Some((related, instruction)) = finding.related.as_mut().zip(instruction)
                    {
                        add_line(related, instruction.item().module);
                    }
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

/// Code that the compiler merged from several lines has line 0, and counts to the line before.
pub(crate) fn line_of(item: Item<'_>) -> Option<Location<'_>> {
    const FARTHEST: u32 = 64;
    let before = item
        .module
        .items(item.index.saturating_sub(FARTHEST)..item.index + 1);
    let mut locations = before.rev().map_while(Item::location);
    locations.find(|location| location.position.line > 0 || location.inlined_at().is_some())
}

fn add_line(related: &mut Related, module: &Module<'_>) {
    let index = module.items_before(related.span.start + 1).checked_sub(1);
    let location = index.and_then(|index| line_of(module.item(index)));
    if let Some(source) = location.and_then(Frames::of) {
        related.message += &format!(", at {}", source.own());
    }
}

fn own_lines(source: &Frames) -> [(String, u64); 2] {
    let innermost = source.iter().find(|frame| !frame.is_in_library());
    [source.own(), innermost.unwrap_or(source.own())].map(|it| (it.file.clone(), it.line))
}
