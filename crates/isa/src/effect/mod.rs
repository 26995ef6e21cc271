//! What an instruction does besides writing its destinations: memory, control flow and
//! synchronisation. The methods are on [`Decoded`]; a `usize` is always an operand's index.
//!
//! ```
//! use ptx_isa_table::effect::{Direction, Memory, Queue, Step};
//! use ptx_isa_table::{Decoded, OperandShape::{Address, Constant}};
//!
//! let modifiers = [".async", ".cg", ".shared", ".global"];
//! let copy = Decoded::new("cp", &modifiers, &[Address(1), Address(1), Constant]);
//! let touched = Vec::from_iter(copy.memory().map(|it| (it.direction, it.space)));
//! assert_eq!(touched, [(Direction::Write, Memory::Shared), (Direction::Read, Memory::Global)]);
//! let start = copy.asynchrony().unwrap();
//! assert_eq!((start.queue, start.step), (Queue::CpAsync, Step::Start));
//! ```

mod memory;
mod synchronization;

pub use memory::{Access, Direction, Memory, MemoryEffect, Size};
pub use synchronization::{
    Asynchrony, Barrier, Fence, Mbarrier, MbarrierAction, Queue, Step, Threads,
};

use crate::binding::Binding;
use crate::names::spelled;
use crate::table::Does;
use crate::{Decoded, Role, Type};

spelled! {
    /// Where an instruction sends its thread, unless its guard is false.
    Control {
        /// To the label that is its last operand.
        Branch = "branch",
        /// To a label of the list that is its last operand.
        BranchTable = "branch_table",
        /// Through a function, and on to the next instruction.
        Call = "call",
        /// Back to the caller; out of a kernel, to its end.
        Return = "return",
        /// To its end.
        Exit = "exit",
        /// To the end of the whole kernel.
        Trap = "trap",
    }
}

impl Control {
    /// Whether it goes to a label.
    pub fn is_branch(self) -> bool {
        matches!(self, Self::Branch | Self::BranchTable)
    }

    /// Whether it leaves the function for good.
    pub fn leaves(self) -> bool {
        matches!(self, Self::Return | Self::Exit | Self::Trap)
    }
}

impl Binding {
    /// What `pick` makes of each effect that holds.
    fn effects<T>(
        &self,
        pick: impl Fn(&'static Does) -> Option<T> + Clone,
    ) -> impl Iterator<Item = T> + Clone {
        let rows = self.form.effects.get().iter();
        rows.filter_map(move |row| pick(&row.does).filter(|_| self.holds(&row.when)))
    }
}

impl Decoded {
    /// The form whose effects it has. A wrong modifier or operand does not change that, but
    /// `tcgen05.foo` has none, whichever form is nearest.
    fn namesake(&self) -> Option<&Binding> {
        let binding = self.binding().filter(|it| !it.form.effects.is_empty())?;
        (self.opcode().forms().len() == 1 || binding.has_name()).then_some(binding)
    }

    fn effect<T>(&self, pick: impl Fn(&Binding, &'static Does) -> Option<T>) -> Option<T> {
        let binding = self.namesake()?;
        binding.effects(|does| pick(binding, does)).next()
    }

    /// Where it sends its thread, if not just to the next instruction.
    #[inline]
    pub fn control(&self) -> Option<Control> {
        self.effect(|_, does| match does {
            Does::Flow(control) => Some(*control),
            _ => None,
        })
    }

    /// What it does with the carry flag.
    pub fn carry(&self) -> Option<Role> {
        self.effect(|_, does| match does {
            Does::Carry(role) => Some(*role),
            _ => None,
        })
    }

    /// Whether it computes, compares or converts in double precision. Moves, selections, loads
    /// and stores of `.f64` values do not count.
    pub fn is_f64_arithmetic(&self) -> bool {
        let only_moves = || self.effect(|_, does| matches!(does, Does::OnlyMoves).then_some(()));
        self.types().contains(&Type::F64) && only_moves().is_none()
    }

    /// Whether it multiplies matrices on the tensor cores. Their loads and fences do not count.
    pub fn uses_tensor_cores(&self) -> bool {
        self.effect(|_, does| matches!(does, Does::TensorCore).then_some(()))
            .is_some()
    }
}
