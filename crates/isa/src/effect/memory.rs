//! The memory that an instruction reads and writes.

use crate::binding::Binding;
use crate::expect::Space;
use crate::names::spelled;
use crate::table::{Accept, Does, MemoryRow};
use crate::{Decoded, StateSpace};

spelled! {
    /// What an instruction as a whole does to memory.
    Access {
        /// Memory to registers.
        Load = "load",
        /// Registers to memory.
        Store = "store",
        /// An atomic operation or a reduction.
        Atomic = "atomic",
        /// Memory to memory.
        Copy = "copy",
    }
}

spelled! {
    /// What happens to the memory that one operand names.
    Direction {
        /// It is read.
        Read = "read",
        /// It is written.
        Write = "write",
        /// It is read and written in one indivisible step.
        Update = "update",
    }
}

spelled! {
    /// The memory that an operand names.
    Memory {
        /// Global, shared, local or constant memory: the address itself tells.
        Generic = "generic",
        /// `.global`
        Global = "global",
        /// `.shared`, of this block or of its cluster.
        Shared = "shared",
        /// `.local`
        Local = "local",
        /// `.const`
        Const = "const",
        /// `.param`
        Param = "param",
        /// The tensor memory of `tcgen05`.
        Tensor = "tmem",
        /// A texture.
        Texture = "texture",
        /// A surface.
        Surface = "surface",
        /// A fabric endpoint.
        Fabric = "fabric",
    }
}

/// How much memory an access covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    /// This many bytes from the thread's address on.
    Bytes(u32),
    /// As many bytes as the operand with this index says. A mask, or a `cp.async` source size
    /// in a register, may leave some of them out.
    Operand(usize),
    /// A descriptor, a stride or a layout decides.
    Unknown,
}

/// One operand's access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MemoryEffect {
    /// The index of the address, handle or descriptor.
    pub operand: usize,
    /// The memory that it names.
    pub space: Memory,
    /// Whether that is `.shared::cluster`, and so perhaps another block's.
    pub cluster: bool,
    /// What happens there.
    pub direction: Direction,
    /// How much of it.
    pub size: Size,
    /// How many of a warp's first lanes give an address: 32, or 8 a matrix for `ldmatrix`.
    pub lanes: u8,
}

impl Binding {
    fn memory_rows(&self) -> impl Iterator<Item = &'static MemoryRow> + Clone {
        self.effects(|does| match does {
            Does::Memory(row) => Some(row),
            _ => None,
        })
    }

    /// The memory of address parameter `number`, and whether it is `.shared::cluster`.
    pub(super) fn memory_at(&self, number: u8) -> Option<(Memory, bool)> {
        let case = self.case(&self.form.parameters[usize::from(number)])?;
        let space = case.accepts.iter().find_map(|accept| match accept {
            Accept::Address { space, .. } => Some(self.space(space)),
            _ => None,
        });
        let modifier = match space? {
            Space::Generic => return Some((Memory::Generic, false)),
            Space::Tensor { .. } => return Some((Memory::Tensor, false)),
            Space::Named(word) => word.text(),
        };
        let space = Memory::spelled(StateSpace::from_modifier(modifier)?.name())?;
        Some((space, modifier == ".shared::cluster"))
    }

    fn memory_effect(&self, row: &MemoryRow) -> Option<MemoryEffect> {
        let (space, cluster) = match row.space {
            Some(space) => (space, false),
            None => self.memory_at(row.operand)?,
        };
        let bytes = row.bytes.first().and_then(|bytes| self.number(bytes));
        let bytes = bytes.map(|bytes| Size::Bytes(bytes.unsigned_abs()));
        let lanes = row.lanes.first().and_then(|lanes| self.number(lanes));
        Some(MemoryEffect {
            operand: self.operand(row.operand)?,
            space,
            cluster,
            direction: row.direction,
            size: (bytes.or(self.operand(row.size).map(Size::Operand))).unwrap_or(Size::Unknown),
            lanes: lanes.map_or(32, |lanes| lanes.min(32) as u8),
        })
    }
}

impl Decoded {
    /// The memory that it reads and writes, a copy's destination first. An mbarrier is in
    /// [`Decoded::mbarrier`] instead, and a prefetch or a call has none.
    pub fn memory(&self) -> impl Iterator<Item = MemoryEffect> + Clone {
        self.namesake().into_iter().flat_map(|binding| {
            let rows = binding.memory_rows();
            rows.filter_map(|row| binding.memory_effect(row))
        })
    }

    /// How it moves data through memory. Prefetches, fences, barriers and matrix products move none.
    pub fn access(&self) -> Option<Access> {
        let rows = self.namesake()?.memory_rows();
        let any = |direction| rows.clone().any(|row| row.direction == direction);
        let access = match [Direction::Read, Direction::Write, Direction::Update].map(any) {
            [false, false, false] => return None,
            [true, false, false] => Access::Load,
            [false, true, false] => Access::Store,
            [true, true, false] | [true, false, true] => Access::Copy,
            [_, _, true] => Access::Atomic,
        };
        (!self.uses_tensor_cores()).then_some(access)
    }
}
