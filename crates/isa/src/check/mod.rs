//! Judges one instruction as ptxas would, given what its names stand for.
//!
//! [`Checker::new`] does the work that depends only on an instruction's words and operand shapes,
//! once for all instructions that share them. [`Checker::check_operands`] does the rest, and does
//! not allocate for a valid instruction.
//!
//! ```
//! use ptx_isa_table::check::{Checker, Code, Environment, Operand};
//! use ptx_isa_table::{Decoded, OperandShape::Name, Type};
//!
//! let add = Decoded::new("add", &[".s32"], &[Name; 3]);
//! let checker = Checker::new(&add, Environment::default());
//! let mut problems = checker.problems().to_vec();
//! let operands = [Type::B32, Type::B32, Type::B64].map(Operand::register);
//! checker.check_operands(&operands, &mut problems);
//! assert_eq!(problems[0].code, Code::OperandType);
//! ```
//!
//! Whether names are declared, and whether a call fits its callee, is for the caller to check.

mod availability;
mod combination;
mod fault;
mod fit;
mod mnemonic;
mod operand;
mod problem;

pub use operand::{Name, Operand, ParameterKind, Prefix, Selector, Suffix, Symbol, Variable};
pub use problem::{Code, Place, Problem};

use crate::expect::{Expected, Way, signature};
use crate::matcher::Match;
use crate::{Decoded, Opcode, Requirement, Target, Type, Version};
use fit::Fitter;

/// The module's header, or what the user asks about. What is `None` is not checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Environment {
    /// The `.version`.
    pub version: Option<Version>,
    /// The `.target`.
    pub target: Option<Target>,
    /// The `.address_size`.
    pub address_size: Option<u64>,
}

/// The verdict on an instruction's words, and what it expects of its operands.
#[derive(Clone)]
pub struct Checker {
    environment: Environment,
    opcode: Opcode,
    refuses_32_bit_addresses: bool,
    refuses_short_addresses: bool,
    problems: Vec<Problem>,
    mnemonic: String,
    /// By operand, with a bit for each type of plain register that fits. Empty when a problem
    /// leaves the operands' meaning in doubt.
    operands: Vec<(u128, Expected)>,
}

const _: () = assert!(Type::ALL.len() <= u128::BITS as usize);

impl Checker {
    /// Checks the opcode, the modifiers, the number of operands and what they require.
    pub fn new(decoded: &Decoded, environment: Environment) -> Self {
        let mut checker = Self {
            environment,
            opcode: decoded.opcode(),
            refuses_32_bit_addresses: false,
            refuses_short_addresses: false,
            problems: mnemonic::problems(decoded),
            mnemonic: decoded.mnemonic(),
            operands: Vec::new(),
        };
        if let Some(found) = decoded.nearest().filter(|found| found.mnemonic_fits) {
            checker.expect_operands(decoded, found);
        }
        checker
    }

    fn expect_operands(&mut self, decoded: &Decoded, found: &Match) {
        let binding = &found.binding;
        if !found.count_fits {
            return self.problems.push(self.wrong_count(decoded, found));
        }
        if let Some(rule) = binding.broken_rules().next() {
            return self.problems.push(combination::problem(binding, rule));
        }
        self.problems
            .extend(availability::of_instruction(binding, self.environment));
        self.refuses_32_bit_addresses =
            binding.form.full_addresses && self.environment.address_size == Some(64);
        self.refuses_short_addresses = binding.form.word_addresses;
        if self.refuses_32_bit_addresses && self.opcode == Opcode::Cvta {
            self.problems.extend(narrow_conversion(decoded));
        }
        let expected = binding
            .given()
            .filter_map(|parameter| binding.expected(parameter));
        self.operands = expected
            .map(|expected| (plain_registers(&expected), expected))
            .collect();
    }

    fn wrong_count(&self, decoded: &Decoded, found: &Match) -> Problem {
        let expected = found.binding.all_expected(&found.binding.form.parameters);
        let fewest = expected.iter().filter(|operand| !operand.optional).count();
        let count = match (fewest, expected.len()) {
            (0, 0) => "no operands".to_owned(),
            (1, 1) => "1 operand".to_owned(),
            (fewest, most) if fewest == most => format!("{most} operands"),
            (fewest, most) if fewest + 1 == most => format!("{fewest} or {most} operands"),
            (fewest, most) => format!("{fewest} to {most} operands"),
        };
        let (mnemonic, given) = (&self.mnemonic, decoded.shapes.len());
        let place = match given > expected.len() {
            true => Place::Operand {
                index: expected.len(),
                item: None,
            },
            false => Place::Instruction,
        };
        let usage = format!("{mnemonic} {}", signature(&expected));
        Problem::new(
            Code::OperandCount,
            place,
            format!("`{mnemonic}` takes {count}, not {given}"),
        )
        .with_help(format!("write `{};`", usage.trim_end()))
    }

