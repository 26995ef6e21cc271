//! `ptxq trace`

use super::one_line;
use super::selection::readable_name;
use crate::findings::read_config;
use crate::input::{Input, Inputs, Narrowing, Origin};
use crate::output::{Output, style};
use crate::{Global, Status};
use anyhow::{bail, ensure};
use ptx_tree::lint::{self, Step, Trace, TraceOptions};
use ptx_tree::{BlockShape, BlockSource, Instruction, Module, Parser};
use std::io::{self, Write};
use std::path::Path;

/// Longer instructions push their source line to the right, rather than every line.
const WIDEST_TEXT: usize = 56;

#[derive(clap::Args)]
pub struct Args {
    /// An instruction, as `lint` and `find` name it; a :COLUMN picks one of several on a line
    #[arg(value_name = "PATH:LINE")]
    place: Place,
    /// Go forward, to the instructions that use its results
    #[arg(long)]
    uses: bool,
    /// Go at most N instructions away
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// The shape of a block [default: the kernel's own, or one inferred]
    #[arg(long, value_name = "X[,Y[,Z]]")]
    block: Option<BlockShape>,
    #[command(flatten)]
    narrowing: Narrowing,
    /// Print a JSON object for each instruction on the line
    #[arg(long)]
    json: bool,
}

#[derive(Clone)]
struct Place {
    /// A path, perhaps with a member in parentheses.
    label: String,
    line: u32,
    column: Option<u32>,
}

impl std::str::FromStr for Place {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fn numbered(text: &str) -> Option<(&str, u32)> {
            let (rest, number) = text.rsplit_once(':')?;
            Some((rest, number.parse().ok()?))
        }
        let (rest, last) = numbered(text).ok_or("name a line of the PTX, as in k.ptx:799")?;
        let (label, line, column) = match numbered(rest) {
            Some((label, line)) => (label, line, Some(last)),
            None => (rest, last, None),
        };
        let label = label.to_owned();
        Ok(Self {
            label,
            line,
            column,
        })
    }
}

impl Place {
    /// The path, and the member of `lib.so(2.sm_80)`.
    fn parts(&self) -> (&str, Option<&str>) {
        let inner = self.label.strip_suffix(')').unwrap_or_default();
        let mut splits = inner
            .match_indices('(')
            .map(|(at, _)| (&inner[..at], &inner[at + 1..]));
        match splits.find(|(path, _)| Path::new(path).is_file()) {
            Some((path, member)) => (path, Some(member)),
            None => (&self.label, None),
        }
    }

    /// The instructions that lie on the line, in whole or in part.
    fn instructions<'m>(
        &self,
        module: &'m Module<'m>,
        input: &Input<'_>,
    ) -> anyhow::Result<Vec<Instruction<'m>>> {
        let (mut places, mut found) = (input.places(), Vec::new());
        for instruction in module.instructions() {
            let (start, end) = (instruction.span().start, instruction.span().end);
            let (start, end) = (places.position(start), places.position(end));
            let holds = |column| {
                (start.line, start.column) <= (self.line, column)
                    && (self.line, column) < (end.line, end.column)
            };
            if start.line > self.line {
                ensure!(
                    !found.is_empty(),
                    "line {} has no such instruction; the next is on line {}",
                    self.line,
                    start.line
                );
                break;
            }
            if end.line >= self.line && self.column.is_none_or(holds) {
                found.push(instruction);
            }
        }
        ensure!(
            !found.is_empty(),
            "line {} has no such instruction",
            self.line
        );
        Ok(found)
    }
}

#[derive(serde::Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    #[serde(flatten)]
    trace: &'a Trace<'a>,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
        let mut config = read_config(None)?;
        config.block = self.block;
        let (path, member) = self.place.parts();
        ensure!(
            !Path::new(path).is_dir(),
            "{path} is a folder: name a line of one file"
        );
        let inputs = Inputs {
            paths: vec![path.into()],
            narrowing: self.narrowing.clone(),
            source_use: Default::default(),
        };
        let run = inputs.for_each(global, Parser::new, |parser, input, out| {
            match member {
                Some(_) if input.origin.member.as_deref() != member => return Ok(false),
                None if input.is_one_of_many => return Ok(false),
                _ => {}
            }
            let module = input.parse(parser, out);
            for instruction in self.place.instructions(&module, input)? {
                let options = TraceOptions {
                    uses: self.uses,
                    depth: self.depth,
                    block: config.block_of(instruction.function().map_or("", |it| it.name())),
                };
                let (origin, trace) = (&input.origin, &lint::trace(instruction, options)?);
                match self.json {
                    true => out
                        .json(&JsonLine { origin, trace })
                        .and_then(|()| out.end_line())?,
                    false => print(trace, input, out)?,
                }
            }
            Ok(true)
        })?;
        if !run.gaps.trouble && !run.results.contains(&true) {
            bail!(
                "name one module of {path} as `ptxq ls` does, such as `{path}(1.sm_80):{}`",
                self.place.line
            );
        }
        Ok(run.status(|_| true))
    }
}

fn print(trace: &Trace<'_>, input: &Input<'_>, out: &mut Output<'_>) -> io::Result<()> {
    let text = |step: &Step<'_>| one_line(step.text);
    out.styled(style::PATH, &input.label);
    write!(out, ":{}", trace.start.line)?;
    if let Some(function) = trace.function {
        out.plain(" in ")
            .styled(style::NAME, &readable_name(function));
    }
    if let Some(source) = &trace.start.source {
        out.text(&format!(" ({source})"));
    }
    out.plain("\n  ").text(&text(&trace.start)).end_line()?;
    for (index, operand) in trace.operands.iter().enumerate() {
        out.plain(if index == 0 { "\n  " } else { "  " });
        out.styled(style::NAME, operand.register);
        match &operand.expression {
            Some(expression) => out.plain(" = ").text(expression),
            None => out.plain(" is known only at run time"),
        };
        out.end_line()?;
    }
    if trace.block_source == BlockSource::Assumed
        && trace.operands.iter().any(|it| it.expression.is_some())
    {
        let [x, y, z] = trace.block;
        out.styled(style::FAINT, &format!("  assuming blocks of {x},{y},{z}"));
        out.end_line()?;
    }
    let texts = Vec::from_iter(trace.steps.iter().map(text));
    let widths = texts.iter().map(|text| text.chars().count());
    let width = widths.max().unwrap_or(0).min(WIDEST_TEXT);
    let digits = trace
        .steps
        .last()
        .map_or(0, |last| last.line.to_string().len());
    for (index, (step, text)) in trace.steps.iter().zip(&texts).enumerate() {
        out.plain(if index == 0 { "\n  " } else { "  " });
        out.styled(style::NUMBER, &format!("{:>digits$}", step.line));
        out.plain("  ").text(text);
        if let Some(source) = &step.source {
            let padding = width.saturating_sub(text.chars().count());
            out.styled(style::FAINT, &format!("{:padding$}  {}", "", source.own()));
        }
        out.end_line()?;
    }
    Ok(())
}
