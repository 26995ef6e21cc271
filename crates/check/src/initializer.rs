//! Initial values, against the type and sizes of their variable.

use crate::context::{Context, keyword};
use crate::declaration::is_opaque;
use crate::finding::Code;
use crate::wording::{counted, one_of, quoted};
use crate::{literal, undeclared};
use ptx_isa_table::directive::{Feature, Keyword};
use ptx_isa_table::{StateSpace, Type, TypeClass, nearest_spelling};
use ptx_tree_records::{Declaration, FunctionKind, Span, Variable};
use ptx_tree_syntax::{Field, Kind, Node};

const IMAGE_FIELDS: &[&str] = &[
    "width",
    "height",
    "depth",
    "channel_data_type",
    "channel_order",
    "array_size",
];
const SAMPLING_FIELDS: &[&str] = &["filter_mode", "addr_mode_0", "addr_mode_1", "addr_mode_2"];
const FIELD_WORDS: [&str; 7] = [
    "nearest",
    "linear",
    "wrap",
    "mirror",
    "clamp_ogl",
    "clamp_to_edge",
    "clamp_to_border",
];

/// Reports the first fault of the variable's initial value, if it has one.
pub(super) fn check<'m>(variable: Variable<'m>, context: &mut Context<'m>) {
    let (Some(value), Some(ty)) = (variable.syntax().child(Field::Value), variable.ty()) else {
        return;
    };
    let lengths: Vec<_> = variable.dimensions().collect();
    let mut values = Values {
        variable,
        ty,
        context,
    };
    if variable.is_extern() {
        values.fail(
            keyword(value),
            "an `.extern` variable cannot have an initial value",
        );
    } else if !matches!(
        variable.space(),
        Some(StateSpace::Global | StateSpace::Const)
    ) {
        values.fail(
            keyword(value),
            "only `.global` and `.const` variables can have initial values",
        );
    } else {
        values.array(value, &lengths);
    }
}

/// Each method gives nothing after it has reported.
struct Values<'a, 'm> {
    variable: Variable<'m>,
    ty: Type,
    context: &'a mut Context<'m>,
}

