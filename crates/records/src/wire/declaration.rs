//! Variables and functions. Tables are long, so an integer in one is just its decimal string.

use super::*;

flattened! {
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
}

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

pub(super) struct InTable(pub Constant);
