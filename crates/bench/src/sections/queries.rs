//! The cost of printing matches, and queries that span statements.

use std::process::{Command, Stdio};

use anyhow::Result;

use super::LEAD;
use crate::job::Job;
use crate::report::{self, Metric, Report};
use crate::setup::Setup;
use crate::work::QUERY;

/// The search was not tuned to the last five.
const SPANNING_QUERIES: [&str; 10] = [
    "((label) @label . (instruction) @first)",
    "((instruction opcode: _ @a) . (instruction opcode: _ @b) (#eq? @a \"ld\") (#eq? @b \"st\"))",
    "(function name: _ @function body: (block (instruction guard: _) @guarded))",
    "(_ name: _ @function body: (_ (instruction guard: _) @guarded))",
    "((label name: (_) @label) (instruction target: (_) @target) (#eq? @label @target))",
    "(block (variable_declaration declarator: (_) @local) . (instruction) @first)",
    "((instruction guard: (guard) target: (_)) @branch . (comment)* . (label) @next)",
    "(function (parameter_list (parameter) @parameter) body: (block (label) @label))",
    "((statement) @before . (block (instruction callee: (_) @callee)))",
    "((instruction modifier: (state_space) @s)+ @run . (instruction opcode: (_) @op) (#eq? @op \"bar\"))",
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
        &format!("On cub.ptx. No command prints its matches. The plain query is `{QUERY}`."),
    );
    let ours = |query| setup.ptxq(&["query", query, "-c"]).exits_with(&[0, 1]);
    let mut rows = Vec::new();
    for query in SPANNING_QUERIES {
        let jobs = [
            ours(query),
            ours(QUERY).named("the plain query"),
            stock_query(setup, query)?,
        ];
        let runs = setup.measure(&jobs.map(|job| job.arg(setup.input("cub.ptx"))))?;
        let (run, plain, stock) = (&runs[0], &runs[1], &runs[2]);
        let subject = format!("`{query}` on cub.ptx");
        report.within(&subject, Metric::Cpu, run, 5.0, plain);
        report.within(&subject, Metric::Memory, run, 2.0, plain);
        report.faster(&subject, Metric::Cpu, run, LEAD, stock);
        let cells = [
            Metric::Cpu.cell(run),
            Metric::Memory.cell(run),
            Metric::Cpu.cell(plain),
            Metric::Cpu.cell_against(stock, run),
        ];
        rows.push([vec![format!("`{query}`")], cells.into()].concat());
    }
    let stock = "`tree-sitter query`, and its speed against ours";
    report::table(["Query", "CPU", "Memory", "The plain query", stock], rows);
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
