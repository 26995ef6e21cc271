//! The Python package, beside the command and beside Python's own `re`.

use anyhow::Result;

use super::LEAD;
use crate::job::Job;
use crate::report::{self, Metric, Report};
use crate::setup::Setup;
use crate::work::PATTERN;

pub fn package(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Python",
        "In a running `python3` that has the package, from the path to the answer.",
    );
    let cub = setup.input("cub.ptx");
    let work = |name, work| script(setup, name, work).in_process(&cub);
    let runs = setup.measure(&[
        work("`load` and `find`", "find"),
        setup.ptxq(&["find", PATTERN]).arg(&cub),
        work("Every instruction's `opcode`", "opcodes"),
        work("`re` on every line", "lines"),
    ])?;
    for pair in runs.chunks(2) {
        report::comparison("cub.ptx", pair, Metric::Cpu, &pair[1]);
    }
    report.within(&runs[0].name, Metric::Cpu, &runs[0], 1.2, &runs[1]);
    report.faster(&runs[2].name, Metric::Cpu, &runs[2], LEAD, &runs[3]);
    Ok(())
}

/// One of the functions of `python.py`; it still needs its file.
pub fn script(setup: &Setup, name: &str, work: &str) -> Job {
    let python = setup.tool("python3").named(name);
    python.args(["-c", include_str!("python.py"), work, PATTERN])
}
