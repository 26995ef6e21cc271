//! cuRAND, a real library with PTX inside.

use std::path::PathBuf;

use anyhow::Result;
use ptx_tree::container;

use super::{LEAD, unusual};
use crate::job::Job;
use crate::report::{self, Metric, Report};
use crate::setup::Setup;
use crate::work::PATTERN;

pub fn library_and_modules(setup: &Setup, report: &mut Report) -> Result<()> {
    let Some(library) = &setup.curand else {
        report.skip("cuRAND", "no libcurand.so under --cuda");
        return Ok(());
    };
    report::heading(
        "cuRAND",
        "The library as it ships, in which `ptxq` reads 309 modules and `cuobjdump` 93; then those \
         93 as a folder of files.",
    );
    // grep stops at its first match when it writes to /dev/null, hence the `cat`.
    let script = format!(r#""$0" -ptx "$1" | grep -F {PATTERN} | cat"#);
    let cuobjdump = setup.tool("cuobjdump");
    let shell = cuobjdump.words().map(|_| "sh".into()).map_err(String::from);
    let pipeline = Job::new("`cuobjdump -ptx | grep`", shell).args(["-c", &script]);
    let jobs = [
        setup.ptxq(&["find", PATTERN]).exits_with(&[0]),
        pipeline.args(cuobjdump.words().unwrap_or_default()),
    ];
    let runs = setup.measure(&jobs.map(|job| job.arg(library)))?;
    report::comparison("libcurand.so", &runs, Metric::Wall, &runs[1]);
    report.faster(
        &format!("{} on libcurand.so", runs[0].name),
        Metric::Wall,
        &runs[0],
        LEAD,
        &runs[1],
    );

    extract(setup)?;
    let modules = [("cuRAND's modules".into(), setup.scratch("curand"))];
    unusual::against_peers(setup, &modules, &[0], report)
}

/// The modules of median and of greatest size.
pub fn sample_modules(setup: &Setup) -> Result<Vec<PathBuf>> {
    let mut modules = extract(setup)?;
    modules.sort();
    let sample = [modules.get(modules.len() / 2), modules.last()];
    Ok(sample
        .into_iter()
        .flatten()
        .map(|(_, path)| path.clone())
        .collect())
}

/// Writes each module that `cuobjdump` lists to a file, and gives their sizes and paths.
fn extract(setup: &Setup) -> Result<Vec<(usize, PathBuf)>> {
    let Some(library) = &setup.curand else {
        return Ok(Vec::new());
    };
    let library = std::fs::read(library)?;
    let mut members = container::members(&library)?.unwrap_or_default();
    members.retain(|member| !member.name().starts_with("embedded."));
    let files = members.iter().map(|member| {
        let text = member.contents()?;
        Ok((
            text.len(),
            setup.write(&format!("curand/curand.{}.ptx", member.name()), &text)?,
        ))
    });
    files.collect()
}
