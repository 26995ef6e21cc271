//! What has been worked out about the function at hand.

use foldhash::HashMap;
use ptx_tree_analysis::flow::ControlFlow;
use ptx_tree_analysis::{Analysis, Analyzer, BlockShape, TooComplex};
use ptx_tree_records::{FactValue, Function, Global, Instruction, Module};
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// Gives the facts of one module's instructions. A function is analysed when a fact first needs
/// it and forgotten at the next function, so ask in source order.
pub struct Facts<'m> {
    module: &'m Module<'m>,
    function: Option<Function<'m>>,
    /// Items that are known to have that function.
    reach: Range<u32>,
    block: Option<BlockShape>,
    analyzer: OnceCell<Analyzer<'m>>,
    of_function: Worked<'m>,
    of_fragment: Worked<'m>,
    aliases: OnceCell<HashMap<&'m str, &'m str>>,
    given_up: RefCell<Vec<Option<Function<'m>>>>,
}

#[derive(Default)]
struct Worked<'m> {
    /// `loop` needs no more than this.
    flow: OnceCell<ControlFlow<'m>>,
    analysis: OnceCell<Result<Rc<Analysis<'m>>, TooComplex>>,
    /// The index of the instruction that was last asked about.
    latest: Cell<usize>,
}

impl<'m> Facts<'m> {
    /// This does no work yet.
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            function: None,
            reach: 0..0,
            block: None,
            analyzer: OnceCell::new(),
            of_function: Worked::default(),
            of_fragment: Worked::default(),
            aliases: OnceCell::new(),
            given_up: RefCell::default(),
        }
    }

    /// Gives later facts for blocks of this shape; without one, each kernel's own is inferred.
    pub fn set_block(&mut self, block: Option<BlockShape>) {
        if std::mem::replace(&mut self.block, block) != block {
            (self.of_function, self.of_fragment) = Default::default();
        }
    }

    /// The functions for which a fact was left unknown because they are too complex to analyse.
    /// None stands for the instructions outside any function.
    pub fn given_up(&self) -> Vec<Option<Function<'m>>> {
        self.given_up.borrow().clone()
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
                (self.function, self.of_function) = (function, Worked::default());
            }
            let next = self.module.next_function_item(index);
            let close = function.map(|function| function.item().extent().end - 1);
            self.reach = index..next.into_iter().chain(close).min().unwrap_or(u32::MAX);
        }
        self.function
    }

    /// Goes to a function whose analysis the caller has made, for the shape of block that is set.
    pub fn move_to_analysed(&mut self, function: Function<'m>, analysis: Rc<Analysis<'m>>) {
        (self.function, self.reach) = (Some(function), 0..0);
        self.of_function = Worked {
            analysis: Ok(analysis).into(),
            ..Worked::default()
        };
    }

    /// The analysis of the function that it has moved to.
    pub fn analysis(&self) -> Result<&Analysis<'m>, TooComplex> {
        let analysis = self.worked().analysis.get_or_init(|| {
            let analyzer = self.analyzer.get_or_init(|| Analyzer::new(self.module));
            let analysis = match self.function {
                Some(function) => analyzer.analyze(function, self.block),
                None => analyzer.analyze_fragment(self.block),
            };
            analysis.map(Rc::new)
        });
        analysis.as_deref().map_err(|error| *error)
    }

    /// The function that `name` is an alias of.
    pub(super) fn aliased(&self, name: &str) -> Option<&'m str> {
        let aliases = self.aliases.get_or_init(|| {
            let pairs = self
                .module
                .globals()
                .into_iter()
                .filter_map(|global| match global {
                    Global::Alias(alias, target) => Some((alias.name(), target)),
                    _ => None,
                });
            pairs.collect()
        });
        aliases.get(name).copied()
    }

    fn worked(&self) -> &Worked<'m> {
        self.function
            .map_or(&self.of_fragment, |_| &self.of_function)
    }

    /// Questions come in source order, so the search is seldom needed.
    fn index_in(&self, flow: &ControlFlow<'m>, instruction: Instruction<'m>) -> Option<usize> {
        let latest = &self.worked().latest;
        let mut near = [latest.get(), latest.get() + 1].into_iter();
        let index = near.find(|&it| flow.instructions().get(it) == Some(&instruction));
        latest.set(index.or_else(|| flow.index_of(instruction))?);
        Some(latest.get())
    }

    pub(super) fn loop_depth(&self, instruction: Instruction<'m>) -> u32 {
        let (flow, block) = match self.worked().analysis.get() {
            Some(Ok(analysis)) => {
                let (data, flow) = (analysis.data(), analysis.data().flow());
                let index = self.index_in(flow, instruction);
                (flow, index.map(|index| data.block_at(index)))
            }
            _ => {
                let flow = self.worked().flow.get_or_init(|| match self.function {
                    Some(function) => ControlFlow::of(function),
                    None => ControlFlow::of_fragment(self.module),
                });
                let index = self.index_in(flow, instruction);
                (flow, index.map(|index| flow.block_at(index)))
            }
        };
        block.map_or(0, |block| flow.loop_depth(&flow.blocks()[block]))
    }

    pub(crate) fn ask<T>(
        &self,
        instruction: Instruction<'m>,
        question: fn(&Analysis<'m>, usize) -> Option<T>,
    ) -> Option<T> {
        let analysis = self.analysis().ok();
        let answer =
            analysis.and_then(|it| question(it, self.index_in(it.data().flow(), instruction)?));
        let mut given_up = self.given_up.borrow_mut();
        if answer.is_none()
            && analysis.is_none_or(Analysis::was_cut_short)
            && given_up.last() != Some(&self.function)
        {
            given_up.push(self.function);
        }
        answer
    }

    pub(super) fn number<T: Into<i64>>(
        &self,
        instruction: Instruction<'m>,
        question: fn(&Analysis<'m>, usize) -> Option<T>,
    ) -> Option<FactValue> {
        Some(FactValue::Number(self.ask(instruction, question)?.into()))
    }
}
