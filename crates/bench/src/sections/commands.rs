//! Whole commands on the standard inputs.

use anyhow::{Context, Result};

use super::{daily_commands, memory_allowance, reading_commands};
use crate::generate;
use crate::report::{self, Metric, Report};
use crate::setup::{Setup, file_size};
use crate::work::QUERY;

/// On a large module the aim is higher than elsewhere.
const CUB_LEAD: f64 = 5.0;

pub fn headline(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Whole commands",
        "From start to exit, reading and printing included.",
    );
    let mut commands = daily_commands(setup).to_vec();
    commands.push(setup.ptxq(&["ls"]));
    let ours = commands.len();
    commands.extend(setup.peers());
    commands.push(super::queries::stock_query(setup, QUERY)?);

    let [cub, small] = ["cub.ptx", "small.ptx"].map(|name| -> Result<_> {
        let jobs: Vec<_> = commands
            .iter()
            .map(|job| job.clone().arg(setup.input(name)))
            .collect();
        let runs = setup.measure(&jobs)?;
        report::comparison(name, &runs, Metric::Cpu, &runs[ours]);
        Ok(runs)
    });
    let (cub, small) = (cub?, small?);
    for run in &cub[..ours] {
        report.faster(
            &format!("{} on cub.ptx", run.name),
            Metric::Cpu,
            run,
            CUB_LEAD,
            &cub[ours],
        );
    }
    let allowance = memory_allowance(file_size(&setup.input("cub.ptx"))?);
    report.under(
        &format!("{} on cub.ptx", cub[0].name),
        Metric::Memory,
        &cub[0],
        allowance,
    );
    report.under(
        &format!("{} on small.ptx", small[0].name),
        Metric::Wall,
        &small[0],
        0.005,
    );
    Ok(())
}

pub fn every_command(setup: &Setup, _: &mut Report) -> Result<()> {
    report::heading(
        "Every command",
        "`extract` and `cfg` take the file's last kernel.",
    );
    let [small, cub] = ["small.ptx", "cub.ptx"].map(|name| {
        let text = std::fs::read_to_string(setup.input(name))?;
        let (_, kernel) = text
            .rsplit_once(".entry ")
            .context("the input has no kernel")?;
        let jobs = reading_commands(setup, kernel.split('(').next().unwrap_or_default());
        let mut jobs: Vec<_> = jobs
            .into_iter()
            .map(|job| job.arg(setup.input(name)))
            .collect();
        jobs.push(setup.ptxq(&["explain", "ld.global.nc.v4.f32"]));
        setup.measure(&jobs)
    });
    let rows = small?.into_iter().zip(cub?).map(|(small, cub)| {
        let large = [Metric::Cpu, Metric::Wall, Metric::Memory].map(|metric| metric.cell(&cub));
        [&[cub.name, Metric::Wall.cell(&small)], &large[..]].concat()
    });
    report::table(
        [
            "Command",
            "small.ptx, wall",
            "cub.ptx, CPU",
            "Wall",
            "Memory",
        ],
        rows,
    );
    Ok(())
}

pub fn check(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading("Checking", "ptxas also generates code, even at `-O0`.");
    let ptxas =
        setup
            .tool("ptxas")
            .named("`ptxas -c -O0`")
            .args(["-c", "-O0", "-arch=sm_80", "-o"]);
    let jobs = [
        setup.ptxq(&["check"]).exits_with(&[0]),
        ptxas.arg(setup.scratch("cub.o")),
    ];
    let runs = setup.measure(&jobs.map(|job| job.arg(setup.input("cub.ptx"))))?;
    report::comparison("cub.ptx", &runs, Metric::Cpu, &runs[1]);
    report.faster(
        "`ptxq check` on cub.ptx",
        Metric::Cpu,
        &runs[0],
        50.0,
        &runs[1],
    );
    Ok(())
}

pub fn diff(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Comparing",
        "In the edited copy every hundredth `add.s32` is a `sub.s32`. In the renamed copy every \
         register of that copy has another name too, so no function's text is the same.",
    );
    let edited = generate::edited(&setup.cub_text()?);
    let renamed = ["%r", "%f", "%p"]
        .iter()
        .fold(edited.clone(), |text, prefix| {
            text.replace(prefix, &prefix.replace('%', "%v"))
        });
    let cub = setup.input("cub.ptx");
    let mut jobs = vec![setup.ptxq(&["stats"]).arg(&cub)];
    for (name, text) in [("edited", edited), ("renamed", renamed)] {
        let diff = setup
            .ptxq(&["diff"])
            .named(&format!("`ptxq diff` with the {name} copy"));
        jobs.push(
            diff.exits_with(&[1])
                .arg(&cub)
                .arg(setup.write(&format!("{name}.ptx"), text)?),
        );
    }
    let runs = setup.measure(&jobs)?;
    report::comparison("cub.ptx", &runs, Metric::Cpu, &runs[0]);
    for run in &runs[1..] {
        report.within(&run.name, Metric::Cpu, run, 5.0, &runs[0]);
    }
    Ok(())
}
