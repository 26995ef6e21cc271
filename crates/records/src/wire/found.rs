//! The short record of an instruction that a search has found.

use super::WholeChain;
use crate::{ByShape, Instruction, Location, Module, OperandKind};
use ptx_tree_syntax::Kind;
use serde::Serialize;

/// A buffer of JSON text.
pub trait JsonSink {
    /// Appends text that is JSON already.
    fn raw(&mut self, json: &[u8]);
    /// Appends a value.
    fn value(&mut self, value: &(impl Serialize + ?Sized));
    /// All that it holds.
    fn written(&self) -> &[u8];
}

/// Keeps what does not change from match to match as ready text, since they come by the million.
pub struct MatchWriter<'m> {
    shapes: ByShape<ShapeText>,
    has_locations: bool,
    location: Option<Location<'m>>,
    source: Vec<u8>,
    guard: String,
}

#[derive(Default)]
struct ShapeText {
    /// From the key `opcode` to the key `width`.
    keys: Vec<u8>,
    /// Whether the value of `width` is among them.
    has_width: Option<bool>,
    /// For each operand, from the brace to the key `kind`.
    operands: Vec<Vec<u8>>,
}

impl<'m> MatchWriter<'m> {
    /// For the instructions of `module`.
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            shapes: ByShape::new(module),
            has_locations: module.has_locations(),
            location: None,
            source: b"null".into(),
            guard: String::new(),
        }
    }

    /// Adds the keys from `opcode` to `operands` to an object that has some and stays open.
    pub fn write(&mut self, instruction: Instruction<'m>, out: &mut impl JsonSink) {
        let shape = self.shapes.get(instruction, ShapeText::default);
        repeat(&mut shape.keys, out, |out| {
            out.raw(br#","opcode":"#);
            out.value(instruction.opcode_name());
            out.raw(br#","modifiers":"#);
            out.value(instruction.modifiers());
            out.raw(br#","space":"#);
            out.value(&instruction.space_name());
            out.raw(br#","width":"#);
            if instruction.width_is_fixed() {
                out.value(&instruction.width());
            }
        });
        if !*shape
            .has_width
            .get_or_insert_with(|| instruction.width_is_fixed())
        {
            out.value(&instruction.width());
        }

        out.raw(br#","guard":"#);
        out.value(&instruction.guard().map(|guard| {
            let sign = if guard.negated { "!" } else { "" };
            self.guard.clear();
            self.guard.extend([sign, guard.predicate.as_str()]);
            &self.guard
        }));

        out.raw(br#","source":"#);
        let location = self.has_locations.then(|| instruction.location()).flatten();
        if std::mem::replace(&mut self.location, location) != location {
            self.source.clear();
        }
        repeat(&mut self.source, out, |out| {
            out.value(&location.map(WholeChain))
        });

        out.raw(br#","operands":["#);
        shape
            .operands
            .resize(instruction.operands().len(), Vec::new());
        for ((index, operand), opening) in
            instruction.operands().enumerate().zip(&mut shape.operands)
        {
            repeat(opening, out, |out| {
                out.raw(&br#",{"name":"#[usize::from(index == 0)..]);
                out.value(&instruction.operand_name(index));
                out.raw(br#","role":"#);
                out.value(&instruction.operand_role(index));
                out.raw(br#","kind":""#);
            });
            let (kind, node) = (operand.kind(), operand.syntax());
            out.raw(kind.name().as_bytes());
            out.raw(br#"","text":"#);
            match node.kind() {
                // These hold nothing that JSON escapes.
                Kind::Register | Kind::Identifier | Kind::Integer => {
                    out.raw(b"\"");
                    out.raw(node.text().as_bytes());
                    out.raw(b"\"");
                }
                _ => out.value(node.text()),
            }
            if let OperandKind::Constant(constant) = kind
                && let Some(value) = constant.as_integer()
            {
                out.raw(br#","value":""#);
                out.value(&value);
                out.raw(b"\"");
            }
            out.raw(b"}");
        }
        out.raw(b"]");
    }
}

/// Appends `kept`, or if that is empty runs `write` and keeps what it appends.
#[inline]
fn repeat<S: JsonSink>(kept: &mut Vec<u8>, out: &mut S, write: impl FnOnce(&mut S)) {
    if !kept.is_empty() {
        return out.raw(kept);
    }
    let start = out.written().len();
    write(out);
    kept.extend_from_slice(&out.written()[start..]);
}
