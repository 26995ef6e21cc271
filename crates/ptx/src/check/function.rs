//! Function headers: their parameters, and how prototypes, definitions and aliases agree.

use super::context::{ANY_TARGET, Since, keyword};
use super::finding::{counted, quoted};
use super::variable::{self, Fault, ensure, is_opaque, is_unsized, name_of, word};
use super::walk::Place;
use super::{Code, Context, directive, tuning, undeclared};
use crate::isa::{StateSpace, Type};
use crate::syntax::{Field, Kind, Node};
use crate::{
    Declaration, Directive, DirectiveKind, Function, FunctionKind, Linkage, Name, Parameter,
    Signature, Span, Variable,
};
use foldhash::HashMap;

/// The bytes of parameters that a kernel may have before PTX 8.1 and sm_70, and since.
const PARAMETER_BYTES: (u64, u64) = (4352, 32764);
/// What the driver provides, `.extern` or not.
const SYSTEM_CALLS: [&str; 6] = [
    "vprintf",
    "vfprintf",
    "malloc",
    "free",
    "__assertfail",
    "__profile",
];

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
        parameters(function.signature(), kind, true, context);
        if has_body && kind == FunctionKind::Func {
            narrow_parameters(function.signature(), None, context);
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
        context.require(keyword(directive.syntax()), Since(6, 3, 30));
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
            let is_provided = SYSTEM_CALLS.contains(&function.name())
                || function.name().starts_with("__cuda_syscall");
            if known.defined.is_none()
                && function.linkage() != Some(Linkage::Extern)
                && !is_provided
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
    let module = function.0.module;
    let mut kinds = module
        .items(function.0.index + 1..module.tree.len())
        .map(|item| item.kind());
    kinds.find(|kind| !kind.is_trivia()) == Some(Kind::OpenBrace)
}

fn header(function: Function<'_>, context: &mut Context<'_>) -> Result<(), Fault> {
    let node = function.syntax();
    let linkage = keyword(node);
    match function.linkage() {
        Some(Linkage::Common) => ensure(false, linkage, "a function cannot be `.common`")?,
        Some(Linkage::Weak) => context.require(linkage, Since(3, 1, ANY_TARGET)),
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
                Since(1, 4, ANY_TARGET),
            );
        }
        parameter_space(function, context);
    }
    variable::attributes(node, None, context)
}

fn parameter_space(kernel: Function<'_>, context: &mut Context<'_>) {
    let (small, large) = PARAMETER_BYTES;
    let Some(first) = kernel
        .parameters()
        .find(|parameter| parameter.end() > small)
    else {
        return;
    };
    match kernel.parameters().last().map(Parameter::end) {
        Some(bytes) if bytes > large => {
            let message = format!("the parameters take {bytes} bytes; the limit is {large}");
            context.report(Code::Limit, name(kernel), message);
        }
        _ => {
            let subject = format!("a parameter list of more than {small} bytes");
            context.require_for(&subject, name_of(first.variable), Since(8, 1, 70));
        }
    }
}

/// The results and parameters of a function or, without `are_named`, of a `.callprototype`.
pub(super) fn parameters(
    signature: Signature<'_>,
    kind: FunctionKind,
    are_named: bool,
    context: &mut Context<'_>,
) {
    let (results, inputs) = (signature.results().count(), signature.parameters().count());
    let mut has_sink = false;
    for (index, parameter) in signature
        .results()
        .chain(signature.parameters())
        .enumerate()
    {
        let variable = parameter.variable;
        let verdict = variable::storage(variable, context).and_then(|()| {
            qualifiers(variable, kind, context)?;
            if variable.name() == "_" && are_named {
                let is_first = !std::mem::replace(&mut has_sink, true);
                ensure(
                    kind == FunctionKind::Entry && is_first,
                    name_of(variable),
                    "this parameter needs a name",
                )?;
            }
            if kind == FunctionKind::Entry {
                return kernel_parameter(variable);
            }
            let is_in_memory = variable.space() == Some(StateSpace::Param);
            let message = "a function with several results returns them in `.reg`";
            ensure(
                index >= results || results == 1 || !is_in_memory,
                word(variable, Field::Space),
                message,
            )?;
            func_parameter(
                variable,
                inputs > 0 && index + 1 == results + inputs,
                context,
            )
        });
        verdict.unwrap_or_else(|fault| fault.report(context));
    }
}

