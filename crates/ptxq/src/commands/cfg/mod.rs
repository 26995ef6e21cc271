//! `ptxq cfg`

mod dot;

use super::one_function;
use crate::input::{Input, Inputs, Origin};
use crate::output::Printer;
use crate::{Global, Status};
use ptx_tree::flow::{ControlFlow, Edge, Loop};
use ptx_tree::{Function, Locator, Selector};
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

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let (graph, status) =
            one_function::render(&self.kernel, &self.inputs, global, |_, function, input| {
                self.render(function, input)
            })?;
        if let Some(graph) = graph {
            Printer::once(global, |out| out.text(&graph).end_line())?;
        }
        Ok(status)
    }

    fn render(&self, function: Function<'_>, input: &Input<'_>) -> anyhow::Result<String> {
        let flow = ControlFlow::of(function);
        let mut locator = Locator::new(input.text());
        let lines = Vec::from_iter(flow.blocks().iter().map(|block| {
            let first = flow
                .instructions_of(block)
                .first()
                .map(|first| first.span());
            let start = block.name().map(|name| name.span()).or(first);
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
                label: block.name().map(|name| name.as_str()),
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
