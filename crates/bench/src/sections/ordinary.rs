//! The files that people really have, beside ptxlint: many of them, summed up by kind.

use std::path::Path;

use anyhow::Result;

use super::{LEAD, daily_commands};
use crate::job::Job;
use crate::measure::median;
use crate::report::{self, Metric, Report};
use crate::setup::{Setup, file_name, file_size};
use crate::work::Work;

const SMALL: f64 = 10e3;
const LARGE: f64 = 100e3;

/// The speed of each of our three jobs against ptxlint on one input; 0 if ours fails.
type Speeds = [f64; 3];

pub fn untuned(setup: &Setup, report: &mut Report) -> Result<()> {
    let Some(folder) = &setup.untuned else {
        report.skip("Ordinary files", "no --untuned");
        return Ok(());
    };
    report::heading(
        "Ordinary files",
        "Speed against ptxlint in CPU time, on the files and folders under --untuned: the median, \
         and in brackets the worst and the best.",
    );
    let commands = [&daily_commands(setup)[..], &[setup.tool("ptxlint")]].concat();
    let library = [Work::Query, Work::Find, Work::Stats].map(|work| setup.work(work));
    let library = [&library[..], &setup.library_peers()[..1]].concat();
    let whole = |path: &Path| speeds(setup, &commands, |job| job.arg(path));
    let in_process = |path: &Path| speeds(setup, &library, |job| job.in_process(path));

    let [mut small, mut large, mut with_lines] = [const { Vec::new() }; 3];
    let [mut middling_in_process, mut large_in_process] = [const { Vec::new() }; 2];
    let mut folders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path();
        if entry.depth() == 1 && path.is_dir() {
            folders.push((file_name(path), whole(path)?));
        }
        if path.extension().is_none_or(|extension| extension != "ptx") {
            continue;
        }
        let (size, speeds) = (file_size(path)?, whole(path)?);
        if size < LARGE {
            small.extend(speeds);
            if size >= SMALL {
                middling_in_process.extend(in_process(path)?);
            }
            continue;
        }
        large.extend(speeds);
        large_in_process.extend(in_process(path)?);
        if (1e6..=3e6).contains(&size) && is_built_with_lineinfo(path)? {
            with_lines.extend(speeds);
        }
    }

    let mut kinds = vec![
        ("Files under 100 kB".to_owned(), small, 0.8),
        ("10 to 100 kB, in process".into(), middling_in_process, LEAD),
        ("Files above 100 kB".into(), large, LEAD),
        ("Above 100 kB, in process".into(), large_in_process, LEAD),
        ("nvcc `-lineinfo`, 1 to 3 MB".into(), with_lines, 3.0),
    ];
    for (name, speeds) in folders {
        kinds.push((format!("The folder `{name}`"), Vec::from_iter(speeds), LEAD));
    }
    let ours = &commands[..3];
    let rows = kinds.iter().map(|(kind, inputs, target)| {
        let cells = ours.iter().enumerate().map(|(job, Job { name, .. })| {
            let speeds = Vec::from_iter(inputs.iter().map(|speeds| speeds[job]));
            sum_up(&format!("{kind}: {name}"), speeds, *target, report)
        });
        let first = [kind.clone(), inputs.len().to_string()];
        first.into_iter().chain(cells).collect()
    });
    report::table_of_jobs(&["Input", "Count"], ours, rows);
    Ok(())
}

/// Nothing if ptxlint, which is the last job, has no figure.
fn speeds(setup: &Setup, jobs: &[Job], on_input: impl Fn(Job) -> Job) -> Result<Option<Speeds>> {
    let runs = setup.measure(&Vec::from_iter(jobs.iter().cloned().map(on_input)))?;
    let speed = |job: usize| Metric::Cpu.ratio(&runs[3], &runs[job]).unwrap_or(0.0);
    Ok(runs[3].sample().map(|_| [0, 1, 2].map(speed)))
}

fn is_built_with_lineinfo(path: &Path) -> Result<bool> {
    let text = std::fs::read_to_string(path)?;
    Ok(text.contains("NVIDIA NVVM") && text.contains("\t.loc\t") && !text.contains(", debug\n"))
}

/// Holds the median to the target, and gives the cell.
fn sum_up(subject: &str, speeds: Vec<f64>, target: f64, report: &mut Report) -> String {
    let [worst, best] = [f64::min, f64::max].map(|pick| speeds.iter().copied().reduce(pick));
    let (Some(worst), Some(best), Some(median)) = (worst, best, median(speeds)) else {
        report.skip(subject, "ptxlint took no such input");
        return String::new();
    };
    report.reaches(subject, "ptxlint in CPU time", median, target);
    let [median, range @ ..] = [median, worst, best].map(report::times);
    match worst < best {
        true => format!("{median} ({})", range.join(" to ")),
        false => median,
    }
}
