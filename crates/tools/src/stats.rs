//! What each function is made of. The counts are of instructions as written, not as run.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
//! use ptx_tree::{Module, stats::Counter};
//!
//! let module = Module::parse(".entry k() { .local .f32 a[8]; add.f64 d, d, d; mov.f64 e, d; }");
//! let stats = Counter::new(&module).stats(module.function("k").unwrap());
//! assert_eq!((stats.instructions, stats.f64, stats.local_bytes), (2, 1, 32));
//! ```

use foldhash::HashMap;
use ptx_isa_table::{Access, Family, StateSpace};
use ptx_tree_analysis::flow::CallGraph;
use ptx_tree_records::{
    ByShape, Declaration, Function, FunctionKind, Instruction, Location, Module, Statement,
    Variable,
};
use serde::Serialize;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::hash::Hash;

/// The figures of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stats<'m> {
    /// How many instructions it has.
    pub instructions: u64,
    /// The instructions by their first word.
    pub opcodes: Tally<&'m str>,
    /// The instructions by family.
    pub families: Tally<Family>,
    /// Its loads, stores, atomics and copies, sorted.
    pub accesses: Vec<Accesses>,
    /// The instructions that compute, compare or convert in double precision.
    pub f64: u64,
    /// The matrix products.
    pub tensor_core: u64,
    /// The bytes of the shared variables that it declares or names; for a kernel, with those of
    /// its callees. Padding is not counted.
    pub shared_bytes: u64,
    /// Whether one of those variables gets its size at launch.
    pub dynamic_shared: bool,
    /// The bytes of the local variables that it declares.
    pub local_bytes: u64,
    /// The virtual registers that it declares, by type. They do not tell how many ptxas will use.
    pub virtual_registers: Tally<&'static str>,
}

/// The memory accesses that are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Accesses {
    /// What they do.
    pub access: Access,
    /// A state space or `generic`; otherwise the family, such as `texture`.
    pub space: &'static str,
    /// The bits that one thread moves.
    pub width: Option<u32>,
    /// How many there are.
    pub count: u64,
}

/// Counts by key, the greatest first. It serialises as a map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally<K>(pub Vec<(K, u64)>);

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K> Tally<K> {
    /// The sum of the counts.
    pub fn total(&self) -> u64 {
        self.0
            .iter()
            .fold(0, |sum, (_, count)| sum.saturating_add(*count))
    }
}

impl<K: Hash + Ord> FromIterator<(K, u64)> for Tally<K> {
    fn from_iter<I: IntoIterator<Item = (K, u64)>>(counts: I) -> Self {
        let mut sums = HashMap::<K, u64>::default();
        for (key, count) in counts {
            let sum = sums.entry(key).or_default();
            *sum = sum.saturating_add(count);
        }
        let mut sums = Vec::from_iter(sums);
        sums.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Self(sums)
    }
}

impl<K: Serialize> Serialize for Tally<K> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, count)| (key, count)))
    }
}

/// What the instructions of one shape add to the figures.
#[derive(Clone, Copy)]
struct ShapeFacts<'m> {
    opcode: &'m str,
    family: Family,
    access: Option<(Access, &'static str, Option<u32>)>,
    f64: bool,
    tensor_core: bool,
}

impl<'m> ShapeFacts<'m> {
    fn of(instruction: Instruction<'m>) -> Self {
        let space = || {
            instruction
                .space_name()
                .unwrap_or(instruction.family().name())
        };
        Self {
            opcode: instruction.decoded().opcode_name(),
            family: instruction.family(),
            access: instruction
                .access()
                .map(|access| (access, space(), instruction.width())),
            f64: instruction.is_f64_arithmetic(),
            tensor_core: instruction.uses_tensor_cores(),
        }
    }
}

/// Works out [`Stats`], and keeps what the functions of one module have in common.
pub struct Counter<'m> {
    module: &'m Module<'m>,
    facts: ByShape<ShapeFacts<'m>>,
    /// For each shape; all 0 between functions.
    counts: ByShape<u64>,
    /// None if shared variables are only ever declared in kernels.
    graph: OnceCell<Option<CallGraph<'m>>>,
    declared_shared: HashMap<Function<'m>, Vec<Variable<'m>>>,
}

