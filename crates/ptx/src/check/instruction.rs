//! Hands each instruction to the ISA table's checker, and places what that finds.

use super::Context;
use super::operands::Operands;
use crate::isa::check::{Checker, Place, Problem};
use crate::syntax::Field;
use crate::{Instruction, Module, Span};

pub(super) struct Instructions<'m> {
    /// By shape.
    checkers: Vec<Option<Box<Checker>>>,
    operands: Operands<'m>,
    problems: Vec<Problem>,
}

impl<'m> Instructions<'m> {
    pub fn new(module: &Module<'_>) -> Self {
        Self {
            checkers: vec![None; module.shape_count()],
            operands: Operands::default(),
            problems: Vec::new(),
        }
    }

    pub fn check(&mut self, instruction: Instruction<'m>, context: &mut Context<'m>) {
        if instruction.syntax().has_error() {
            return;
        }
        let checker = self.checkers[instruction.shape_id()]
            .get_or_insert_with(|| Box::new(Checker::new(&instruction, context.environment)));
        self.operands.read(instruction, context);
        self.problems.extend_from_slice(checker.problems());
        checker.check_operands(&self.operands.flat, &mut self.problems);
        for problem in self.problems.drain(..) {
            let span = span_of(problem.place, instruction, &self.operands);
            let finding = context.report(problem.code, span, problem.message);
            finding.help = problem.help;
            if let Some(replacement) = problem.replacement {
                finding.fix(span, replacement);
            }
            if let Place::Operand { item: Some(at), .. } = problem.place
                && let Some(declared) = self.operands.declaration(at, instruction)
            {
                finding.related(declared.name().span(), "declared here");
            }
        }
    }
}

fn span_of(place: Place, instruction: Instruction<'_>, operands: &Operands<'_>) -> Span {
    let node = instruction.syntax();
    let opcode = node.child(Field::Opcode).unwrap_or(node).span();
    let mut modifiers = node.children_in(Field::Modifier).map(|it| it.span());
    match place {
        Place::Instruction => Some(opcode.cover(Span::at(node.span().end))),
        Place::Mnemonic => Some(modifiers.fold(opcode, Span::cover)),
        Place::Opcode => Some(opcode),
        Place::Modifier(index) => modifiers.nth(index),
        Place::Operand { index, item } => item
            .and_then(|item| operands.span(item))
            .or_else(|| Some(instruction.operands().nth(index)?.span())),
    }
    .unwrap_or(node.span())
}
