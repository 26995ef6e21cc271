//! Declarations of variables and parameters.

use crate::context::{Context, Place, keyword};
use crate::declaration::{Fault, ensure, is_opaque, is_unsized, name_of, word};
use crate::finding::Code;
use crate::initializer;
use crate::wording::{one_of, quoted};
use crate::{shared_memory, warning};
use ptx_isa_table::directive::{self, Feature, Keyword};
use ptx_isa_table::{StateSpace, Type, nearest_spelling};
use ptx_tree_records::{Constant, FunctionKind, Linkage, Span, Variable};
use ptx_tree_syntax::{Field, Kind, Node};

pub(super) const CONSTANT_BANK_BYTES: u64 = 64 << 10;
const WIDEST_VECTOR_BITS: u32 = 128;
const LARGEST_ALIGNMENT: u64 = 1 << 30;
const LARGEST_PARAMETER_ALIGNMENT: u64 = 128;

#[derive(Default)]
pub(super) struct Variables<'m> {
    /// The static shared variables so far.
    pub shared: Vec<Variable<'m>>,
    constant_bytes: u64,
}

impl<'m> Variables<'m> {
    /// Checks one declaration.
    pub fn check(
        &mut self,
        declaration: ptx_tree_records::Variables<'m>,
        place: Place,
        context: &mut Context<'m>,
    ) {
        let verdict = declaration
            .iter()
            .enumerate()
            .try_for_each(|(index, variable)| {
                if index == 0 {
                    storage(variable, context)?;
                    placement(variable, place, context)?;
                    warning::register_alignment(variable, context);
                }
                declarator(variable)?;
                allocation(variable)?;
                self.shared
                    .extend(shared_memory::is_static(variable).then_some(variable));
                initializer::check(variable, context);
                self.count_constant_bytes(variable, context);
                Ok(())
            });
        verdict.unwrap_or_else(|fault: Fault| {
            fault.report(context);
            context.doubts.add_names_in(declaration.item());
        });
    }

    fn count_constant_bytes(&mut self, variable: Variable<'_>, context: &mut Context<'_>) {
        if variable.space() != Some(StateSpace::Const) || variable.is_extern() {
            return;
        }
        let before = self.constant_bytes;
        self.constant_bytes = before.saturating_add(variable.size().unwrap_or(0));
        if before <= CONSTANT_BANK_BYTES && self.constant_bytes > CONSTANT_BANK_BYTES {
            let message = format!(
                "this brings `.const` data to {} bytes; the limit is {CONSTANT_BANK_BYTES}",
                self.constant_bytes
            );
            context.report(Code::Limit, name_of(variable), message);
        }
    }
}

/// The words before the name, which variables and parameters share.
pub(super) fn storage(variable: Variable<'_>, context: &mut Context<'_>) -> Result<(), Fault> {
    let node = variable.declaration();
    let (space, type_word) = (word(variable, Field::Space), word(variable, Field::Type));
    if let Some((plain, _)) = context.text(space).split_once("::") {
        let message = format!("{} is for instructions only", quoted(context.text(space)));
        return Err(Fault(space, message, Some(format!("declare it `{plain}`"))));
    }
    let Some(ty) = variable
        .ty()
        .filter(|ty| Type::DECLARABLE.contains(ty) || is_opaque(variable))
    else {
        return Err(undeclarable(variable, type_word, context.text(type_word)));
    };
    match ty {
        Type::B128 if variable.dimensions().next().is_some() => {}
        Type::B128 => context.require(type_word, Feature::B128Variable),
        Type::F16x2 => context.require(type_word, Feature::F16x2Variable),
        _ if is_opaque(variable) => context.require(type_word, Feature::OpaqueVariable),
        _ => {}
    }
    if ty == Type::Samplerref && !context.has_samplers {
        let help = Some("add `texmode_independent` to `.target`".to_owned());
        return Err(Fault(
            type_word,
            "there are no samplers in the unified texture mode".to_owned(),
            help,
        ));
    }
    let is_register = variable.space() == Some(StateSpace::Reg);
    ensure(
        ty != Type::Pred || is_register,
        type_word,
        "only a register can be `.pred`",
    )?;
    if let Some(vector) = node.child(Field::Vector).map(Node::span) {
        let lanes = variable.vector().map_or(0, u32::from);
        ensure(
            matches!(lanes, 2 | 4),
            vector,
            "a variable can be `.v2` or `.v4` only",
        )?;
        ensure(
            ty != Type::Pred && !is_opaque(variable),
            vector,
            "only numbers make vectors",
        )?;
        ensure(
            lanes * ty.bits() <= WIDEST_VECTOR_BITS,
            vector,
            "a vector variable is at most 128 bits wide",
        )?;
    }
    bank(variable, context)?;
    let pointers = node
        .children_of(Kind::PointerAttribute)
        .flat_map(Node::children);
    for alignment in node
        .children()
        .chain(pointers)
        .filter(|it| it.kind() == Kind::Alignment)
    {
        let bytes = alignment.child(Field::Value).and_then(number).unwrap_or(1);
        ensure(
            bytes.is_power_of_two(),
            alignment.span(),
            "an alignment must be a power of two",
        )?;
        ensure(
            bytes <= LARGEST_ALIGNMENT || (is_register && u32::try_from(bytes).is_ok()),
            alignment.span(),
            "this alignment is too large",
        )?;
    }
    attributes(node, variable.space(), context)
}

