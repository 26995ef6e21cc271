//! The part of a function that decides addresses and which threads run. The rest, such as most
//! arithmetic on data, is never evaluated.

use super::{Action, Meeting, Program};
use crate::data::{DefId, Origin};
use crate::lists::Lists;
use crate::values::{Kind, Operation};
use ptx_isa_table::Opcode;
use ptx_isa_table::effect::{Control, Memory};

pub(crate) struct Slice {
    /// By definition.
    needed: Vec<bool>,
    /// By definition: whether it is the base of a global address.
    pointers: Vec<bool>,
    /// By instruction: whether it gives a definition that is needed.
    computes: Vec<bool>,
    /// By block: those instructions, and the ones with effects.
    steps: Lists<u32>,
}

impl Slice {
    pub fn of(program: &Program<'_>, everything: bool) -> Self {
        let data = &program.data;
        let mut needed = vec![false; data.definition_count()];
        let mut computes = vec![false; program.len()];
        let mut pending = if everything {
            data.definitions().collect()
        } else {
            roots(program)
        };
        while let Some(definition) = pending.pop() {
            if std::mem::replace(&mut needed[definition.index()], true) {
                continue;
            }
            pending.extend(data.merged(definition));
            if let Origin::Instruction(index) = data.origin(definition)
                && !std::mem::replace(&mut computes[index], true)
                && program.recipe(index).action != Action::Other
            {
                pending.extend(data.reads(index).filter(|read| !needed[read.index()]));
            }
        }
        let steps = (0..program.len())
            .filter(|&index| computes[index] || program.recipe(index).has_effect());
        let steps = Vec::from_iter(steps.map(|index| (data.block_at(index), index as u32)));
        let steps = Lists::grouped(data.flow().blocks().len(), steps.iter().copied());
        Self {
            needed,
            pointers: pointers(program),
            computes,
            steps,
        }
    }

    #[inline]
    pub fn needs(&self, definition: DefId) -> bool {
        self.needed[definition.index()]
    }

    #[inline]
    pub fn is_pointer(&self, definition: DefId) -> bool {
        self.pointers[definition.index()]
    }

    #[inline]
    pub fn computes(&self, instruction: usize) -> bool {
        self.computes[instruction]
    }

    #[inline]
    pub fn steps(&self, block: usize) -> &[u32] {
        self.steps.get(block)
    }
}

fn roots(program: &Program<'_>) -> Vec<DefId> {
    let (data, mut roots) = (&program.data, Vec::with_capacity(program.len() / 2));
    // Unoptimised code keeps its scalars on the stack, and passes their addresses on.
    let has_stack = program.has_stack();
    for index in 0..program.len() {
        let recipe = program.recipe(index);
        roots.extend(recipe.guard.and_then(|_| data.read_at(index, 0)));
        if !recipe.has_effect() {
            continue;
        }
        let operand = |operand: usize| program.read(index, *recipe.operands.get(operand)?);
        let keeps_value = |space| {
            space == Memory::Param || has_stack && matches!(space, Memory::Local | Memory::Generic)
        };
        match (recipe.meeting, recipe.control) {
            (_, Some(Control::BranchTable | Control::Call)) => roots.extend(data.reads(index)),
            (Some(Meeting::Barrier { barrier, .. }), _) => roots.extend(
                [barrier.number, barrier.count]
                    .into_iter()
                    .flatten()
                    .filter_map(operand),
            ),
            (Some(Meeting::Members(mask)), _) => roots.extend(operand(mask)),
            _ => {}
        }
        for effect in &recipe.memory {
            match recipe.action == Action::Store && keeps_value(effect.space) {
                true => roots.extend(data.reads(index)),
                false => roots.extend(operand(effect.operand)),
            }
        }
    }
    roots
}

/// Follows global addresses back through whatever only adds to them.
fn pointers(program: &Program<'_>) -> Vec<bool> {
    let data = &program.data;
    let mut pointers = vec![false; data.definition_count()];
    let is_converted = |&definition: &DefId| matches!(data.origin(definition), Origin::Instruction(index) if program.instruction(index).opcode() == Opcode::Cvta);
    let mut pending = Vec::new();
    for index in 0..program.len() {
        let recipe = program.recipe(index);
        let global = recipe
            .memory
            .iter()
            .filter(|effect| matches!(effect.space, Memory::Global | Memory::Generic));
        pending.extend(
            global.filter_map(|effect| program.read(index, recipe.operands[effect.operand])),
        );
    }
    while let Some(definition) = pending.pop() {
        if std::mem::replace(&mut pointers[definition.index()], true) {
            continue;
        }
        pending.extend(data.merged(definition));
        let Origin::Instruction(index) = data.origin(definition) else {
            continue;
        };
        let recipe = program.recipe(index);
        let places = match recipe.action {
            Action::Apply(Operation {
                kind: Kind::Add | Kind::Select,
                ..
            }) => 0..2,
            Action::Copy(_)
            | Action::Apply(Operation {
                kind: Kind::Subtract,
                ..
            }) => 0..1,
            Action::Product(..) => 2..3,
            _ => continue,
        };
        let inputs = places.filter_map(|place| program.read(index, *recipe.inputs.get(place)?));
        let is_sum = matches!(
            recipe.action,
            Action::Apply(Operation {
                kind: Kind::Add,
                ..
            })
        );
        match inputs.clone().find(is_converted).filter(|_| is_sum) {
            Some(base) => pending.push(base),
            None => pending.extend(inputs),
        }
    }
    pointers
}
