//! Function headers: how prototypes, definitions and aliases agree.

use crate::context::{Context, Place, keyword};
use crate::declaration::{Fault, ensure};
use crate::finding::Code;
use crate::parameter::{Owner, form};
use crate::warning;
use crate::wording::{counted, quoted};
use crate::{directive, parameter, storage, tuning, undeclared};
use foldhash::HashMap;
use ptx_isa_table::directive::{Feature, Keyword};
use ptx_tree_records::{
    Declaration, Directive, DirectiveKind, Function, FunctionKind, Linkage, Name, Signature, Span,
};
use ptx_tree_syntax::{Field, Kind};

/// What the driver provides, `.extern` or not.
const SYSTEM_CALLS: [&str; 6] = [
    "vprintf",
    "vfprintf",
    "malloc",
    "free",
    "__assertfail",
    "__profile",
];

pub(super) fn is_system_call(name: &str) -> bool {
    SYSTEM_CALLS.contains(&name) || name.starts_with("__cuda_syscall")
}

#[derive(Default)]
pub(super) struct Functions<'m> {
    by_name: HashMap<&'m str, Known<'m>>,
    /// Each alias's target, where the `.alias` names it.
    aliased: Vec<Name<'m>>,
}

struct Known<'m> {
    first: Function<'m>,
    /// The name in its definition or `.alias`.
    defined: Option<Span>,
    is_alias: bool,
}

fn name(function: Function<'_>) -> Span {
    Declaration::Function(function).name().span()
}

impl<'m> Functions<'m> {
    pub fn check(&mut self, function: Function<'m>, context: &mut Context<'m>) {
        let (kind, has_body) = (function.kind(), function.body().is_some());
        if let Err(fault) = header(function, context) {
            fault.report(context);
        }
        let owner = if has_body {
            Owner::Definition
        } else {
            Owner::Declaration
        };
        parameter::check(function.signature(), kind, owner, context);
        if has_body && kind == FunctionKind::Entry {
            warning::kernel(function, context);
        }
        if has_body && kind == FunctionKind::Func {
            parameter::refuse_narrow(function.signature(), None, context);
        }
        tuning::check(
            function.signature(),
            kind,
            has_body || is_parted_from_body(function),
            context,
        );
        for pragma in function.syntax().children_of(Kind::PragmaDirective) {
            directive::pragma(pragma, Place::Body(kind), context);
        }

        let fresh = Known {
            first: function,
            defined: None,
            is_alias: false,
        };
        let known = self.by_name.entry(function.name()).or_insert(fresh);
        if let Some(defined) = known.defined {
            let message = format!("{} is already defined", quoted(function.name()));
            context
                .report(Code::DuplicateName, name(function), message)
                .related(defined, "defined here");
        } else if known.first != function
            && let Some((span, what)) = disagreement(known.first, function)
        {
            let message = format!("{} was declared with {what}", quoted(function.name()));
            context
                .report(Code::DeclarationMismatch, span, message)
                .related(name(known.first), "first declared here");
        }
        known.defined = known.defined.or(has_body.then(|| name(function)));
    }

    pub fn alias(&mut self, directive: Directive<'m>, context: &mut Context<'m>) {
        let DirectiveKind::Alias(alias, target) = directive.kind() else {
            return;
        };
        context.require(keyword(directive.syntax()), Keyword::Alias);
        let mut func = |name: Name<'m>| match name.resolve() {
            Some(Declaration::Function(it)) if it.kind() == FunctionKind::Func => Some(it),
            Some(other) => {
                context
                    .report(
                        Code::InvalidDirective,
                        name.span(),
                        "only a `.func` can be, or have, an alias",
                    )
                    .related(other.name().span(), "declared here");
                None
            }
            None => {
                undeclared::report(name.span(), "name", directive.scope(), context);
                None
            }
        };
        let pair = func(alias).and_then(|own| Some((own, func(target)?)));
        let Some(known) = self.by_name.get_mut(alias.as_str()) else {
            return;
        };
        let earlier = known.defined.replace(alias.span());
        known.is_alias = earlier.is_none();
        let Some((own, other)) = pair else { return };
        let (span, message) = if own == other {
            (
                target.span(),
                "a function cannot be its own alias".to_owned(),
            )
        } else if earlier.is_some() {
            (
                alias.span(),
                format!("{} is already defined", quoted(alias.as_str())),
            )
        } else if matches!(other.linkage(), Some(Linkage::Extern | Linkage::Weak)) {
            (
                target.span(),
                "an `.extern` or `.weak` function cannot have an alias".to_owned(),
            )
        } else if let Some((_, what)) = difference(other.signature(), own.signature()) {
            (
                alias.span(),
                format!("{} was declared with {what}", quoted(target.as_str())),
            )
        } else {
            return self.aliased.push(target);
        };
        context.report(Code::InvalidDirective, span, message);
    }

    pub fn finish(self, context: &mut Context<'m>) {
        for known in self.by_name.values() {
            let function = known.first;
            if known.defined.is_none()
                && function.linkage() != Some(Linkage::Extern)
                && !is_system_call(function.name())
            {
                let message = format!("{} is declared but never defined", quoted(function.name()));
                context
                    .report(Code::UndefinedFunction, name(function), message)
                    .help("give it a body, or declare it `.extern`");
            }
        }
        for target in self.aliased {
            if self
                .by_name
                .get(target.as_str())
                .is_some_and(|known| known.is_alias)
            {
                context.report(
                    Code::InvalidDirective,
                    target.span(),
                    "an alias cannot have an alias",
                );
            }
        }
    }
}