/// Whether ptxas can make room for a `.param` variable.
pub(super) fn allocation(variable: Variable<'_>) -> Result<(), Fault> {
    if variable.space() != Some(StateSpace::Param) || variable.dimensions().next().is_some() {
        return Ok(());
    }
    let (vector, ty) = (word(variable, Field::Vector), word(variable, Field::Type));
    ensure(
        variable.vector().is_none(),
        vector,
        "only a `.param` array can be of vectors",
    )?;
    ensure(
        variable.ty() != Some(Type::F16x2),
        ty,
        "only a `.param` array can be of `.f16x2`",
    )
}

fn number(node: Node<'_>) -> Option<u64> {
    Constant::evaluate(node).ok()?.as_u64()
}

fn undeclarable(variable: Variable<'_>, span: Span, text: &str) -> Fault {
    let names = Type::DECLARABLE.map(|ty| format!(".{ty}"));
    let names = names.iter().map(String::as_str);
    match variable.ty() {
        Some(ty) => {
            let bits = ty.bits().next_power_of_two().max(8);
            let message = format!("{} is for instructions only", quoted(text));
            Fault(span, message, Some(format!("declare it `.b{bits}`")))
        }
        None => {
            let help = format!("use {}", one_of(names));
            Fault(span, format!("unknown type {}", quoted(text)), Some(help))
        }
    }
}

fn bank(variable: Variable<'_>, context: &mut Context<'_>) -> Result<(), Fault> {
    let Some(bank) = variable.declaration().child(Field::Bank).map(Node::span) else {
        return Ok(());
    };
    ensure(
        variable.space() == Some(StateSpace::Const),
        bank,
        "an array's size follows its name",
    )?;
    if context.refuse_if_removed(
        word(variable, Field::Space).cover(bank),
        Feature::ConstantBank,
    ) {
        return Ok(());
    }
    context.require_for("a constant bank", bank, Feature::ConstantBank);
    ensure(
        variable.bank().is_some_and(|it| it <= 10),
        bank,
        "constant banks run from 0 to 10",
    )?;
    let is_open = variable.bank() == Some(0) || (variable.is_extern() && is_unsized(variable));
    ensure(
        is_open,
        bank,
        "banks above 0 are for `.extern` arrays without a size",
    )
}

/// The `.attribute` items of a variable in `space`, or of a function.
pub(super) fn attributes(
    node: Node<'_>,
    space: Option<StateSpace>,
    context: &mut Context<'_>,
) -> Result<(), Fault> {
    for attribute in node
        .children_of(Kind::AttributeList)
        .flat_map(Node::named_children)
    {
        let (name, span) = (keyword(attribute), attribute.span());
        let values = attribute.children_in(Field::Value).count();
        match context.text(name) {
            ".managed" => {
                ensure(values == 0, span, "`.managed` takes no values")?;
                ensure(
                    space == Some(StateSpace::Global),
                    span,
                    "only a `.global` variable can be `.managed`",
                )?;
                context.require(name, Keyword::Managed);
            }
            ".unified" => {
                ensure(
                    values == 2,
                    span,
                    "`.unified` takes the two halves of a UUID",
                )?;
                let is_global = matches!(space, None | Some(StateSpace::Global));
                ensure(
                    is_global,
                    span,
                    "only a `.global` variable can be `.unified`",
                )?;
                context.require(name, Keyword::Unified);
            }
            other => {
                let nearest = nearest_spelling(
                    other,
                    Keyword::all_in(directive::Place::Attribute).map(Keyword::name),
                );
                let message = format!("unknown attribute {}", quoted(other));
                context
                    .report_unknown(Code::InvalidDeclaration, name, message)
                    .suggest(nearest);
            }
        }
    }
    Ok(())
}

