//! One function's facts, each computed when it is first asked for.

use crate::data::{DataFlow, DefId, Liveness};
use crate::facts::{Access, Bounds, Costs, Evaluation};
use crate::hazards::Hazards;
use crate::program::{Library, Part, Program, Slice};
use crate::run::Outcome;
use crate::shape::{self, BlockSource};
use crate::values::{Algebra, Spread};
use crate::{BlockShape, TooComplex, Value};
use ptx_tree_records::{Function, Module};
use std::cell::{OnceCell, RefCell, RefMut};
use std::rc::Rc;

/// Analyses the functions of one module, and keeps what they have in common.
///
/// ```
/// # mod ptx_tree { pub use {ptx_tree_analysis::*, ptx_tree_records::*}; }
/// let module = ptx_tree::Module::parse(
///     ".entry k() .reqntid 32, 8 { .reg .b32 %r<4>; .shared .align 4 .b8 tile[4096];
///         mov.u32 %r1, %tid.x; mov.u32 %r2, tile; mad.lo.u32 %r3, %r1, 128, %r2;
///         st.shared.u32 [%r3], %r1; }",
/// );
/// let kernel = ptx_tree::Analyzer::new(&module).analyze(module.function("k").unwrap(), None)?;
/// let store = kernel.accesses(3).next().unwrap();
/// assert_eq!(kernel.expression(store.address), "tile + 128*%tid.x");
/// assert_eq!((kernel.bank_ways(3), kernel.stride(3)), (Some(32), Some(128)));
/// # Ok::<(), ptx_tree::TooComplex>(())
/// ```
#[derive(Clone)]
pub struct Analyzer<'m> {
    module: &'m Module<'m>,
    library: Rc<Library<'m>>,
}

impl<'m> Analyzer<'m> {
    /// One for `module`.
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            library: Rc::new(Library::new(module)),
        }
    }

    /// Prepares a function's analysis, for blocks of the shape given or else of one inferred.
    pub fn analyze(
        &self,
        function: Function<'m>,
        block: Option<BlockShape>,
    ) -> Result<Analysis<'m>, TooComplex> {
        Ok(self.analysis(self.library.program(function)?, block))
    }

    /// The same for the instructions that are in no function.
    pub fn analyze_fragment(&self, block: Option<BlockShape>) -> Result<Analysis<'m>, TooComplex> {
        let program = Program::new(None, DataFlow::of_fragment(self.module)?, &self.library);
        Ok(self.analysis(Rc::new(program), block))
    }

    fn analysis(&self, program: Rc<Program<'m>>, given: Option<BlockShape>) -> Analysis<'m> {
        Analysis {
            library: self.library.clone(),
            program,
            given,
            launch: OnceCell::new(),
            evaluation: OnceCell::new(),
            whole_evaluation: OnceCell::new(),
            liveness: OnceCell::new(),
            hazards: OnceCell::new(),
            costs: RefCell::default(),
        }
    }
}

/// What is known of one function. Instructions are known by their indices in
/// [`ControlFlow::instructions`](crate::flow::ControlFlow::instructions). A fact is exact, or none.
pub struct Analysis<'m> {
    pub(crate) library: Rc<Library<'m>>,
    pub(crate) program: Rc<Program<'m>>,
    given: Option<BlockShape>,
    launch: OnceCell<shape::Launch<'m>>,
    evaluation: OnceCell<Evaluation>,
    /// With the arithmetic on data too.
    whole_evaluation: OnceCell<Evaluation>,
    liveness: OnceCell<Result<Liveness, TooComplex>>,
    /// With whether a run was cut short.
    hazards: OnceCell<(Hazards<'m>, bool)>,
    pub(crate) costs: RefCell<Costs>,
}

