//! `--kernel` and `--callees`, and how functions are named to people.

use crate::input::{Input, Narrowing};
use ptx_tree::flow::CallGraph;
use ptx_tree::{Function, FunctionKind, Module, SelectError, Selector};
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

#[derive(clap::Args)]
pub struct Selection {
    /// Only this kernel or function, by mangled name, source name or glob; may be repeated
    #[arg(short, long = "kernel", value_name = "NAME")]
    kernels: Vec<Selector>,
    /// With --kernel, also the functions that it may call
    #[arg(long, requires = "kernels")]
    callees: bool,
    #[arg(skip)]
    seen: Mutex<Seen>,
}

/// What the modules so far have had.
#[derive(Default)]
struct Seen {
    /// Indices into `kernels`.
    matched: BTreeSet<usize>,
    /// Kept to suggest, while some selector has not matched.
    names: BTreeSet<String>,
}

impl Selection {
    pub fn is_given(&self) -> bool {
        !self.kernels.is_empty()
    }

    /// The selected functions in source order, or nothing without `--kernel`.
    pub fn functions<'m>(&self, module: &'m Module<'m>) -> Option<Vec<Function<'m>>> {
        self.with_callees(
            module,
            self.chosen(module, |selector| selector.select(module)),
        )
    }

    /// As [`Selection::functions`], for an input that may be a source file.
    pub fn functions_in<'m>(
        &self,
        input: &Input<'_>,
        module: &'m Module<'m>,
    ) -> Option<Vec<Function<'m>>> {
        self.with_callees(module, self.roots_in(input, module))
    }

    /// The graph that `--callees` follows from `roots`, if it is given and there are any.
    pub fn call_graph<'m>(
        &self,
        module: &'m Module<'m>,
        roots: Option<&[Function<'m>]>,
    ) -> Option<CallGraph<'m>> {
        (self.callees && !roots?.is_empty()).then(|| CallGraph::of(module))
    }

    fn with_callees<'m>(
        &self,
        module: &'m Module<'m>,
        roots: Option<Vec<Function<'m>>>,
    ) -> Option<Vec<Function<'m>>> {
        match self.call_graph(module, roots.as_deref()) {
            Some(calls) => Some(calls.reachable(roots?)),
            None => roots,
        }
    }

    /// Lets a gate pass over machine code that has no selected function. A callee may be anywhere.
    pub fn narrow(&self, narrowing: &mut Narrowing) {
        if !self.callees {
            narrowing.kernels.clone_from(&self.kernels);
        }
    }

    /// As [`Selection::functions_in`], without the callees.
    pub fn roots_in<'m>(
        &self,
        input: &Input<'_>,
        module: &'m Module<'m>,
    ) -> Option<Vec<Function<'m>>> {
        if input.host.is_none() {
            return self.chosen(module, |selector| selector.select(module));
        }
        self.chosen(module, |selector| {
            let is_selected = |function: &Function<'_>| {
                let name = input.shown_name(function.name());
                selector.matches(name)
                    || name
                        .rsplit("::")
                        .next()
                        .is_some_and(|last| selector.matches(last))
            };
            with_bodies(module).filter(is_selected).collect()
        })
    }

    fn chosen<'m>(
        &self,
        module: &'m Module<'m>,
        select: impl Fn(&Selector) -> Vec<Function<'m>>,
    ) -> Option<Vec<Function<'m>>> {
        if self.kernels.is_empty() {
            return None;
        }
        let selected: Vec<_> = self.kernels.iter().map(select).collect();
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let matched = (0..selected.len()).filter(|&index| !selected[index].is_empty());
        seen.matched.extend(matched);
        if seen.matched.len() < self.kernels.len() {
            seen.names
                .extend(with_bodies(module).map(|it| it.name().to_owned()));
        }
        drop(seen);
        let mut functions = selected.concat();
        functions.sort_by_key(|function| function.span());
        functions.dedup();
        Some(functions)
    }

    /// Fails if a selector has matched in no module.
    pub fn finish(&self) -> Result<(), SelectError> {
        let seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        match (0..self.kernels.len()).find(|index| !seen.matched.contains(index)) {
            Some(index) => Err(self.kernels[index].no_match(seen.names.iter().map(String::as_str))),
            None => Ok(()),
        }
    }
}

pub fn with_bodies<'m>(module: &'m Module<'m>) -> impl Iterator<Item = Function<'m>> {
    module
        .functions()
        .filter(|function| function.body().is_some())
}

/// The demangled name; without its arguments if they would fill the screen.
pub fn readable_name(name: &str) -> String {
    const LONGEST_NAME: usize = 120;
    // A mangled name is seldom longer than what it stands for.
    let whole = (name.len() <= LONGEST_NAME)
        .then(|| ptx_tree::demangle(name))
        .flatten();
    whole
        .filter(|whole| whole.len() <= LONGEST_NAME)
        .or_else(|| ptx_tree::short_name(name).map(|short| short + "(…)"))
        .unwrap_or_else(|| name.to_owned())
}

pub fn kind_word(function: Function<'_>) -> &'static str {
    match function.kind() {
        FunctionKind::Entry => "kernel",
        FunctionKind::Func => "function",
    }
}
