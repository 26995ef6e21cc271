//! The wire format of records, which docs/commands/dump.md describes.
//!
//! Keys are spelled out here, so that renaming a field or method cannot change them. A key whose
//! value is absent is left out, but for those that every instruction has.

use super::*;
use ptx_isa_table::Role;
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::fmt::Display;

/// Writes a map. An entry `"key"? value` is left out if the value is `None`.
macro_rules! object {
    ($serializer:expr, $($entries:tt)*) => {{
        let mut map = $serializer.serialize_map(None)?;
        entries!(map, $($entries)*);
        map.end()
    }};
}

macro_rules! entries {
    ($map:ident $(,)?) => {};
    ($map:ident, $key:literal: $value:expr $(, $($rest:tt)*)?) => {{
        $map.serialize_entry($key, &$value)?;
        entries!($map $(, $($rest)*)?);
    }};
    ($map:ident, $key:literal? $value:expr $(, $($rest:tt)*)?) => {{
        if let Some(value) = $value {
            $map.serialize_entry($key, &value)?;
        }
        entries!($map $(, $($rest)*)?);
    }};
}

/// Implements `Serialize` for each type with the expression beside it.
macro_rules! serialize {
    ($($record:ty, |$this:ident, $serializer:ident| $body:expr;)*) => {$(
        impl Serialize for $record {
            fn serialize<S: Serializer>(&self, $serializer: S) -> Result<S::Ok, S::Error> {
                let $this = self;
                $body
            }
        }
    )*};
}

/// A list that is written as it is iterated.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// A value as a string. Many readers of JSON round integers beyond 53 bits.
struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

fn unless_empty<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

fn unless_zero(offset: i64) -> Option<i64> {
    (offset != 0).then_some(offset)
}

// Statements

serialize! {
    Module<'_>, |module, to| object!(to,
        "header": module.header(),
        "statements": List(module.statements()),
        "errors": module.errors(),
    );
    Statement<'_>, |statement, to| match statement {
        Statement::Instruction(instruction) => instruction.serialize(to),
        Statement::Label(label) => label.serialize(to),
        Statement::Block(block) => block.serialize(to),
        Statement::Function(function) => function.serialize(to),
        Statement::Variables(variables) => variables.serialize(to),
        Statement::Section(section) => section.serialize(to),
        Statement::Directive(directive) => directive.serialize(to),
        Statement::Trivia(node) => {
            object!(to, "kind": node.kind().name(), "span": node.span(), "text": node.text())
        }
        Statement::Unparsed(node) => {
            object!(to, "kind": "unparsed", "span": node.span(), "text": node.text())
        }
    };
    Label<'_>, |label, to| object!(to, "kind": "label", "span": label.span(), "name": label.name());
    Block<'_>, |block, to| {
        object!(to, "kind": "block", "span": block.span(), "body": List(block.statements()))
    };
    Section<'_>, |section, to| object!(to,
        "kind": "section",
        "span": section.span(),
        "name": section.name(),
        "body"? section.body().map(|body| List(body.statements())),
    );
    Name<'_>, |name, to| to.serialize_str(name.as_str());
}

// Instructions

