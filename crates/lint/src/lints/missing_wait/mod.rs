//! `missing-wait`

mod copies;
mod registers;

use super::timeline::{Event, Timeline};
use crate::{Report, Subject};
use ptx_isa_table::effect::{Queue, Step};
use ptx_tree_records::{FunctionKind, Instruction};

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    for queue in [Queue::CpAsync, Queue::Wgmma, Queue::Tcgen05Ld] {
        // A function's caller may wait for its loads.
        if queue == Queue::Tcgen05Ld && subject.function.kind() == FunctionKind::Func {
            continue;
        }
        let starts = subject.indices(|it| starts(it, queue));
        let Some(analysis) = starts.first().and_then(|_| subject.analysis()) else {
            continue;
        };
        let instructions = analysis.data().flow().instructions();
        let events = subject.indices(|it| Event::of(it, queue).is_some());
        let event = |index: usize| Some((index, Event::of(instructions[index], queue)?));
        let events = events.into_iter().filter_map(event).collect();
        let timeline = Timeline::new(analysis.data(), events);
        let finished = match queue {
            Queue::CpAsync => copies::run(subject, analysis, timeline, report),
            _ => registers::run(queue, &starts, timeline, report),
        };
        if finished.is_err() {
            report.give_up();
        }
    }
}

pub(super) fn starts(instruction: Instruction<'_>, queue: Queue) -> bool {
    (instruction.asynchrony()).is_some_and(|it| (it.queue, it.step) == (queue, Step::Start))
}