/// What follows a parameter's type.
fn qualifiers(
    variable: Variable<'_>,
    kind: FunctionKind,
    context: &mut Context<'_>,
) -> Result<(), Fault> {
    let node = variable.syntax();
    if let Some(second) = node.children_in(Field::Dimension).nth(1) {
        return ensure(
            false,
            second.span(),
            "a parameter has at most one array size",
        );
    }
    let after_type = node.children().skip_while(|it| it.field() != Field::Type);
    let mut qualifiers =
        after_type.filter(|it| matches!(it.kind(), Kind::Alignment | Kind::PointerAttribute));
    let first = qualifiers.next();
    if let Some(second) = qualifiers.next() {
        let help = Some("write `.ptr .global .align 8`, in that order".to_owned());
        return Err(Fault(
            second.span(),
            "one `.ptr` or one `.align` may follow the type".to_owned(),
            help,
        ));
    }
    let Some(pointer) = first.filter(|it| it.kind() == Kind::PointerAttribute) else {
        return Ok(());
    };
    ensure(
        kind == FunctionKind::Entry,
        keyword(pointer),
        "`.ptr` is for a kernel's parameters",
    )?;
    context.require(keyword(pointer), Since(2, 2, ANY_TARGET));
    let known = [
        ".const",
        ".global",
        ".local",
        ".shared",
        ".texref",
        ".samplerref",
        ".surfref",
    ];
    pointer.child(Field::Space).map_or(Ok(()), |space| {
        ensure(
            known.contains(&space.text()),
            space.span(),
            "`.ptr` points to `.const`, `.global`, `.local` or `.shared`",
        )
    })
}

fn dimension(variable: Variable<'_>) -> Span {
    variable
        .syntax()
        .child(Field::Dimension)
        .map_or(variable.span(), Node::span)
}

fn kernel_parameter(variable: Variable<'_>) -> Result<(), Fault> {
    let is_param = variable.space() == Some(StateSpace::Param);
    ensure(
        is_param,
        word(variable, Field::Space),
        "a kernel's parameters must be `.param`",
    )?;
    ensure(
        !is_unsized(variable),
        dimension(variable),
        "a kernel's array parameter needs a size",
    )
}

fn func_parameter(
    variable: Variable<'_>,
    is_last: bool,
    context: &mut Context<'_>,
) -> Result<(), Fault> {
    let space = word(variable, Field::Space);
    ensure(
        !is_opaque(variable),
        word(variable, Field::Type),
        "only a kernel takes a texture, sampler or surface",
    )?;
    if variable.space() == Some(StateSpace::Reg) {
        return ensure(
            variable.dimensions().next().is_none(),
            dimension(variable),
            "a register cannot be an array",
        );
    }
    ensure(
        variable.space() == Some(StateSpace::Param),
        space,
        "a parameter must be `.reg` or `.param`",
    )?;
    context.require_for("a function's `.param` parameter", space, Since(2, 0, 20));
    if is_unsized(variable) {
        ensure(
            is_last,
            dimension(variable),
            "only the last parameter may be an array without a size",
        )?;
        context.require_for(
            "an array parameter without a size",
            dimension(variable),
            Since(6, 0, 30),
        );
    }
    variable::parameter_alignment(variable)
}

/// The calling convention has no predicates and no small integers. It comes into play where a
/// function is defined, or at `call`.
pub(super) fn narrow_parameters(
    signature: Signature<'_>,
    call: Option<Span>,
    context: &mut Context<'_>,
) {
    let is_narrow = |it: &Parameter<'_>| {
        matches!(
            it.ty(),
            Some(Type::Pred | Type::U8 | Type::S8 | Type::U16 | Type::S16)
        ) && (it.ty() != Some(Type::Pred) || it.space() == Some(StateSpace::Reg))
            && it.vector().is_none()
            && it.dimensions().next().is_none()
    };
    if let Some(narrow) = signature
        .results()
        .chain(signature.parameters())
        .find(is_narrow)
        && context.has_calling_convention()
    {
        let ty = word(narrow.variable, Field::Type);
        let message = format!("a function cannot take or return a `{}`", context.text(ty));
        let finding = context.report(Code::InvalidDeclaration, call.unwrap_or(ty), message);
        finding.help("pass it in 32 bits");
        if call.is_some() {
            finding.related(ty, "declared here");
        }
    }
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

/// All that matters of a parameter to a caller.
pub(super) fn form(it: Variable<'_>) -> impl Eq + std::hash::Hash + use<> {
    (
        it.space(),
        it.ty(),
        it.vector(),
        it.size(),
        it.dimensions().count(),
        it.align(),
    )
}
