//! Every mistake of a module, before they are grouped and their fixes are tried.

use crate::context::Context;
use crate::finding::{Code, Finding, Severity};
use crate::options::Options;
use crate::repair::{Damage, Effort};
use crate::{dwarf, walk};
use ptx_tree_records::{Module, Span};

pub(crate) fn mistakes(module: &Module<'_>, options: &Options, effort: Effort) -> Vec<Finding> {
    let is_intact = module.errors().is_empty();
    let judge = |module: &Module<'_>| {
        let mut context = Context::new(module, options);
        walk::walk(&mut context);
        // Data that is wrong, or that a repair has dropped, shifts all the rest.
        if context.is_for_debugging
            && is_intact
            && context
                .findings
                .iter()
                .all(|it| it.severity == Severity::Warning)
        {
            dwarf::check(&mut context);
        }
        context.findings
    };
    let mut findings = Vec::from_iter(options.byte_order_mark.map(byte_order_mark));
    let nul = first_nul(module.text());
    let is_readable = nul.as_ref().is_none_or(|nul| nul.fix.is_some());
    findings.extend(nul);
    match module.errors() {
        [] => findings.extend(judge(module)),
        _ if is_readable => findings.extend(Damage::of(module, effort).explain(judge)),
        _ => {}
    }
    findings.sort_by_key(|finding| finding.span.start);
    findings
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
