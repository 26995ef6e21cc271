//! A line of JSON for each name.

use super::{Kind, type_text};
use crate::input::Origin;
use ptx_tree::isa::StateSpace;
use ptx_tree::{Function, Global as Named, Linkage, Parameter, Pointer, Variable, demangle};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Record<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    kind: Kind,
    name: &'a str,
    demangled: Option<String>,
    line: u32,
    linkage: Option<Linkage>,
    unresolved: bool,
    params: Vec<ParameterRecord<'a>>,
    #[serde(flatten)]
    details: Details<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details<'a> {
    Function {
        results: Vec<ParameterRecord<'a>>,
        /// Launch bounds and their like, without the dot.
        directives: BTreeMap<&'a str, Vec<u64>>,
        alias_of: Option<&'a str>,
    },
    Variable(Storage),
}

#[derive(Serialize)]
struct Storage {
    size: Option<u64>,
    align: u64,
    space: Option<StateSpace>,
    #[serde(rename = "type")]
    ty: String,
}

#[derive(Serialize)]
struct ParameterRecord<'a> {
    name: &'a str,
    offset: u64,
    #[serde(flatten)]
    storage: Storage,
    pointer: Option<Pointer>,
}

impl Storage {
    fn of(variable: Variable<'_>) -> Self {
        Self {
            size: variable.size(),
            align: variable.align(),
            space: variable.space(),
            ty: type_text(variable),
        }
    }
}

impl<'a> ParameterRecord<'a> {
    fn of(parameter: Parameter<'a>) -> Self {
        Self {
            name: parameter.name(),
            offset: parameter.offset,
            storage: Storage::of(*parameter),
            pointer: parameter.pointer(),
        }
    }
}

impl<'a> Record<'a> {
    pub fn of(origin: &'a Origin, named: Named<'a>, line: u32) -> Self {
        let of_function = |function: Function<'a>, alias_of| Details::Function {
            results: function
                .signature()
                .results()
                .map(ParameterRecord::of)
                .collect(),
            directives: (function.signature().directives())
                .map(|it| (it.name().trim_start_matches('.'), it.values().collect()))
                .collect(),
            alias_of,
        };
        let (linkage, details) = match named {
            Named::Function(function) => (function.linkage(), of_function(function, None)),
            Named::Alias(alias, target) => (alias.linkage(), of_function(alias, Some(target))),
            Named::Variable(variable) => {
                (variable.linkage(), Details::Variable(Storage::of(variable)))
            }
        };
        let parameters = named.function().into_iter().flat_map(Function::parameters);
        Self {
            origin,
            kind: Kind::of(named),
            name: named.name(),
            demangled: demangle(named.name()),
            line,
            linkage,
            unresolved: named.is_unresolved(),
            params: parameters.map(ParameterRecord::of).collect(),
            details,
        }
    }
}
