//! Modules, statements and directives.

use super::declaration::InTable;
use super::*;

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

flattened! {
    Loc<'_>, |loc, map| entries!(map,
        "intermediate"? loc.intermediate.then_some(true),
        "position": loc.position,
        "function_name"? loc.function_name,
        "inlined_at"? loc.inlined_at,
    );
    Data<'_>, |data, map| entries!(map, "bits": data.bits(), "values": List(data.values()));
}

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
