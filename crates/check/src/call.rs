//! Calls against their callees, and the `.param` variables that carry their values.

use crate::context::Context;
use crate::declaration::is_unsized;
use crate::finding::Code;
use crate::wording::{counted, quoted};
use crate::{literal, parameter, undeclared};
use foldhash::{HashMap, HashSet};
use ptx_isa_table::{Opcode, SpecialRegister, StateSpace, Type, TypeClass};
use ptx_tree_records::{
    Call, Declaration, DirectiveKind, FunctionKind, Initializer, Instruction, Name, Operand,
    Parameter, Signature, Span, Variable,
};
use ptx_tree_syntax::{Field, Kind};

#[derive(Default)]
pub(super) struct Calls<'m> {
    /// The variables that have received a result.
    results: HashSet<Variable<'m>>,
    /// What each function, prototype, list or table stands for.
    callees: HashMap<Declaration<'m>, Vec<Callee<'m>>>,
}

struct Callee<'m> {
    name: Name<'m>,
    results: Vec<Parameter<'m>>,
    parameters: Vec<Parameter<'m>>,
}

impl<'m> Calls<'m> {
    /// `is_sound` says that the ISA table has found no fault with the instruction.
    pub fn check(
        &mut self,
        instruction: Instruction<'m>,
        is_sound: bool,
        context: &mut Context<'m>,
    ) {
        let Some(call) = instruction.call() else {
            return;
        };
        for result in &call.results {
            if let Some(Declaration::Variable(variable)) =
                instruction.scope().resolve(result.text())
            {
                self.results.insert(variable);
            }
        }
        let before = context.findings.len();
        let results = call
            .results
            .iter()
            .map(|it| value(*it, true, instruction, context));
        let results: Vec<_> = results.collect();
        let arguments = call
            .arguments
            .iter()
            .map(|it| value(*it, false, instruction, context));
        let arguments: Vec<_> = arguments.collect();
        let Some(declaration) = call
            .targets
            .unwrap_or(call.callee)
            .resolve()
            .filter(|_| is_sound)
        else {
            return;
        };
        let callees = (self.callees.entry(declaration))
            .or_insert_with(|| callees(declaration, &call, context));
        for callee in callees {
            compare(callee, "result", &callee.results, &results, &call, context);
            compare(
                callee,
                "argument",
                &callee.parameters,
                &arguments,
                &call,
                context,
            );
            if context.findings.len() > before {
                break;
            }
        }
    }

    /// An `ld.param` or `st.param` of a result, or of a variable that a body declares.
    pub fn access(
        &self,
        instruction: Instruction<'m>,
        variable: Variable<'m>,
        span: Span,
        context: &mut Context<'m>,
    ) {
        let name = quoted(variable.name());
        if variable.is_parameter() {
            if instruction.opcode() == Opcode::Ld {
                context.report(
                    Code::CallMismatch,
                    span,
                    format!("a function cannot read its own result {name}"),
                );
            }
        } else if let Some(guard) = instruction.syntax().child(Field::Guard) {
            let message = format!("an access to the call parameter {name} cannot have a guard");
            context.report(Code::CallMismatch, guard.span(), message);
        } else if instruction.opcode() == Opcode::Ld && !self.results.contains(&variable) {
            context
                .report(
                    Code::CallMismatch,
                    span,
                    format!("{name} is not the result of an earlier call"),
                )
                .help("use `.local` or `.reg` for a temporary value");
        }
    }
}

/// Reports an `st.param` that names no variable, if it is a kernel's.
pub(super) fn store_through_register(store: Instruction<'_>, context: &mut Context<'_>) {
    let is_in_kernel = store
        .item()
        .function()
        .is_some_and(|it| it.kind() == FunctionKind::Entry);
    if let Some(address) = store.operands().next().filter(|_| is_in_kernel) {
        context
            .report(
                Code::CallMismatch,
                address.span(),
                "in a kernel, `st.param` must name a `.param` variable",
            )
            .help("a kernel's own parameters cannot be written, and a call's have no address");
    }
}

