//! `ptxq diff`

mod json;
mod text;

use super::selection::Selection;
use crate::input::{Input, Inputs, Narrowing, Sides};
use crate::output::Output;
use crate::{Global, Status};
use ptx_tree::diff::{self, Difference, Side, Subject};
use ptx_tree::{Module, Parser, Selector};
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A PTX file, a folder, a compiled library, or - for standard input
    old: PathBuf,
    /// What to compare it with
    new: PathBuf,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    selection: Selection,
    /// Show N unchanged lines around each change
    #[arg(
        short = 'C',
        long,
        short_alias = 'U',
        value_name = "N",
        default_value = "0"
    )]
    context: usize,
    /// Show only the summary
    #[arg(long, conflicts_with_all = ["context", "json"])]
    stat: bool,
    /// Compare the function that --kernel names in OLD with this one in NEW
    #[arg(
        long,
        value_name = "NAME",
        requires = "kernels",
        conflicts_with = "callees"
    )]
    against: Option<Selector>,
    /// Take mov.f32 and mov.b32, add.s32 and add.u32, and their like as equal
    #[arg(long)]
    ignore_respelling: bool,
    /// Show the source line of each line
    #[arg(long, conflicts_with = "stat")]
    loc: bool,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(mut self, global: &Global) -> anyhow::Result<Status> {
        self.selection.narrow(&mut self.narrowing);
        let inputs = Inputs {
            paths: vec![self.old.clone(), self.new.clone()],
            narrowing: self.narrowing.clone(),
            source_use: Default::default(),
        };
        let run =
            inputs.for_each_pair(global, &|parser, pair, out| self.compare(parser, pair, out))?;
        if !run.results.is_empty() {
            self.selection.finish()?;
        }
        Ok(run.status(|equal| !equal.contains(&false)))
    }

    /// Whether the two are equal.
    fn compare(
        &self,
        parser: &mut Parser,
        inputs: Sides<&Input<'_>>,
        out: &mut Output<'_>,
    ) -> anyhow::Result<bool> {
        let modules = inputs.map(|input| input.map(|input| input.parse(parser, out)));
        let selected = self.selected_names(&modules);
        if selected.as_ref().is_some_and(HashSet::is_empty) {
            return Ok(true);
        }
        let ([Some(old), Some(new)], [Some(was), Some(now)]) = (inputs, &modules) else {
            match self.json {
                true => {
                    let side = if inputs[0].is_some() {
                        Side::Old
                    } else {
                        Side::New
                    };
                    json::print(inputs, &[Difference::of_module(side)], false, out)?;
                }
                false => text::print_unpaired(inputs, out)?,
            }
            return Ok(false);
        };
        let mut options = diff::Options::default();
        (options.context, options.ignore_respelling) = (self.context, self.ignore_respelling);
        let differences = match &self.against {
            Some(other) => {
                let functions = self.selection.functions(was).unwrap_or_default();
                let [function] = functions[..] else {
                    anyhow::bail!(
                        "with --against, --kernel must name one function of {}, but it names {}",
                        old.label,
                        functions.len()
                    );
                };
                Vec::from_iter(diff::compare_functions(
                    function,
                    other.select_one(now)?,
                    options,
                ))
            }
            None => {
                let mut differences = diff::compare_with(was, now, options);
                if let Some(names) = selected {
                    let is_selected = |it: &Difference<'_>| {
                        names.contains(it.old_name.unwrap_or(it.name)) || names.contains(it.name)
                    };
                    differences
                        .retain(|it| matches!(it.subject, Subject::Function(_)) && is_selected(it));
                }
                differences
            }
        };
        match self.json {
            true => json::print(inputs, &differences, self.loc, out)?,
            false => text::print([old, new], &differences, self.stat, self.loc, out)?,
        }
        Ok(differences.is_empty())
    }

    /// Nothing without `--kernel`.
    fn selected_names<'m>(&self, modules: &'m Sides<Module<'m>>) -> Option<HashSet<&'m str>> {
        let mut names = HashSet::new();
        for module in modules.iter().flatten() {
            names.extend(self.selection.functions(module)?.iter().map(|it| it.name()));
        }
        Some(names)
    }
}
