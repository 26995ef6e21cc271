//! Pragmas, and the lists and prototypes of indirect branches and calls.

use crate::context::{Context, Place, keyword};
use crate::finding::Code;
use crate::warning;
use crate::wording::quoted;
use crate::{parameter, tuning, undeclared};
use ptx_isa_table::directive::{self, Keyword};
use ptx_tree_records::{Declaration, Directive, DirectiveKind, FunctionKind, Name};
use ptx_tree_syntax::{Field, Kind, Node};

pub(super) fn pragma(node: Node<'_>, place: Place, context: &mut Context<'_>) {
    context.require(keyword(node), Keyword::Pragma);
    for string in node.children_of(Kind::String) {
        let mut words = string.text().trim_matches('"').split_ascii_whitespace();
        let word = words.next().unwrap_or_default();
        let pragma = Keyword::from_name(word);
        let is_local = pragma.is_some_and(|it| it.stands_in(directive::Place::FunctionPragma));
        let Some(pragma) = pragma.filter(|it| is_local || it.stands_in(directive::Place::Pragma))
        else {
            warning::unknown_pragma(string, word, context);
            continue;
        };
        let (name, takes_value) = (pragma.name(), !pragma.values().contains(&0));
        if is_local && place == Place::Module {
            let message = format!("the pragma `{name}` cannot stand outside a function");
            context.report(Code::MisplacedStatement, string.span(), message);
        } else if takes_value && words.next().is_none() {
            context.report(
                Code::InvalidDirective,
                string.span(),
                format!("the pragma `{name}` takes a value"),
            );
        } else {
            context.require(string.span(), pragma);
        }
    }
}

pub(super) fn list<'m>(directive: Directive<'m>, context: &mut Context<'m>) {
    let node = directive.syntax();
    let word = node
        .tokens()
        .find(|token| token.text().starts_with('.'))
        .unwrap_or(node)
        .span();
    match directive.kind() {
        DirectiveKind::BranchTargets(_, labels) => {
            context.require(word, Keyword::Branchtargets);
            for (label, count) in labels {
                match count {
                    Some(count) => label_range(directive, label, count, context),
                    None => target(directive, label, "label", context),
                }
            }
        }
        DirectiveKind::CallTargets(_, functions) => {
            context.require(word, Keyword::Calltargets);
            functions
                .into_iter()
                .for_each(|name| target(directive, name, "function", context));
        }
        DirectiveKind::CallPrototype(_, signature) => {
            context.require(word, Keyword::Callprototype);
            if let Some(name) = node
                .children_of(Kind::Identifier)
                .find(|it| it.field() != Field::Name)
            {
                context
                    .report(
                        Code::InvalidDirective,
                        name.span(),
                        "a prototype has `_` for the function's name",
                    )
                    .fix(name.span(), "_");
            }
            parameter::check(
                signature,
                FunctionKind::Func,
                parameter::Owner::CallPrototype,
                context,
            );
            tuning::check(signature, FunctionKind::Func, false, context);
        }
        _ => {}
    }
}

fn target<'m>(list: Directive<'m>, name: Name<'m>, noun: &str, context: &mut Context<'m>) {
    match (name.resolve(), noun) {
        (Some(Declaration::Label(_) | Declaration::Directive(_)), "label")
        | (Some(Declaration::Function(_)), "function") => {}
        (Some(other), _) => {
            context
                .report(
                    Code::InvalidDirective,
                    name.span(),
                    format!("{} is not a {noun}", quoted(name.as_str())),
                )
                .related(other.name().span(), "declared here");
        }
        (None, _) => undeclared::report(name.span(), noun, list.scope(), context),
    }
}

fn label_range(list: Directive<'_>, stem: Name<'_>, count: u64, context: &mut Context<'_>) {
    let mut labels = (0..count).map(|index| format!("{}{index}", stem.as_str()));
    let is_label =
        |name: &String| matches!(list.scope().resolve(name), Some(Declaration::Label(_)));
    if let Some(missing) = labels.find(|name| !is_label(name)) {
        context.report(
            Code::UndeclaredName,
            stem.span(),
            format!("there is no label {}", quoted(&missing)),
        );
    }
}
