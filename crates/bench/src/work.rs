//! The library's side of the in-process comparisons, on one thread.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ptx_tree::build::ModuleBuilder;
use ptx_tree::find::Search;
use ptx_tree::query::Query;
use ptx_tree::stats::Counter;
use ptx_tree::{Parser, Typed};
use tree_sitter::{InputEdit, Point, Tree};

use crate::generate::middle_instruction;

pub const QUERY: &str = "(instruction) @i";
pub const PATTERN: &str = "ld.global";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Work {
    Records,
    Typed,
    Rebuild,
    Stats,
    Find,
    Query,
    FullParse,
    Reparse,
}

impl Work {
    pub fn run(self, file: &Path) -> Result<()> {
        let text = std::fs::read_to_string(file)?;
        match self {
            Self::Records => ptx_bench::report(|| visit_records(&text)),
            Self::Typed => ptx_bench::report(|| visit_typed(&text)),
            Self::Rebuild => ptx_bench::report(|| rebuild(&text)),
            Self::Stats => ptx_bench::report(|| gather_stats(&text)),
            Self::Find => ptx_bench::report(|| find(&text)),
            Self::Query => ptx_bench::report(|| count_matches(&text)),
            Self::FullParse => {
                ptx_bench::report(|| Ok(full_parse(&text)?.1.root_node().descendant_count()))
            }
            Self::Reparse => reparse(text),
        }
    }
}

fn parse(text: &str) -> Result<ptx_tree::Module<'_>> {
    let mut parser = Parser::new();
    parser.set_parallel(false);
    let module = parser.parse(text);
    ensure!(module.errors().is_empty(), "the input does not parse");
    Ok(module)
}

fn visit_records(text: &str) -> Result<usize> {
    let mut count = 0;
    for instruction in parse(text)?.instructions() {
        black_box(instruction.opcode());
        for modifier in instruction.modifiers() {
            black_box(modifier);
        }
        for operand in instruction.operands() {
            black_box(operand.kind());
        }
        count += 1;
    }
    Ok(count)
}

fn visit_typed(text: &str) -> Result<usize> {
    let mut count = 0;
    for instruction in parse(text)?.instructions() {
        match black_box(instruction.typed()) {
            Typed::Ld(it) => _ = black_box((it.space(), it.ty(), it.d(), it.a())),
            Typed::St(it) => _ = black_box((it.space(), it.ty(), it.a(), it.b())),
            Typed::Mov(it) => _ = black_box((it.ty(), it.d(), it.a())),
            Typed::Add(it) => _ = black_box((it.ty(), it.d(), it.a(), it.b())),
            _ => {}
        }
        count += 1;
    }
    Ok(count)
}

fn rebuild(text: &str) -> Result<usize> {
    let (parsed, mut module) = (parse(text)?, ModuleBuilder::default());
    parsed.statements().try_for_each(|it| module.copy(it))?;
    Ok(module.finish()?.len())
}

fn gather_stats(text: &str) -> Result<usize> {
    let module = parse(text)?;
    let mut counter = Counter::new(&module);
    let stats = module
        .functions()
        .map(|function| black_box(counter.stats(function)));
    Ok(stats.map(|stats| stats.instructions as usize).sum())
}

fn find(text: &str) -> Result<usize> {
    let module = parse(text)?;
    Ok(Search::new(PATTERN.parse()?).matches(&module).count())
}

fn count_matches(text: &str) -> Result<usize> {
    let query = Query::new(QUERY)?;
    let mut searcher = query.searcher();
    searcher.set_parallel(false);
    let matches = searcher.search(text);
    ensure!(matches.errors().is_empty(), "the input does not parse");
    Ok(matches.count())
}

fn full_parse(text: &str) -> Result<(tree_sitter::Parser, Tree)> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_ptx::LANGUAGE.into())?;
    let tree = parser.parse(text, None).context("no tree")?;
    Ok((parser, tree))
}

/// Times what an editor does when a letter is typed before an opcode.
fn reparse(mut text: String) -> Result<()> {
    let (mut parser, tree) = full_parse(&text)?;
    let at = middle_instruction(&text)?;
    let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let point = Point::new(text[..at].matches('\n').count(), at - line_start);
    let edit = InputEdit {
        start_byte: at,
        old_end_byte: at,
        new_end_byte: at + 1,
        start_position: point,
        old_end_position: point,
        new_end_position: Point::new(point.row, point.column + 1),
    };
    text.insert(at, 'm');
    ptx_bench::report(|| {
        let mut edited = tree.clone();
        edited.edit(&edit);
        let tree = parser.parse(&text, Some(&edited)).context("no tree")?;
        Ok(tree.root_node().descendant_count())
    })
}