serialize! {
    Instruction<'_>, |instruction, to| {
        let operands = instruction.operands().enumerate().map(|(index, operand)| InForm {
            operand,
            role: Some(instruction.operand_role(index)),
            slot: instruction.operand_name(index),
        });
        object!(to,
            "kind": "instruction",
            "span": instruction.span(),
            "guard": instruction.guard(),
            "opcode": instruction.opcode_name(),
            "modifiers": instruction.modifiers(),
            "family": instruction.family(),
            "types": instruction.types(),
            "space"? instruction.space_name(),
            "width"? instruction.width(),
            "vector"? instruction.vector(),
            "rounding"? instruction.rounding(),
            "comparison"? instruction.comparison(),
            "memory_order"? instruction.memory_order(),
            "scope"? instruction.decoded().scope(),
            "cache_operator"? instruction.cache_operator(),
            "shape"? instruction.shape(),
            "operands": List(operands),
            "call"? instruction.call(),
            "source"? instruction.location(),
        )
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
    Location<'_>, |location, to| {
        let chain = location.inlined_at().map(|call| call.chain().take(LONGEST_CHAIN));
        let calls = chain.map(|calls| List(calls.map(Place)));
        let mut map = to.serialize_map(None)?;
        Place(*location).add_to(&mut map)?;
        entries!(map, "inlined_at"? calls);
        map.end()
    };
    Place<'_>, |place, to| {
        let mut map = to.serialize_map(None)?;
        place.add_to(&mut map)?;
        map.end()
    };
    Operand<'_>, |operand, to| InForm { operand: *operand, role: None, slot: None }.serialize(to);
}

/// Each instruction repeats its chain of inlined calls. The `.loc` records have all of it.
const LONGEST_CHAIN: usize = 64;

struct Place<'m>(Location<'m>);

impl Place<'_> {
    fn add_to<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let SourcePosition { line, column, .. } = self.0.position;
        entries!(map, "file": self.0.file().map(|file| file.path), "line": line, "column": column);
        Ok(())
    }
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

/// Gives each type entries that stand in a map of their own or in their owner's.
macro_rules! flattened {
    ($($record:ty, |$this:ident, $map:ident| $body:expr;)*) => {$(
        impl $record {
            fn add_to<M: SerializeMap>(&self, $map: &mut M) -> Result<(), M::Error> {
                let $this = self;
                $body;
                Ok(())
            }
        }

        serialize! {
            $record, |record, to| {
                let mut map = to.serialize_map(None)?;
                record.add_to(&mut map)?;
                map.end()
            };
        }
    )*};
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
    Variable<'_>, |variable, map| entries!(map,
        "span": variable.span(),
        "name": variable.name(),
        "linkage"? variable.linkage(),
        "space": variable.space(),
        "bank"? variable.bank(),
        "type": variable.ty(),
        "vector"? variable.vector(),
        "count"? variable.count(),
        "dimensions"? unless_empty(variable.dimensions()),
        "size": variable.size(),
        "align": variable.align(),
        "attributes"? unless_empty(variable.attributes()),
        "pointer"? variable.pointer(),
        "pointee_align"? variable.pointee_align(),
        "initializer"? variable.initializer(),
    );
    Signature<'_>, |signature, map| entries!(map,
        "results": List(signature.results()),
        "params": List(signature.parameters()),
        "directives": List(signature.directives()),
    );
    Loc<'_>, |loc, map| entries!(map,
        "intermediate"? loc.intermediate.then_some(true),
        "position": loc.position,
        "function_name"? loc.function_name,
        "inlined_at"? loc.inlined_at,
    );
    Data<'_>, |data, map| entries!(map, "bits": data.bits(), "values": List(data.values()));
}

// Declarations. Tables are long, so an integer in one is just its decimal string.

