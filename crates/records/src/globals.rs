//! The functions and variables that a module defines or needs.

use crate::{DirectiveKind, Function, Module, Statement, Variable};
use foldhash::HashMap;
use ptx_isa_table::StateSpace;

/// A module-scope name, with the declaration that says most about it.
#[derive(Clone, Copy, Debug)]
pub enum Global<'m> {
    /// A kernel or function.
    Function(Function<'m>),
    /// A function without a body, and the name that `.alias` says it stands for.
    Alias(Function<'m>, &'m str),
    /// A variable.
    Variable(Variable<'m>),
}

impl<'m> Global<'m> {
    /// The function, unless it is a variable.
    pub fn function(self) -> Option<Function<'m>> {
        match self {
            Self::Function(function) | Self::Alias(function, _) => Some(function),
            Self::Variable(_) => None,
        }
    }

    /// Its name, as mangled.
    pub fn name(self) -> &'m str {
        match self {
            Self::Function(function) | Self::Alias(function, _) => function.name(),
            Self::Variable(variable) => variable.name(),
        }
    }

    /// The offset where its declaration starts.
    pub fn start(self) -> u32 {
        match self {
            Self::Function(function) | Self::Alias(function, _) => function.span().start,
            Self::Variable(variable) => variable.span().start,
        }
    }

    /// Whether the linker or the driver must supply it. Shared memory that is sized at launch is
    /// also `.extern`, but needs neither.
    pub fn is_unresolved(self) -> bool {
        match self {
            Self::Function(function) => function.body().is_none(),
            Self::Alias(..) => false,
            Self::Variable(variable) => {
                let is_dynamic = || variable.dimensions().any(|length| length.is_none());
                variable.is_extern()
                    && !(variable.space() == Some(StateSpace::Shared) && is_dynamic())
            }
        }
    }

    fn is_definition(self) -> bool {
        match self {
            Self::Variable(variable) => !variable.is_extern(),
            _ => !self.is_unresolved(),
        }
    }
}

impl Module<'_> {
    /// Each function and module-scope variable once, in source order: its definition, or else its
    /// first declaration.
    pub fn globals(&self) -> Vec<Global<'_>> {
        let mut all = Vec::new();
        let mut aliases = HashMap::default();
        for statement in self.statements() {
            match statement {
                Statement::Variables(variables) => {
                    all.extend(variables.iter().map(Global::Variable))
                }
                Statement::Directive(directive) => {
                    if let DirectiveKind::Alias(alias, target) = directive.kind() {
                        aliases.insert(alias.as_str(), target.as_str());
                    }
                }
                _ => {}
            }
        }
        all.extend(
            self.functions()
                .map(|function| match aliases.get(function.name()) {
                    Some(target) if function.body().is_none() => Global::Alias(function, target),
                    _ => Global::Function(function),
                }),
        );
        all.sort_by_key(|global| global.start());

        let mut chosen = HashMap::default();
        for (index, global) in all.iter().enumerate() {
            let best = chosen.entry(global.name()).or_insert(index);
            if global.is_definition() && !all[*best].is_definition() {
                *best = index;
            }
        }
        let mut chosen = Vec::from_iter(chosen.into_values());
        chosen.sort_unstable();
        chosen.into_iter().map(|index| all[index]).collect()
    }
}
