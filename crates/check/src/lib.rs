//! Finds what ptxas would refuse, and says where and why.
//!
//! ```
//! # mod ptx_tree { pub use {ptx_tree_check as check, ptx_tree_records::*}; }
//! use ptx_tree::{Module, check};
//!
//! let text = ".version 8.0\n.target sm_80\n.entry k() { .reg .b32 %r<2>; mov.b32 %r2, 0; }";
//! let findings = check::check(&Module::parse(text), &check::Options::default());
//! assert_eq!(findings[0].code.name(), "undeclared-name");
//! assert_eq!(&text[findings[0].span.range()], "%r2");
//! ```

mod advice;
mod call;
mod causes;
mod context;
mod debug;
mod declaration;
mod directive;
mod doubts;
mod duplicate;
mod dwarf;
mod edited;
mod externs;
mod finding;
mod fixes;
mod fragment;
mod function;
mod header;
mod initializer;
#[cfg(feature = "hosts")]
pub mod inline;
mod instruction;
mod judge;
mod literal;
mod operands;
mod options;
mod parameter;
mod passed;
mod punctuation;
mod release;
mod repair;
mod requires;
mod shared_memory;
mod spelling;
mod storage;
mod symbols;
mod tuning;
mod undeclared;
mod variable;
mod walk;
mod warning;
mod wording;

pub use finding::{Code, Finding, FindingRecord, Fix, Frame, Frames, Note, Related, Severity};
pub use options::Options;
pub use release::{ParseReleaseError, Release};
pub use requires::{Cause, Requirements};

use ptx_tree_records::Module;
use repair::{Damage, Effort};

/// Every mistake in `module`, in source order.
///
/// A damaged statement is repaired before the rest is judged, and the errors that one mistake
/// leads to are one finding with [`Finding::copies`]. A fix is offered only after the fixed text
/// has been checked. Text without a header is judged as a fragment if `options` has a target.
pub fn check(module: &Module<'_>, options: &Options) -> Vec<Finding> {
    let mistakes = match options.target.is_some() && fragment::is_fragment(module) {
        true => fragment::mistakes,
        false => judge::mistakes,
    };
    let mut findings = mistakes(module, options, Effort::Alternatives);
    causes::gather(module, options, &mut findings);
    fixes::keep_working(module.text(), &mut findings, |fixed| {
        mistakes(fixed, options, Effort::FirstRepair)
    });
    findings.iter_mut().for_each(|it| it.locate(module));
    findings
}

/// What `module` needs, or the errors that leave that in doubt.
pub fn requirements(module: &Module<'_>) -> Result<Requirements, Vec<Finding>> {
    if !module.errors().is_empty() {
        return Err(syntax_errors(module));
    }
    let gather = match fragment::is_fragment(module) {
        true => fragment::requirements,
        false => requires::gather,
    };
    let (needs, mut errors) = gather(module);
    if errors.is_empty() {
        return Ok(needs);
    }
    causes::gather(module, &Options::default(), &mut errors);
    fixes::keep_working(module.text(), &mut errors, |fixed| match fixed.errors() {
        [] => gather(fixed).1,
        _ => syntax_errors(fixed),
    });
    errors.iter_mut().for_each(|it| it.locate(module));
    Err(errors)
}

/// [`Module::errors`] in PTX's words: one finding for each mistake, with a fix that makes its
/// statement parse.
pub fn syntax_errors(module: &Module<'_>) -> Vec<Finding> {
    match module.errors() {
        [] => Vec::new(),
        _ => Damage::of(module, Effort::FirstRepair).explain(|_| Vec::new()),
    }
}

/// The first of [`syntax_errors`] and the number of the others, which saves the work of putting
/// those into words.
pub fn first_syntax_error(module: &Module<'_>) -> Option<(Finding, usize)> {
    module.errors().first()?;
    Damage::of(module, Effort::FirstRepair).first()
}