/// Whether this space and linkage may be declared at `place`.
fn placement(variable: Variable<'_>, place: Place, context: &mut Context<'_>) -> Result<(), Fault> {
    let (space, linkage) = (word(variable, Field::Space), word(variable, Field::Linkage));
    let is_global = variable.space() == Some(StateSpace::Global);
    let at_module = place == Place::Module;
    if variable.linkage().is_some() {
        ensure(
            at_module,
            linkage,
            "only a variable at module scope can have linkage",
        )?;
    }
    match variable.linkage() {
        Some(Linkage::Common) => {
            ensure(
                is_global,
                linkage,
                "only a `.global` variable can be `.common`",
            )?;
            ensure(
                !is_opaque(variable),
                linkage,
                "a texture, sampler or surface cannot be `.common`",
            )?;
            context.require(linkage, Keyword::Common);
        }
        Some(Linkage::Weak) => context.require(linkage, Keyword::Weak),
        _ => {}
    }
    if is_opaque(variable) {
        let message =
            "a texture, sampler or surface is `.global` at module scope, or a kernel's parameter";
        ensure(at_module && is_global, space, message)?;
    }
    match variable.space() {
        Some(StateSpace::Reg | StateSpace::Local) if at_module && context.is_at_least(3, 0) => {
            let message = format!(
                "a `{}` variable must be inside a function",
                context.text(space)
            );
            Err(Fault(space, message, None))
        }
        Some(StateSpace::Param) => {
            ensure(
                !at_module,
                space,
                "a `.param` variable must be inside a function",
            )?;
            if place == Place::Body(FunctionKind::Func) || context.is_at_least(1, 4) {
                context.require_for(
                    "a `.param` variable in a body",
                    space,
                    Feature::ParamVariable,
                );
            }
            parameter_alignment(variable)
        }
        Some(StateSpace::Tex) if !context.refuse_if_removed(space, Keyword::Tex) => {
            ensure(
                at_module,
                space,
                "a `.tex` variable must be at module scope",
            )?;
            let is_word = matches!(variable.ty(), Some(Type::U32 | Type::U64));
            ensure(
                is_word,
                word(variable, Field::Type),
                "a `.tex` variable is `.u32` or `.u64`",
            )
        }
        _ => Ok(()),
    }
}

pub(super) fn parameter_alignment(variable: Variable<'_>) -> Result<(), Fault> {
    let alignment = variable.declaration().children_of(Kind::Alignment).last();
    ensure(
        variable.declared_align() <= Some(LARGEST_PARAMETER_ALIGNMENT),
        alignment.map_or(variable.span(), Node::span),
        "a function's parameter is aligned to at most 128 bytes",
    )
}

/// The name, with its count or sizes.
fn declarator(variable: Variable<'_>) -> Result<(), Fault> {
    let node = variable.syntax();
    let mut dimensions = node.children_in(Field::Dimension);
    let (first, value) = (dimensions.next(), node.child(Field::Value));
    if let Some(count) = node.child(Field::Count) {
        ensure(
            number(count) <= Some(u32::MAX.into()),
            count.span(),
            "this count does not fit in 32 bits",
        )?;
        if let Some(extra) = first.or(value) {
            return ensure(
                false,
                extra.span(),
                "a range of variables has no array size and no initial value",
            );
        }
    }
    let Some(first) = first.map(Node::span) else {
        return Ok(());
    };
    if variable.space() == Some(StateSpace::Reg) {
        let help = Some(format!(
            "declare a range, such as `{}<4>`, or use `.local`",
            variable.name()
        ));
        return Err(Fault(
            first,
            "a register cannot be an array".to_owned(),
            help,
        ));
    }
    for (inner, length) in dimensions.zip(variable.dimensions().skip(1)) {
        ensure(
            length > Some(0),
            inner.span(),
            "only an array's first size may be left out",
        )?;
    }
    let has_items = value.is_some_and(|it| {
        it.kind() != Kind::InitializerList || it.named_children().next().is_some()
    });
    if is_unsized(variable) && !has_items && !variable.is_extern() {
        let help = Some("give it a size or initial values, or declare it `.extern`".to_owned());
        return Err(Fault(
            first,
            format!("{} has no size", quoted(variable.name())),
            help,
        ));
    }
    Ok(())
}
