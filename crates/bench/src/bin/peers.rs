//! The PTX parsers on crates.io as peer commands: `ptx-bench-peers NAME FILE`.
//!
//! Each parses the file and steps through its instructions.

use std::hint::black_box;

use anyhow::{Result, anyhow, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [name, path] = &arguments[..] else {
        bail!("usage: ptx-bench-peers NAME FILE")
    };
    let work = match name.as_str() {
        "ptxlint" => with_ptxlint,
        "ptx-syntax" => with_ptx_syntax,
        "ptx-syntax-print" => print_with_ptx_syntax,
        "singe-ptx" => with_singe_ptx,
        _ => bail!("the peers are ptxlint, ptx-syntax, ptx-syntax-print and singe-ptx"),
    };
    let text = std::fs::read_to_string(path)?;
    ptx_bench::report(|| work(&text))
}

fn with_ptxlint(text: &str) -> Result<usize> {
    let module = ptxlint::parse::parse(text);
    Ok(module
        .kernels
        .iter()
        .flat_map(|kernel| &kernel.insts)
        .map(seen)
        .sum())
}

fn with_ptx_syntax(text: &str) -> Result<usize> {
    use ptx_syntax::r#type::{FunctionStatement, ModuleDirective};

    fn visit(statement: &FunctionStatement) -> usize {
        match statement {
            FunctionStatement::Instruction { instruction, .. } => seen(instruction),
            FunctionStatement::Block { statements, .. } => statements.iter().map(visit).sum(),
            _ => 0,
        }
    }
    let module = ptx_syntax::parse_ptx(text).map_err(|error| anyhow!("{error}"))?;
    let bodies = module
        .directives
        .iter()
        .filter_map(|directive| match directive {
            ModuleDirective::EntryFunction { directive, .. } => directive.body.as_ref(),
            ModuleDirective::FuncFunction { directive, .. } => directive.body.as_ref(),
            _ => None,
        });
    Ok(bodies.flat_map(|body| &body.statements).map(visit).sum())
}

fn print_with_ptx_syntax(text: &str) -> Result<usize> {
    use ptx_syntax::{PtxUnlexer, PtxUnparser};

    let module = ptx_syntax::parse_ptx(text).map_err(|error| anyhow!("{error}"))?;
    Ok(PtxUnlexer::to_string(&module.to_tokens_spaced())?.len())
}

fn with_singe_ptx(text: &str) -> Result<usize> {
    use singe_ptx::ast::{Statement, TopLevelItem};

    fn visit(statement: &Statement) -> usize {
        match statement {
            Statement::Instruction(instruction) => seen(instruction),
            Statement::Block { statements, .. } => statements.iter().map(visit).sum(),
            _ => 0,
        }
    }
    let module = singe_ptx::parser::parse_module(text)?;
    let bodies = module.items.iter().filter_map(|item| match item {
        TopLevelItem::Function(function) => function.body.as_ref(),
        _ => None,
    });
    Ok(bodies.flatten().map(visit).sum())
}

fn seen<T>(instruction: &T) -> usize {
    black_box(instruction);
    1
}
