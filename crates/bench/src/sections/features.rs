//! What goes beyond parsing, on small and large input and at ten times the size.

use anyhow::{Context, Result};

use super::{daily_commands, python};
use crate::generate::{self, Tiles};
use crate::job::Job;
use crate::measure::{Run, interleave};
use crate::report::{self, Metric, Report};
use crate::setup::Setup;
use crate::work::PATTERN;

/// Ten times the input may take this many times the time and the memory.
const LINEAR_GROWTH: f64 = 11.0;
/// There are so many jobs that each runs no more often than this.
const MAX_ROUNDS: u32 = 3;

const RULES: &str = r#"
allow = ["all"]
warn = ["scattered", "divergent-store"]

[[rule]]
id = "scattered"
find = "ld.global"
where = "sectors>16"

[[rule]]
id = "divergent-store"
query = '((instruction) @store (#is-a? @store "st.shared") (#where? @store "divergent"))'
"#;

/// A generated module, and how many kernels and tiles it has at a size.
type Growing = (&'static str, Tiles, fn(usize) -> (usize, usize));

const MODULES: [Growing; 4] = [
    ("11,000 instructions", Tiles::Selected, |size| (1, size)),
    ("1,000 branches", Tiles::Skipped, |size| (1, size)),
    ("1,000 live registers", Tiles::Kept, |size| (1, size)),
    ("250 kernels", Tiles::Skipped, |size| (size / 4, 4)),
];
const MODULE_SIZE: usize = 1000;

pub fn small_to_large(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Features",
        "CPU time on one thread. The rules are a condition and a query, each on an analysed fact. \
         `trace` starts at the last global store, and `diff` compares with a copy in which every \
         hundredth `add.s32` is a `sub.s32`. Python's start is not counted.",
    );
    let real = ["small.ptx", "triton.ptx", "cub.ptx"];
    let mut columns = Vec::new();
    for name in real {
        let text = std::fs::read_to_string(setup.input(name))?;
        columns.push(measure(setup, &module_jobs(setup, name, &text)?)?);
    }
    let rows = columns[0].iter().enumerate().map(|(row, run)| {
        let cells = columns.iter().map(|runs| Metric::Cpu.cell(&runs[row]));
        std::iter::once(run.name.clone()).chain(cells).collect()
    });
    report::table(["Feature"].into_iter().chain(real), rows);

    report::heading(
        "Ten times the size",
        "The same on generated input, and on one module with ten renamed copies of cub.ptx's functions.",
    );
    let mut rows = Vec::new();
    let mut grow = |input: &str, size: usize, jobs: &dyn Fn(usize) -> Result<Vec<Job>>| {
        growth(setup, report, input, [jobs(size)?, jobs(10 * size)?]).map(|it| rows.extend(it))
    };
    grow("cub.ptx", 1, &|copies| {
        let text = generate::multiplied_cub(&setup.cub_text()?, copies.try_into()?);
        let file = setup.write(&format!("growth/cub{copies}.ptx"), text)?;
        let judges = ["check", "lint"].map(|command| setup.ptxq(&[command]));
        let jobs = daily_commands(setup).into_iter().chain(judges);
        Ok(jobs.map(|job| on_one_thread(job).arg(&file)).collect())
    })?;
    for (input, tiles, counts) in MODULES {
        grow(input, MODULE_SIZE, &|size| {
            let (kernels, length) = counts(size);
            let text = generate::tiled(kernels, length, tiles);
            module_jobs(setup, &format!("{size}.ptx"), &text)
        })?;
    }
    grow("1,000 `asm` statements", 1000, &|size| {
        container_jobs(setup, &format!("{size}.cu"), generate::cuda_source(size))
    })?;
    grow("a zip file of 100 modules", 100, &|size| {
        container_jobs(setup, &format!("{size}.zip"), generate::archive(size)?)
    })?;
    let header = [
        "Input",
        "Feature",
        "CPU, once",
        "Ten times",
        "Memory, once",
        "Ten times",
    ];
    report::table(header, rows);
    Ok(std::fs::remove_dir_all(setup.scratch("growth"))?)
}

fn measure(setup: &Setup, jobs: &[Job]) -> Result<Vec<Run>> {
    interleave(jobs, setup.rounds.min(MAX_ROUNDS))
}

fn on_one_thread(job: Job) -> Job {
    job.args(["--threads", "1"])
}

/// Holds each job at ten times the size to the same at the first, and gives a row for each.
fn growth(
    setup: &Setup,
    report: &mut Report,
    input: &str,
    [once, ten_times]: [Vec<Job>; 2],
) -> Result<Vec<Vec<String>>> {
    let mut rows = Vec::new();
    for (once, ten_times) in once.into_iter().zip(ten_times) {
        let subject = format!("{} on ten times {input}", once.name);
        let mut row = vec![input.to_owned(), once.name.clone()];
        let runs = measure(setup, &[once.named("the same at a tenth"), ten_times])?;
        for metric in [Metric::Cpu, Metric::Memory] {
            row.extend(runs.iter().map(|run| metric.cell(run)));
            report.within(&subject, metric, &runs[1], LINEAR_GROWTH, &runs[0]);
        }
        rows.push(row);
    }
    Ok(rows)
}

fn module_jobs(setup: &Setup, name: &str, text: &str) -> Result<Vec<Job>> {
    let file = setup.write(&format!("growth/{name}"), text)?;
    let edited = setup.write(&format!("growth/edited-{name}"), generate::edited(text))?;
    let rules = setup.write("growth/rules.toml", RULES)?;
    let before_store = &text[..text.rfind("st.global").context("the input has no store")?];
    let store = format!("{}:{}", file.display(), before_store.split('\n').count());
    let on_file = |words: &[&str]| setup.ptxq(words).arg(&file);
    let commands = [
        on_file(&["lint"]),
        on_file(&["lint"])
            .named("Two rules")
            .arg("--config")
            .arg(rules),
        setup.ptxq(&["trace"]).arg(store),
        on_file(&["find", PATTERN, "--where", "sectors>16"]),
        on_file(&["find", "*", "--facts", "--json"]),
        on_file(&["find", "add.s32", "--replace", ".s32=.u32"]),
        on_file(&["diff"]).arg(edited),
    ];
    let script = python::script(setup, "Python: each load's operands and facts", "details");
    let jobs = commands.map(on_one_thread).into_iter();
    Ok(jobs.chain([script.in_process(&file)]).collect())
}

/// For a file that holds PTX among other things.
fn container_jobs(setup: &Setup, name: &str, contents: impl AsRef<[u8]>) -> Result<Vec<Job>> {
    let file = setup.write(&format!("growth/{name}"), contents)?;
    let jobs = [setup.ptxq(&["find", PATTERN]), setup.ptxq(&["check"])];
    Ok(jobs.map(|job| on_one_thread(job).arg(&file)).into())
}
