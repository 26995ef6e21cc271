//! More files, more threads and more bytes.

use anyhow::Result;

use super::{daily_commands, memory_allowance};
use crate::generate;
use crate::measure::interleave;
use crate::report::{self, Metric, Report};
use crate::setup::{Setup, file_size};

pub fn folder(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Threads on a folder",
        "Twelve renamed copies of cub.ptx. Two threads may hold two files, so memory follows the \
         largest file if it is within twice the allowance for one: 4 times its size plus 16 MB.",
    );
    let cub = setup.cub_text()?;
    for copy in 0..12 {
        setup.write(
            &format!("folder/{copy}.ptx"),
            generate::renamed_cub(&cub, copy),
        )?;
    }
    for job in daily_commands(setup) {
        let subject = format!("{} on a folder", job.name);
        let jobs = [("1", "one thread"), ("2", "two threads")].map(|(threads, name)| {
            job.clone()
                .named(name)
                .args(["--threads", threads])
                .arg(setup.scratch("folder"))
        });
        let runs = setup.measure(&jobs)?;
        report::comparison(&job.name, &runs, Metric::Wall, &runs[0]);
        report.faster(
            &format!("{subject}, two threads"),
            Metric::Wall,
            &runs[1],
            1.6,
            &runs[0],
        );
        report.under(
            &subject,
            Metric::Memory,
            &runs[1],
            2.0 * memory_allowance(cub.len() as f64),
        );
    }
    Ok(())
}

pub fn gigabyte(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "A gigabyte",
        "One module of renamed copies of cub.ptx's functions; one run.",
    );
    let cub = setup.cub_text()?;
    let copies = 1_000_000_000_usize.div_ceil(cub.len()).try_into()?;
    let module = setup.write("gigabyte.ptx", generate::multiplied_cub(&cub, copies))?;
    let runs = interleave(
        &daily_commands(setup).map(|job| job.exits_with(&[0]).arg(&module)),
        1,
    )?;
    report::comparison(
        &Metric::Memory.show(file_size(&module)?),
        &runs,
        Metric::Cpu,
        &runs[0],
    );
    report.all_finish(
        "A module of 1 GB",
        "`query`, `find` and `stats` answer",
        &runs,
    );
    Ok(std::fs::remove_file(module)?)
}
