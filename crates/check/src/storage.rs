//! The words before a name, which variables and parameters share: space, type, alignment and attributes.

use crate::context::{Context, keyword};
use crate::declaration::{Fault, ensure, is_opaque, is_unsized, word};
use crate::finding::Code;
use crate::literal;
use crate::wording::{one_of, quoted};
use ptx_isa_table::directive::{self, Feature, Keyword};
use ptx_isa_table::{StateSpace, Type, nearest_spelling};
use ptx_tree_records::{Span, Variable};
use ptx_tree_syntax::{Field, Kind, Node};

const WIDEST_VECTOR_BITS: u32 = 128;
const LARGEST_ALIGNMENT: u64 = 1 << 30;
const LAST_CONSTANT_BANK: u64 = 10;

pub(super) fn check(variable: Variable<'_>, context: &mut Context<'_>) -> Result<(), Fault> {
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
        let bytes = alignment
            .child(Field::Value)
            .and_then(literal::unsigned)
            .unwrap_or(1);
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
        variable.bank().is_some_and(|it| it <= LAST_CONSTANT_BANK),
        bank,
        &format!("constant banks run from 0 to {LAST_CONSTANT_BANK}"),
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
