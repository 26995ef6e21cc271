//! The `KERNEL` argument of commands that need exactly one function.

use super::selection::with_bodies;
use crate::input::{Input, Inputs};
use crate::{Global, Status};
use anyhow::bail;
use ptx_tree::{Function, Module, Parser, Selector};

/// What one module has. Nothing is printed until the choice is known to be the only one.
struct Candidates {
    label: String,
    /// The selected names; all names, if none is selected.
    names: Vec<String>,
    selected: usize,
    text: Option<String>,
}

/// The text for the one function that `kernel` selects in all the inputs; none if none was read.
pub fn render(
    kernel: &Selector,
    inputs: &Inputs,
    global: &Global,
    text_of: impl for<'m> Fn(&'m Module<'m>, Function<'m>, &Input<'_>) -> anyhow::Result<String> + Sync,
) -> anyhow::Result<(Option<String>, Status)> {
    let run = inputs.for_each(global, Parser::new, |parser, input, out| {
        let module = input.parse(parser, out);
        let selected = kernel.select(&module);
        let name = |function: Function<'_>| function.name().to_owned();
        Ok(Candidates {
            label: input.label.clone(),
            names: match selected[..] {
                [] => with_bodies(&module).map(name).collect(),
                _ => selected.iter().copied().map(name).collect(),
            },
            selected: selected.len(),
            text: match selected[..] {
                [function] => Some(text_of(&module, function, input)?),
                _ => None,
            },
        })
    })?;
    if run.results.is_empty() {
        return Ok((None, Status::Trouble));
    }
    let text = only_text(kernel, &run.results)?;
    Ok((Some(text.to_owned()), run.status(|_| true)))
}

fn only_text<'a>(kernel: &Selector, modules: &'a [Candidates]) -> anyhow::Result<&'a str> {
    let names = |module: &'a Candidates| module.names.iter().map(String::as_str);
    let matching = Vec::from_iter(modules.iter().filter(|module| module.selected > 0));
    match matching[..] {
        [] => bail!(kernel.no_match(modules.iter().flat_map(names))),
        [
            Candidates {
                text: Some(text), ..
            },
        ] => return Ok(text),
        _ => {}
    }
    let mut distinct = Vec::from_iter(matching.iter().copied().flat_map(names));
    distinct.sort_unstable();
    distinct.dedup();
    if distinct.len() > 1 {
        bail!(kernel.ambiguous(distinct));
    }
    let labels = Vec::from_iter(matching.iter().map(|module| module.label.as_str()));
    bail!(
        "`{kernel}` is defined more than once; choose by path or --arch:\n  {}",
        labels.join("\n  ")
    )
}
