//! The parameters and results of kernels, functions and prototypes.

use crate::context::{Context, keyword};
use crate::declaration::{Fault, end_after, ensure, is_opaque, is_unsized, name_of, word};
use crate::finding::Code;
use crate::{storage, variable};
use ptx_isa_table::directive::{Feature, Keyword};
use ptx_isa_table::{StateSpace, Type};
use ptx_tree_records::{Declaration, Function, FunctionKind, Parameter, Signature, Span, Variable};
use ptx_tree_syntax::{Field, Kind, Node};

/// The bytes of parameters that a kernel may have before PTX 8.1 and sm_70, and since.
const PARAMETER_BYTES: (u64, u64) = (4352, 32764);
/// Before this target, a kernel's parameters must fit a bank of constant memory.
const FIRST_WITHOUT_BANK: u16 = 90;

pub(super) fn kernel_bytes(kernel: Function<'_>, context: &mut Context<'_>) {
    let (small, large) = PARAMETER_BYTES;
    let is_in_bank = context
        .environment
        .target
        .is_some_and(|it| it.number() < FIRST_WITHOUT_BANK);
    if let Some(far) = kernel
        .parameters()
        .find(|it| is_in_bank && it.align() >= variable::CONSTANT_BANK_BYTES)
    {
        let message =
            "this alignment puts the parameter past the end of its bank of constant memory";
        context.report(Code::Limit, far.span(), message);
        return;
    }
    // The limit counts from the list's own start, wherever that lies in the constant bank.
    let sized = kernel.parameters().filter(|it| !is_opaque(it.variable));
    let mut ends = sized.scan(0, |end, it| {
        *end = end_after(*end, it.variable);
        Some((it, *end))
    });
    let Some((first, end)) = ends.find(|(_, end)| *end > small) else {
        return;
    };
    match ends.last().map_or(end, |(_, end)| end) {
        bytes if bytes > large => {
            let message = format!("the parameters take {bytes} bytes; the limit is {large}");
            context.report(
                Code::Limit,
                Declaration::Function(kernel).name().span(),
                message,
            );
        }
        _ => {
            let subject = format!("a parameter list of more than {small} bytes");
            context.require_for(
                &subject,
                name_of(first.variable),
                Feature::LargeParameterList,
            );
        }
    }
}

/// What a list of parameters belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Definition,
    Declaration,
    CallPrototype,
}

pub(super) fn check(
    signature: Signature<'_>,
    kind: FunctionKind,
    owner: Owner,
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
        let verdict = storage::check(variable, context).and_then(|()| {
            qualifiers(variable, kind, owner, context)?;
            if owner == Owner::Definition {
                variable::allocation(variable)?;
            }
            if variable.name() == "_" && owner != Owner::CallPrototype {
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
    owner: Owner,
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
    let length = variable.dimensions().next().flatten();
    ensure(
        length <= Some(u32::MAX.into()),
        dimension(variable),
        "this size does not fit in 32 bits",
    )?;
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
    let pointer = match first {
        None => return Ok(()),
        Some(alignment) if alignment.kind() == Kind::Alignment => {
            return ensure(
                kind == FunctionKind::Entry || owner == Owner::CallPrototype,
                alignment.span(),
                "in a `.func`, `.align` must precede the type",
            );
        }
        Some(pointer) => pointer,
    };
    ensure(
        kind == FunctionKind::Entry,
        keyword(pointer),
        "`.ptr` is for a kernel's parameters",
    )?;
    context.require(keyword(pointer), Keyword::Ptr);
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
    context.require_for(
        "a function's `.param` parameter",
        space,
        Feature::ParamParameter,
    );
    if is_unsized(variable) {
        ensure(
            is_last,
            dimension(variable),
            "only the last parameter may be an array without a size",
        )?;
        context.require_for(
            "an array parameter without a size",
            dimension(variable),
            Feature::UnsizedParameter,
        );
    }
    variable::parameter_alignment(variable)
}

/// The calling convention has no predicates and no small integers. It comes into play where a
/// function is defined, or at `call`.
pub(super) fn refuse_narrow(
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
