//! What has been worked out about the function at hand.

use ptx_tree_analysis::flow::ControlFlow;
use ptx_tree_records::{Function, Instruction, Module};
use std::cell::OnceCell;
use std::ops::Range;

/// Gives the facts of one module's instructions. A function is analysed when a fact first needs
/// it and forgotten at the next function, so ask in source order.
pub struct Facts<'m> {
    module: &'m Module<'m>,
    function: Option<Function<'m>>,
    /// Items that are known to have that function.
    reach: Range<u32>,
    flow: OnceCell<ControlFlow<'m>>,
    fragment_flow: OnceCell<ControlFlow<'m>>,
}

impl<'m> Facts<'m> {
    /// This does no work yet.
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            function: None,
            reach: 0..0,
            flow: OnceCell::new(),
            fragment_flow: OnceCell::new(),
        }
    }

    /// The module that it is for.
    pub fn module(&self) -> &'m Module<'m> {
        self.module
    }

    /// Goes to the function of `instruction`, and returns that.
    #[inline]
    pub fn move_to(&mut self, instruction: Instruction<'m>) -> Option<Function<'m>> {
        let index = instruction.item().index;
        if !self.reach.contains(&index) {
            let function = instruction.function();
            if function != self.function {
                (self.function, self.flow) = (function, OnceCell::new());
            }
            let next = self.module.next_function_item(index);
            let close = function.map(|function| function.item().extent().end - 1);
            self.reach = index..next.into_iter().chain(close).min().unwrap_or(u32::MAX);
        }
        self.function
    }

    pub(super) fn loop_depth(&self, instruction: Instruction<'m>) -> u32 {
        let flow = match self.function {
            Some(function) => self.flow.get_or_init(|| ControlFlow::of(function)),
            None => self
                .fragment_flow
                .get_or_init(|| ControlFlow::of_fragment(self.module)),
        };
        flow.block_of(instruction)
            .map_or(0, |block| flow.loop_depth(block))
    }
}
