//! What all instructions of one shape do with values, and where their operands are.

use super::Action;
use foldhash::HashMap;
use ptx_isa_table::effect::{Asynchrony, Barrier, Control, Memory, MemoryEffect, Threads};
use ptx_isa_table::{Role, Type};
use ptx_tree_records::Instruction;
use ptx_tree_syntax::{Field, Kind, Node};
use smallvec::SmallVec;

/// One scalar among an instruction's operands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    /// The name at this position among the mentions.
    Name(u32),
    /// The same, plus the constant at this node.
    Offset(u32, u32),
    /// The constant at this node.
    Constant(u32),
    /// `!p`
    Not(u32),
    /// A name, and the node of its selector.
    Component(u32, u32),
    /// A sink, or what has no value here.
    Other,
}

impl Part {
    #[inline]
    pub fn mention(self) -> Option<usize> {
        match self {
            Self::Name(it) | Self::Offset(it, _) | Self::Not(it) | Self::Component(it, _) => {
                Some(it as usize)
            }
            Self::Constant(_) | Self::Other => None,
        }
    }

    fn of(instruction: Instruction<'_>, node: Node<'_>) -> Option<Self> {
        let mention = |node: Node<'_>| Some(instruction.item().mention_at(node.index())? as u32);
        let (base, offset) = (node.child(Field::Base), node.child(Field::Offset));
        Some(match node.kind() {
            kind if kind.is_name() => Self::Name(mention(node)?),
            Kind::Address | Kind::OffsetExpression => match (base, offset) {
                (Some(base), None) => Self::Name(mention(base)?),
                (Some(base), Some(offset)) if !offset.kind().is_name() => {
                    Self::Offset(mention(base)?, offset.index())
                }
                (None, Some(offset)) => Self::Constant(offset.index()),
                _ => return None,
            },
            Kind::Component => {
                Self::Component(mention(base?)?, node.child(Field::Selector)?.index())
            }
            Kind::Negation if node.text().starts_with('!') => {
                Self::Not(mention(node.child(Field::Argument)?)?)
            }
            Kind::Negation | Kind::Sink | Kind::Pair | Kind::Vector => return None,
            Kind::ArrayElement | Kind::HandleAddress | Kind::ArgumentList => return None,
            _ => Self::Constant(node.index()),
        })
    }
}

/// How an instruction involves other threads.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Meeting {
    /// One of the block's numbered barriers.
    Barrier { barrier: Barrier, aligned: bool },
    /// The lanes that this operand names.
    Members(usize),
    /// All of a warp or warpgroup.
    Aligned(Threads),
    /// An mbarrier, or the cluster's barrier.
    NotModelled,
}

pub(crate) struct Recipe {
    pub action: Action,
    /// If it has a guard, which is its first mention: the value on which it runs.
    pub guard: Option<bool>,
    /// By operand.
    pub operands: Box<[Part]>,
    /// The scalars that it reads and writes, vectors and pairs taken apart.
    pub inputs: Box<[Part]>,
    pub outputs: Box<[Part]>,
    /// Each mention that it writes, with its place among the outputs.
    pub written: Box<[(usize, Option<usize>)]>,
    /// Its accesses that have an address.
    pub memory: SmallVec<[MemoryEffect; 1]>,
    pub meeting: Option<Meeting>,
    pub asynchrony: Option<Asynchrony>,
    pub control: Option<Control>,
    /// Its last type, which is that of each scalar that it moves.
    pub ty: Option<Type>,
    /// Whether its access is volatile, or is ordered by the memory model.
    pub order: Option<ptx_isa_table::MemoryOrder>,
}

impl Recipe {
    pub fn of(instruction: Instruction<'_>) -> Self {
        let part = |node| Part::of(instruction, node).unwrap_or(Part::Other);
        let (mut operands, mut inputs, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for (index, operand) in instruction.operands().enumerate() {
            let whole = part(operand.syntax());
            let mut scalars = Vec::from_iter(operand.parts().map(|it| part(it.syntax())));
            if scalars.is_empty() && operand.syntax().kind() != Kind::ArgumentList {
                scalars.push(whole);
            }
            operands.push(whole);
            match instruction.operand_role(index) {
                Role::Read => inputs.extend(scalars),
                Role::Write | Role::ReadWrite => outputs.extend(scalars),
            }
        }
        let is_addressed = |effect: &MemoryEffect| {
            let is_flat = !matches!(
                effect.space,
                Memory::Tensor | Memory::Texture | Memory::Surface | Memory::Fabric
            );
            let operand = instruction.operand_at(effect.operand);
            is_flat
                && operand.is_some_and(|it| {
                    matches!(it.syntax().kind(), Kind::Address | Kind::ArrayElement)
                })
        };
        let writes_component = outputs.iter().any(|it| matches!(it, Part::Component(..)));
        let places = HashMap::from_iter(outputs.iter().map(|it| it.mention()).zip(0..));
        let mentions = instruction.item().mentions().iter().enumerate();
        let written = mentions.filter(|(_, mention)| mention.role != Some(Role::Read));
        Self {
            written: (written.map(|(it, _)| (it, places.get(&Some(it)).copied()))).collect(),
            action: match Action::of(instruction.decoded(), inputs.len(), outputs.len()) {
                _ if writes_component => Action::Other,
                action => action,
            },
            guard: instruction.guard().map(|guard| !guard.negated),
            operands: operands.into(),
            inputs: inputs.into(),
            outputs: outputs.into(),
            memory: instruction.memory().filter(is_addressed).collect(),
            meeting: meeting(instruction),
            asynchrony: instruction.asynchrony(),
            control: instruction.control(),
            ty: instruction.types().last().copied(),
            order: instruction.memory_order(),
        }
    }

    /// The predicate on which it runs, if it has a guard.
    #[inline]
    pub fn condition(&self) -> Option<Part> {
        Some(if self.guard? {
            Part::Name(0)
        } else {
            Part::Not(0)
        })
    }

    /// The bytes of each scalar that it loads or stores.
    pub fn element_bytes(&self) -> i64 {
        self.ty.map_or(0, |ty| i64::from(ty.bits() / 8))
    }

    /// Whether it does more than write registers.
    #[inline]
    pub fn has_effect(&self) -> bool {
        !self.memory.is_empty()
            || self.meeting.is_some()
            || self.asynchrony.is_some()
            || self.control.is_some()
    }
}

fn meeting(instruction: Instruction<'_>) -> Option<Meeting> {
    let aligned = instruction.aligned();
    match (instruction.barrier(), instruction.member_mask()) {
        (_, Some(mask)) => Some(Meeting::Members(mask)),
        (Some(barrier), _) if barrier.threads == Threads::Block => Some(Meeting::Barrier {
            barrier,
            aligned: aligned.is_some(),
        }),
        (Some(_), _) => Some(Meeting::NotModelled),
        _ if instruction.mbarrier().is_some() => Some(Meeting::NotModelled),
        _ => aligned.map(Meeting::Aligned),
    }
}
