//! A function's registers in static single-assignment form.

use super::{joins, rename};
use crate::TooComplex;
use crate::flow::{ControlFlow, Dominators};
use crate::lists::Lists;
use foldhash::{HashMap, HashSet};
use ptx_isa_table::Role;
use ptx_tree_records::{Function, Instruction, Module, NameId, Names, Referent};
use ptx_tree_syntax::Kind;
use std::ops::Range;
use std::sync::OnceLock;

/// One definition of a register: a write, a meeting of several, or what it holds at the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId(pub(crate) u32);

impl DefId {
    pub(crate) const NONE: Self = Self(u32::MAX);

    /// Its place in a table of [`DataFlow::definition_count`] entries.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) fn get(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

/// Where a definition is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Before the function starts: a `.reg` parameter, or a register that nothing has written.
    Entry,
    /// By the instruction at this index.
    Instruction(usize),
    /// At the top of this block, where paths with different definitions meet.
    Join(usize),
}

/// What needs a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum User {
    /// The instruction at this index reads it.
    Instruction(u32),
    /// This definition may be a copy of it: see [`DataFlow::merged`].
    Merge(DefId),
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Entry,
    /// With the definition that a guarded or partial write may leave in place.
    Instruction(u32, DefId),
    /// The block, and where its inputs start in `DataFlow::inputs`.
    Join(u32, u32),
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub register: NameId,
    pub place: Place,
}

/// What one mention of a name does.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub name: NameId,
    pub read: DefId,
    pub written: DefId,
    pub(super) reads: bool,
    pub(super) writes: bool,
    /// Whether the write may leave the old value, or some of it.
    pub(super) keeps: bool,
}

/// The definitions and uses of a function's registers. Instructions are known by their indices in
/// [`ControlFlow::instructions`]; unreachable ones read and write nothing.
pub struct DataFlow<'m> {
    pub(super) flow: ControlFlow<'m>,
    pub(super) names: Names<'m>,
    pub(super) dominators: Dominators,
    /// By name: a register's size, and 0 for anything else.
    pub(super) bits: Vec<u16>,
    /// By instruction.
    pub(super) blocks: Vec<u32>,
    /// For each instruction, and after the last, where its slots start.
    pub(super) starts: Vec<u32>,
    pub(super) slots: Vec<Slot>,
    /// The joins come first, by block.
    pub(super) definitions: Vec<Definition>,
    /// For each block, and after the last, its first join.
    pub(super) first_joins: Vec<u32>,
    pub(super) inputs: Vec<DefId>,
    users: OnceLock<Lists<User>>,
}

impl<'m> DataFlow<'m> {
    /// Those of a function; none if it has no body.
    pub fn of(function: Function<'m>) -> Result<Self, TooComplex> {
        let names = Names::of(function);
        let destination =
            |branch: Instruction<'m>| names.referent(*names.ids(branch).last()?).declaration();
        Self::new(ControlFlow::resolved_by(function, destination), names)
    }

    /// Those of the instructions that are in no function.
    pub fn of_fragment(module: &'m Module<'m>) -> Result<Self, TooComplex> {
        Self::new(
            ControlFlow::of_fragment(module),
            Names::of_items(module, 0..module.item_count()),
        )
    }

    fn new(flow: ControlFlow<'m>, names: Names<'m>) -> Result<Self, TooComplex> {
        let count = flow.instructions().len();
        let mut data = Self {
            dominators: Dominators::of(&flow),
            bits: register_bits(&names),
            blocks: Vec::with_capacity(count),
            starts: Vec::with_capacity(count + 1),
            slots: Vec::with_capacity(3 * count),
            definitions: Vec::with_capacity(count + count / 4),
            first_joins: Vec::new(),
            inputs: Vec::new(),
            users: OnceLock::new(),
            flow,
            names,
        };
        data.list_slots();
        joins::place(&mut data)?;
        rename::link(&mut data);
        Ok(data)
    }

