//! What has changed between two modules, apart from what changes with every build.
//!
//! Functions and variables pair by name, less any hash of the build. Comments, layout, debug information, unused labels, the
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
mod causes;
mod census;
mod compare;
mod hunks;
mod listing;
mod locals;
mod normalize;
mod pairing;
mod sequence;
mod skeleton;
mod spelling;
mod votes;
mod wire;

pub use causes::Cause;
pub use compare::{Options, compare, compare_functions, compare_with};
pub use normalize::normalize;
pub use pairing::stable_name;
pub use wire::DifferenceRecord;

use ptx_tree_records::{Function, FunctionKind, Item, Location, Span};
use std::collections::BTreeMap;

/// One function or variable that differs, or the statements outside them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference<'m> {
    /// What differs.
    pub subject: Subject,
    /// Its name; empty for the module's own statements.
    pub name: &'m str,
    /// What the old module calls it, if that differs.
    pub old_name: Option<&'m str>,
    /// Which of the two modules have it.
    pub side: Side,
    /// How many instructions a function had, and has.
    pub instructions: (usize, usize),
    /// For a function in both: each mnemonic whose count has changed, and by how much.
    pub mnemonics: BTreeMap<&'m str, isize>,
    /// Runs of changed lines and their context. An added or removed function has none.
    pub hunks: Vec<Vec<Line<'m>>>,
    functions: Option<[(Function<'m>, census::Census<'m>); 2]>,
    /// Whether values flow as before, so that loops and live registers need no analysis.
    same_flow: bool,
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
    /// The line that `span` starts on, from 1.
    pub number: usize,
    /// On one line, without comments.
    pub text: String,
    /// For a removed line that differs from an added one in its names alone: those of its names
    /// that the new module spells otherwise, with that spelling.
    pub renamed: Vec<(&'m str, &'m str)>,
    item: Item<'m>,
}

impl<'m> Line<'m> {
    /// The source position that the latest `.loc` gives it.
    pub fn location(&self) -> Option<Location<'m>> {
        self.item.location()
    }

    fn new(side: Side, item: Item<'m>, span: Span, text: String) -> Self {
        Self {
            side,
            span,
            text,
            renamed: Vec::new(),
            number: 0,
            item,
        }
    }
}

impl<'m> Difference<'m> {
    /// The lines of all hunks.
    pub fn lines(&self) -> impl Iterator<Item = &Line<'m>> {
        self.hunks.iter().flatten()
    }

    /// For a function in both modules: what has changed in its signature, accesses, tensor-core
    /// instructions, barriers, memory, loops and live registers. This analyses both versions.
    pub fn causes(&self) -> Vec<Cause> {
        let between = |functions| causes::between(functions, self.same_flow);
        self.functions.as_ref().map_or(Vec::new(), between)
    }

    /// Stands for a whole module that only one side has.
    pub fn of_module(side: Side) -> Self {
        Self::new(Subject::Module, "", side)
    }

    fn new(subject: Subject, name: &'m str, side: Side) -> Self {
        Self {
            subject,
            name,
            old_name: None,
            side,
            instructions: (0, 0),
            mnemonics: BTreeMap::new(),
            hunks: Vec::new(),
            functions: None,
            same_flow: false,
        }
    }
}
