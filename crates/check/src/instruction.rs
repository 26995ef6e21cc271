//! Hands each instruction to the ISA table's checker, and places what that finds.

use crate::call::{self, Calls};
use crate::context::Context;
use crate::header::FIRST_WITH_DOUBLES;
use crate::operands::Operands;
use crate::passed::Passed;
use crate::punctuation::{
    detached_part, is_run_together, lacks_comma, mnemonic, modifiers, next_line, opcode,
};
use crate::symbols::Symbols;
use crate::wording::quoted;
use crate::{advice, warning};
use ptx_isa_table::check::{
    Checker, Code as IsaCode, Environment, Operand as Flat, Place, Problem,
};
use ptx_isa_table::{Opcode, StateSpace, Target, Type};
use ptx_tree_records::{ByShape, Declaration, Instruction, Module, Span};
use ptx_tree_syntax::{Kind, Node};

const MOST_UPDATES: u8 = 8;

pub(super) struct Instructions<'m> {
    symbols: Symbols<'m>,
    shapes: ByShape<Box<Shape>>,
    operands: Operands,
    problems: Vec<Problem>,
    calls: Calls<'m>,
    /// The first `.cta_group` of this function's `tcgen05` instructions.
    cta_group: Option<Span>,
}

/// What is known of all instructions of one shape.
#[derive(Clone)]
struct Shape {
    checker: Checker,
    /// The target that it was judged for.
    target: Option<Target>,
    /// Whether the ISA table's verdict on its words is all there is to say of them.
    is_plain: bool,
    stores_parameter: bool,
    /// The latest that was right.
    passed: Option<Passed>,
    /// How many more times to remember one, if its kinds of operands keep changing.
    updates_left: u8,
}

impl<'m> Instructions<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            symbols: Symbols::new(module),
            shapes: ByShape::new(module),
            operands: Operands::default(),
            problems: Vec::new(),
            calls: Calls::default(),
            cta_group: None,
        }
    }

    pub fn enter_function(&mut self) {
        self.cta_group = None;
    }

    #[inline]
    pub fn check(&mut self, instruction: Instruction<'m>, context: &mut Context<'m>) {
        let slot = self.shapes.slot(instruction);
        slot.take_if(|shape| shape.target != context.environment.target);
        let shape = slot.get_or_insert_with(|| Shape::of(instruction, context));
        self.symbols.reach(instruction);
        if (shape.passed.as_ref()).is_some_and(|passed| passed.is_like(instruction, &self.symbols))
        {
            return;
        }
        let found_before = context.findings.len();
        if !shape.is_plain
            && (is_run_together(instruction, context) || lacks_comma(instruction, context))
        {
            return;
        }
        if instruction.opcode() == Opcode::Unknown && instruction.modifiers().is_empty() {
            // It may be a declaration from another language.
            context.doubts.add_names_in(instruction.item());
        }
        self.operands.read(instruction, &mut self.symbols, context);
        shape
            .checker
            .check_operands(&self.operands.flat, &mut self.problems);
        if let Some(needs) = &mut context.needs {
            for (item, requirement) in shape.checker.operand_requirements(&self.operands.flat) {
                needs
                    .entry(requirement)
                    .or_insert(self.operands.node(item, instruction).span());
            }
        }
        if !shape.is_plain || !self.problems.is_empty() {
            self.problems
                .splice(..0, shape.checker.problems().iter().cloned());
            self.check_closely(instruction, context);
        } else if let Some(item) = self.operands.call_parameter() {
            self.access_call_parameter(item, instruction, context);
        } else if shape.stores_parameter && !self.operands.flat.contains(&Flat::Unknown) {
            call::store_through_register(instruction, context);
        } else if shape.updates_left > 0 && context.findings.len() == found_before {
            shape.updates_left -= 1;
            shape.passed = Passed::of(instruction, &self.symbols);
        }
    }

    fn check_closely(&mut self, instruction: Instruction<'m>, context: &mut Context<'m>) {
        if call::lacks_or_has_needless_targets(instruction, context) {
            self.problems.clear();
            return self.calls.check(instruction, false, context);
        }
        let is_sound = self.problems.iter().all(|problem| problem.is_warning);
        for problem in self.problems.drain(..) {
            report(problem, instruction, &self.operands, context);
        }
        match instruction.opcode() {
            Opcode::Call => self.calls.check(instruction, is_sound, context),
            _ if !is_sound => {}
            Opcode::Tcgen05 => self.one_cta_group(instruction, context),
            Opcode::Tex | Opcode::Tld4 => sampler(instruction, context),
            _ => {}
        }
        if is_sound {
            warning::instruction(instruction, context);
        }
        if is_sound && let Some((gap, word)) = detached_part(instruction) {
            let message = format!(
                "nothing may come before this part of {}",
                quoted(instruction.mnemonic())
            );
            context
                .report(IsaCode::MisplacedModifier, word, message)
                .help("close the gap")
                .fix(gap, "");
        }
    }

    fn access_call_parameter(
        &self,
        item: usize,
        instruction: Instruction<'m>,
        context: &mut Context<'m>,
    ) {
        if let (Opcode::Ld | Opcode::St, Some(Declaration::Variable(variable))) = (
            instruction.opcode(),
            self.operands.declaration(item, instruction),
        ) {
            let span = self.operands.node(item, instruction).span();
            self.calls.access(instruction, variable, span, context);
        }
    }

    fn one_cta_group(&mut self, instruction: Instruction<'m>, context: &mut Context<'m>) {
        let Some(own) = modifiers(instruction).find(|it| it.text().starts_with(".cta_group"))
        else {
            return;
        };
        let first = *self.cta_group.get_or_insert(own.span());
        if context.text(first) != own.text() {
            let message = "a function's `tcgen05` instructions must all have the same `.cta_group`";
            context
                .report(IsaCode::ConflictingModifiers, own.span(), message)
                .related(first, "the first is here");
        }
    }
}

