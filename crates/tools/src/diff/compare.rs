//! Compares two modules, function by function.

use super::census::{Census, census};
use super::hunks::{self, Version};
use super::listing::{Lister, Listing};
use super::pairing::Pairing;
use super::{Difference, Line, Side, Subject, spelling};
use foldhash::HashMap;
use ptx_tree_records::{ByShape, Declaration, Function, Module, Variable};
use ptx_tree_syntax::Kind;
use std::collections::BTreeMap;

/// How to compare.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Unchanged lines around each change.
    pub context: usize,
    /// Whether `mov.f32` equals `mov.b32`, and so for all that only the width of a type bears on.
    pub ignore_respelling: bool,
}

/// As [`compare_with`], each change with `context` lines around it.
pub fn compare<'m>(
    old: &'m Module<'m>,
    new: &'m Module<'m>,
    context: usize,
) -> Vec<Difference<'m>> {
    compare_with(
        old,
        new,
        Options {
            context,
            ..Options::default()
        },
    )
}

/// The differences: the module's own statements, then what is added or changed in the new order,
/// then what is removed.
pub fn compare_with<'m>(
    old: &'m Module<'m>,
    new: &'m Module<'m>,
    options: Options,
) -> Vec<Difference<'m>> {
    let pairing = Pairing::of(old, new);
    let mut comparison = Comparison::new([old, new], &pairing, options);
    let mut differences = Vec::from_iter(comparison.module_scope());
    for &(now, was) in &pairing.new {
        differences.extend(match (was, now) {
            (Some(Declaration::Function(was)), Declaration::Function(now)) => {
                comparison.functions(was, now)
            }
            (Some(Declaration::Variable(was)), Declaration::Variable(now)) => {
                comparison.variables(was, now)
            }
            _ => Some(only(now, Side::New)),
        });
    }
    differences.extend(pairing.removed.iter().map(|&was| only(was, Side::Old)));
    number_lines(&mut differences, [old, new]);
    differences
}

/// How two functions differ, whatever they are called. They may be of one module.
pub fn compare_functions<'m>(
    old: Function<'m>,
    new: Function<'m>,
    options: Options,
) -> Option<Difference<'m>> {
    let modules = [old, new].map(|function| function.item().module);
    let mut comparison = Comparison::new(modules, &Pairing::of(modules[0], modules[1]), options);
    comparison.new.old_names.insert(new.name(), old.name());
    let mut difference = comparison.functions(old, new);
    number_lines(difference.as_mut_slice(), modules);
    difference
}

struct Comparison<'m> {
    old: Lister<'m>,
    new: Lister<'m>,
    census_places: [ByShape<usize>; 2],
    options: Options,
}

impl<'m> Comparison<'m> {
    fn new(modules: [&'m Module<'m>; 2], pairing: &Pairing<'m>, options: Options) -> Self {
        let [old, mut new] = modules.map(|module| Lister::new(module, options.ignore_respelling));
        new.old_names = pairing.old_names();
        let census_places = modules.map(ByShape::new);
        Self {
            old,
            new,
            census_places,
            options,
        }
    }

    fn hunks(&self, was: &Listing<'m>, now: &Listing<'m>) -> Vec<Vec<Line<'m>>> {
        let version = |lister: &Lister<'m>, listing| Version {
            module: lister.module,
            listing,
        };
        hunks::of_code(
            version(&self.old, was),
            version(&self.new, now),
            self.options,
        )
    }

    fn module_scope(&mut self) -> Option<Difference<'m>> {
        let (was, now) = (self.old.module_scope(), self.new.module_scope());
        let hunks = self.hunks(&was, &now);
        (!hunks.is_empty()).then(|| Difference {
            hunks,
            ..Difference::of_module(Side::Both)
        })
    }

    fn functions(&mut self, old: Function<'m>, new: Function<'m>) -> Option<Difference<'m>> {
        if old.text() == new.text() {
            return None;
        }
        let (was, now) = (self.old.function(old), self.new.function(new));
        let hunks = self.hunks(&was, &now);
        let is_retyped = || {
            hunks
                .iter()
                .flatten()
                .any(|it| it.item.kind() == Kind::VariableDeclaration)
        };
        if hunks.is_empty() {
            return None;
        }
        let same_flow = was.has_flow_of(&now) && !is_retyped();
        let [old_places, new_places] = &mut self.census_places;
        let (was, now) = (census(old, old_places), census(new, new_places));
        let total = |census: &Census<'_>| census.iter().map(|(_, count)| count).sum();
        Some(Difference {
            same_flow,
            old_name: Some(old.name()).filter(|&name| name != new.name()),
            instructions: (total(&was), total(&now)),
            mnemonics: self.mnemonics(&was, &now),
            hunks,
            functions: Some([(old, was), (new, now)]),
            ..Difference::new(Subject::Function(new.kind()), new.name(), Side::Both)
        })
    }

    /// Respellings, if they are ignored, count under the first of them that is met.
    fn mnemonics(&self, old: &Census<'m>, new: &Census<'m>) -> BTreeMap<&'m str, isize> {
        let (mut changes, mut spellings) = (HashMap::default(), HashMap::default());
        let mut counted_as = HashMap::default();
        for (census, sign) in [(new, 1), (old, -1)] {
            for &(instruction, count) in census {
                let mut mnemonic = instruction.mnemonic();
                if self.options.ignore_respelling {
                    let first = || {
                        *spellings
                            .entry(spelling::canonical(instruction))
                            .or_insert(mnemonic)
                    };
                    mnemonic = *counted_as.entry(mnemonic).or_insert_with(first);
                }
                *changes.entry(mnemonic).or_default() += sign * count as isize;
            }
        }
        changes.into_iter().filter(|&(_, by)| by != 0).collect()
    }

    fn variables(&self, old: Variable<'m>, new: Variable<'m>) -> Option<Difference<'m>> {
        let prefix = |it: Variable<'m>| it.without_initializer().to_string();
        if old.text() == new.text() && prefix(old) == prefix(new) {
            return None;
        }
        let hunks = hunks::of_variable(old, new, &self.new.old_names, self.options.context);
        (!hunks.is_empty()).then(|| Difference {
            old_name: Some(old.name()).filter(|&name| name != new.name()),
            hunks,
            ..Difference::new(Subject::Variable, new.name(), Side::Both)
        })
    }
}

fn only(declaration: Declaration<'_>, side: Side) -> Difference<'_> {
    let mut difference = Difference::new(Subject::Variable, declaration.name().as_str(), side);
    match declaration {
        Declaration::Function(function) => {
            let count = function.instructions().count();
            difference.subject = Subject::Function(function.kind());
            difference.instructions = if side == Side::Old {
                (count, 0)
            } else {
                (0, count)
            };
        }
        Declaration::Variable(variable) => {
            let text = variable.without_initializer().to_string();
            difference.hunks = vec![vec![Line::new(
                side,
                variable.item(),
                variable.span(),
                text,
            )]];
        }
        _ => {}
    }
    difference
}

/// Functions may come in another order than in the text, so the lines are sorted for one pass.
fn number_lines(differences: &mut [Difference<'_>], modules: [&Module<'_>; 2]) {
    let hunks = differences.iter_mut().flat_map(|it| &mut it.hunks);
    let mut lines = Vec::from_iter(hunks.flatten());
    lines.sort_by_key(|line| line.span.start);
    let mut locators = modules.map(|module| ptx_tree_records::Locator::new(module.text()));
    for line in lines {
        line.number = locators[usize::from(line.side != Side::Old)]
            .position(line.span.start)
            .line as usize;
    }
}
