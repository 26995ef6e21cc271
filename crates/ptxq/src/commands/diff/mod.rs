//! `ptxq diff`

mod json;
mod text;

use super::selection::Selection;
use crate::input::{Input, Inputs, Narrowing, Sides};
use crate::output::Output;
use crate::{Global, Status};
use ptx_tree::diff::{self, Subject};
use ptx_tree::{Module, Parser};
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
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, global: &Global) -> anyhow::Result<Status> {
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
                true => json::print_unpaired(inputs, out)?,
                false => text::print_unpaired(inputs, out)?,
            }
            return Ok(false);
        };
        let mut differences = diff::compare(was, now, self.context);
        if let Some(names) = selected {
            differences
                .retain(|it| matches!(it.subject, Subject::Function(_)) && names.contains(it.name));
        }
        match self.json {
            true => json::print([old, new], &differences, out)?,
            false => text::print([old, new], &differences, self.stat, out)?,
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

fn change_word(side: diff::Side) -> &'static str {
    match side {
        diff::Side::Old => "removed",
        diff::Side::New => "added",
        diff::Side::Both => "changed",
    }
}

/// Gives each line its number, in the old module if it was removed and else in the new.
fn line_numbers<'a>(inputs: [&'a Input<'_>; 2]) -> impl FnMut(&diff::Line<'_>) -> usize + use<'a> {
    // Functions may come in another order than in the old text, so each look-up is a search.
    let mut line_ends = inputs.map(|input| (input.text().as_bytes(), None));
    move |line| {
        let (text, ends) = &mut line_ends[usize::from(line.side != diff::Side::Old)];
        let ends = ends.get_or_insert_with(|| {
            Vec::from_iter(memchr::memchr_iter(b'\n', text).map(|end| end as u32))
        });
        1 + ends.partition_point(|&end| end < line.span.start)
    }
}
