//! Declarations of variables: where they stand, and their sizes.

use crate::context::{Context, Place};
use crate::declaration::{Fault, ensure, is_opaque, is_unsized, name_of, word};
use crate::finding::Code;
use crate::wording::quoted;
use crate::{initializer, literal, shared_memory, storage, warning};
use ptx_isa_table::directive::{Feature, Keyword};
use ptx_isa_table::{StateSpace, Type};
use ptx_tree_records::{FunctionKind, Linkage, Variable};
use ptx_tree_syntax::{Field, Kind, Node};

pub(super) const CONSTANT_BANK_BYTES: u64 = 64 << 10;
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
                    storage::check(variable, context)?;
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
            literal::unsigned(count) <= Some(u32::MAX.into()),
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