/// Reports a call through a register without its last operand, or a direct call with one.
pub(super) fn lacks_or_has_needless_targets(
    instruction: Instruction<'_>,
    context: &mut Context<'_>,
) -> bool {
    let Some(call) = instruction.call() else {
        return false;
    };
    match (call.callee.resolve(), call.targets) {
        (Some(Declaration::Variable(it)), None) if it.space() == Some(StateSpace::Reg) => context
            .report(
                Code::CallMismatch,
                call.callee.span(),
                "a call through a register needs a prototype",
            )
            .help("name a `.callprototype`, a `.calltargets` list or a table as the last operand"),
        (Some(Declaration::Function(_)), Some(targets)) => context
            .report(
                Code::CallMismatch,
                targets.span(),
                "a direct call takes no prototype",
            )
            .help("arguments go in parentheses"),
        _ => return false,
    };
    true
}

/// The signatures that a call through `declaration` must fit. What is wrong with the
/// declaration itself is reported at its first call only.
fn callees<'m>(
    declaration: Declaration<'m>,
    call: &Call<'m>,
    context: &mut Context<'m>,
) -> Vec<Callee<'m>> {
    let span = call.targets.unwrap_or(call.callee).span();
    let mut fail = |message: &str| {
        context
            .report(Code::CallMismatch, span, message)
            .related(declaration.name().span(), "declared here");
        Vec::new()
    };
    let names = match declaration {
        Declaration::Function(function) if function.kind() == FunctionKind::Entry => {
            return fail("a kernel cannot be called; only a `.func` can");
        }
        Declaration::Function(_) => vec![declaration.name()],
        Declaration::Directive(list) => match list.kind() {
            DirectiveKind::CallPrototype(name, signature) => {
                parameter::refuse_narrow(signature, Some(span), context);
                return vec![callee(name, signature)];
            }
            DirectiveKind::CallTargets(_, names) => names,
            _ => Vec::new(),
        },
        Declaration::Variable(table) if call.targets.is_some() => {
            let Some(list @ Initializer::List(_)) = table.initializer() else {
                return fail(
                    "a call table is an array that starts with the addresses of functions",
                );
            };
            let names = list.scalars().map(|item| match item {
                Initializer::Address { name, .. } => Some(name),
                _ => None,
            });
            match names.collect() {
                Some(names) => names,
                None => {
                    return fail("a call table holds the addresses of functions, and no numbers");
                }
            }
        }
        _ => Vec::new(),
    };
    let functions = names.into_iter().filter_map(|name| match name.resolve()? {
        Declaration::Function(function) => Some(function),
        _ => None,
    });
    let mut signatures = HashSet::default();
    let mut callees = Vec::new();
    for function in functions {
        if function.body().is_none() {
            parameter::refuse_narrow(function.signature(), Some(span), context);
        }
        let callee = callee(Declaration::Function(function).name(), function.signature());
        let parameters = callee.results.iter().chain(&callee.parameters);
        // A table may list thousands of functions of one signature.
        let forms = Vec::from_iter(parameters.map(|it| parameter::form(it.variable)));
        if signatures.insert((callee.results.len(), forms)) {
            callees.push(callee);
        }
    }
    callees
}

fn callee<'m>(name: Name<'m>, signature: Signature<'m>) -> Callee<'m> {
    Callee {
        name,
        results: signature.results().collect(),
        parameters: signature.parameters().collect(),
    }
}

/// What a call passes or receives.
#[derive(Clone, Copy)]
enum Value<'m> {
    Variable(Variable<'m>),
    Constant {
        is_float: bool,
    },
    /// A sink, or something that has been reported.
    Any,
}

