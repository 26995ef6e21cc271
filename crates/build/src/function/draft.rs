//! What has been said of one function, and its text.

use crate::{Register, Result, Symbol, record};
use ptx_isa_table::directive::{Availability, Feature, Keyword};
use ptx_isa_table::{Type, Version, check as flat};
use ptx_tree_records::{Function, FunctionKind, Linkage, indentation};
use std::collections::BTreeMap;
use std::fmt::{self, Write};

#[derive(Debug)]
pub(crate) struct Draft {
    pub linkage: Option<Linkage>,
    pub kind: FunctionKind,
    attributes: Vec<String>,
    pub symbol: Symbol,
    pub results: Vec<String>,
    pub parameters: Vec<String>,
    pub directives: Vec<String>,
    pub is_declaration: bool,
    /// How many of each type the builder made.
    pub registers: BTreeMap<Type, u32>,
    pub labels: u32,
    /// Whole lines.
    pub body: String,
}

fn texts(records: impl Iterator<Item: ToString>) -> Vec<String> {
    records.map(|record| record.to_string()).collect()
}

impl Draft {
    pub fn new(kind: FunctionKind, name: &str) -> Result<Self> {
        Ok(Self {
            linkage: None,
            kind,
            attributes: Vec::new(),
            symbol: Symbol::declared(name, flat::Symbol::Function)?,
            results: Vec::new(),
            parameters: Vec::new(),
            directives: Vec::new(),
            is_declaration: false,
            registers: BTreeMap::new(),
            labels: 0,
            body: String::new(),
        })
    }

    pub fn like(function: Function<'_>) -> Result<Self> {
        record::ensure_whole(function.item().module, function.span())?;
        let signature = function.signature();
        let pragmas = function
            .pragmas()
            .map(|text| format!("{} \"{text}\";", Keyword::Pragma));
        Ok(Self {
            linkage: function.linkage(),
            attributes: texts(function.attributes()),
            results: texts(signature.results()),
            parameters: texts(signature.parameters()),
            directives: [texts(signature.directives()), texts(pragmas)].concat(),
            is_declaration: function.body().is_none(),
            ..Self::new(function.kind(), function.name())?
        })
    }

    pub fn print(&self, version: Option<Version>, out: &mut String) -> fmt::Result {
        out.push('\n');
        if let Some(linkage) = self.linkage {
            write!(out, ".{linkage} ")?;
        }
        write!(out, ".{} ", self.kind)?;
        if !self.attributes.is_empty() {
            write!(
                out,
                "{}({}) ",
                Keyword::Attribute,
                self.attributes.join(", ")
            )?;
        }
        if !self.results.is_empty() {
            write!(out, "({}) ", self.results.join(", "))?;
        }
        out.push_str(&self.symbol.name);
        let first_with_lists = Availability::from(Feature::KernelParameterList).version;
        if !self.parameters.is_empty() || version.is_none_or(|it| it >= first_with_lists) {
            write!(out, "({})", self.parameters.join(", "))?;
        }
        self.directives
            .iter()
            .try_for_each(|directive| write!(out, " {directive}"))?;
        // Code that was added to a declaration is printed, so that it cannot be lost unseen.
        if self.is_declaration && self.body.is_empty() {
            return out.write_str(";\n");
        }
        out.push_str("\n{\n");
        for (&ty, count) in &self.registers {
            writeln!(
                out,
                "{}.reg .{ty} {}<{count}>;",
                indentation(1),
                Register::stem(ty)
            )?;
        }
        writeln!(out, "{}}}", self.body)
    }
}
