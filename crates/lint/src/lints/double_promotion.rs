//! `double-promotion`

use super::slow_paths::constants;
use crate::{Report, Subject};
use ptx_isa_table::effect::Memory;
use ptx_isa_table::{Opcode, Type};
use ptx_tree_analysis::Analysis;
use ptx_tree_analysis::data::{DataFlow, DefId, Origin, User};
use ptx_tree_records::Instruction;

/// Instructions that hand doubles to each other.
#[derive(Default)]
struct Computation {
    /// Those that turn a float into a double.
    widenings: Vec<usize>,
    literal: Option<f64>,
    /// Whether doubles come in, go out or are summed up, which no one does by accident.
    is_meant: bool,
}

pub fn run<'m>(subject: &Subject<'_, 'm>, report: &mut Report<'m>) {
    let widenings = subject.indices(is_widening);
    let Some(analysis) = widenings.first().and_then(|_| subject.analysis()) else {
        return;
    };
    let data = analysis.data();
    let mut walk = Walk {
        analysis,
        seen_definitions: vec![false; data.definition_count()],
        seen_instructions: vec![false; data.flow().instructions().len()],
    };
    for start in widenings {
        let computation = walk.computation_of(start);
        let Some(literal) = computation.literal.filter(|_| !computation.is_meant) else {
            continue;
        };
        for index in computation.widenings {
            let message = "a float is promoted to double precision, for a result that is no double";
            (report.at(data.flow().instructions()[index], message))
                .note("literal", format!("{literal:?}"))
                .help("give literals the suffix `f`, and call the float functions: `0.5f`, `powf`");
        }
    }
}

fn is_widening(instruction: Instruction<'_>) -> bool {
    instruction.opcode() == Opcode::Cvt && instruction.types() == [Type::F64, Type::F32]
}

struct Walk<'a, 'm> {
    analysis: &'a Analysis<'m>,
    seen_definitions: Vec<bool>,
    seen_instructions: Vec<bool>,
}

impl Walk<'_, '_> {
    /// It is empty if it has been given before.
    fn computation_of(&mut self, start: usize) -> Computation {
        let (data, mut computation) = (self.analysis.data(), Computation::default());
        let (mut instructions, mut definitions) = (vec![start], Vec::<DefId>::new());
        loop {
            if let Some(index) = instructions.pop() {
                if !std::mem::replace(&mut self.seen_instructions[index], true)
                    && self.add(index, &mut computation)
                {
                    let touched = data.reads(index).chain(data.writes(index));
                    definitions
                        .extend(touched.filter(|&it| data.bits(it) == 64 && !is_literal(data, it)));
                }
                continue;
            }
            let Some(definition) = definitions.pop() else {
                return computation;
            };
            if std::mem::replace(&mut self.seen_definitions[definition.index()], true) {
                continue;
            }
            match data.origin(definition) {
                Origin::Instruction(index) => instructions.push(index),
                Origin::Join(block) => {
                    computation.is_meant |= data.flow().loop_headed_by(block).is_some()
                }
                Origin::Entry => {}
            }
            definitions.extend(
                data.merged(definition)
                    .iter()
                    .filter(|&&it| !is_literal(data, it)),
            );
            for &user in data.users(definition) {
                match user {
                    User::Instruction(index) => instructions.push(index as usize),
                    User::Merge(merge) => definitions.push(merge),
                }
            }
        }
    }

    /// Says whether its other 64-bit registers are doubles of the same computation.
    fn add(&self, index: usize, computation: &mut Computation) -> bool {
        let data = self.analysis.data();
        let instruction = data.flow().instructions()[index];
        if instruction.access().is_some() {
            // The math library has tables of its own, and routines that it calls.
            let is_of_library = self
                .analysis
                .accesses(index)
                .all(|access| match access.variable {
                    Some(variable) if access.space == Memory::Param => !variable.is_parameter(),
                    variable => variable.is_some_and(|it| it.name().starts_with("__cudart")),
                });
            computation.is_meant |= !is_of_library;
            return false;
        }
        if is_widening(instruction) {
            computation.widenings.push(index);
        } else if instruction.is_f64_arithmetic() && computation.literal.is_none() {
            let mut literals = constants(data, index).map(f64::from_bits);
            computation.literal = literals.find(|literal| literal.is_normal());
        }
        let converts_integer = instruction.opcode() == Opcode::Cvt
            && instruction
                .types()
                .iter()
                .any(|ty| matches!(ty, Type::S64 | Type::U64));
        !converts_integer
    }
}

/// One register often holds a literal for computations that have nothing else in common.
fn is_literal(data: &DataFlow<'_>, definition: DefId) -> bool {
    matches!(data.origin(definition), Origin::Instruction(index)
        if data.flow().instructions()[index].opcode() == Opcode::Mov && data.reads(index).next().is_none())
}