serialize! {
    Variables<'_>, |variables, to| object!(to,
        "kind": "variables",
        "span": variables.span(),
        "variables": List(variables.iter()),
    );
    Initializer<'_>, |initializer, to| match initializer {
        Initializer::Constant(constant) => InTable(*constant).serialize(to),
        Initializer::Address { name, offset, generic } => {
            object!(to, "kind": "address", "name": name, "offset": offset, "generic": generic)
        }
        Initializer::Masked(mask, value) => {
            object!(to, "kind": "masked", "mask": Text(mask), "value": value)
        }
        Initializer::Field(name, value) => {
            object!(to, "kind": "field", "name": name, "value": value)
        }
        Initializer::List(list) => list.serialize(to),
        Initializer::Unevaluated(node) => object!(to, "kind": "unevaluated", "text": node.text()),
    };
    InitializerList<'_>, |list, to| to.collect_seq(list.iter());
    InTable, |item, to| match item.0.as_integer() {
        Some(value) => to.collect_str(&value),
        None => {
            let mut map = to.serialize_map(None)?;
            entries!(map, "kind": "constant");
            item.0.add_to(&mut map)?;
            map.end()
        }
    };
    Function<'_>, |function, to| {
        let mut map = to.serialize_map(None)?;
        entries!(map,
            "kind": function.kind(),
            "span": function.span(),
            "name": function.name(),
            "linkage"? function.linkage(),
            "attributes"? unless_empty(function.attributes()),
            "pragmas"? unless_empty(function.pragmas()),
        );
        function.signature().add_to(&mut map)?;
        entries!(map, "body"? function.body().map(|body| List(body.statements())));
        map.end()
    };
    Parameter<'_>, |parameter, to| {
        let mut map = to.serialize_map(None)?;
        parameter.variable.add_to(&mut map)?;
        entries!(map, "offset": parameter.offset);
        map.end()
    };
    FunctionDirective<'_>, |directive, to| object!(to,
        "span": directive.span(),
        "name": directive.name(),
        "values": List(directive.values()),
        "strings"? unless_empty(directive.strings()),
    );
}

struct InTable(Constant);

// Directives

serialize! {
    Directive<'_>, |directive, to| {
        let (kind, mut map) = (directive.kind(), to.serialize_map(None)?);
        entries!(map, "kind": kind.name(), "span": directive.span());
        match kind {
            DirectiveKind::Version(version) => entries!(map, "version": version),
            DirectiveKind::Target(targets) => entries!(map, "targets": targets),
            DirectiveKind::AddressSize(bits) => entries!(map, "bits": bits),
            DirectiveKind::Pragma(strings) => entries!(map, "strings": strings),
            DirectiveKind::Alias(name, target) => entries!(map, "name": name, "target": target),
            DirectiveKind::BranchTargets(name, labels) => {
                let labels = labels.iter().map(|&(name, count)| LabelRange(name, count));
                entries!(map, "name": name, "labels": List(labels))
            }
            DirectiveKind::CallTargets(name, functions) => {
                entries!(map, "name": name, "functions": functions)
            }
            DirectiveKind::CallPrototype(name, signature) => {
                entries!(map, "name": name);
                signature.add_to(&mut map)?
            }
            DirectiveKind::File(file) => entries!(map,
                "index": file.index,
                "directory"? file.directory,
                "path": file.path,
                "timestamp"? file.timestamp,
                "size"? file.size,
            ),
            DirectiveKind::Loc(loc) => loc.add_to(&mut map)?,
            DirectiveKind::Data(data) => data.add_to(&mut map)?,
            DirectiveKind::Other => entries!(map, "text": directive.text()),
        }
        map.end()
    };
    LabelRange<'_>, |range, to| object!(to, "name": range.0, "count"? range.1);
    Datum<'_>, |datum, to| match datum {
        Datum::Constant(constant) => InTable(*constant).serialize(to),
        Datum::Symbol(Symbol { name, offset }) => {
            object!(to, "kind": "address", "name": name, "offset": offset)
        }
        Datum::Difference(end, start) => {
            object!(to, "kind": "difference", "end": end, "start": start)
        }
        Datum::Unevaluated(node) => object!(to, "kind": "unevaluated", "text": node.text()),
    };
}

struct LabelRange<'m>(Name<'m>, Option<u64>);

impl DirectiveKind<'_> {
    /// What the wire format calls this kind: `address_size`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Version(_) => "version",
            Self::Target(_) => "target",
            Self::AddressSize(_) => "address_size",
            Self::Pragma(_) => "pragma",
            Self::Alias(..) => "alias",
            Self::BranchTargets(..) => "branch_targets",
            Self::CallTargets(..) => "call_targets",
            Self::CallPrototype(..) => "call_prototype",
            Self::File(_) => "file",
            Self::Loc(_) => "loc",
            Self::Data(_) => "data",
            Self::Other => "other",
        }
    }
}
