//! The shared memory that each function needs.

use super::{bytes, declared};
use foldhash::HashMap;
use ptx_isa_table::StateSpace;
use ptx_tree_analysis::flow::CallGraph;
use ptx_tree_records::{Declaration, Function, FunctionKind, Module, Variable};
use std::cell::OnceCell;

/// The size of some shared variables. Padding is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SharedBytes {
    /// The sum of their sizes.
    pub bytes: u64,
    /// Whether one of them gets its size at launch.
    pub is_dynamic: bool,
}

impl SharedBytes {
    fn of(variable: Variable<'_>) -> Self {
        Self {
            bytes: bytes(variable),
            is_dynamic: variable.size().is_none(),
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_add(other.bytes),
            is_dynamic: self.is_dynamic || other.is_dynamic,
        }
    }
}

/// The shared memory of a module's functions.
pub struct SharedMemory<'m> {
    module: &'m Module<'m>,
    /// Of the variables that no kernel declares.
    common: OnceCell<HashMap<Function<'m>, SharedBytes>>,
}

impl<'m> SharedMemory<'m> {
    /// It does no work until asked.
    pub fn of(module: &'m Module<'m>) -> Self {
        let common = OnceCell::new();
        Self { module, common }
    }

    /// The variables that a function declares or names; for a kernel, with those of its callees.
    pub fn used_by(&self, function: Function<'m>) -> SharedBytes {
        self.used_with(function, declared(function))
    }

    /// The same, given the variables that it declares.
    pub(super) fn used_with(
        &self,
        function: Function<'m>,
        declared: impl Iterator<Item = Variable<'m>>,
    ) -> SharedBytes {
        let common = self.common.get_or_init(|| common_bytes(self.module));
        let own = declared.filter(|&it| is_kernel(function) && is_shared(it));
        let common = common.get(&function).copied().unwrap_or_default();
        own.map(SharedBytes::of).fold(common, SharedBytes::plus)
    }
}

fn is_shared(variable: Variable<'_>) -> bool {
    variable.space() == Some(StateSpace::Shared)
}

fn is_kernel(function: Function<'_>) -> bool {
    function.kind() == FunctionKind::Entry
}

/// Variables go up the call graph 64 at a time, as the bits of one word a function.
fn common_bytes<'m>(module: &'m Module<'m>) -> HashMap<Function<'m>, SharedBytes> {
    let functions = Vec::from_iter(module.functions());
    let mut users = HashMap::<Variable<'m>, Vec<usize>>::default();
    for (index, &function) in functions.iter().enumerate() {
        if !is_kernel(function) {
            let own = declared(function).filter(|&it| is_shared(it));
            users.extend(own.map(|variable| (variable, vec![index])));
        }
    }
    if users.is_empty() && !module.variables().any(is_shared) {
        return HashMap::default();
    }
    let graph = CallGraph::of(module);
    for (index, &function) in functions.iter().enumerate() {
        for used in graph.references(Declaration::Function(function)) {
            if let Declaration::Variable(variable) = used.target
                && is_shared(variable)
                && variable.item().is_top_level()
            {
                users.entry(variable).or_default().push(index);
            }
        }
    }
    let callers = Callers::new(functions.len(), graph.edges(&functions));
    let kernels = Vec::from_iter(functions.iter().copied().map(is_kernel));
    let mut sums = vec![SharedBytes::default(); functions.len()];
    for chunk in Vec::from_iter(users).chunks(u64::BITS as usize) {
        let mut direct = vec![0u64; callers.lists.len()];
        for (bit, (_, users)) in chunk.iter().enumerate() {
            users.iter().for_each(|&user| direct[user] |= 1 << bit);
        }
        let reached = callers.spread(direct.clone());
        let sizes = Vec::from_iter(chunk.iter().map(|(it, _)| SharedBytes::of(*it)));
        let mut by_bits = HashMap::default();
        for (index, sum) in sums.iter_mut().enumerate() {
            let bits = if kernels[index] { &reached } else { &direct }[index];
            *sum = sum.plus(*by_bits.entry(bits).or_insert_with(|| {
                let set = (0..sizes.len()).filter(|bit| bits >> bit & 1 == 1);
                set.fold(SharedBytes::default(), |sum, bit| sum.plus(sizes[bit]))
            }));
        }
    }
    functions.into_iter().zip(sums).collect()
}

struct Callers {
    lists: Vec<Vec<usize>>,
    /// Callees before their callers, then those in or above a recursion.
    order: Vec<usize>,
}

impl Callers {
    fn new(functions: usize, edges: Vec<(usize, usize)>) -> Self {
        let count = (edges.iter().map(|&(from, to)| from.max(to) + 1)).fold(functions, usize::max);
        let (mut lists, mut waiting) = (vec![Vec::new(); count], vec![0usize; count]);
        for (from, to) in edges {
            lists[to].push(from);
            waiting[from] += 1;
        }
        let mut order = Vec::from_iter((0..count).filter(|&node| waiting[node] == 0));
        let mut done = 0;
        while let Some(&node) = order.get(done) {
            done += 1;
            for &caller in &lists[node] {
                waiting[caller] -= 1;
                order.extend((waiting[caller] == 0).then_some(caller));
            }
        }
        order.extend((0..count).filter(|&node| waiting[node] > 0));
        Self { lists, order }
    }

    /// Gives each function the bits of all that it may call.
    fn spread(&self, mut bits: Vec<u64>) -> Vec<u64> {
        let mut pending = Vec::from_iter(self.order.iter().copied().rev());
        let mut is_pending = vec![true; bits.len()];
        while let Some(node) = pending.pop() {
            is_pending[node] = false;
            for &caller in &self.lists[node] {
                let is_news = bits[node] & !bits[caller] != 0;
                bits[caller] |= bits[node];
                if is_news && !std::mem::replace(&mut is_pending[caller], true) {
                    pending.push(caller);
                }
            }
        }
        bits
    }
}
