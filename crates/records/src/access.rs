//! An instruction's accesses to memory, with their operands.

use super::{Constant, Instruction, Operand};
use ptx_isa_table::effect::{Direction, Memory, Size};

/// One operand's access to memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryAccess<'m> {
    /// The address, handle or descriptor.
    pub operand: Operand<'m>,
    /// The memory that it names.
    pub space: Memory,
    /// Whether that is `.shared::cluster`, and so perhaps another block's.
    pub cluster: bool,
    /// What happens there.
    pub direction: Direction,
    /// The bytes from the thread's address on, unless a register, stride or descriptor decides.
    pub bytes: Option<u32>,
    /// How many of a warp's first lanes give an address: 32, or 8 a matrix for `ldmatrix`.
    pub lanes: u8,
}

impl<'m> Instruction<'m> {
    /// The memory that it reads and writes, a copy's destination first.
    ///
    /// ```
    /// let module = ptx_tree_records::Module::parse("cp.async.cg.shared.global [%r1], [%rd1], 16;");
    /// let copy = module.instructions().next().unwrap();
    /// let show = |it: ptx_tree_records::MemoryAccess| {
    ///     format!("{} {} {} {:?}", it.direction, it.space, it.operand, it.bytes)
    /// };
    /// let accesses = Vec::from_iter(copy.accesses().map(show));
    /// assert_eq!(accesses, ["write shared [%r1] Some(16)", "read global [%rd1] Some(16)"]);
    /// ```
    pub fn accesses(self) -> impl Iterator<Item = MemoryAccess<'m>> + Clone {
        self.decoded().memory().filter_map(move |effect| {
            Some(MemoryAccess {
                operand: self.operand_at(effect.operand)?,
                space: effect.space,
                cluster: effect.cluster,
                direction: effect.direction,
                bytes: match effect.size {
                    Size::Bytes(bytes) => Some(bytes),
                    Size::Operand(index) => self.count_at(index),
                    Size::Unknown => None,
                },
                lanes: effect.lanes,
            })
        })
    }

    /// The bits that one thread moves: [`bits_moved`](ptx_isa_table::Decoded::bits_moved), or
    /// what `cp.async` copies.
    #[inline]
    pub fn width(self) -> Option<u32> {
        match self.width_operand() {
            Some(index) => self.count_at(index)?.checked_mul(8),
            None => self.bits_moved(),
        }
    }

    /// Whether every instruction of its shape has the same [`Instruction::width`].
    #[inline]
    pub fn width_is_fixed(self) -> bool {
        self.width_operand().is_none()
    }

    fn count_at(self, index: usize) -> Option<u32> {
        let constant = Constant::evaluate(self.operand_at(index)?.syntax()).ok()?;
        constant.as_u64()?.try_into().ok()
    }
}
