//! Matches counted by kernel, so that one good instance of a template hides no other.

use super::{Expected, Found};
use foldhash::HashMap;
use ptx_tree_analysis::flow::CallGraph;
use ptx_tree_records::{Function, FunctionKind, Module};

/// How many matches each function of a module has.
#[derive(Clone, Debug, Default)]
pub struct Counts<'m> {
    by_function: HashMap<Option<Function<'m>>, usize>,
}

/// The matches of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count<'m> {
    /// None stands for the instructions outside any function.
    pub function: Option<Function<'m>>,
    /// How many there are.
    pub count: usize,
    /// Whether it is a kernel or was selected, and not listed just for having matches.
    pub is_subject: bool,
}

impl Count<'_> {
    /// A device function that no one asked about may have too many matches, but not too few.
    pub fn meets(&self, expected: Expected) -> bool {
        expected.allows(self.count) || !self.is_subject && !expected.is_exceeded_by(self.count)
    }
}

impl<'m> Counts<'m> {
    /// Counts one more match.
    pub fn add(&mut self, found: Found<'m>) {
        *self.by_function.entry(found.function).or_default() += 1;
    }

    /// Every kernel, and whatever else has matches, in source order.
    pub fn of_kernels(&self, module: &'m Module<'m>) -> Vec<Count<'m>> {
        let defined = module.functions().filter(|it| it.body().is_some());
        let counts = std::iter::once(None)
            .chain(defined.map(Some))
            .map(|function| Count {
                function,
                count: self.of(function),
                is_subject: function.is_some_and(|it| it.kind() == FunctionKind::Entry),
            });
        counts.filter(|it| it.is_subject || it.count > 0).collect()
    }

    /// Each of `functions`; given `calls`, together with all that it may call.
    pub fn of_functions(
        &self,
        functions: &[Function<'m>],
        calls: Option<&CallGraph<'m>>,
    ) -> Vec<Count<'m>> {
        let counts = functions.iter().map(|&function| {
            let reached = calls.map_or_else(|| vec![function], |it| it.reachable([function]));
            Count {
                function: Some(function),
                count: reached.into_iter().map(|it| self.of(Some(it))).sum(),
                is_subject: true,
            }
        });
        counts.collect()
    }

    fn of(&self, function: Option<Function<'m>>) -> usize {
        self.by_function.get(&function).copied().unwrap_or(0)
    }
}

impl<'m> FromIterator<Found<'m>> for Counts<'m> {
    fn from_iter<I: IntoIterator<Item = Found<'m>>>(matches: I) -> Self {
        let mut counts = Self::default();
        matches.into_iter().for_each(|found| counts.add(found));
        counts
    }
}
