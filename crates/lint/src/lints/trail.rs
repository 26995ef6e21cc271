//! Following a matrix instruction's registers through copies and around loops.

use ptx_tree_analysis::data::{DataFlow, DefId, Origin};
use ptx_tree_syntax::Kind;

/// What a value has been through on its way between two instructions.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Trail {
    is_copied: bool,
    has_looped: bool,
}

impl Trail {
    pub fn copied(self) -> Self {
        Self {
            is_copied: true,
            ..self
        }
    }

    /// After a merge; nothing on a second trip of a loop around the instruction at `index`.
    pub fn through(self, data: &DataFlow<'_>, merge: DefId, index: usize) -> Option<Self> {
        let flow = data.flow();
        let loops = matches!(data.origin(merge), Origin::Join(block)
            if flow.loop_headed_by(block).is_some_and(|it| flow.loop_contains(it, data.block_at(index))));
        (!(loops && self.has_looped)).then_some(Self {
            has_looped: self.has_looped || loops,
            ..self
        })
    }

    /// Whether its writer may have run again since, as with two buffers that take turns.
    pub fn may_be_older(self) -> bool {
        self.is_copied && self.has_looped
    }
}

/// What an instruction reads in braces: its accumulators and its fragment of a matrix.
pub fn fragments<'a>(data: &'a DataFlow<'_>, index: usize) -> impl Iterator<Item = DefId> + 'a {
    let instruction = data.flow().instructions()[index];
    let is_vector = Vec::from_iter(
        instruction
            .operands()
            .map(|it| it.syntax().kind() == Kind::Vector),
    );
    let mentions = instruction.item().mentions().iter().enumerate();
    mentions
        .filter(move |(_, mention)| mention.operand.is_some_and(|it| is_vector[it as usize]))
        .filter_map(move |(place, _)| data.read_at(index, place))
}