    fn list_slots(&mut self) {
        for (index, block) in self.flow.blocks().iter().enumerate() {
            for &instruction in self.flow.instructions_of(block) {
                self.blocks.push(index as u32);
                self.starts.push(self.slots.len() as u32);
                let mentions = instruction.item().mentions();
                let is_guarded = mentions
                    .first()
                    .is_some_and(|first| first.operand.is_none());
                let slots =
                    mentions
                        .iter()
                        .zip(self.names.ids(instruction))
                        .map(|(mention, &name)| {
                            let bits = self.bits[name.index()];
                            let counts = bits > 0 && block.reachable;
                            let writes = counts && mention.role != Some(Role::Read);
                            let is_part = || {
                                instruction.syntax().at(mention.node - 1).kind() == Kind::Component
                            };
                            Slot {
                                name,
                                read: DefId::NONE,
                                written: DefId::NONE,
                                reads: counts && mention.role != Some(Role::Write),
                                writes,
                                keeps: writes && (is_guarded || is_part()),
                            }
                        });
                self.slots.extend(slots);
            }
        }
        self.starts.push(self.slots.len() as u32);
    }

    /// The function's blocks.
    #[inline]
    pub fn flow(&self) -> &ControlFlow<'m> {
        &self.flow
    }

    /// The function's names.
    #[inline]
    pub fn names(&self) -> &Names<'m> {
        &self.names
    }

    /// The dominators of its blocks.
    #[inline]
    pub fn dominators(&self) -> &Dominators {
        &self.dominators
    }

    /// As [`ControlFlow::block_at`], in constant time.
    #[inline]
    pub fn block_at(&self, instruction: usize) -> usize {
        self.blocks[instruction] as usize
    }

    /// The names of all but registers.
    pub(crate) fn other_names(&self) -> impl Iterator<Item = NameId> {
        self.names.all().filter(|name| self.bits[name.index()] == 0)
    }

    /// The bound of [`DefId::index`].
    pub fn definition_count(&self) -> usize {
        self.definitions.len()
    }

    /// Every definition.
    pub fn definitions(&self) -> impl Iterator<Item = DefId> + Clone + use<> {
        (0..self.definitions.len() as u32).map(DefId)
    }

    /// One for each of the instruction's mentions.
    #[inline]
    pub(crate) fn slots(&self, instruction: usize) -> &[Slot] {
        &self.slots[self.slot_range(instruction)]
    }

    #[inline]
    pub(super) fn slot_range(&self, instruction: usize) -> Range<usize> {
        self.starts[instruction] as usize..self.starts[instruction + 1] as usize
    }

    /// What an instruction reads, its guard first. Special registers have no definitions.
    #[inline]
    pub fn reads(&self, instruction: usize) -> impl Iterator<Item = DefId> + Clone {
        self.slots(instruction)
            .iter()
            .filter_map(|slot| slot.read.get())
    }

    /// What an instruction defines.
    #[inline]
    pub fn writes(&self, instruction: usize) -> impl Iterator<Item = DefId> + Clone {
        self.slots(instruction)
            .iter()
            .filter_map(|slot| slot.written.get())
    }

    /// What it reads at that position among its [`mentions`](ptx_tree_records::Item::mentions).
    #[inline]
    pub fn read_at(&self, instruction: usize, mention: usize) -> Option<DefId> {
        self.slots(instruction).get(mention)?.read.get()
    }

    /// What it defines at that position among its mentions.
    #[inline]
    pub fn written_at(&self, instruction: usize, mention: usize) -> Option<DefId> {
        self.slots(instruction).get(mention)?.written.get()
    }

    /// The definitions at the top of a block.
    #[inline]
    pub fn joins(&self, block: usize) -> impl ExactSizeIterator<Item = DefId> + Clone + use<> {
        (self.first_joins[block]..self.first_joins[block + 1]).map(DefId)
    }

    /// The register that it defines.
    #[inline]
    pub fn register(&self, definition: DefId) -> NameId {
        self.definitions[definition.index()].register
    }

    /// The size of that register: 1 for a predicate.
    #[inline]
    pub fn bits(&self, definition: DefId) -> u32 {
        self.bits[self.register(definition).index()].into()
    }

    /// Where it is made.
    #[inline]
    pub fn origin(&self, definition: DefId) -> Origin {
        match self.definitions[definition.index()].place {
            Place::Entry => Origin::Entry,
            Place::Instruction(index, _) => Origin::Instruction(index as usize),
            Place::Join(block, _) => Origin::Join(block as usize),
        }
    }

    /// Whether it is what a register holds before anything has written it.
    #[inline]
    pub fn is_unset(&self, definition: DefId) -> bool {
        self.origin(definition) == Origin::Entry && self.starts_unset(self.register(definition))
    }

    fn starts_unset(&self, register: NameId) -> bool {
        let variable = self.names.referent(register).variable();
        variable.is_some_and(|it| !it.is_parameter())
    }

    /// By definition: whether an instruction reads it, or a loop starts with it.
    pub(crate) fn read_or_looped(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.definitions.len()];
        let reads = self.slots.iter().filter_map(|slot| slot.read.get());
        let joins = (self.flow.loops().iter()).flat_map(|it| self.joins(it.header));
        let used = reads.chain(joins.flat_map(|join| self.merged(join).iter().copied()));
        used.for_each(|definition| is_used[definition.index()] = true);
        is_used
    }

    /// The block that makes it; none for [`Origin::Entry`].
    #[inline]
    pub fn block_of(&self, definition: DefId) -> Option<usize> {
        match self.origin(definition) {
            Origin::Entry => None,
            Origin::Instruction(index) => Some(self.block_at(index)),
            Origin::Join(block) => Some(block),
        }
    }

    /// The definitions that it may be a copy of. A join has one for each of its block's
    /// [`predecessors`](ControlFlow::predecessors), and in the first block one more for the entry.
    /// A guarded write, or one of a vector's component, has what the register held before.
    #[inline]
    pub fn merged(&self, definition: DefId) -> &[DefId] {
        match &self.definitions[definition.index()].place {
            Place::Entry | Place::Instruction(_, DefId::NONE) => &[],
            Place::Instruction(_, kept) => std::slice::from_ref(kept),
            &Place::Join(block, start) => {
                &self.inputs[start as usize..][..self.ways_into(block as usize)]
            }
        }
    }

    #[inline]
    pub(super) fn ways_into(&self, block: usize) -> usize {
        self.flow.predecessors(block).len() + usize::from(block == 0)
    }

    /// What needs it directly, perhaps more than once. Instructions come first, ascending.
    pub fn users(&self, definition: DefId) -> &[User] {
        let lists = self.users.get_or_init(|| {
            let reads = (0..self.blocks.len()).flat_map(|index| {
                self.reads(index)
                    .map(move |read| (read.index(), User::Instruction(index as u32)))
            });
            let merges = self.definitions().flat_map(|merge| {
                self.merged(merge)
                    .iter()
                    .map(move |input| (input.index(), User::Merge(merge)))
            });
            Lists::grouped(self.definitions.len(), reads.chain(merges))
        });
        lists.get(definition.index())
    }

    /// The instructions whose write a reader of `definition` may see, ascending.
    pub fn sources(&self, definition: DefId) -> Vec<usize> {
        gather([definition], |definition, found, pending| {
            if let Origin::Instruction(index) = self.origin(definition) {
                found.push(index);
            }
            pending.extend(self.merged(definition));
        })
    }

    /// The instructions that may read what this one wrote, ascending.
    pub fn readers(&self, instruction: usize) -> Vec<usize> {
        gather(self.writes(instruction), |definition, found, pending| {
            for user in self.users(definition) {
                match *user {
                    User::Instruction(index) => found.push(index as usize),
                    User::Merge(merge) => pending.push(merge),
                }
            }
        })
    }
}

