//! `lint`, and the analysis under it.

use anyhow::Result;

use super::LEAD;
use crate::report::{self, Metric, Report};
use crate::setup::Setup;

pub fn lint(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Lint",
        "Every default lint, on one thread. ptxlint follows no data flow.",
    );
    let jobs = [
        setup.ptxq(&["lint", "--threads", "1"]),
        setup.tool("ptxlint").exits_with(&[0, 1]),
    ];
    let runs = setup.measure(&jobs.map(|job| job.arg(setup.input("cub.ptx"))))?;
    report::comparison("cub.ptx", &runs, Metric::Cpu, &runs[1]);
    report.within("lint on cub.ptx", Metric::Cpu, &runs[0], 1.0, &runs[1]);
    report.faster("lint on cub.ptx", Metric::Cpu, &runs[0], LEAD, &runs[1]);
    Ok(())
}
