//! A function made ready to evaluate: what each instruction does, and which results matter.

mod action;
mod escapes;
mod leaf;
mod recipe;
mod shuffle;
mod slice;

pub(crate) use action::{Action, Scalars, integer_width};
pub(crate) use leaf::{Leaf, POINTER_ZEROS, Source};
pub(crate) use recipe::{Meeting, Part, Recipe};
pub(crate) use slice::Slice;

use crate::TooComplex;
use crate::data::{DataFlow, DefId};
use crate::flow::{Dominators, destination, ends_block};
use escapes::Escapes;
use foldhash::HashMap;
use ptx_isa_table::StateSpace;
use ptx_isa_table::effect::{MemoryEffect, Size};
use ptx_tree_records::{ByShape, Declaration, Function, FunctionKind, Instruction, Module};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// What the functions of one module share.
pub(crate) struct Library<'m> {
    recipes: RefCell<ByShape<Rc<Recipe>>>,
    callees: RefCell<HashMap<Function<'m>, Option<Rc<Program<'m>>>>>,
    /// Whether the target is older than `sm_70`, where a warp's lanes run in step.
    pub has_lockstep_warps: bool,
}

impl<'m> Library<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            recipes: RefCell::new(ByShape::new(module)),
            callees: RefCell::default(),
            has_lockstep_warps: module
                .header()
                .target()
                .is_some_and(|target| target.number() < 70),
        }
    }

    /// A function that is called, if it has a body that can be analysed.
    pub fn callee(&self, function: Function<'m>) -> Option<Rc<Program<'m>>> {
        let make = || {
            let data = DataFlow::of(function)
                .ok()
                .filter(|data| !data.flow().order().is_empty())?;
            Some(Rc::new(Program::new(Some(function), data, self)))
        };
        self.callees
            .borrow_mut()
            .entry(function)
            .or_insert_with(make)
            .clone()
    }

    pub fn program(&self, function: Function<'m>) -> Result<Rc<Program<'m>>, TooComplex> {
        Ok(Rc::new(Program::new(
            Some(function),
            DataFlow::of(function)?,
            self,
        )))
    }
}

pub(crate) struct Program<'m> {
    /// None for a fragment.
    pub function: Option<Function<'m>>,
    pub is_kernel: bool,
    /// The function's items.
    pub items: std::ops::Range<u32>,
    pub data: DataFlow<'m>,
    recipes: Vec<Rc<Recipe>>,
    /// By instruction: the node of the constant that was last read, or 0, and its bits.
    constants: Vec<Cell<(u32, i64)>>,
    slice: OnceCell<Slice>,
    escapes: OnceCell<Escapes>,
    named: OnceCell<Vec<Declaration<'m>>>,
    has_stack: OnceCell<bool>,
    post_dominators: OnceCell<Dominators>,
}

impl<'m> Program<'m> {
    pub fn new(function: Option<Function<'m>>, data: DataFlow<'m>, library: &Library<'m>) -> Self {
        let mut known = library.recipes.borrow_mut();
        let recipe = |&instruction: &Instruction<'m>| {
            known
                .get(instruction, || Rc::new(Recipe::of(instruction)))
                .clone()
        };
        Self {
            function,
            is_kernel: function.is_some_and(|function| function.kind() == FunctionKind::Entry),
            recipes: data.flow().instructions().iter().map(recipe).collect(),
            constants: vec![Cell::default(); data.flow().instructions().len()],
            data,
            items: function.map_or(0..0, |function| function.item().extent()),
            slice: OnceCell::new(),
            escapes: OnceCell::new(),
            named: OnceCell::new(),
            has_stack: OnceCell::new(),
            post_dominators: OnceCell::new(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.recipes.len()
    }

    #[inline]
    pub fn recipe(&self, index: usize) -> &Recipe {
        &self.recipes[index]
    }

    #[inline]
    pub fn instruction(&self, index: usize) -> Instruction<'m> {
        self.data.flow().instructions()[index]
    }

    /// What addresses, guards and barriers need.
    #[inline]
    pub fn slice(&self) -> &Slice {
        self.slice.get_or_init(|| Slice::of(self, false))
    }

    #[inline]
    pub fn post_dominators(&self) -> &Dominators {
        self.post_dominators
            .get_or_init(|| Dominators::post(self.data.flow()))
    }

    #[inline]
    pub fn escapes(&self) -> &Escapes {
        self.escapes.get_or_init(|| Escapes::of(self))
    }

    /// The declarations of all that it names, but for registers and labels.
    pub fn named(&self) -> &[Declaration<'m>] {
        self.named.get_or_init(|| {
            let declarations = self
                .data
                .other_names()
                .filter_map(|name| self.data.names().referent(name).declaration());
            declarations
                .filter(|it| !matches!(it, Declaration::Label(_)))
                .collect()
        })
    }

    /// Whether a generic address may be in a stack: its own, or a caller's.
    pub fn has_stack(&self) -> bool {
        let is_local = |it: &Declaration<'m>| matches!(it, Declaration::Variable(it) if it.space() == Some(StateSpace::Local));
        let find = || !self.is_kernel || self.named().iter().any(is_local);
        *self.has_stack.get_or_init(find)
    }

    /// The block of each label of a `brx.idx`, in the order of its list.
    pub fn table_targets(&self, index: usize) -> Vec<usize> {
        let flow = self.data.flow();
        let Some(Declaration::Directive(list)) = destination(self.instruction(index)) else {
            return Vec::new();
        };
        let block = |label: ptx_tree_records::Label<'m>| {
            let next = flow
                .instructions()
                .partition_point(|it| it.item().index < label.item().index);
            flow.blocks()
                .partition_point(|block| block.instructions.start < next)
        };
        list.branch_targets()
            .into_iter()
            .map(block)
            .take_while(|&it| flow.blocks().get(it).is_some_and(|it| it.reachable))
            .collect()
    }

    /// The definition that a part reads.
    #[inline]
    pub fn read(&self, index: usize, part: Part) -> Option<DefId> {
        self.data.read_at(index, part.mention()?)
    }

    /// Each output's place among them, and its definition.
    #[inline]
    pub fn outputs(&self, index: usize) -> impl Iterator<Item = (usize, DefId)> {
        let outputs = self.recipe(index).outputs.iter().enumerate();
        outputs.filter_map(move |(place, part)| {
            Some((place, self.data.written_at(index, part.mention()?)?))
        })
    }

    /// The instruction that ends a block, if it is one that sends threads elsewhere.
    #[inline]
    pub fn terminator(&self, block: usize) -> Option<usize> {
        let last = self.data.flow().blocks()[block]
            .instructions
            .clone()
            .next_back();
        last.filter(|&last| self.recipe(last).control.is_some_and(ends_block))
    }

    /// The bytes that each thread touches.
    #[inline]
    pub fn bytes(&self, index: usize, effect: &MemoryEffect) -> Option<u32> {
        match effect.size {
            Size::Bytes(bytes) => Some(bytes),
            Size::Operand(operand) => {
                match self.source(index, *self.recipe(index).operands.get(operand)?) {
                    (Source::Constant, bytes) => u32::try_from(bytes).ok(),
                    _ => None,
                }
            }
            Size::Unknown => None,
        }
        .filter(|&bytes| bytes > 0)
    }
}
