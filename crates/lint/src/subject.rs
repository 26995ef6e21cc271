//! The function that the lints are looking at, and what they share of it.

use ptx_tree_analysis::flow::ControlFlow;
use ptx_tree_analysis::{Analysis, Analyzer, BlockShape, TooComplex};
use ptx_tree_records::{ByShape, Function, Instruction, Module};
use std::cell::{OnceCell, RefCell};

/// What the functions of one module share.
pub(crate) struct Shared<'m> {
    pub module: &'m Module<'m>,
    analyzer: Analyzer<'m>,
    /// For each shape: the latest function that has it, and its place in [`Subject::shapes`].
    shape_places: RefCell<ByShape<(Function<'m>, u32)>>,
}

impl<'m> Shared<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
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
    pub block: Option<[u32; 3]>,
    /// The first instruction of each shape.
    shapes: Vec<Instruction<'m>>,
    /// Each instruction, with its place in `shapes`.
    instructions: Vec<(Instruction<'m>, u32)>,
    analysis: OnceCell<Result<Analysis<'m>, TooComplex>>,
    /// Only for a function that is too complex for more.
    flow: OnceCell<ControlFlow<'m>>,
}

impl<'s, 'm> Subject<'s, 'm> {
    pub fn new(shared: &'s Shared<'m>, function: Function<'m>, block: Option<[u32; 3]>) -> Self {
        let (mut shapes, mut places) = (Vec::new(), shared.shape_places.borrow_mut());
        let instructions = Vec::from_iter(function.instructions().map(|instruction| {
            let known = places.slot(instruction);
            known.take_if(|(owner, _)| *owner != function);
            let (_, place) = known.get_or_insert_with(|| {
                shapes.push(instruction);
                (function, shapes.len() as u32 - 1)
            });
            (instruction, *place)
        }));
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
    pub fn matching(&self, test: impl Fn(Instruction<'m>) -> bool) -> Vec<Instruction<'m>> {
        let passes = Vec::from_iter(self.shapes.iter().copied().map(test));
        if !passes.contains(&true) {
            return Vec::new();
        }
        let all = self.instructions.iter();
        all.filter_map(|&(instruction, shape)| passes[shape as usize].then_some(instruction))
            .collect()
    }

    /// Its definitions, values and hazards; none if it is too complex.
    pub fn analysis(&self) -> Option<&Analysis<'m>> {
        let block = || BlockShape::new(&self.block?.map(u64::from)).ok();
        let analyze = || self.shared.analyzer.analyze(self.function, block());
        self.analysis.get_or_init(analyze).as_ref().ok()
    }

    /// Whether anything that a lint asked for was left unknown for that reason.
    pub fn was_given_up(&self) -> bool {
        let is_partial = |analysis: &Result<Analysis<'m>, _>| {
            analysis.as_ref().map_or(true, Analysis::was_cut_short)
        };
        self.analysis.get().is_some_and(is_partial)
    }

    pub fn flow(&self) -> &ControlFlow<'m> {
        match self.analysis() {
            Some(analysis) => analysis.data().flow(),
            None => self.flow.get_or_init(|| ControlFlow::of(self.function)),
        }
    }

    pub fn loop_depth(&self, instruction: Instruction<'m>) -> u32 {
        let flow = self.flow();
        (flow.block_of(instruction)).map_or(0, |block| flow.loop_depth(block))
    }
}
