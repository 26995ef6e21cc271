//! Instructions and their operands.

use super::*;

serialize! {
    Instruction<'_>, |instruction, to| {
        let operands = instruction.operands().enumerate().map(|(index, operand)| InForm {
            operand,
            role: Some(instruction.operand_role(index)),
            slot: instruction.operand_name(index),
        });
        let mut map = to.serialize_map(None)?;
        entries!(map,
            "kind": "instruction",
            "span": instruction.span(),
            "guard": instruction.guard(),
            "opcode": instruction.opcode_name(),
            "modifiers": instruction.modifiers(),
        );
        for (key, value) in instruction.keyed_facts() {
            map.serialize_entry(key, &value)?;
        }
        entries!(map,
            "operands": List(operands),
            "call"? instruction.call(),
            "source"? instruction.location(),
        );
        map.end()
    };
    Guard<'_>, |guard, to| object!(to,
        "span": guard.predicate.span(),
        "predicate": guard.predicate,
        "negated": guard.negated,
    );
    Call<'_>, |call, to| object!(to,
        "results": call.results,
        "callee": call.callee,
        "arguments": call.arguments,
        "targets"? call.targets,
    );
    Operand<'_>, |operand, to| InForm { operand: *operand, role: None, slot: None }.serialize(to);
}

/// An operand, with what its instruction's form says of it.
struct InForm<'m> {
    operand: Operand<'m>,
    role: Option<Role>,
    slot: Option<&'static str>,
}

impl Serialize for InForm<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (operand, mut map) = (self.operand, serializer.serialize_map(None)?);
        let kind = operand.kind();
        entries!(map,
            "kind": kind.name(),
            "span": operand.span(),
            "text": operand.text(),
            "slot"? self.slot,
            "role"? self.role,
        );
        match kind {
            OperandKind::Register(register) => register.add_to(&mut map)?,
            OperandKind::Special(special) => special.add_to(&mut map)?,
            OperandKind::Symbol(symbol) => symbol.add_to(&mut map)?,
            OperandKind::Constant(constant) => constant.add_to(&mut map)?,
            OperandKind::Address(address) => address.add_to(&mut map)?,
            OperandKind::Element(array, index) => entries!(map, "name": array, "index": index),
            OperandKind::Negated(inner) | OperandKind::Not(inner) => {
                entries!(map, "operand": inner)
            }
            OperandKind::Vector
            | OperandKind::Handle
            | OperandKind::List
            | OperandKind::Pair(..) => entries!(map, "parts": List(operand.parts())),
            OperandKind::Sink | OperandKind::Unevaluated => {}
        }
        map.end()
    }
}

flattened! {
    Register<'_>, |register, map| entries!(map,
        "name": register.name,
        "selector"? register.selector,
        "offset"? unless_zero(register.offset),
    );
    Special<'_>, |special, map| entries!(map,
        "name": special.register,
        "axis"? special.axis,
        "index"? special.register.index(),
        "offset"? unless_zero(special.offset),
    );
    Symbol<'_>, |symbol, map| {
        entries!(map, "name": symbol.name, "offset"? unless_zero(symbol.offset))
    };
    Address<'_>, |address, map| entries!(map,
        "base": address.base,
        "offset": address.offset,
        "unified"? address.unified.then_some(true),
    );
    Constant, |constant, map| match *constant {
        Constant::Signed(value) => entries!(map, "type": "s64", "value": Text(value)),
        Constant::Unsigned(value) => entries!(map, "type": "u64", "value": Text(value)),
        Constant::Double(value) => {
            entries!(map, "type": "f64", "value": format!("{value:?}"), "bits": Text(constant))
        }
        Constant::Single(bits) => {
            let value = f32::from_bits(bits);
            entries!(map, "type": "f32", "value": format!("{value:?}"), "bits": Text(constant))
        }
    };
}
