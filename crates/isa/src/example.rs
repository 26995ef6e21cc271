//! Writes a valid instruction for a form whose modifiers are chosen.

use crate::binding::Binding;
use crate::expect::{Expected, ExpectedValue, Length, Space, Way};
use crate::matcher::{WRONG_SHAPE, match_form};
use crate::table::{CodeKind, Flags};
use crate::{Modifier, OperandShape, Requirement, StateSpace, Type, TypeClass};

/// The plainest instruction that breaks no rule, and what it needs, operands included.
pub(crate) fn example(binding: &Binding) -> Option<(String, Requirement)> {
    let mut slots = binding.form.slots.iter().zip(binding.fillings);
    if slots.any(|(slot, filling)| !slot.optional && filling.is_none()) {
        return None;
    }
    let mut binding = *binding;
    binding.shapes.fill(None);
    operands_from(0, binding, &Writer::default()).map(|(operands, requirement)| {
        let modifiers: String = binding
            .filled()
            .map(|filling| filling.word.text())
            .collect();
        let text = format!(
            "{}{modifiers} {}",
            binding.form.opcode(),
            operands.join(", ")
        );
        (format!("{};", text.trim_end()), requirement)
    })
}

/// Tries each spelling of parameter `number` in turn, since a rule may demand a certain one.
fn operands_from(
    number: usize,
    mut binding: Binding,
    writer: &Writer,
) -> Option<(Vec<String>, Requirement)> {
    let Some(parameter) = binding.form.parameters.get().get(number) else {
        let opcode = binding.form.opcode();
        let modifiers = binding
            .filled()
            .map(|filling| Modifier::new(opcode, filling.word.text()));
        let shapes: Vec<_> = binding.shapes.into_iter().flatten().collect();
        let found = match_form(
            binding.form,
            &Vec::from_iter(modifiers),
            Some(&shapes),
            WRONG_SHAPE,
        );
        return found.map(|it| {
            (
                Vec::new(),
                it.binding.requirement().and(&writer.requirement),
            )
        });
    };
    let expected = binding.expected(parameter);
    if expected.as_ref().is_none_or(|it| it.optional)
        && let Some(rest) = operands_from(number + 1, binding, writer)
    {
        return Some(rest);
    }
    writer
        .spellings(&expected?)
        .into_iter()
        .find_map(|(writer, text, shape)| {
            binding.shapes[number] = Some(shape);
            let (mut operands, requirement) = operands_from(number + 1, binding, &writer)?;
            operands.insert(0, text);
            Some((operands, requirement))
        })
}

#[derive(Clone, Default)]
struct Writer {
    /// The prefix of each register named so far.
    registers: Vec<&'static str>,
    /// What the ways chosen so far need.
    requirement: Requirement,
}

impl Writer {
    /// The ways to write an operand, plainest first, each with the writer that has written it.
    fn spellings(&self, expected: &Expected) -> Vec<(Self, String, OperandShape)> {
        let mut ways: Vec<_> = expected.ways.iter().collect();
        // A handle in a register needs no declaration to go with the example.
        ways.sort_by_key(|way| matches!(way, Way::Value(it) if it.ty.class() == TypeClass::Opaque));
        let mut spellings = Vec::new();
        for way in ways {
            let mut writer = self.clone();
            let Some((text, shape)) = writer.way(way) else {
                continue;
            };
            spellings.push((writer.clone(), text.clone(), shape));
            if let Some(partner) = expected
                .partner
                .as_deref()
                .and_then(|it| writer.plainest(it))
            {
                spellings.push((writer, format!("{text}|{partner}"), OperandShape::Pair));
            }
        }
        if expected.values().any(|value| value.has(Flags::SINK)) {
            spellings.push((self.clone(), "_".to_owned(), OperandShape::Sink));
        }
        spellings
    }

    fn plainest(&mut self, expected: &Expected) -> Option<String> {
        let (writer, text, _) = self.spellings(expected).into_iter().next()?;
        *self = writer;
        Some(text)
    }

    fn way(&mut self, way: &Way) -> Option<(String, OperandShape)> {
        Some(match way {
            Way::Value(
                value @ ExpectedValue {
                    length: Length::Vector(length),
                    ..
                },
            ) => {
                let elements: Vec<_> = (0..*length).map(|_| self.scalar(value).0).collect();
                (
                    format!("{{{}}}", elements.join(", ")),
                    OperandShape::Vector(*length),
                )
            }
            Way::Value(value) => self.scalar(value),
            Way::Address { space, .. } => {
                (format!("[{}]", self.base(*space)), OperandShape::Address(1))
            }
            Way::Brackets(items) => {
                let items = self.items(items)?;
                (
                    format!("[{}]", items.join(", ")),
                    OperandShape::Address(items.len() as u8),
                )
            }
            Way::Braces(items) => {
                let items = self.items(items)?;
                (
                    format!("{{{}}}", items.join(", ")),
                    OperandShape::Vector(items.len() as u16),
                )
            }
            Way::Code(CodeKind::List) => (
                format!("({})", self.register(Type::B32)),
                OperandShape::List,
            ),
            Way::Code(CodeKind::Label) => ("label".to_owned(), OperandShape::Name),
            Way::Code(CodeKind::BranchTargets) => ("labels".to_owned(), OperandShape::Name),
            Way::Code(CodeKind::Function) => ("callee".to_owned(), OperandShape::Name),
            Way::Code(CodeKind::CallTargets) => ("prototype".to_owned(), OperandShape::Name),
        })
    }

    fn items(&mut self, items: &[Expected]) -> Option<Vec<String>> {
        let required = items.iter().filter(|item| !item.optional);
        let write = |item: &Expected| match item.ways[..] {
            [Way::Address { space, .. }] => Some(self.base(space)),
            _ => self.plainest(item),
        };
        required.map(write).collect()
    }

    fn base(&mut self, space: Space) -> String {
        let is_narrow = match space {
            Space::Named(word) => {
                StateSpace::from_modifier(word.text()) == Some(StateSpace::Shared)
            }
            _ => matches!(space, Space::Tensor { .. }),
        };
        self.register(if is_narrow { Type::B32 } else { Type::B64 })
    }

    fn scalar(&mut self, value: &ExpectedValue) -> (String, OperandShape) {
        if value.ty.class() == TypeClass::Opaque {
            return (value.ty.to_string(), OperandShape::Name);
        }
        if !value.has(Flags::CONSTANT) {
            value
                .rule
                .needs
                .iter()
                .for_each(|needs| self.requirement.add(needs));
            return (self.register(value.register_type()), OperandShape::Name);
        }
        let number = value.rule.values.first().map_or(1, |range| range.first);
        let fraction = if value.takes_integer() { "" } else { ".0" };
        (format!("{number}{fraction}"), OperandShape::Constant)
    }

    /// A fresh register, named as nvcc would name it.
    fn register(&mut self, ty: Type) -> String {
        let prefix = match (ty, ty.bits()) {
            (Type::Pred, _) => "p",
            (Type::F32, _) => "f",
            (Type::F64, _) => "fd",
            (_, ..=8) => "rc",
            (_, 16) => "rs",
            (_, 32) => "r",
            (_, 64) => "rd",
            _ => "rq",
        };
        self.registers.push(prefix);
        format!(
            "%{prefix}{}",
            self.registers
                .iter()
                .filter(|used| **used == prefix)
                .count()
        )
    }
}