impl Shape {
    #[cold]
    fn of(instruction: Instruction<'_>, context: &mut Context<'_>) -> Box<Self> {
        let target = context.environment.target;
        let is_demoted = |it: &Target| {
            it.number() < FIRST_WITH_DOUBLES && instruction.types().contains(&Type::F64)
        };
        let environment = Environment {
            target: target.filter(|it| !is_demoted(it)),
            ..context.environment
        };
        let checker = Checker::new(&instruction, environment);
        if let Some(needs) = &mut context.needs {
            needs
                .entry(instruction.requirement())
                .or_insert(mnemonic(instruction));
        }
        let is_plain = checker.problems().is_empty()
            && !matches!(
                instruction.opcode(),
                Opcode::Call | Opcode::Tcgen05 | Opcode::Tex | Opcode::Tld4
            )
            && !warning::concerns(instruction)
            && detached_part(instruction).is_none()
            && next_line(instruction).is_none();
        let updates_left = if checker.limits_constants() || context.needs.is_some() {
            0
        } else {
            MOST_UPDATES
        };
        Box::new(Self {
            checker,
            target,
            is_plain,
            passed: None,
            updates_left,
            stores_parameter: instruction.opcode() == Opcode::St
                && instruction.space() == Some(StateSpace::Param),
        })
    }
}

fn sampler(instruction: Instruction<'_>, context: &mut Context<'_>) {
    let handle = instruction
        .operands()
        .find(|it| it.syntax().kind() == Kind::HandleAddress);
    if let Some(handle) = handle.filter(|it| context.has_samplers && it.parts().count() < 3) {
        context
            .report(
                IsaCode::OperandKind,
                handle.span(),
                "under `texmode_independent`, a texture needs a sampler",
            )
            .help("write `[texture, sampler, coordinates]`");
    }
}

fn report<'m>(
    problem: Problem,
    instruction: Instruction<'m>,
    operands: &Operands,
    context: &mut Context<'m>,
) {
    let span = match problem.place {
        Place::Instruction => Some(opcode(instruction).cover(Span::at(instruction.span().end))),
        Place::Mnemonic => Some(mnemonic(instruction)),
        Place::Opcode => Some(opcode(instruction)),
        Place::Modifier(index) => modifiers(instruction).nth(index).map(Node::span),
        Place::Operand {
            item: Some(item), ..
        } => Some(operands.node(item, instruction).span()),
        Place::Operand { index, .. } => instruction.operands().nth(index).map(|it| it.span()),
    };
    let span = span.unwrap_or(instruction.span());
    use IsaCode::*;
    let finding = match problem.code {
        _ if problem.is_warning => context.warn(problem.code, span, problem.message),
        UnknownOpcode | UnknownModifier | MissingModifier | ConflictingModifiers
        | MisplacedModifier | OperandCount | ConstantRange => {
            context.report_unknown(problem.code, span, problem.message)
        }
        _ => context.report(problem.code, span, problem.message),
    };
    finding.help = problem.help;
    if let Some(replacement) = problem.replacement {
        finding.fix(span, replacement);
    }
    if let Place::Operand {
        item: Some(item), ..
    } = problem.place
        && let Some(declared) = operands.declaration(item, instruction)
    {
        finding.related(declared.name().span(), "declared here");
    }
    advice::propose(finding, problem.code, problem.place, instruction);
}