/// Whether a block follows its `;`, which is reported by itself.
fn is_parted_from_body(function: Function<'_>) -> bool {
    let module = function.item().module;
    let mut kinds = module
        .items(function.item().index + 1..module.item_count())
        .map(|item| item.kind());
    kinds.find(|kind| !kind.is_trivia()) == Some(Kind::OpenBrace)
}

fn header(function: Function<'_>, context: &mut Context<'_>) -> Result<(), Fault> {
    let node = function.syntax();
    let linkage = keyword(node);
    match function.linkage() {
        Some(Linkage::Common) => ensure(false, linkage, "a function cannot be `.common`")?,
        Some(Linkage::Weak) => context.require(linkage, Keyword::Weak),
        Some(Linkage::Extern) => {
            ensure(
                function.body().is_none(),
                linkage,
                "an `.extern` function cannot have a body",
            )?;
        }
        _ => {}
    }
    if function.kind() == FunctionKind::Entry {
        if let Some(list) = node.child(Field::Parameters) {
            context.require_for(
                "a kernel's parameter list",
                keyword(list),
                Feature::KernelParameterList,
            );
        }
        parameter::kernel_bytes(function, context);
    }
    storage::attributes(node, None, context)
}

/// Where a later declaration departs from the first, and what the first had.
fn disagreement(first: Function<'_>, again: Function<'_>) -> Option<(Span, String)> {
    let word =
        |function: Function<'_>, field| function.syntax().child(field).map(|it| quoted(it.text()));
    // A definition without linkage takes over that of an exported prototype.
    let inherits = again.linkage().is_none() && first.linkage() != Some(Linkage::Extern);
    if first.kind() != again.kind() {
        Some((name(again), word(first, Field::Kind)?))
    } else if first.linkage() != again.linkage() && !inherits {
        Some((
            name(again),
            word(first, Field::Linkage).unwrap_or("no linkage".to_owned()),
        ))
    } else {
        let (span, what) = difference(first.signature(), again.signature())?;
        Some((span.unwrap_or(name(again)), what))
    }
}

fn difference(first: Signature<'_>, again: Signature<'_>) -> Option<(Option<Span>, String)> {
    let lists = [
        (
            "result",
            Vec::from_iter(first.results()),
            Vec::from_iter(again.results()),
        ),
        (
            "parameter",
            first.parameters().collect(),
            again.parameters().collect(),
        ),
    ];
    for (noun, first, again) in lists {
        if first.len() != again.len() {
            return Some((None, counted(first.len(), noun)));
        }
        if let Some((a, b)) = first
            .iter()
            .zip(&again)
            .find(|(a, b)| form(a.variable) != form(b.variable))
        {
            return Some((Some(b.span()), format!("the {noun} {}", quoted(a.text()))));
        }
    }
    [".noreturn", ".abi_preserve", ".abi_preserve_control"]
        .into_iter()
        .find_map(|name| {
            let values =
                |it: Signature<'_>| it.directive(name).map(|it| Vec::from_iter(it.values()));
            let had = first
                .directive(name)
                .map_or(format!("no `{name}`"), |it| quoted(it.text()));
            (values(first) != values(again)).then_some((None, had))
        })
}
