//! `ptxq cfg`

mod dot;

use super::selection::with_bodies;
use crate::input::{Input, Inputs, Origin};
use crate::output::Printer;
use crate::{Global, Status};
use anyhow::bail;
use ptx_tree::flow::{ControlFlow, Edge, Loop};
use ptx_tree::{Function, Locator, Parser, Selector};
use serde::Serialize;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ptxq cfg saxpy k.ptx | dot -Tsvg > saxpy.svg")]
pub struct Args {
    /// A kernel or function, by mangled name, source name or glob
    kernel: Selector,
    #[command(flatten)]
    inputs: Inputs,
    /// Show at most N instructions of each block
    #[arg(short = 'n', long, value_name = "N", default_value = "20")]
    instructions: usize,
    /// Print the blocks, edges and loops as one line of JSON
    #[arg(long, conflicts_with = "instructions")]
    json: bool,
}

/// What one module has. Nothing is printed until the choice is known to be the only one.
struct Candidates {
    label: String,
    /// The selected names; all names, if none is selected.
    names: Vec<String>,
    selected: usize,
    graph: Option<String>,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let run = self
            .inputs
            .for_each(global, Parser::new, |parser, input, out| {
                let module = input.parse(parser, out);
                let selected = self.kernel.select(&module);
                let name = |function: Function<'_>| function.name().to_owned();
                Ok(Candidates {
                    label: input.label.clone(),
                    names: match selected[..] {
                        [] => with_bodies(&module).map(name).collect(),
                        _ => selected.iter().copied().map(name).collect(),
                    },
                    selected: selected.len(),
                    graph: match selected[..] {
                        [function] => Some(self.render(function, input)?),
                        _ => None,
                    },
                })
            })?;
        if run.results.is_empty() {
            return Ok(Status::Trouble);
        }
        let graph = self.only_graph(&run.results)?;
        Printer::once(global, |out| out.text(graph).end_line())?;
        Ok(run.status(|_| true))
    }

    fn only_graph<'a>(&self, modules: &'a [Candidates]) -> anyhow::Result<&'a str> {
        let names = |module: &'a Candidates| module.names.iter().map(String::as_str);
        let matching = Vec::from_iter(modules.iter().filter(|module| module.selected > 0));
        match matching[..] {
            [] => bail!(self.kernel.no_match(modules.iter().flat_map(names))),
            [
                Candidates {
                    graph: Some(graph), ..
                },
            ] => return Ok(graph),
            _ => {}
        }
        let mut distinct = Vec::from_iter(matching.iter().copied().flat_map(names));
        distinct.sort_unstable();
        distinct.dedup();
        if distinct.len() > 1 {
            bail!(self.kernel.ambiguous(distinct));
        }
        let labels = Vec::from_iter(matching.iter().map(|module| module.label.as_str()));
        bail!(
            "`{}` is defined more than once; choose by path or --arch:\n  {}",
            self.kernel,
            labels.join("\n  ")
        )
    }

    fn render(&self, function: Function<'_>, input: &Input<'_>) -> anyhow::Result<String> {
        let flow = ControlFlow::of(function);
        let mut locator = Locator::new(input.text());
        let lines = Vec::from_iter(flow.blocks().iter().map(|block| {
            let first = flow
                .instructions_of(block)
                .first()
                .map(|first| first.span());
            let start = block.label.map(|label| label.span()).or(first);
            locator.position(start.unwrap_or_default().start).line
        }));
        if !self.json {
            return Ok(dot::render(function, &flow, &lines, self.instructions)?);
        }
        let blocks = flow
            .blocks()
            .iter()
            .zip(lines)
            .map(|(block, line)| BlockRecord {
                label: block.label.map(|label| label.name()),
                line,
                instructions: block.instructions.len(),
                successors: &block.successors,
                exits: block.exits,
                reachable: block.reachable,
                innermost_loop: block.innermost_loop,
            });
        Ok(serde_json::to_string(&Record {
            origin: &input.origin,
            function: function.name(),
            blocks: blocks.collect(),
            loops: flow.loops(),
        })?)
    }
}

#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    function: &'a str,
    blocks: Vec<BlockRecord<'a>>,
    loops: &'a [Loop],
}

#[derive(Serialize)]
struct BlockRecord<'a> {
    label: Option<&'a str>,
    line: u32,
    instructions: usize,
    successors: &'a [Edge],
    exits: bool,
    reachable: bool,
    #[serde(rename = "loop")]
    innermost_loop: Option<usize>,
}
