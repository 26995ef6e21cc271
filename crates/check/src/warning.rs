//! What ptxas lets pass, though it does not do what was meant.

use crate::context::{Context, keyword};
use crate::declaration::name_of;
use crate::finding::Code;
use crate::wording::quoted;
use ptx_isa_table::check::Code as IsaCode;
use ptx_isa_table::directive::{Keyword, Place};
use ptx_isa_table::{ModifierKind, Opcode, StateSpace, nearest_spelling};
use ptx_tree_records::{Function, Instruction, Span, Variable};
use ptx_tree_syntax::{Field, Kind, Node};
use std::ops::RangeInclusive;

/// The values of `.maxnreg` that ptxas keeps to.
const REGISTER_LIMITS: RangeInclusive<u64> = 24..=255;

fn lacks_sync(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode(), Opcode::Shfl | Opcode::Vote)
        && instruction.member_mask().is_none()
}

/// The indices of a type and of the vector length after it.
fn late_vector(instruction: Instruction<'_>) -> Option<(usize, usize)> {
    let kinds = || instruction.modifiers().iter().map(|it| it.kind());
    let ty = kinds().position(|it| matches!(it, ModifierKind::Type(_)))?;
    let vector = kinds().position(|it| matches!(it, ModifierKind::Vector(_)))?;
    (ty < vector).then_some((ty, vector))
}

/// Whether [`instruction`] has anything to say of this shape.
pub(crate) fn concerns(instruction: Instruction<'_>) -> bool {
    lacks_sync(instruction) || late_vector(instruction).is_some()
}

pub(crate) fn instruction(instruction: Instruction<'_>, context: &mut Context<'_>) {
    let node = instruction.syntax();
    if let Some(opcode) = node
        .child(Field::Opcode)
        .filter(|_| lacks_sync(instruction))
    {
        let name = opcode.text();
        context
            .warn(
                Code::Deprecated,
                opcode.span(),
                format!("`{name}` without `.sync` is unpredictable from sm_70 on"),
            )
            .help(format!(
                "use `{name}.sync`, with the mask of the threads that take part as the last operand"
            ));
    }
    let modifier = |index| node.children_in(Field::Modifier).nth(index);
    if let Some((ty, vector)) =
        late_vector(instruction).and_then(|(a, b)| modifier(a).zip(modifier(b)))
    {
        let message = format!(
            "{} should precede {}",
            quoted(vector.text()),
            quoted(ty.text())
        );
        let before = context.text(Span {
            start: ty.span().start,
            end: vector.span().start,
        });
        context
            .warn(IsaCode::MisplacedModifier, vector.span(), message)
            .fix(
                ty.span().cover(vector.span()),
                [vector.text(), before].concat(),
            );
    }
}

pub(crate) fn kernel(kernel: Function<'_>, context: &mut Context<'_>) {
    let find = |keyword: Keyword| kernel.signature().directive(keyword.name());
    if let Some(blocks) = find(Keyword::Minnctapersm).or(find(Keyword::Maxnctapersm))
        && find(Keyword::Maxntid).or(find(Keyword::Reqntid)).is_none()
    {
        let message = format!("`{}` is ignored without the size of a block", blocks.name());
        context
            .warn(Code::Ignored, keyword(blocks.syntax()), message)
            .help("add `.maxntid` or `.reqntid`");
    }
    if let Some(limit) = find(Keyword::Maxnreg)
        && let Some(count) = limit
            .values()
            .next()
            .filter(|it| *it > 0 && !REGISTER_LIMITS.contains(it))
    {
        let (least, most) = REGISTER_LIMITS.into_inner();
        let message = match count < least {
            true => format!("a limit of {count} registers is raised to {least}"),
            false => format!(
                "a limit of {count} registers is ignored, since a thread has at most {most}"
            ),
        };
        context.warn(Code::Ignored, limit.span(), message);
    }
}

/// ptxas compiles some instructions, such as `div.u64`, as calls, and then refuses such a register
/// as their argument. Which ones depends on the target, and is not documented.
pub(crate) fn register_alignment(variable: Variable<'_>, context: &mut Context<'_>) {
    if variable.space() == Some(StateSpace::Reg)
        && variable.declared_align() > variable.size()
        && let Some(alignment) = variable.declaration().children_of(Kind::Alignment).last()
    {
        let message = "a register has no address to align";
        context
            .warn(Code::Ignored, alignment.span(), message)
            .help("remove it; ptxas refuses such a register in some instructions")
            .fix(alignment.span(), "");
    }
}

/// After a call, ptxas can read the hidden name in place of the local one, and says nothing.
pub(crate) fn hidden_global(variable: Variable<'_>, context: &mut Context<'_>) {
    if !variable.hides_global() {
        return;
    }
    let message = format!(
        "{} hides a name of the module or a special register",
        quoted(variable.name())
    );
    let hidden = context.module.scope().resolve(variable.name());
    let finding = context.warn(Code::HiddenName, name_of(variable), message);
    finding.help("rename it; ptxas can confuse the two, and then makes wrong code or crashes");
    if let Some(hidden) = hidden {
        finding.related(hidden.name().span(), "the hidden one is here");
    }
}

/// ptxas has pragmas that it does not document, so only a misspelt one is known to be ignored.
pub(crate) fn unknown_pragma(string: Node<'_>, word: &str, context: &mut Context<'_>) {
    let known = Keyword::all_in(Place::Pragma).chain(Keyword::all_in(Place::FunctionPragma));
    let nearest = nearest_spelling(word, known.map(Keyword::name));
    // `unroll` is near `nounroll`, and means the opposite.
    if let Some(nearest) = nearest.filter(|it| it.len().abs_diff(word.len()) <= 1) {
        context
            .warn(
                Code::Ignored,
                string.span(),
                format!("the unknown pragma {} is ignored", quoted(word)),
            )
            .suggest(Some(&string.text().replacen(word, nearest, 1)));
    }
}