impl<'m> Values<'_, 'm> {
    fn fail(&mut self, span: Span, message: impl Into<String>) -> Option<()> {
        self.context.report(Code::InvalidInitializer, span, message);
        None
    }

    fn array(&mut self, node: Node<'m>, lengths: &[Option<u64>]) -> Option<()> {
        let Some((&length, inner)) = lengths.split_first() else {
            return self.element(node);
        };
        if node.kind() != Kind::InitializerList {
            return self.fail(
                keyword(node),
                "an array takes its values in braces, one pair for each size",
            );
        }
        let (room, given) = (length.filter(|length| *length > 0), count(node));
        if let Some(room) = room.filter(|room| given as u64 > *room) {
            let surplus = items(node).nth(room as usize).unwrap_or(node.span());
            let message = format!("{} for an array of {room}", counted(given, "value"));
            return self.fail(surplus, message);
        }
        node.named_children()
            .try_for_each(|item| self.array(item, inner))
    }

    fn element(&mut self, node: Node<'m>) -> Option<()> {
        let is_list = node.kind() == Kind::InitializerList;
        match self.variable.vector() {
            _ if is_opaque(self.variable) && is_list => {
                node.named_children().try_for_each(|it| self.field(it))
            }
            _ if is_opaque(self.variable) => self.field(node),
            Some(lanes) if is_list && count(node) == usize::from(lanes) => {
                node.named_children().try_for_each(|item| self.scalar(item))
            }
            Some(lanes) => self.fail(
                node.span(),
                format!("a `.v{lanes}` vector takes {lanes} values in braces"),
            ),
            None => self.scalar(node),
        }
    }

    fn scalar(&mut self, node: Node<'m>) -> Option<()> {
        if matches!(self.ty, Type::F16 | Type::F16x2) {
            self.context
                .report(
                    Code::InvalidInitializer,
                    keyword(node),
                    format!("a `.{}` variable cannot have an initial value", self.ty),
                )
                .help(format!(
                    "declare it `.b{}`, and give its bits",
                    self.ty.bits()
                ));
            return None;
        }
        match node.kind() {
            Kind::InitializerList => self.fail(keyword(node), "a single value takes no braces"),
            Kind::IntegerRun | Kind::Integer => self.number(items_of(node).next()?, false),
            Kind::FieldInitializer => self.scalar(node.child(Field::Value)?),
            Kind::Mask => self.mask(node),
            _ if is_address(node) => self.address(node, false),
            _ => {
                let value = literal::value(node, self.context)?;
                self.number(node.span(), value.as_f64().is_some())
            }
        }
    }

    fn number(&mut self, span: Span, is_float: bool) -> Option<()> {
        let ty = self.ty;
        if ty.class() == TypeClass::Bits || is_float == (ty.class() == TypeClass::Float) {
            return Some(());
        }
        let given = if is_float { "a float" } else { "an integer" };
        let text = self.context.text(span);
        let decimal = text
            .parse::<i64>()
            .ok()
            .filter(|value| value.to_string() == text);
        self.context
            .report(
                Code::InvalidInitializer,
                span,
                format!("a `.{ty}` variable cannot start as {given}"),
            )
            .suggest(decimal.map(|value| format!("{value}.0")).as_deref());
        None
    }

    fn mask(&mut self, node: Node<'m>) -> Option<()> {
        let (mask, value) = (node.child(Field::Mask)?, node.child(Field::Value)?);
        self.context
            .require_for("a mask", mask.span(), Feature::InitializerMask);
        let bits = literal::unsigned(mask)?;
        if !(0..8).any(|byte| bits == 0xFF << (8 * byte)) {
            return self.fail(
                mask.span(),
                "a mask selects one whole byte, as `0xFF00` does",
            );
        }
        if is_address(value) {
            return self.address(value, true);
        }
        let constant = literal::value(value, self.context)?;
        literal::expect_integer(constant, value, "a masked value", self.context)?;
        self.number(node.span(), false)
    }

    fn address(&mut self, node: Node<'m>, is_masked: bool) -> Option<()> {
        let base = node.child(Field::Base).unwrap_or(node);
        let name = base.child(Field::Name).unwrap_or(base).span();
        if base.kind() == Kind::GenericAddress {
            self.context.require(keyword(base), Keyword::Generic);
        }
        let scope = self.variable.scope();
        match scope.resolve(self.context.text(name)) {
            None => {
                undeclared::report(name, "name", scope, self.context);
                return None;
            }
            Some(Declaration::Variable(other))
                if matches!(other.space(), Some(StateSpace::Global | StateSpace::Const)) => {}
            Some(Declaration::Function(_)) if node.kind() != Kind::Identifier => {
                return self.fail(
                    node.span(),
                    "a function's address takes no offset and no `generic`",
                );
            }
            Some(Declaration::Function(function)) if function.kind() == FunctionKind::Entry => {
                self.context
                    .require_for("a kernel's address", name, Feature::KernelAddress);
            }
            Some(Declaration::Function(_)) => {
                self.context
                    .require_for("a function's address", name, Feature::FunctionAddress);
            }
            Some(_) => {
                let message =
                    "only a function or a `.global` or `.const` variable has a fixed address";
                return self.fail(name, message);
            }
        }
        if let Some(offset) = node.child(Field::Offset) {
            let constant = literal::value(offset, self.context)?;
            literal::expect_integer(constant, offset, "an offset", self.context)?;
        }
        if matches!(self.ty, Type::U32 | Type::U64) || (is_masked && self.ty == Type::U8) {
            return Some(());
        }
        self.context
            .report(
                Code::InvalidInitializer,
                node.span(),
                format!("a `.{}` variable cannot start as an address", self.ty),
            )
            .help(if is_masked {
                "declare it `.u8`"
            } else {
                "declare it `.u64`"
            });
        None
    }

    fn field(&mut self, node: Node<'m>) -> Option<()> {
        if node.kind() != Kind::FieldInitializer {
            let message = format!(
                "a `.{}` takes named fields in braces, such as `{{width = 64}}`",
                self.ty
            );
            return self.fail(keyword(node), message);
        }
        let fields = match self.ty {
            Type::Texref => [
                IMAGE_FIELDS,
                SAMPLING_FIELDS,
                &["normalized_coords", "num_mipmap_levels", "num_samples"],
            ]
            .concat(),
            Type::Samplerref => [SAMPLING_FIELDS, &["force_unnormalized_coords"]].concat(),
            _ => [IMAGE_FIELDS, &["memory_layout"]].concat(),
        };
        self.word(node.child(Field::Name)?, "field", &fields)?;
        match node.child(Field::Value)? {
            value if value.kind() == Kind::Identifier => self.word(value, "value", &FIELD_WORDS),
            _ => Some(()),
        }
    }

    fn word(&mut self, node: Node<'_>, noun: &str, known: &[&str]) -> Option<()> {
        if known.contains(&node.text()) {
            return Some(());
        }
        let message = format!(
            "unknown {noun} {} for a `.{}`",
            quoted(node.text()),
            self.ty
        );
        self.context
            .report_unknown(Code::InvalidInitializer, node.span(), message)
            .help(format!("use {}", one_of(known.iter().copied())))
            .suggest(nearest_spelling(node.text(), known.iter().copied()));
        None
    }
}

fn is_address(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        Kind::Identifier | Kind::GenericAddress | Kind::OffsetExpression
    )
}

/// The values that one child of a list stands for.
fn items_of(node: Node<'_>) -> impl Iterator<Item = Span> {
    let is_run = node.kind() == Kind::IntegerRun;
    let run = is_run.then(|| literal::run(node)).into_iter().flatten();
    run.chain((!is_run).then(|| node.span()))
}

fn items(list: Node<'_>) -> impl Iterator<Item = Span> {
    list.named_children().flat_map(items_of)
}

fn count(list: Node<'_>) -> usize {
    let values = |node: Node<'_>| match node.kind() {
        Kind::IntegerRun => bytecount::count(node.text().as_bytes(), b','),
        _ => 1,
    };
    list.named_children().map(values).sum()
}
