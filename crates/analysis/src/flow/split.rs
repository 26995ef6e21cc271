//! Cuts instructions into blocks, and joins those by edges.

use super::{BasicBlock, Edge, EdgeKind};
use foldhash::HashMap;
use ptx_isa_table::effect::Control;
use ptx_tree_records::{Declaration, Instruction, Label, Name};

/// A place that is branched to, as an instruction's index, with a label that stands there.
type Target<'m> = (usize, Label<'m>);

/// Gives what a branch names.
pub(crate) trait Destination<'m>: Fn(Instruction<'m>) -> Option<Declaration<'m>> {}

impl<'m, F: Fn(Instruction<'m>) -> Option<Declaration<'m>>> Destination<'m> for F {}

/// Where one `bra` or `brx.idx` leads.
enum Jump<'m> {
    Label(Target<'m>),
    /// An index into `Jumps::tables`.
    Table(usize),
}

/// A `.branchtargets` list.
struct Table<'m> {
    name: Name<'m>,
    targets: Vec<Target<'m>>,
    uses: usize,
}

#[derive(Default)]
struct Jumps<'m> {
    /// By the index of the branch, ascending.
    jumps: Vec<(usize, Jump<'m>)>,
    tables: Vec<Table<'m>>,
    /// The instructions that follow one that ends a block.
    followers: Vec<usize>,
}

impl<'m> Jumps<'m> {
    fn of(
        instructions: &[Instruction<'m>],
        places: &HashMap<Label<'m>, usize>,
        destination: impl Destination<'m>,
    ) -> Self {
        let (mut found, mut table_indices) = (Self::default(), HashMap::default());
        let target = |label| Some((*places.get(&label)?, label));
        for (index, &instruction) in instructions.iter().enumerate() {
            let Some(control) = instruction.control().filter(|&it| ends_block(it)) else {
                continue;
            };
            found.followers.push(index + 1);
            let jump = match control
                .is_branch()
                .then(|| destination(instruction))
                .flatten()
            {
                Some(Declaration::Label(label)) => target(label).map(Jump::Label),
                Some(declaration @ Declaration::Directive(list)) => {
                    let table = *table_indices.entry(list).or_insert_with(|| {
                        let labels = list.branch_targets().into_iter();
                        let mut targets = Vec::from_iter(labels.filter_map(target));
                        targets.sort_by_key(|target| target.0);
                        targets.dedup_by_key(|target| target.0);
                        let name = declaration.name();
                        found.tables.push(Table {
                            name,
                            targets,
                            uses: 0,
                        });
                        found.tables.len() - 1
                    });
                    found.tables[table].uses += 1;
                    Some(Jump::Table(table))
                }
                _ => None,
            };
            found.jumps.extend(jump.map(|jump| (index, jump)));
        }
        found
    }

    /// Where each block starts, with its label.
    fn block_starts(&self, instructions: &[Instruction<'m>]) -> Vec<(usize, Option<Label<'m>>)> {
        let direct = self.jumps.iter().filter_map(|(_, jump)| match jump {
            Jump::Label(target) => Some(target),
            Jump::Table(_) => None,
        });
        let targets = direct.chain(self.tables.iter().flat_map(|table| &table.targets));
        let others = std::iter::once(0).chain(self.followers.iter().copied());
        let others = others.filter(|&index| index < instructions.len());
        let mut starts = Vec::from_iter(targets.map(|&(place, label)| (place, Some(label))));
        starts.extend(others.map(|place| (place, None)));
        starts.sort_unstable_by_key(|&(place, label)| {
            (place, label.map_or(u32::MAX, |label| label.item().index))
        });
        starts.dedup_by_key(|(place, _)| *place);
        starts
    }
}

/// `places` gives the instruction that follows each label.
pub(super) fn blocks<'m>(
    instructions: &[Instruction<'m>],
    places: &HashMap<Label<'m>, usize>,
    destination: impl Destination<'m>,
) -> Vec<BasicBlock<'m>> {
    let found = Jumps::of(instructions, places, destination);
    let starts = found.block_starts(instructions);
    let edge = |to, kind| Edge {
        to,
        kind,
        back: false,
    };
    let edge_to = |place, kind| edge(starts.partition_point(|start| start.0 < place), kind);

    // The edges that each use of a table gets.
    let (mut table_edges, mut table_blocks) = (Vec::new(), Vec::new());
    for table in &found.tables {
        let targets = table.targets.iter();
        let mut edges = Vec::from_iter(targets.map(|target| edge_to(target.0, EdgeKind::Table)));
        if table.uses > 1 {
            let to_block = vec![edge(starts.len() + table_blocks.len(), EdgeKind::Table)];
            table_blocks.push(BasicBlock {
                table: Some(table.name),
                instructions: instructions.len()..instructions.len(),
                successors: std::mem::replace(&mut edges, to_block),
                ..BasicBlock::default()
            });
        }
        table_edges.push(edges);
    }

    let mut jumps = found.jumps.iter().peekable();
    let block = |(index, &(start, label)): (usize, &(usize, Option<Label<'m>>))| {
        let next = starts.get(index + 1);
        let end = next.map_or(instructions.len(), |&(place, _)| place);
        let last = instructions[start..end].last();
        let control = last.and_then(|last| last.control());
        let mut successors = Vec::with_capacity(2);
        match jumps.next_if(|(from, _)| *from < end) {
            Some((_, Jump::Label(target))) => successors.push(edge_to(target.0, EdgeKind::Branch)),
            Some((_, Jump::Table(table))) => successors.extend(&table_edges[*table]),
            None => {}
        }
        let goes_on =
            !control.is_some_and(ends_block) || last.is_some_and(|it| it.guard().is_some());
        successors.extend((goes_on && next.is_some()).then(|| edge(index + 1, EdgeKind::Next)));
        BasicBlock {
            label,
            instructions: start..end,
            successors,
            exits: control.is_some_and(Control::leaves) || goes_on && next.is_none(),
            ..BasicBlock::default()
        }
    };
    starts
        .iter()
        .enumerate()
        .map(block)
        .chain(table_blocks)
        .collect()
}

pub(crate) fn ends_block(control: Control) -> bool {
    control.is_branch() || control.leaves()
}

/// What the last operand of a branch names.
pub(crate) fn destination(instruction: Instruction<'_>) -> Option<Declaration<'_>> {
    instruction
        .scope()
        .resolve(instruction.operands().last()?.text())
}
