//! Static shared memory, against what a kernel may have.

use crate::context::Context;
use crate::declaration::{end_after, name_of};
use crate::finding::{Code, Severity};
use crate::wording::quoted;
use foldhash::{HashMap, HashSet};
use ptx_isa_table::{FeatureSet, StateSpace, Target};
use ptx_tree_records::{Declaration, Function, FunctionKind, Names, Variable};

/// The bytes of static shared memory that a kernel may have.
fn limit_on(target: Target) -> u64 {
    match (target.features(), target.number()) {
        (FeatureSet::Architecture, 120..) => 99 << 10,
        (FeatureSet::Architecture, _) => 227 << 10,
        _ => 48 << 10,
    }
}

/// Reports each kernel that reaches too many of `shared`, the module's static shared variables.
pub(crate) fn check<'m>(shared: &[Variable<'m>], context: &mut Context<'m>) {
    let Some(target) = context.environment.target else {
        return;
    };
    let limit = limit_on(target);
    let mut own: HashMap<Option<Function<'m>>, Vec<Variable<'m>>> = HashMap::default();
    for &variable in shared {
        own.entry(variable.item().function())
            .or_default()
            .push(variable);
    }
    let is_kernel = |it: &Function<'_>| it.kind() == FunctionKind::Entry;
    let most = |it: &Variable<'_>| it.size().unwrap_or(0).saturating_add(it.align() - 1);
    let most_of = |list: &Vec<Variable<'_>>| list.iter().map(most).fold(0, u64::saturating_add);
    let outside_kernels = own
        .iter()
        .filter(|(owner, _)| !owner.as_ref().is_some_and(is_kernel));
    let common = outside_kernels
        .map(|(_, list)| most_of(list))
        .fold(0, u64::saturating_add);
    let mut uses = HashMap::default();
    for kernel in context.module.functions().filter(is_kernel) {
        if common.saturating_add(own.get(&Some(kernel)).map_or(0, most_of)) <= limit {
            continue;
        }
        let mut reached = reach(kernel, &mut uses);
        reached.sort_by_key(|it| it.span());
        let total = reached.iter().copied().fold(0, end_after);
        if let Some(largest) = reached
            .iter()
            .max_by_key(|it| it.size())
            .filter(|_| total > limit)
        {
            let name = Declaration::Function(kernel).name();
            let message = format!(
                "{} has {total} bytes of static shared memory; the limit on {target} is {limit}",
                quoted(name.as_str())
            );
            let is_certain = context.options.whole_program;
            let finding = context.report(Code::Limit, name.span(), message);
            finding.help(
                "declare it `.extern .shared` without a size, and give the size at the launch",
            );
            finding.related(name_of(*largest), "the largest variable");
            if !is_certain {
                finding
                    .note("note", "ptxas refuses this unless it is given `-c`")
                    .severity = Severity::Warning;
            }
        }
    }
}

/// The static shared variables that `kernel` and its callees declare or name. `uses` keeps each
/// function's own, and its callees.
fn reach<'m>(
    kernel: Function<'m>,
    uses: &mut HashMap<Function<'m>, Vec<Declaration<'m>>>,
) -> Vec<Variable<'m>> {
    let (mut pending, mut seen, mut reached) = (vec![kernel], HashSet::default(), Vec::new());
    while let Some(function) = pending.pop() {
        let used = uses.entry(function).or_insert_with(|| {
            let names = Names::of(function);
            let declarations = names
                .all()
                .filter_map(|id| names.referent(id).declaration());
            Vec::from_iter(declarations.filter(|it| match it {
                Declaration::Variable(variable) => is_static(*variable),
                Declaration::Function(other) => other.kind() == FunctionKind::Func,
                _ => false,
            }))
        });
        for &declaration in used.iter().filter(|it| seen.insert(**it)) {
            match declaration {
                Declaration::Variable(variable) => reached.push(variable),
                Declaration::Function(callee) => pending.push(callee),
                _ => {}
            }
        }
    }
    reached
}

pub(crate) fn is_static(variable: Variable<'_>) -> bool {
    variable.space() == Some(StateSpace::Shared) && !variable.is_extern()
}
