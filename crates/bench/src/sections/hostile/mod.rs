//! Bad input: every command must answer or refuse, within caps and without a crash.

mod archives;
mod commands;
mod modules;
mod rules;
mod sources;

use std::fs::File;
use std::path::Path;

use anyhow::Result;

use crate::generate::HEADER;
use crate::job::Job;
use crate::measure::{Outcome, Run, interleave};
use crate::report::{self, Metric, Report};
use crate::setup::Setup;

const SECONDS: u64 = 5;
const ADDRESS_SPACE: u64 = 2 << 30;
const OVERSIZED: u64 = 64 << 30;

/// What the table calls an input, its extension, and its bytes.
type Input = (&'static str, &'static str, Vec<u8>);

type Commands = fn(&Setup, &Path) -> Result<Vec<Job>>;

pub fn under_caps(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Bad input",
        "Each command that takes such an input runs once with 2 GiB of address space and 5 s. \
         `diff` compares the input with itself, and `lsp` opens it and is asked about it.",
    );
    let kinds: [(Commands, Vec<Input>); 4] = [
        (commands::for_module, modules::inputs(setup)?),
        (commands::for_archive, archives::inputs()?),
        (commands::for_source, sources::inputs()),
        (commands::for_rules, rules::inputs()),
    ];
    let mut rows = Vec::new();
    let mut run = |name: &str, jobs: Vec<Job>, exit_codes, promise| -> Result<()> {
        let capped = |job: Job| job.exits_with(exit_codes).capped(SECONDS, ADDRESS_SPACE);
        let runs = interleave(&Vec::from_iter(jobs.into_iter().map(capped)), 1)?;
        report.all_finish(name, promise, &runs);
        rows.push(summary(name, &runs));
        Ok(())
    };
    let (answers, may_refuse) = ("every command answers", "every command answers or refuses");
    for (commands, inputs) in kinds {
        for (index, (name, extension, bytes)) in inputs.into_iter().enumerate() {
            let jobs = commands(
                setup,
                &setup.write(&format!("hostile/input.{extension}"), bytes)?,
            )?;
            // A mistake in a command line would pass for a refusal, so the first input is sound.
            match index {
                0 => run(name, jobs, &[0, 1], answers)?,
                _ => run(name, jobs, &[0, 1, 2], may_refuse)?,
            }
        }
    }
    let sparse = setup.write("hostile/oversized.ptx", HEADER)?;
    File::options()
        .write(true)
        .open(&sparse)?
        .set_len(OVERSIZED)?;
    let jobs = commands::for_file(setup, &sparse, [1, 1]);
    run("A sparse file of 64 GiB", jobs, &[0, 1, 2], may_refuse)?;
    report::table(["Input", "Longest", "Most memory", "Failures"], rows);
    Ok(())
}

fn summary(name: &str, runs: &[Run]) -> Vec<String> {
    let worst = |metric: Metric| {
        let figures = runs
            .iter()
            .filter_map(|run| Some((metric.of(run.sample()?), &run.name)));
        let worst = figures.max_by(|a, b| a.0.total_cmp(&b.0));
        worst.map_or(String::new(), |(figure, name)| {
            format!("{}, {name}", metric.show(figure))
        })
    };
    let failures = runs.iter().filter_map(|run| match &run.outcome {
        Outcome::Failed(how) => Some(format!("{}: {how}", run.name)),
        _ => None,
    });
    let failures = failures.collect::<Vec<_>>().join("; ");
    vec![
        name.into(),
        worst(Metric::Wall),
        worst(Metric::Memory),
        failures,
    ]
}
