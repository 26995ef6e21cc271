//! Where an instruction's words stand, and the gaps and missing marks that the grammar lets pass.

use crate::context::Context;
use crate::finding::Code;
use crate::wording::quoted;
use ptx_isa_table::Opcode;
use ptx_tree_records::{Instruction, OperandKind, Span};
use ptx_tree_syntax::{Field, Kind, Node};

pub(super) fn modifiers<'m>(instruction: Instruction<'m>) -> impl Iterator<Item = Node<'m>> {
    instruction.syntax().children_in(Field::Modifier)
}

pub(super) fn opcode(instruction: Instruction<'_>) -> Span {
    instruction
        .syntax()
        .child(Field::Opcode)
        .map_or(instruction.span(), Node::span)
}

pub(super) fn mnemonic(instruction: Instruction<'_>) -> Span {
    modifiers(instruction)
        .map(Node::span)
        .fold(opcode(instruction), Span::cover)
}

/// A gap inside the instruction's name or before a modifier's `::`, and the word that has it.
pub(super) fn detached_part(instruction: Instruction<'_>) -> Option<(Span, Span)> {
    let mut end = opcode(instruction).end;
    modifiers(instruction)
        .enumerate()
        .find_map(|(index, modifier)| {
            let (span, text) = (modifier.span(), modifier.text());
            let gap = Span {
                start: std::mem::replace(&mut end, span.end),
                end: span.start,
            };
            if index < instruction.name_length() {
                return (gap.start < gap.end).then_some((gap, span));
            }
            let (start, end) = (
                text.find([' ', '\t'])?,
                text.find("::")?.max(text.rfind([' ', '\t'])? + 1),
            );
            Some((
                Span {
                    start: span.start + start as u32,
                    end: span.start + end as u32,
                },
                span,
            ))
        })
}

/// A first operand that starts a line with a word, and so may be the next instruction.
pub(super) fn next_line<'m>(instruction: Instruction<'m>) -> Option<Node<'m>> {
    let first = instruction.operands().next()?.syntax();
    let gap = mnemonic(instruction).end as usize..first.span().start as usize;
    let is_word = first.tokens().next()?.kind() == Kind::Identifier;
    (is_word && first.source()[gap].contains('\n')).then_some(first)
}

/// Reports `membar.gl`, or a label without its colon, before a line such as `ret;`. The grammar
/// reads the two as one instruction.
pub(super) fn is_run_together<'m>(instruction: Instruction<'m>, context: &mut Context<'m>) -> bool {
    let Some(word) = next_line(instruction).and_then(|operand| operand.tokens().next()) else {
        return false;
    };
    if Opcode::from_name(word.text()) == Opcode::Unknown
        || instruction.scope().resolve(word.text()).is_some()
    {
        return false;
    }
    let end = Span::at(mnemonic(instruction).end);
    if instruction.opcode() == Opcode::Unknown && instruction.modifiers().is_empty() {
        context.doubts.extend([instruction.opcode_name()]);
        context
            .report(Code::Syntax, end, "missing `:` after this label")
            .fix(end, ":");
    } else {
        context
            .report(Code::Syntax, end, "missing `;` after this instruction")
            .fix(end, ";");
    }
    true
}

/// Reports `ld.u32 %r1 [a]`, which the grammar reads as an element of the array `%r1`.
pub(super) fn lacks_comma<'m>(instruction: Instruction<'m>, context: &mut Context<'m>) -> bool {
    let mut elements = instruction
        .operands()
        .filter_map(|operand| match operand.kind() {
            OperandKind::Element(name, _) if name.is_register() => Some(name),
            _ => None,
        });
    let Some(name) = elements.next().filter(|_| instruction.form().is_none()) else {
        return false;
    };
    let end = Span::at(name.span().end);
    context
        .report(
            Code::Syntax,
            end,
            format!("missing `,` after {}", quoted(name.as_str())),
        )
        .fix(end, ",");
    true
}
