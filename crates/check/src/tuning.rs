//! The directives between a function's parameters and its body.

use super::context::{ANY_TARGET, Since, keyword};
use super::finding::{counted, one_of, quoted};
use super::{Code, Context};
use ptx_isa_table::nearest_spelling;
use ptx_tree_records::{Constant, FunctionDirective, FunctionKind, Signature};
use ptx_tree_syntax::{Field, Kind, Node};
use std::ops::RangeInclusive;

struct Rule {
    name: &'static str,
    on_kernel: bool,
    /// Its place among the directives of a `.func`, if it may be one.
    on_func: Option<u8>,
    values: RangeInclusive<usize>,
    may_be_zero: bool,
    since: Since,
}

const fn kernel(name: &'static str, most: usize, may_be_zero: bool, since: Since) -> Rule {
    let values = (most > 0) as usize..=most;
    Rule {
        name,
        on_kernel: true,
        on_func: None,
        values,
        may_be_zero,
        since,
    }
}

const fn func(name: &'static str, order: u8, most: usize, since: Since) -> Rule {
    Rule {
        on_kernel: false,
        on_func: Some(order),
        ..kernel(name, most, true, since)
    }
}

/// The directives of a `.func` up to this place may also stand on a prototype.
const LAST_OF_PROTOTYPE: u8 = 1;

#[rustfmt::skip]
const RULES: [Rule; 15] = [
    kernel(".maxnreg", 1, false, Since(1, 3, ANY_TARGET)),
    kernel(".maxntid", 3, false, Since(1, 3, ANY_TARGET)),
    kernel(".reqntid", 3, false, Since(2, 1, ANY_TARGET)),
    kernel(".minnctapersm", 1, false, Since(2, 0, ANY_TARGET)),
    kernel(".maxnctapersm", 1, false, Since(1, 3, ANY_TARGET)),
    kernel(".reqnctapercluster", 3, true, Since(7, 8, 90)),
    kernel(".explicitcluster", 0, true, Since(7, 8, 90)),
    kernel(".maxclusterrank", 1, true, Since(7, 8, 90)),
    kernel(".blocksareclusters", 0, true, Since(9, 0, 90)),
    kernel(".minperctamemory", 1, true, Since(9, 4, 80)),
    func(".noreturn", 0, 0, Since(6, 4, 30)),
    func(".abi_preserve", 1, 1, Since(9, 0, 80)),
    func(".abi_preserve_control", 1, 1, Since(9, 0, 80)),
    Rule { on_func: Some(2), ..kernel(".local_maxnreg", 1, false, Since(8, 8, ANY_TARGET)) },
    Rule { on_func: Some(3), ..kernel(".language", usize::MAX, true, Since(9, 2, ANY_TARGET)) },
];

const CONFLICTS: [(&str, &str); 2] = [
    (".maxntid", ".reqntid"),
    (".reqnctapercluster", ".maxclusterrank"),
];
const LANGUAGES: [&str; 9] = [
    "unknown",
    "ptx",
    "nvvm",
    "cuda c++",
    "cuda c++ tile",
    "tile ir",
    "python-cutile",
    "fortran",
    "optix",
];
const LAST_LANGUAGE_NUMBER: u64 = 10;

pub(super) fn is_directive(word: &str) -> bool {
    RULES.iter().any(|rule| rule.name == word)
}

