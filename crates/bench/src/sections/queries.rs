//! The cost of printing matches, and queries that span statements.

use std::process::{Command, Stdio};

use anyhow::Result;

use super::LEAD;
use crate::job::Job;
use crate::report::{self, Metric, Report};
use crate::setup::Setup;
use crate::work::QUERY;

const SPANNING_QUERIES: [&str; 4] = [
    "((label) @label . (instruction) @first)",
    "((instruction opcode: _ @a) . (instruction opcode: _ @b) (#eq? @a \"ld\") (#eq? @b \"st\"))",
    "(function name: _ @function body: (block (instruction guard: _) @guarded))",
    "(_ name: _ @function body: (_ (instruction guard: _) @guarded))",
];

pub fn json(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading("JSON against counting", "Every instruction matches.");
    for words in [["query", QUERY], ["find", "*"]] {
        let jobs = ["-c", "--json"].map(|flag| setup.ptxq(&[words[0], words[1], flag]));
        let runs = setup.measure(&jobs.map(|job| job.arg(setup.input("cub.ptx"))))?;
        report::comparison("cub.ptx", &runs, Metric::Cpu, &runs[0]);
        report.within(
            &format!("{} on cub.ptx", runs[1].name),
            Metric::Cpu,
            &runs[1],
            3.0,
            &runs[0],
        );
    }
    Ok(())
}

pub fn spanning(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Queries that span statements",
        "Neither command prints its matches.",
    );
    for query in SPANNING_QUERIES {
        let ours = setup
            .ptxq(&["query", query, "-c", "--threads", "2"])
            .exits_with(&[0]);
        let jobs = [ours, stock_query(setup, query)?];
        let runs = setup.measure(&jobs.map(|job| job.arg(setup.input("cub.ptx"))))?;
        report::comparison("cub.ptx", &runs, Metric::Wall, &runs[1]);
        report.faster(
            &format!("`{query}` on cub.ptx"),
            Metric::Wall,
            &runs[0],
            LEAD,
            &runs[1],
        );
    }
    Ok(())
}

/// `tree-sitter query` with this repository's grammar, compiled beforehand; it still needs its path.
pub fn stock_query(setup: &Setup, query: &str) -> Result<Job> {
    let job = setup.tool("tree-sitter").named("`tree-sitter query`");
    let parser = setup.scratch("ptx.so");
    if let (Ok(words), false) = (job.words(), parser.exists()) {
        let mut build = Command::new(&words[0]);
        build
            .args(["build", concat!(env!("CARGO_MANIFEST_DIR"), "/../.."), "-o"])
            .arg(&parser);
        anyhow::ensure!(
            build.stdout(Stdio::null()).status()?.success(),
            "{build:?} failed"
        );
    }
    let job = job
        .args(["query", "--quiet", "--lang-name", "ptx", "--lib-path"])
        .arg(parser);
    Ok(job.arg(setup.write("query.scm", query)?))
}