impl<'m> Counter<'m> {
    /// For the functions of `module`.
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            facts: ByShape::new(module),
            counts: ByShape::new(module),
            graph: OnceCell::new(),
            declared_shared: shared_variables_of_funcs(module),
        }
    }

    /// The figures of one of them.
    pub fn stats(&mut self, function: Function<'m>) -> Stats<'m> {
        let (mut firsts, mut copies, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        for statement in function
            .body()
            .into_iter()
            .flat_map(|body| body.all_statements())
        {
            match statement {
                Statement::Instruction(copy) if !copy.width_is_fixed() => {
                    copies.push((ShapeFacts::of(copy), 1))
                }
                Statement::Instruction(instruction) => {
                    let count = self.counts.get(instruction, || 0);
                    *count += 1;
                    firsts.extend((*count == 1).then_some(instruction));
                }
                Statement::Variables(declared) => variables.extend(declared.iter()),
                _ => {}
            }
        }
        let mut shapes = copies;
        shapes.extend(firsts.into_iter().map(|first| {
            let facts = self.facts.get(first, || ShapeFacts::of(first));
            (*facts, std::mem::take(self.counts.get(first, || 0)))
        }));
        variables.extend(self.shared_variables_elsewhere(function));
        let in_space = |space| variables.iter().filter(move |it| it.space() == Some(space));
        let bytes = |space| {
            let size = |it: &Variable<'_>| it.size().unwrap_or(0).saturating_mul(members(*it));
            in_space(space).map(size).fold(0, u64::saturating_add)
        };
        Stats {
            shared_bytes: bytes(StateSpace::Shared),
            dynamic_shared: in_space(StateSpace::Shared).any(|it| it.size().is_none()),
            local_bytes: bytes(StateSpace::Local),
            virtual_registers: in_space(StateSpace::Reg)
                .map(|it| (it.ty().map_or("unknown", |ty| ty.name()), members(*it)))
                .collect(),
            ..instruction_stats(&shapes)
        }
    }

    /// The shared variables that `function` uses and does not declare.
    fn shared_variables_elsewhere(&self, function: Function<'m>) -> Vec<Variable<'m>> {
        let graph = self.graph.get_or_init(|| {
            let any = !self.declared_shared.is_empty() || self.module.variables().any(is_shared);
            any.then(|| CallGraph::of(self.module))
        });
        let Some(graph) = graph else {
            return Vec::new();
        };
        let functions = match function.kind() {
            FunctionKind::Entry => graph.reachable([function]),
            FunctionKind::Func => vec![function],
        };
        let mut shared = foldhash::HashSet::default();
        for user in functions {
            let used = graph.references(Declaration::Function(user)).iter();
            shared.extend(used.filter_map(|used| match used.target {
                Declaration::Variable(variable) if is_shared(variable) => Some(variable),
                _ => None,
            }));
            let declared = self.declared_shared.get(&user).filter(|_| user != function);
            shared.extend(declared.into_iter().flatten());
        }
        Vec::from_iter(shared)
    }
}

fn is_shared(variable: Variable<'_>) -> bool {
    variable.space() == Some(StateSpace::Shared)
}

fn members(variable: Variable<'_>) -> u64 {
    variable.count().unwrap_or(1)
}

fn shared_variables_of_funcs<'m>(
    module: &'m Module<'m>,
) -> HashMap<Function<'m>, Vec<Variable<'m>>> {
    let mut found = HashMap::<_, Vec<_>>::default();
    for function in module
        .functions()
        .filter(|it| it.kind() == FunctionKind::Func)
    {
        for statement in function
            .body()
            .into_iter()
            .flat_map(|body| body.all_statements())
        {
            if let Statement::Variables(variables) = statement
                && variables.iter().any(is_shared)
            {
                found.entry(function).or_default().extend(variables.iter());
            }
        }
    }
    found
}

fn instruction_stats<'m>(shapes: &[(ShapeFacts<'m>, u64)]) -> Stats<'m> {
    let count = |counts: fn(&ShapeFacts<'_>) -> bool| {
        shapes
            .iter()
            .filter(|(facts, _)| counts(facts))
            .map(|(_, count)| count)
            .sum()
    };
    let mut accesses = BTreeMap::new();
    for (facts, count) in shapes {
        if let Some(key) = facts.access {
            *accesses.entry(key).or_default() += count;
        }
    }
    let row = |((access, space, width), count)| Accesses {
        access,
        space,
        width,
        count,
    };
    Stats {
        instructions: count(|_| true),
        opcodes: shapes
            .iter()
            .map(|(facts, count)| (facts.opcode, *count))
            .collect(),
        families: shapes
            .iter()
            .map(|(facts, count)| (facts.family, *count))
            .collect(),
        accesses: accesses.into_iter().map(row).collect(),
        f64: count(|facts| facts.f64),
        tensor_core: count(|facts| facts.tensor_core),
        ..Stats::default()
    }
}

/// The instructions by opcode and modifiers, as written.
pub fn mnemonics(function: Function<'_>) -> Tally<&str> {
    function
        .instructions()
        .map(|instruction| (instruction.mnemonic(), 1))
        .collect()
}

/// A line of the program that was compiled to PTX.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct SourceLine {
    /// The path; empty if no `.file` gives it.
    pub file: String,
    /// The line; 0 for code that has none.
    pub line: u64,
}

/// Which end of an inlining chain an instruction is counted at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlined {
    /// The line of the inlined function.
    Innermost,
    /// The line of the call, in the function itself.
    Outermost,
}

/// The instructions by source line. Those without a `.loc` are counted under `None`.
pub fn source_lines(function: Function<'_>, inlined: Inlined) -> Tally<Option<SourceLine>> {
    let counted = |location: Location<'_>| {
        let outward = location.chain().take(match inlined {
            Inlined::Innermost => 1,
            Inlined::Outermost => Location::LONGEST_CHAIN,
        });
        outward
            .last()
            .map(|location| (location.position.file, location.position.line))
    };
    let places = function
        .instructions()
        .map(|it| (it.location().and_then(counted), 1));
    let line = |(file, line)| SourceLine {
        file: function
            .item()
            .module
            .file(file)
            .map(|file| file.full_path())
            .unwrap_or_default(),
        line,
    };
    let Tally(places) = places.collect();
    places
        .into_iter()
        .map(|(place, count)| (place.map(line), count))
        .collect()
}