pub(super) fn check(
    signature: Signature<'_>,
    kind: FunctionKind,
    has_body: bool,
    context: &mut Context<'_>,
) {
    let mut seen: Vec<(&Rule, FunctionDirective<'_>)> = Vec::new();
    for directive in signature.directives() {
        let (name, word) = (directive.name(), keyword(directive.syntax()));
        let Some(rule) = RULES.iter().find(|rule| rule.name == name) else {
            let nearest = nearest_spelling(name, RULES.iter().map(|rule| rule.name));
            let message = format!("unknown directive {}", quoted(name));
            context
                .report_unknown(Code::InvalidDirective, word, message)
                .suggest(nearest);
            continue;
        };
        let misplaced = match (kind, rule.on_func) {
            (FunctionKind::Entry, _) if !rule.on_kernel => Some("is for a `.func`, not a kernel"),
            (FunctionKind::Func, None) => Some("is for a kernel, not a `.func`"),
            (_, order) if !has_body && order.is_none_or(|order| order > LAST_OF_PROTOTYPE) => {
                Some("is for a definition, and this has no body")
            }
            _ if name == ".noreturn" && signature.results().next().is_some() => {
                Some("is for a function without a result")
            }
            _ => None,
        };
        let clash = seen
            .iter()
            .find_map(|(other, earlier)| Some((clash(other, rule, kind)?, *earlier)));
        if let Some(reason) = misplaced {
            context.report(Code::InvalidDirective, word, format!("`{name}` {reason}"));
        } else if let Some((message, earlier)) = clash {
            context
                .report(Code::InvalidDirective, word, message)
                .related(earlier.span(), "the other is here");
        } else if name != ".maxnctapersm"
            || !context.refuse_since(word, 2, 1, "use `.minnctapersm`")
        {
            context.require(word, rule.since);
            values(directive, rule, context);
        }
        if seen.iter().all(|(other, _)| other.name != name) {
            seen.push((rule, directive));
        }
    }
    let find = |name| seen.iter().find(|(rule, _)| rule.name == name);
    if let Some((_, directive)) =
        find(".blocksareclusters").filter(|_| kind == FunctionKind::Entry && has_body)
        && find(".reqntid").and(find(".reqnctapercluster")).is_none()
    {
        let message = "`.blocksareclusters` needs `.reqntid` and `.reqnctapercluster`";
        context.report(Code::InvalidDirective, directive.span(), message);
    }
}

fn clash(earlier: &Rule, later: &Rule, kind: FunctionKind) -> Option<String> {
    let (a, b) = (earlier.name, later.name);
    match kind {
        FunctionKind::Entry => (CONFLICTS.contains(&(a, b)) || CONFLICTS.contains(&(b, a)))
            .then(|| format!("`{b}` and `{a}` exclude each other")),
        FunctionKind::Func if a == b => Some(format!("`{b}` is given twice")),
        FunctionKind::Func => {
            (earlier.on_func > later.on_func).then(|| format!("`{b}` must precede `{a}`"))
        }
    }
}

fn values(directive: FunctionDirective<'_>, rule: &Rule, context: &mut Context<'_>) {
    let (name, span) = (rule.name, directive.span());
    let given = directive.syntax().children_in(Field::Value);
    let is_language = name == ".language";
    let fault = if !rule.values.contains(&given.clone().count()) {
        match *rule.values.end() {
            _ if is_language => "takes at least one name".to_owned(),
            0 => "takes no value".to_owned(),
            1 => "takes one number".to_owned(),
            most => format!("takes 1 to {}", counted(most, "number")),
        }
    } else if is_language {
        return given.for_each(|value| language(value, context));
    } else if directive.strings().next().is_some() {
        "takes numbers, not strings".to_owned()
    } else if !rule.may_be_zero && directive.values().any(|value| value == 0) {
        "must be above zero".to_owned()
    } else if directive.values().any(|value| value > u32::MAX.into()) {
        "must fit in 32 bits".to_owned()
    } else {
        return;
    };
    context.report(Code::InvalidDirective, span, format!("`{name}` {fault}"));
}

fn language(value: Node<'_>, context: &mut Context<'_>) {
    let is_known = match value.kind() {
        Kind::String => LANGUAGES
            .iter()
            .any(|name| value.text().trim_matches('"').eq_ignore_ascii_case(name)),
        _ => Constant::evaluate(value).is_ok_and(|it| it.as_u64() <= Some(LAST_LANGUAGE_NUMBER)),
    };
    if !is_known {
        context
            .report_unknown(
                Code::InvalidDirective,
                value.span(),
                format!("unknown language {}", quoted(value.text())),
            )
            .help(format!("use {}", one_of(LANGUAGES)));
    }
}
