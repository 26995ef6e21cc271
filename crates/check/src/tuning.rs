//! The directives between a function's parameters and its body.

use crate::context::{Context, keyword};
use crate::finding::Code;
use crate::wording::{counted, one_of, quoted};
use ptx_isa_table::directive::{Keyword, Place};
use ptx_isa_table::nearest_spelling;
use ptx_tree_records::{Constant, FunctionDirective, FunctionKind, Signature};
use ptx_tree_syntax::{Field, Kind, Node};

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

pub(super) fn check(
    signature: Signature<'_>,
    kind: FunctionKind,
    has_body: bool,
    context: &mut Context<'_>,
) {
    let mut seen: Vec<(Keyword, FunctionDirective<'_>)> = Vec::new();
    for directive in signature.directives() {
        let (name, word) = (directive.name(), keyword(directive.syntax()));
        let Some(rule) = Keyword::from_name(name).filter(|it| it.is_function_directive()) else {
            let known = Keyword::ALL.iter().filter(|it| it.is_function_directive());
            let nearest = nearest_spelling(name, known.map(|it| it.name()));
            let message = format!("unknown directive {}", quoted(name));
            context
                .report_unknown(Code::InvalidDirective, word, message)
                .suggest(nearest);
            continue;
        };
        let misplaced = match kind {
            FunctionKind::Entry if !rule.stands_in(Place::Kernel) => {
                Some("is for a `.func`, not a kernel")
            }
            FunctionKind::Func if !rule.stands_in(Place::Func) => {
                Some("is for a kernel, not a `.func`")
            }
            _ if !has_body && !rule.stands_in(Place::Prototype) => {
                Some("is for a definition, and this has no body")
            }
            _ if rule == Keyword::Noreturn && signature.results().next().is_some() => {
                Some("is for a function without a result")
            }
            _ => None,
        };
        let clash = seen
            .iter()
            .find_map(|(other, earlier)| Some((clash(*other, rule, kind)?, *earlier)));
        if let Some(reason) = misplaced {
            context.report(Code::InvalidDirective, word, format!("`{name}` {reason}"));
        } else if let Some((message, earlier)) = clash {
            context
                .report(Code::InvalidDirective, word, message)
                .related(earlier.span(), "the other is here");
        } else if !context.refuse_if_removed(word, rule) {
            context.require(word, rule);
            values(directive, rule, context);
        }
        if seen.iter().all(|(other, _)| *other != rule) {
            seen.push((rule, directive));
        }
    }
    let find = |wanted| seen.iter().find(|(rule, _)| *rule == wanted);
    if let Some((_, directive)) =
        find(Keyword::Blocksareclusters).filter(|_| kind == FunctionKind::Entry && has_body)
        && find(Keyword::Reqntid)
            .and(find(Keyword::Reqnctapercluster))
            .is_none()
    {
        let message = "`.blocksareclusters` needs `.reqntid` and `.reqnctapercluster`";
        context.report(Code::InvalidDirective, directive.span(), message);
    }
}

fn clash(earlier: Keyword, later: Keyword, kind: FunctionKind) -> Option<String> {
    let (a, b) = (earlier.name(), later.name());
    match kind {
        FunctionKind::Entry => earlier
            .excludes(later)
            .then(|| format!("`{b}` and `{a}` exclude each other")),
        FunctionKind::Func if a == b => Some(format!("`{b}` is given twice")),
        FunctionKind::Func => later
            .precedes(earlier)
            .then(|| format!("`{b}` must precede `{a}`")),
    }
}

fn values(directive: FunctionDirective<'_>, rule: Keyword, context: &mut Context<'_>) {
    let (name, span) = (rule.name(), directive.span());
    let given = directive.syntax().children_in(Field::Value);
    let is_language = rule == Keyword::Language;
    let fault = if !rule.values().contains(&given.clone().count()) {
        match *rule.values().end() {
            _ if is_language => "takes at least one name".to_owned(),
            0 => "takes no value".to_owned(),
            1 => "takes one number".to_owned(),
            most => format!("takes 1 to {}", counted(most, "number")),
        }
    } else if is_language {
        return given.for_each(|value| language(value, context));
    } else if directive.strings().next().is_some() {
        "takes numbers, not strings".to_owned()
    } else if rule.needs_positive_values() && directive.values().any(|value| value == 0) {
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