impl<'m> Analysis<'m> {
    /// Its blocks, definitions and uses.
    pub fn data(&self) -> &DataFlow<'m> {
        &self.program.data
    }

    /// Its live registers.
    pub fn liveness(&self) -> Result<&Liveness, TooComplex> {
        self.liveness
            .get_or_init(|| Liveness::of(self.data()))
            .as_ref()
            .map_err(|error| *error)
    }

    /// The shape of the blocks that it is analysed for.
    pub fn block(&self) -> BlockShape {
        self.algebra().vectors.shape
    }

    /// Where that shape comes from.
    pub fn block_source(&self) -> BlockSource {
        self.launch().source
    }

    /// Whether something asked of it so far was left unknown because the work allowed ran out.
    pub fn was_cut_short(&self) -> bool {
        let is_exhausted = |launch: &shape::Launch<'_>| launch.algebra.borrow().vectors.exhausted;
        self.hazards
            .get()
            .is_some_and(|(_, was_cut_short)| *was_cut_short)
            || self.launch.get().is_some_and(is_exhausted)
            || self.liveness.get().is_some_and(Result::is_err)
    }

    /// The 32-bit registers that are live as an instruction starts.
    pub fn live(&self, index: usize) -> Option<u32> {
        Some(self.liveness().ok()?.at(index))
    }

    /// Whether the threads of one warp may disagree on whether an instruction runs.
    pub fn divergent(&self, index: usize) -> Option<bool> {
        let (active, spread) = self
            .evaluation()
            .active(&self.program, &mut self.algebra(), index);
        match spread {
            _ if active.threads.is_empty() => Some(false),
            Spread::Thread => Some(true),
            Spread::Unknown => None,
            // Some of a warp may call a function without the rest.
            Spread::Block | Spread::Warp => self.program.is_kernel.then_some(false),
        }
    }

    /// An instruction's accesses that have an address, a copy's destination first.
    pub fn accesses(&self, index: usize) -> impl Iterator<Item = Access<'_, 'm>> {
        self.program
            .recipe(index)
            .memory
            .iter()
            .map(move |effect| Access::new(self, index, effect))
    }

    /// The 32-byte sectors of global memory that the worst warp touches.
    pub fn sectors(&self, index: usize) -> Option<u32> {
        self.accesses(index)
            .find_map(|access| access.sectors())
            .and_then(Bounds::exact)
    }

    /// The most words of shared memory that one phase of the worst warp needs from one bank.
    pub fn bank_ways(&self, index: usize) -> Option<u32> {
        self.accesses(index)
            .find_map(|access| access.bank_ways())
            .and_then(Bounds::exact)
    }

    /// The bytes between neighbouring threads' addresses; for a copy, those of its source.
    pub fn stride(&self, index: usize) -> Option<i64> {
        self.accesses(index).last()?.stride()
    }

    /// What is wrong with it. For a `.func`, only its registers are judged: the rest is judged in
    /// the kernels that call it.
    pub fn hazards(&self) -> &Hazards<'m> {
        &self.hazards.get_or_init(|| Hazards::of(self)).0
    }

    /// What a definition holds.
    pub fn value(&self, definition: DefId) -> Value {
        self.evaluation_of(Some(definition)).value(definition)
    }

    /// What an instruction reads at an operand that is a scalar or an address.
    pub fn operand_value(&self, index: usize, operand: usize) -> Option<Value> {
        let part = *self
            .program
            .recipe(index)
            .operands
            .get(operand)
            .filter(|part| !matches!(part, Part::Other))?;
        let is_written = part
            .mention()
            .and_then(|it| self.data().written_at(index, it))
            .is_some();
        let read = self.program.read(index, part);
        let evaluation = self.evaluation_of(read);
        (read.is_some() || !is_written)
            .then(|| evaluation.part(&self.program, &mut self.algebra(), index, part))
    }

    /// A value written out: `tile + 128*%tid.x + 4*%tid.y`. A register stands for what is not
    /// known of it, `Δ%r1` for how far a loop has moved it, and `[param_1+8]` for a field.
    pub fn expression(&self, value: Value) -> String {
        self.algebra().expression(value, self.data())
    }

    #[inline]
    pub(crate) fn launch(&self) -> &shape::Launch<'m> {
        self.launch
            .get_or_init(|| shape::launch(&self.library, &self.program, self.given))
    }

    #[inline]
    pub(crate) fn algebra(&self) -> RefMut<'_, Algebra<'m>> {
        self.launch().algebra.borrow_mut()
    }

    #[inline]
    pub(crate) fn evaluation(&self) -> &Evaluation {
        self.evaluation.get_or_init(|| {
            Evaluation::of(&self.program, self.program.slice(), &mut self.algebra())
        })
    }

    /// The run of a kernel's first block.
    pub(crate) fn fitted_run(&self) -> &Outcome<'m> {
        self.launch().fitted.get_or_init(|| {
            Outcome::fitted(&self.library, &self.program, &mut self.algebra(), true)
        })
    }

    fn evaluation_of(&self, definition: Option<DefId>) -> &Evaluation {
        if definition.is_none_or(|it| self.program.slice().needs(it)) {
            return self.evaluation();
        }
        let whole = || {
            Evaluation::of(
                &self.program,
                &Slice::of(&self.program, true),
                &mut self.algebra(),
            )
        };
        self.whole_evaluation.get_or_init(whole)
    }
}