fn value<'m>(
    operand: Operand<'m>,
    is_result: bool,
    call: Instruction<'m>,
    context: &mut Context<'m>,
) -> (Span, Value<'m>) {
    let (node, span) = (operand.syntax(), operand.span());
    let fault = match node.kind() {
        kind if kind.is_name() => match call.scope().resolve(node.text()) {
            Some(Declaration::Variable(variable)) if variable.space() == Some(StateSpace::Reg) => {
                return (span, Value::Variable(variable));
            }
            Some(Declaration::Variable(variable))
                if variable.space() == Some(StateSpace::Param) =>
            {
                if !variable.is_parameter() {
                    return (span, Value::Variable(variable));
                }
                "a function's own `.param` parameter cannot be passed on"
            }
            None if SpecialRegister::from_name(node.text()).is_none() => {
                undeclared::report(span, "name", call.scope(), context);
                return (span, Value::Any);
            }
            _ => "a call takes only registers, `.param` variables and constants",
        },
        Kind::Sink if is_result => return (span, Value::Any),
        _ if is_result => "a result goes to a register, a `.param` variable or `_`",
        _ if node.descendants().any(|it| {
            it.kind().is_name() || matches!(it.kind(), Kind::Sink | Kind::Address | Kind::Vector)
        }) =>
        {
            "an argument is a plain name or a constant"
        }
        _ => {
            let constant = literal::evaluate(node, context);
            return (
                span,
                constant.map_or(Value::Any, |it| Value::Constant {
                    is_float: it.as_f64().is_some(),
                }),
            );
        }
    };
    context
        .report(Code::CallMismatch, span, fault)
        .help("copy it to a register first");
    (span, Value::Any)
}

fn compare(
    callee: &Callee<'_>,
    noun: &str,
    parameters: &[Parameter<'_>],
    values: &[(Span, Value<'_>)],
    call: &Call<'_>,
    context: &mut Context<'_>,
) {
    if parameters.len() != values.len() {
        let verb = if noun == "result" { "gives" } else { "takes" };
        let (name, wanted) = (
            quoted(callee.name.as_str()),
            counted(parameters.len(), noun),
        );
        context
            .report(
                Code::CallMismatch,
                call.callee.span(),
                format!("{name} {verb} {wanted}, not {}", values.len()),
            )
            .related(callee.name.span(), "declared here");
        return;
    }
    for (parameter, &(span, value)) in parameters.iter().zip(values) {
        if let Some(given) = misfit(parameter.variable, value) {
            let message = format!(
                "this {noun} is {given}, but should be {}",
                describe(parameter.variable)
            );
            context
                .report(Code::CallMismatch, span, message)
                .related(parameter.span(), "declared here");
        }
    }
}

/// What the value is, unless it suits the parameter.
fn misfit(parameter: Variable<'_>, value: Value<'_>) -> Option<String> {
    let (wanted, is_array) = (parameter.ty()?, |it: Variable<'_>| {
        it.dimensions().next().is_some()
    });
    match value {
        Value::Any => None,
        Value::Constant { is_float } => {
            let fits = wanted.class() == TypeClass::Bits
                || is_float == (wanted.class() == TypeClass::Float);
            let noun = if is_float {
                "a float constant"
            } else {
                "an integer constant"
            };
            (!fits || is_array(parameter)).then(|| noun.to_owned())
        }
        Value::Variable(variable) => {
            let fits = is_array(variable) == is_array(parameter)
                && (variable.size() == parameter.size() || is_unsized(parameter))
                && variable.align() == parameter.align()
                && are_compatible(variable.ty()?, wanted);
            (!fits).then(|| describe(variable))
        }
    }
}

/// Whether values of one size may pass for each other.
fn are_compatible(a: Type, b: Type) -> bool {
    let is_untyped = |ty: Type| ty.class() == TypeClass::Bits || ty == Type::F16x2;
    (a == Type::Pred) == (b == Type::Pred)
        && (is_untyped(a) || is_untyped(b) || a.is_integer() == b.is_integer())
}

/// `.b32`, or `.align 8 .b8 [16]`.
fn describe(variable: Variable<'_>) -> String {
    let align = variable
        .declared_align()
        .map(|bytes| format!(".align {bytes} "));
    let vector = variable.vector().map(|lanes| format!(".v{lanes} "));
    let ty = variable.ty().map(|ty| format!(".{ty}"));
    let sizes = variable
        .syntax()
        .child(Field::Dimension)
        .map(|it| format!(" {}", it.text()));
    quoted(&String::from_iter(
        [align, vector, ty, sizes].into_iter().flatten(),
    ))
}
