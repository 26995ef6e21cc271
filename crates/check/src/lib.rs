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

mod call;
mod context;
mod debug;
mod directive;
mod duplicate;
mod finding;
mod fragment;
mod function;
mod header;
mod initializer;
#[cfg(feature = "hosts")]
pub mod inline;
mod instruction;
mod literal;
mod mend;
mod operands;
mod parameter;
mod requires;
mod spelling;
mod symbols;
mod tuning;
mod undeclared;
mod variable;
mod walk;

pub use finding::{Code, Finding, FindingRecord, Fix, Frame, Frames, Note, Related, Severity};
pub use requires::{Cause, Requirements, requirements};

use context::Context;
use ptx_isa_table::{Target, Version};
use ptx_tree_records::{Module, Span};

/// What to judge a module by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// A target to assume in place of the module's `.target`.
    pub target: Option<Target>,
    /// A version to assume in place of the module's `.version`.
    pub version: Option<Version>,
    /// [`Source::byte_order_mark`](ptx_tree_records::Source::byte_order_mark), which the text no longer has.
    pub byte_order_mark: Option<&'static str>,
}

/// Every mistake in `module`, in source order.
///
/// Text with syntax errors is mended first, so that one slip gives one finding.
/// Text without a header is judged as a fragment if `options` has a target.
pub fn check(module: &Module<'_>, options: &Options) -> Vec<Finding> {
    if options.target.is_some() && fragment::is_fragment(module) {
        return fragment::check(module, options);
    }
    let judge = |module: &Module<'_>| {
        let mut context = Context::new(module, options);
        walk::walk(&mut context);
        context.findings
    };
    let mut findings = Vec::from_iter(options.byte_order_mark.map(byte_order_mark));
    let nul = first_nul(module.text());
    let is_readable = nul.as_ref().is_none_or(|nul| nul.fix.is_some());
    findings.extend(nul);
    match module.errors() {
        [] => findings.extend(judge(module)),
        _ if is_readable => findings.extend(mend::mend(module).findings_with(judge)),
        _ => {}
    }
    findings.sort_by_key(|finding| finding.span.start);
    findings.iter_mut().for_each(|it| it.locate(module));
    findings
}

/// [`Module::errors`] in PTX's words: one finding for each slip, at the place of its fix.
pub fn syntax_errors(module: &Module<'_>) -> Vec<Finding> {
    match module.errors() {
        [] => Vec::new(),
        _ => mend::mend(module).findings_with(|_| Vec::new()),
    }
}

fn byte_order_mark(encoding: &str) -> Finding {
    let message = format!("the file starts with a {encoding} byte order mark");
    let mut finding = Finding::new(Code::Encoding, Span::at(0), message);
    finding.help("save it as UTF-8 without a byte order mark");
    finding
}

/// It has a fix if it only ends the text, as in a module that was dumped from memory.
fn first_nul(text: &str) -> Option<Finding> {
    let start = memchr::memchr(0, text.as_bytes())?;
    let mut finding = Finding::new(Code::Encoding, (start..start + 1).into(), "NUL byte");
    if text[start..]
        .bytes()
        .all(|byte| byte == 0 || byte.is_ascii_whitespace())
    {
        finding.help("leave out the string's terminator when writing the file");
        finding.fix((start..text.len()).into(), "");
    } else {
        finding.help("PTX is ASCII text; this may be UTF-16 or binary data");
    }
    Some(finding)
}