/// Visits each definition once, and sorts the instructions that the visits find.
fn gather(
    first: impl IntoIterator<Item = DefId>,
    visit: impl Fn(DefId, &mut Vec<usize>, &mut Vec<DefId>),
) -> Vec<usize> {
    let (mut found, mut pending, mut seen) =
        (Vec::new(), Vec::from_iter(first), HashSet::default());
    while let Some(definition) = pending.pop() {
        if seen.insert(definition) {
            visit(definition, &mut found, &mut pending);
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

fn register_bits(names: &Names<'_>) -> Vec<u16> {
    let bits = |id: NameId| match names.referent(id) {
        referent if !referent.is_register() => 0,
        Referent::Special(_) => 0,
        // A fragment's registers are undeclared, and named as compilers name them.
        Referent::Undeclared(name) if name.starts_with("%p") => 1,
        Referent::Undeclared(name) if name.starts_with("%rd") || name.starts_with("%fd") => 64,
        referent => {
            let size = referent.variable().and_then(|variable| {
                Some(variable.ty()?.bits() as u16 * u16::from(variable.vector().unwrap_or(1)))
            });
            size.unwrap_or(32)
        }
    };
    let mut by_declaration = HashMap::default();
    let once_each = |id| match names.declaration_number(id) {
        Some(number) => *by_declaration.entry(number).or_insert_with(|| bits(id)),
        None => bits(id),
    };
    names.all().map(once_each).collect()
}
