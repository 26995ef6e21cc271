//! `ptxq ls`

mod json;

use super::one_line;
use super::selection::{Selection, kind_word};
use crate::input::{Input, Inputs};
use crate::output::{Output, RowNames, style};
use crate::{Global, Status};
use ptx_tree::isa::{StateSpace, Type};
use ptx_tree::{
    Function, FunctionKind, Global as Named, Locator, Module, Parser, Pointer, Variable, demangle,
};
use serde::Serialize;
use std::collections::HashSet;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    selection: Selection,
    /// List only these kinds
    #[arg(long, value_delimiter = ',')]
    kind: Vec<Kind>,
    /// List only what the linker or the driver must supply
    #[arg(short, long)]
    unresolved: bool,
    /// One line for each
    #[arg(short, long, conflicts_with = "json")]
    short: bool,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[value(alias = "kernel")]
    Entry,
    #[value(alias = "function")]
    Func,
    Variable,
}

impl Kind {
    fn of(named: Named<'_>) -> Self {
        match named.function().map(Function::kind) {
            Some(FunctionKind::Entry) => Self::Entry,
            Some(FunctionKind::Func) => Self::Func,
            None => Self::Variable,
        }
    }
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                let listed = self.listed(&module);
                if !self.json && !listed.is_empty() {
                    print_heading(input, &module, out)?;
                }
                let mut locator = Locator::new(input.text());
                let short = listed
                    .iter()
                    .filter(|_| self.short)
                    .map(|named| named.name());
                let names = RowNames::new(short, out.is_terminal());
                for &named in &listed {
                    let line = locator.position(named.start()).line;
                    if self.json {
                        out.json(&json::Record::of(&input.origin, named, line))?;
                        out.end_line()?;
                    } else {
                        self.print(named, line, &names, out)?;
                    }
                }
                Ok(!listed.is_empty())
            })?;
        self.selection.finish()?;
        let is_filtered = self.unresolved || !self.kind.is_empty();
        Ok(run.status(|any| !is_filtered || any.contains(&true)))
    }

    fn listed<'m>(&self, module: &'m Module<'m>) -> Vec<Named<'m>> {
        let selected = self
            .selection
            .functions(module)
            .map(HashSet::<_>::from_iter);
        let mut listed = module.globals();
        listed.retain(|&named| {
            let is_among = |all: &HashSet<_>| named.function().is_some_and(|it| all.contains(&it));
            selected.as_ref().is_none_or(is_among)
                && (self.kind.is_empty() || self.kind.contains(&Kind::of(named)))
                && (!self.unresolved || named.is_unresolved())
        });
        listed
    }

    fn print(
        &self,
        named: Named<'_>,
        line: u32,
        names: &RowNames<'_>,
        out: &mut Output<'_>,
    ) -> io::Result<()> {
        let name = named.name();
        let readable = if self.short {
            Some(names.get(name).to_owned())
        } else {
            demangle(name)
        };
        write!(
            out,
            "{line:>7}  {:<9} ",
            named.function().map_or("variable", kind_word)
        )?;
        out.styled(style::NAME, readable.as_deref().unwrap_or(name));
        match named {
            Named::Function(function) => {
                for directive in function.signature().directives() {
                    out.plain("  ").text(&one_line(directive.text()));
                }
            }
            Named::Alias(_, target) => drop(out.plain("  alias of ").text(target)),
            Named::Variable(variable) => print_storage(variable, out)?,
        }
        if named.is_unresolved() {
            out.plain("  ").styled(style::ERROR, "unresolved");
        }
        out.end_line()?;
        if self.short {
            return Ok(());
        }
        if readable.is_some() {
            out.plain(INDENT).styled(style::FAINT, name);
            out.end_line()?;
        }
        named
            .function()
            .map_or(Ok(()), |function| print_signature(function, out))
    }
}

/// A longer name of a function is left out of its parameters' names.
const LONGEST_REPEATED_NAME: usize = 24;
/// As wide as a line number and a kind.
const INDENT: &str = "                   ";

fn print_heading(input: &Input<'_>, module: &Module<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let header = module.header();
    out.styled(style::PATH, &input.label);
    out.plain(":");
    if let Some(version) = header.version {
        write!(out, " PTX {version}")?;
    }
    if !header.targets.is_empty() {
        out.plain(" for ").text(&header.targets.join(", "));
    }
    out.end_line()
}

fn print_storage(variable: Variable<'_>, out: &mut Output<'_>) -> io::Result<()> {
    out.plain("  .")
        .plain(variable.space().map_or("?", StateSpace::name));
    out.plain(" ").plain(&type_text(variable));
    match variable.size() {
        Some(size) => write!(out, ", size {size}")?,
        None => drop(out.plain(", unsized")),
    }
    write!(out, ", align {}", variable.align())
}

fn print_signature(function: Function<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let signature = function.signature();
    let results = signature.results().map(|result| (result, true));
    for (parameter, is_result) in results.chain(signature.parameters().map(|it| (it, false))) {
        let place = if is_result {
            "result".to_owned()
        } else {
            format!("+{}", parameter.offset)
        };
        let size = parameter
            .size()
            .map_or("?".to_owned(), |size| size.to_string());
        let (align, ty) = (parameter.align(), type_text(*parameter));
        write!(
            out,
            "{INDENT}{place:<6} size {size:<4} align {align:<3} {ty:<9} "
        )?;
        // Compilers repeat the function's name, however long, in each parameter's.
        match function.name().len() {
            0..=LONGEST_REPEATED_NAME => out.text(parameter.name()),
            _ => out.text(&parameter.name().replacen(function.name(), "…", 1)),
        };
        if let Some(Pointer { space, align, .. }) = parameter.pointer() {
            write!(
                out,
                "  points to {}",
                space.map_or("generic", StateSpace::name)
            )?;
            align.map_or(Ok(()), |align| write!(out, ", align {align}"))?;
        }
        out.end_line()?;
    }
    Ok(())
}

/// `.v4.f32[8]`
fn type_text(variable: Variable<'_>) -> String {
    let mut text = variable
        .vector()
        .map(|length| format!(".v{length}"))
        .unwrap_or_default();
    text.extend([".", variable.ty().map_or("?", Type::name)]);
    for length in variable.dimensions() {
        text += &length.map_or("[]".to_owned(), |length| format!("[{length}]"));
    }
    text
}
