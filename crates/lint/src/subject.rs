//! The function that the lints are looking at, and what they share of it.

use ptx_isa_table::Target;
use ptx_isa_table::effect::{Memory, MemoryEffect};
use ptx_tree_analysis::flow::ControlFlow;
use ptx_tree_analysis::{Analysis, Analyzer, BlockShape, TooComplex};
use ptx_tree_records::{ByShape, Function, Instruction, Module};
use ptx_tree_tools::stats::{Launch, PtxasLog, Resources, SharedMemory};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// What the functions of one module share.
pub(crate) struct Shared<'m> {
    target: Option<Target>,
    log: Option<&'m PtxasLog>,
    pub shared_memory: SharedMemory<'m>,
    /// Whether it is built for a debugger, and so not optimised.
    pub is_debug_build: bool,
    analyzer: Analyzer<'m>,
    /// For each shape: the item of the latest function that has it, and its place in [`Subject::shapes`].
    shape_places: RefCell<ByShape<(u32, u32)>>,
}

impl<'m> Shared<'m> {
    pub fn new(module: &'m Module<'m>, log: Option<&'m PtxasLog>) -> Self {
        let header = module.header();
        Self {
            target: header.target(),
            log,
            shared_memory: SharedMemory::of(module),
            is_debug_build: header.targets.contains(&"debug"),
            analyzer: Analyzer::new(module),
            shape_places: RefCell::new(ByShape::new(module)),
        }
    }
}

/// One function. Each analysis is made when a lint first asks for it.
pub(crate) struct Subject<'s, 'm> {
    pub shared: &'s Shared<'m>,
    pub function: Function<'m>,
    /// The block's shape, if the user gave it.
    pub block: Option<BlockShape>,
    /// The first instruction of each shape.
    shapes: Vec<Instruction<'m>>,
    /// Each instruction's item, with its place in `shapes`.
    instructions: Vec<(u32, u32)>,
    analysis: OnceCell<Result<Rc<Analysis<'m>>, TooComplex>>,
    /// For a function that needs no more, or is too complex for it.
    flow: OnceCell<ControlFlow<'m>>,
}

impl<'s, 'm> Subject<'s, 'm> {
    pub fn new(shared: &'s Shared<'m>, function: Function<'m>, block: Option<BlockShape>) -> Self {
        let (mut shapes, mut places) = (Vec::new(), shared.shape_places.borrow_mut());
        let owner = function.item().index;
        let mut instructions = Vec::with_capacity(function.item().extent().len());
        function.instructions().for_each(|instruction| {
            let known = places.slot(instruction);
            known.take_if(|(latest, _)| *latest != owner);
            let (_, place) = known.get_or_insert_with(|| {
                shapes.push(instruction);
                (owner, shapes.len() as u32 - 1)
            });
            instructions.push((instruction.item().index, *place));
        });
        Self {
            shared,
            function,
            block,
            shapes,
            instructions,
            analysis: OnceCell::new(),
            flow: OnceCell::new(),
        }
    }

    /// Whether some instruction passes `test`, which may look at opcodes and modifiers only.
    /// It is far cheaper than any analysis, so ask it first.
    pub fn has(&self, test: impl Fn(Instruction<'m>) -> bool) -> bool {
        self.shapes.iter().copied().any(test)
    }

    /// The instructions that pass such a `test`.
    pub fn matching(&self, test: impl FnMut(Instruction<'m>) -> bool) -> Vec<Instruction<'m>> {
        let indices = self.indices(test).into_iter();
        let item = |index: usize| self.function.item().module.item(self.instructions[index].0);
        indices.map(item).filter_map(Instruction::of).collect()
    }

    /// Their indices, by which the analysis knows them.
    pub fn indices(&self, test: impl FnMut(Instruction<'m>) -> bool) -> Vec<usize> {
        let passes = Vec::from_iter(self.shapes.iter().copied().map(test));
        if !passes.contains(&true) {
            return Vec::new();
        }
        let all = self.instructions.iter().enumerate();
        all.filter_map(|(index, &(_, shape))| passes[shape as usize].then_some(index))
            .collect()
    }

    /// The indices of the instructions that name this memory, or have a generic address.
    pub fn accesses_in(&self, space: Memory) -> Vec<usize> {
        let may_be = |effect: MemoryEffect| [space, Memory::Generic].contains(&effect.space);
        self.indices(|instruction| instruction.memory().any(may_be))
    }

    /// Its definitions, values and hazards; none if it is too complex.
    pub fn analysis(&self) -> Option<&Analysis<'m>> {
        let analyze = || {
            self.shared
                .analyzer
                .analyze(self.function, self.block)
                .map(Rc::new)
        };
        self.analysis.get_or_init(analyze).as_deref().ok()
    }

    /// The same, if a lint has asked for it.
    pub fn analysis_so_far(&self) -> Option<&Rc<Analysis<'m>>> {
        self.analysis.get()?.as_ref().ok()
    }

    /// Whether anything that a lint asked for was left unknown for that reason.
    pub fn was_given_up(&self) -> bool {
        let is_partial = |analysis: &Result<Rc<Analysis<'m>>, _>| {
            analysis.as_deref().map_or(true, Analysis::was_cut_short)
        };
        self.analysis.get().is_some_and(is_partial)
    }

    /// Its block's size, and what the log says of it.
    pub fn resources(&self) -> Resources<'m> {
        let launch = Launch {
            block: self.block,
            dynamic_shared_bytes: 0,
            log: self.shared.log,
        };
        Resources::of(self.function, self.shared.target, launch)
    }

    pub fn flow(&self) -> &ControlFlow<'m> {
        match self.analysis_so_far() {
            Some(analysis) => analysis.data().flow(),
            None => self.flow.get_or_init(|| ControlFlow::of(self.function)),
        }
    }

    pub fn loop_depth(&self, instruction: Instruction<'m>) -> u32 {
        let flow = self.flow();
        (flow.block_of(instruction)).map_or(0, |block| flow.loop_depth(block))
    }
}
