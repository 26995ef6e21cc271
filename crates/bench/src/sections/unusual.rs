//! Whole commands on inputs unlike the standard ones.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{LEAD, daily_commands};
use crate::generate::{self, Names};
use crate::measure::fastest;
use crate::report::{self, Metric, Report};
use crate::setup::Setup;

pub fn synthetic(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Unusual inputs",
        "CPU time of whole commands. In brackets: our speed against the fastest peer.",
    );
    for seed in 0..10_000 {
        setup.write(
            &format!("small/{seed}.ptx"),
            generate::module(seed, 1, 60, Names::Numbered),
        )?;
    }
    let giant = generate::module(1, 1, 300_000, Names::Numbered);
    let lettered = generate::module(1, 500, 400, Names::Lettered);
    let inputs = [
        (
            "One kernel of 300,000 instructions".into(),
            setup.write("giant.ptx", giant)?,
        ),
        (
            "200,000 instructions that repeat nothing".into(),
            setup.write("lettered.ptx", lettered)?,
        ),
        ("10,000 small files".into(), setup.scratch("small")),
    ];
    against_peers(setup, &inputs, &[0], report)?;

    let mut damaged = setup.cub_text()?;
    let instruction = generate::middle_instruction(&damaged)?;
    damaged.remove(instruction + damaged[instruction..].find(';').context("no semicolon")?);
    let input = (
        "cub.ptx less one semicolon".into(),
        setup.write("damaged.ptx", damaged)?,
    );
    against_peers(setup, &[input], &[2], report)
}

/// Prints a row for each named file or folder. Each of our commands has a target.
pub fn against_peers(
    setup: &Setup,
    inputs: &[(String, PathBuf)],
    exit_codes: &'static [i32],
    report: &mut Report,
) -> Result<()> {
    let ours = daily_commands(setup).map(|job| job.exits_with(exit_codes));
    let jobs = [&ours, &setup.peers()[..]].concat();
    let mut rows = Vec::new();
    for (name, path) in inputs {
        // Of the peers only the first, ptxlint, takes a folder.
        let able = if path.is_dir() {
            ours.len() + 1
        } else {
            jobs.len()
        };
        let runs = setup.measure(
            &jobs[..able]
                .iter()
                .map(|job| job.clone().arg(path))
                .collect::<Vec<_>>(),
        )?;
        let (ours, peers) = runs.split_at(ours.len());
        let best = fastest(peers);
        let mut row = vec![name.clone()];
        for run in ours {
            row.push(Metric::Cpu.cell_against(run, &best));
            let subject = format!("{} on {name}", run.name);
            report.faster(&subject, Metric::Cpu, run, LEAD, &best);
        }
        row.extend(peers.iter().map(|run| Metric::Cpu.cell(run)));
        row.resize(1 + jobs.len(), "takes no folder".into());
        rows.push(row);
    }
    report::table_of_jobs(&["Input"], &jobs, rows);
    Ok(())
}
