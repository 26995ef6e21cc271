//! The call graph's edges, with the places that make them.

use crate::occurrence::Word;
use foldhash::HashMap;
use ptx_tree_analysis::flow::CallGraph;
use ptx_tree_records::{Declaration, Function, Module, Span};

/// The callers and callees of a module's functions. An indirect call counts for each function
/// that it may reach, and an alias calls what it stands for.
pub struct Calls<'m> {
    module: &'m Module<'m>,
    graph: CallGraph<'m>,
}

impl<'m> Calls<'m> {
    /// Reads the whole module.
    pub fn of(module: &'m Module<'m>) -> Self {
        let graph = CallGraph::of(module);
        Self { module, graph }
    }

    /// The functions that `caller` may call, each with the places in `caller` that do.
    pub fn callees(&self, caller: Function<'m>) -> Vec<(Function<'m>, Vec<Span>)> {
        let (sites, callees) = (Sites::of(caller), self.graph.callees(caller).into_iter());
        callees
            .map(|callee| (callee, sites.of_callee(callee)))
            .collect()
    }

    /// The functions that may call `callee`, each with its places that do.
    pub fn callers(&self, callee: Function<'m>) -> Vec<(Function<'m>, Vec<Span>)> {
        let callers = self
            .module
            .functions()
            .filter(|&it| self.graph.callees(it).contains(&callee));
        callers
            .map(|caller| (caller, Sites::of(caller).of_callee(callee)))
            .collect()
    }
}

/// One function's calls, by the function that each names, if any.
struct Sites<'m> {
    caller: Function<'m>,
    calls: HashMap<Option<Function<'m>>, Vec<Span>>,
}

impl<'m> Sites<'m> {
    fn of(caller: Function<'m>) -> Self {
        let mut calls: HashMap<_, Vec<_>> = HashMap::default();
        for call in caller.instructions().filter_map(|it| it.call()) {
            let named = call.callee.resolve().and_then(as_function);
            calls.entry(named).or_default().push(call.callee.span());
        }
        Self { caller, calls }
    }

    fn of_callee(&self, callee: Function<'m>) -> Vec<Span> {
        let sites = self
            .calls
            .get(&Some(callee))
            .or_else(|| self.calls.get(&None));
        sites
            .cloned()
            .unwrap_or_else(|| vec![Declaration::Function(self.caller).name().span()])
    }
}

fn as_function(declaration: Declaration<'_>) -> Option<Function<'_>> {
    match declaration {
        Declaration::Function(function) => Some(function),
        _ => None,
    }
}

/// The function that is named at `offset`, or else the one around it.
pub(crate) fn function_for<'m>(module: &'m Module<'m>, offset: u32) -> Option<Function<'m>> {
    let named = Word::at(module, offset)
        .and_then(Word::declaration)
        .and_then(as_function);
    named.or_else(|| module.function_at(offset))
}
