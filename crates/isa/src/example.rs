//! Writes a valid instruction for a form whose modifiers are chosen.

use crate::binding::Binding;
use crate::expect::{Expected, ExpectedValue, Length, Space, Way};
use crate::matcher::{WRONG_SHAPE, match_form};
use crate::table::{CodeKind, Flags};
use crate::{Modifier, OperandShape, StateSpace, Type, TypeClass};

/// The instruction without optional operands or, if a rule demands one, with all of them.
pub(crate) fn example(binding: &Binding) -> Option<String> {
    let opcode = binding.form.opcode();
    let modifiers = binding
        .filled()
        .map(|filling| Modifier::new(opcode, filling.word.text()));
    let modifiers: Vec<_> = modifiers.collect();
    let mnemonic: String = modifiers.iter().map(Modifier::text).collect();
    [false, true].into_iter().find_map(|with_optional| {
        let mut writer = Writer {
            with_optional,
            registers: Vec::new(),
        };
        let (mut binding, mut operands) = (*binding, Vec::new());
        binding.shapes.fill(None);
        for (number, parameter) in binding.form.parameters.iter().enumerate() {
            if let Some(expected) = binding.expected(parameter).filter(|it| writer.wants(it)) {
                let (text, shape) = writer.operand(&expected)?;
                binding.shapes[number] = Some(shape);
                operands.push(text);
            }
        }
        let shapes: Vec<_> = binding.shapes.into_iter().flatten().collect();
        match_form(binding.form, &modifiers, Some(&shapes), WRONG_SHAPE)?;
        let text = format!("{opcode}{mnemonic} {}", operands.join(", "));
        Some(format!("{};", text.trim_end()))
    })
}

struct Writer {
    with_optional: bool,
    /// The prefix of each register named so far.
    registers: Vec<&'static str>,
}

impl Writer {
    fn wants(&self, expected: &Expected) -> bool {
        self.with_optional || !expected.optional
    }

    fn operand(&mut self, expected: &Expected) -> Option<(String, OperandShape)> {
        // A handle in a register needs no declaration to go with the example.
        let is_opaque =
            |way: &&Way| matches!(way, Way::Value(it) if it.ty.class() == TypeClass::Opaque);
        let (text, shape) = self.way(expected.ways.iter().min_by_key(is_opaque)?)?;
        match expected
            .partner
            .as_deref()
            .filter(|partner| self.wants(partner))
        {
            Some(partner) => Some((
                format!("{text}|{}", self.operand(partner)?.0),
                OperandShape::Pair,
            )),
            None => Some((text, shape)),
        }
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
            _ => Some(self.operand(item)?.0),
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
