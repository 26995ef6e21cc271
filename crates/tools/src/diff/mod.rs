//! What has changed between two modules, apart from what changes with every build.
//!
//! Functions and variables pair by name. Comments, layout, debug information, unused labels, the
//! spelling of constants and the names of a function's registers, labels, parameters and
//! variables do not count.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_records::*, ptx_tree_tools::*}; }
//! use ptx_tree::{Module, diff};
//!
//! let old = Module::parse(".entry k() { mov.u32 %r1, 1; st.u32 [a], %r1; }");
//! let new = Module::parse(".entry k() { mov.u32 %r1, 0; mov.u32 %r2, 0x1; st.u32 [a], %r2; }");
//! let [k] = &diff::compare(&old, &new, 0)[..] else { panic!() };
//! let lines: Vec<_> = k.lines().map(|line| (line.side, line.text.as_str())).collect();
//! assert_eq!(lines, [(diff::Side::New, "mov.u32 %r1, 0;")]);
//! ```

mod align;
mod hunks;
mod listing;
mod locals;
mod normalize;
mod skeleton;

pub use normalize::normalize;

use foldhash::HashMap;
use hunks::Version;
use listing::Lister;
use ptx_tree_records::{Declaration, Function, FunctionKind, Module, Span, Statement};
use std::collections::BTreeMap;

/// One function or variable that differs, or the statements outside them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference<'m> {
    /// What differs.
    pub subject: Subject,
    /// Its name; empty for the module's own statements.
    pub name: &'m str,
    /// Which of the two modules have it.
    pub side: Side,
    /// How many instructions a function had, and has.
    pub instructions: (usize, usize),
    /// For a function in both: each mnemonic whose count has changed, and by how much.
    pub mnemonics: BTreeMap<&'m str, isize>,
    /// Runs of changed lines and their context. An added or removed function has none.
    pub hunks: Vec<Vec<Line<'m>>>,
}

/// What a [`Difference`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// The header, and whatever else is not a function or variable.
    Module,
    /// A kernel or function.
    Function(FunctionKind),
    /// A module-scope variable.
    Variable,
}

/// Which of the two modules have something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// It was removed.
    Old,
    /// It was added.
    New,
    /// Both have it.
    Both,
}

/// A statement, a parameter or a row of initial values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line<'m> {
    /// Removed, added, or context.
    pub side: Side,
    /// In the old module for a removed line, else in the new one.
    pub span: Span,
    /// On one line, without comments.
    pub text: String,
    /// For a removed line that differs from an added one in its names alone: those of its names
    /// that the new module spells otherwise, with that spelling.
    pub renamed: Vec<(&'m str, &'m str)>,
}

impl Line<'_> {
    fn new(side: Side, span: Span, text: String) -> Self {
        Self {
            side,
            span,
            text,
            renamed: Vec::new(),
        }
    }
}

impl<'m> Difference<'m> {
    /// The lines of all hunks.
    pub fn lines(&self) -> impl Iterator<Item = &Line<'m>> {
        self.hunks.iter().flatten()
    }

    fn new(subject: Subject, name: &'m str, side: Side, hunks: Vec<Vec<Line<'m>>>) -> Self {
        Self {
            subject,
            name,
            side,
            instructions: (0, 0),
            mnemonics: BTreeMap::new(),
            hunks,
        }
    }

    fn of_only(declaration: Declaration<'m>, side: Side) -> Self {
        let name = declaration.name().as_str();
        let mut difference = Self::new(Subject::Variable, name, side, Vec::new());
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
                difference.hunks = vec![vec![Line::new(side, variable.span(), text)]];
            }
            _ => {}
        }
        difference
    }

    fn count_instructions(&mut self, old: Function<'m>, new: Function<'m>) {
        let mut changes = HashMap::default();
        for (function, sign) in [(old, -1), (new, 1)] {
            for instruction in function.instructions() {
                *changes.entry(instruction.mnemonic()).or_default() += sign;
            }
        }
        self.mnemonics = changes.into_iter().filter(|&(_, by)| by != 0).collect();
        self.instructions = (old.instructions().count(), new.instructions().count());
    }
}

/// The differences, each change with `context` lines around it: the module's own statements,
/// then what is added or changed in the new order, then what is removed.
pub fn compare<'m>(
    old: &'m Module<'m>,
    new: &'m Module<'m>,
    context: usize,
) -> Vec<Difference<'m>> {
    let (mut old_lister, mut new_lister) = (Lister::new(old), Lister::new(new));
    let (was, now) = (old_lister.module_scope(), new_lister.module_scope());
    let hunks = hunks::of_code(Version(old, &was), Version(new, &now), context);
    let mut differences = vec![Difference::new(Subject::Module, "", Side::Both, hunks)];
    differences.retain(|difference| !difference.hunks.is_empty());

    let old_globals = globals(old);
    let mut unpaired: HashMap<_, _> = old_globals.iter().copied().collect();
    for (key @ (name, ..), now) in globals(new) {
        let mut difference = Difference::new(Subject::Variable, name, Side::Both, Vec::new());
        match (unpaired.remove(&key), now) {
            (Some(Declaration::Function(was)), Declaration::Function(now)) => {
                if was.text() == now.text() {
                    continue;
                }
                let listings = (old_lister.function(was), new_lister.function(now));
                difference.subject = Subject::Function(now.kind());
                difference.hunks = hunks::of_code(
                    Version(old, &listings.0),
                    Version(new, &listings.1),
                    context,
                );
                if difference.hunks.is_empty() {
                    continue;
                }
                difference.count_instructions(was, now);
            }
            (Some(Declaration::Variable(was)), Declaration::Variable(now)) => {
                let prefix =
                    |it: ptx_tree_records::Variable<'m>| it.without_initializer().to_string();
                if was.text() != now.text() || prefix(was) != prefix(now) {
                    difference.hunks = hunks::of_variable(was, now, context);
                }
                if difference.hunks.is_empty() {
                    continue;
                }
            }
            _ => difference = Difference::of_only(now, Side::New),
        }
        differences.push(difference);
    }
    let removed = old_globals
        .iter()
        .filter(|(key, _)| unpaired.contains_key(key));
    differences.extend(removed.map(|&(_, was)| Difference::of_only(was, Side::Old)));
    differences
}

/// A name, whether it is a function's, and how many definitions of it came before.
type Key<'m> = (&'m str, bool, usize);

/// The functions and variables in source order, less the declarations that repeat one.
fn globals<'m>(module: &'m Module<'m>) -> Vec<(Key<'m>, Declaration<'m>)> {
    let mut all = Vec::new();
    for statement in module.statements() {
        match statement {
            Statement::Function(it) => {
                all.push((
                    (it.name(), true),
                    it.body().is_some(),
                    Declaration::Function(it),
                ));
            }
            Statement::Variables(variables) => all.extend(variables.iter().map(|it| {
                (
                    (it.name(), false),
                    !it.is_extern(),
                    Declaration::Variable(it),
                )
            })),
            _ => {}
        }
    }
    let definitions = all.iter().filter(|(_, is_definition, _)| *is_definition);
    let mut counts: HashMap<_, usize> = definitions.map(|&(name, ..)| (name, 0)).collect();
    let kept = all
        .into_iter()
        .filter_map(|(name, is_definition, declaration)| {
            if !is_definition && counts.contains_key(&name) {
                return None;
            }
            let count = counts.entry(name).or_default();
            *count += 1;
            Some(((name.0, name.1, *count - 1), declaration))
        });
    kept.collect()
}