    /// What is wrong with every instruction of these words and shapes.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether the value of a constant, and not just its kind, can be at fault.
    pub fn limits_constants(&self) -> bool {
        fn limits(expected: &Expected) -> bool {
            expected.ways.iter().any(|way| match way {
                Way::Value(value) => !value.rule.values.is_empty(),
                Way::Brackets(items) | Way::Braces(items) => items.iter().any(limits),
                Way::Address { .. } | Way::Code(_) => false,
            })
        }
        self.operands.iter().any(|(_, expected)| limits(expected))
    }

    /// Adds what is wrong with the operands of one instruction, at most one problem for each.
    ///
    /// `operands` is flat: a vector, pair or address is followed by its items.
    #[inline]
    pub fn check_operands(&self, operands: &[Operand], problems: &mut Vec<Problem>) {
        let mut position = 0;
        for (index, (registers, expected)) in self.operands.iter().enumerate() {
            let is_plainly_right = match operands.get(position) {
                None => return,
                Some(Operand::Name(Name {
                    symbol: Symbol::Register { ty, lanes: 1 },
                    prefix: None,
                    suffix: None,
                })) => registers >> *ty as u32 & 1 == 1,
                Some(_) => false,
            };
            if is_plainly_right {
                position += 1;
                continue;
            }
            let fitter = Fitter {
                operands,
                environment: self.environment,
                opcode: self.opcode,
                refuses_32_bit_addresses: self.refuses_32_bit_addresses,
                refuses_short_addresses: self.refuses_short_addresses,
            };
            if let Err(fault) = fitter.operand(expected, position) {
                problems.push(fault.problem(&fitter, &self.mnemonic, index));
            }
            position = operand::end_of(operands, position);
        }
    }

    /// What the operands need beyond [`Decoded::requirement`], through special registers, handles
    /// in registers and certain constants and types: for each such item of `operands`, its position
    /// and requirement.
    pub fn operand_requirements(&self, operands: &[Operand]) -> Vec<(usize, Requirement)> {
        let mut found = Vec::new();
        let mut position = 0;
        for (_, expected) in &self.operands {
            if let (Some(Operand::Integer(constant)), Some(Way::Value(value))) =
                (operands.get(position), expected.ways.first())
                && let Some(range) = value.rule.values.iter().find(|it| it.contains(*constant))
                && !range.needs.is_empty()
            {
                found.push((position, Requirement::of(&range.needs)));
            }
            if let Some(Way::Brackets(items)) = expected.ways.first()
                && let Some(Operand::Name(handle)) = operands.get(position + 1)
                && matches!(handle.symbol, Symbol::Register { .. })
                && let Some(Way::Value(value)) = items[0].ways.last()
                && !value.rule.needs.is_empty()
            {
                found.push((position + 1, Requirement::of(&value.rule.needs)));
            }
            if let Some(Operand::Name(name)) = operands.get(position)
                && let Symbol::Register { ty, .. } = name.symbol
                && let Some(value) = expected.values().find(|value| value.takes_register(ty))
                && !value.rule.needs.is_empty()
            {
                found.push((position, Requirement::of(&value.rule.needs)));
            }
            position = operand::end_of(operands, position);
        }
        for (position, operand) in operands.iter().enumerate() {
            if let Operand::Name(Name {
                symbol: Symbol::Special(register),
                ..
            }) = operand
                && !register.row().needs.is_empty()
            {
                found.push((position, register.requirement()));
            }
        }
        found
    }
}

fn narrow_conversion(decoded: &Decoded) -> Option<Problem> {
    let position = decoded
        .modifiers()
        .iter()
        .position(|it| it.text() == ".u32")?;
    let message = "`cvta` cannot take `.u32` under `.address_size 64`".to_owned();
    Some(
        Problem::new(Code::AddressSize, Place::Modifier(position), message)
            .with_replacement(".u64"),
    )
}

fn plain_registers(expected: &Expected) -> u128 {
    let mut registers = 0;
    if expected
        .partner
        .as_ref()
        .is_some_and(|partner| !partner.optional)
    {
        return registers;
    }
    for way in &expected.ways {
        if let Way::Value(value) = way
            && value.length.takes_scalar()
            && value.rule.needs.is_empty()
        {
            let fitting = Type::DECLARABLE
                .iter()
                .filter(|ty| value.takes_register(**ty));
            fitting.for_each(|ty| registers |= 1 << *ty as u32);
        }
    }
    registers
}

/// The problems with a mnemonic that stands without operands.
pub(crate) use mnemonic::problems as mnemonic_problems;
