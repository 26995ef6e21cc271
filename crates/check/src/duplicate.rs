//! Names that one scope declares twice.

use crate::context::Context;
use crate::declaration::name_of;
use crate::finding::{Code, Finding};
use crate::warning;
use crate::wording::quoted;
use foldhash::HashMap;
use ptx_isa_table::SpecialRegister;
use ptx_tree_records::{Declaration, Linkage, Span, Variable};

pub(super) fn check(context: &mut Context<'_>) {
    let module = context.module;
    let mut definitions = HashMap::default();
    for (first, again) in module.redeclarations() {
        let is_label = |it| matches!(it, Declaration::Label(_));
        match (first, again) {
            (Declaration::Function(_), Declaration::Function(_)) => {}
            // The labels of sections are a namespace of their own.
            _ if is_label(first) != is_label(again) && is_global(again, context) => {}
            (Declaration::Variable(a), Declaration::Variable(b))
                if a.is_extern() || b.is_extern() =>
            {
                match (!b.is_extern()).then(|| definitions.insert(a, b)).flatten() {
                    Some(earlier) => _ = report(name_of(earlier), name_of(b), context),
                    None => completion(a, b, context),
                }
            }
            (_, Declaration::Variable(variable))
                if !variable.is_parameter() && !is_global(again, context) =>
            {
                report(first.name().span(), again.name().span(), context)
                    .help("rename it, or give each a `{ }` scope of its own");
            }
            _ => _ = report(first.name().span(), again.name().span(), context),
        }
    }
    for declaration in module.declarations() {
        let name = declaration.name();
        if let Declaration::Variable(variable) = declaration {
            member_of_range(variable, context);
            warning::hidden_global(variable, context);
        }
        let is_special =
            name.as_str().starts_with('%') && SpecialRegister::from_name(name.as_str()).is_some();
        if is_special && is_global(declaration, context) {
            let message = format!("`{}` is a special register", name.as_str());
            context
                .report(Code::DuplicateName, name.span(), message)
                .help("only a function's own names may hide one");
        }
    }
}

fn is_global(declaration: Declaration<'_>, context: &Context<'_>) -> bool {
    matches!(declaration, Declaration::Function(_))
        || context
            .module
            .function_at(declaration.name().span().start)
            .is_none()
}

fn report<'c>(first: Span, again: Span, context: &'c mut Context<'_>) -> &'c mut Finding {
    let message = format!("{} is already declared", quoted(context.text(again)));
    context
        .report(Code::DuplicateName, again, message)
        .related(first, "first declared here")
}

/// `%r3` beside `%r<8>`.
fn member_of_range(variable: Variable<'_>, context: &mut Context<'_>) {
    let name = variable.name();
    if !name.ends_with(|c: char| c.is_ascii_digit()) || variable.count().is_some() {
        return;
    }
    let module = context.module;
    let scope = match variable.item().has_body() {
        true => module.scope_at(module.item(variable.item().index + 1).start()),
        false if variable.is_parameter() => return,
        false => variable.scope(),
    };
    let Some(Declaration::Variable(range)) = scope.with_later_declarations().resolve(name) else {
        return;
    };
    let own = Declaration::Variable(variable).name().span();
    let has_leading_zero = || matches!(name.as_bytes()[range.name().len()..], [b'0', _, ..]);
    if range.count().is_none() {
        return;
    }
    if range.span() < own {
        report(range.span(), own, context);
    } else if !has_leading_zero() {
        let message = format!("{} declares {} again", quoted(range.text()), quoted(name));
        context
            .report(Code::DuplicateName, range.span(), message)
            .related(own, "first declared here");
    }
}

/// Two declarations of one variable, of which at least one is `.extern`.
fn completion(first: Variable<'_>, again: Variable<'_>, context: &mut Context<'_>) {
    let lengths_agree = first.dimensions().count() == again.dimensions().count()
        && (first.dimensions().zip(again.dimensions()))
            .all(|(a, b)| a == b || a.unwrap_or(0) == 0 || b.unwrap_or(0) == 0);
    let name = quoted(again.name());
    let (message, help) =
        if (first.ty(), first.vector()) != (again.ty(), again.vector()) || !lengths_agree {
            (
                format!("{name} was declared with another type"),
                "make the two the same",
            )
        } else if first.linkage() == Some(Linkage::Extern) && again.linkage().is_none() {
            (
                format!("{name} was declared `.extern`, but this definition is private"),
                "mark it `.visible`",
            )
        } else {
            return;
        };
    context
        .report(Code::DeclarationMismatch, again.span(), message)
        .related(first.span(), "first declared here")
        .help(help);
}
