//! The library beside the peers, each timing itself.

use anyhow::Result;

use super::{LEAD, curand, memory_allowance};
use crate::measure::{Run, fastest};
use crate::report::{self, Metric, Report};
use crate::setup::{Setup, file_name, file_size};
use crate::work::{PATTERN, QUERY, Work};

const OURS: [Work; 4] = [Work::Records, Work::Stats, Work::Find, Work::Query];

pub fn in_process(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "In process",
        &format!(
            "CPU time on one thread from text in memory to the answer, freeing included. `records` \
             builds the module and visits every instruction's opcode, modifiers and operands; \
             `find` looks for `{PATTERN}` and `query` for `{QUERY}`. A peer parses and steps \
             through its instructions. In brackets: our speed against the fastest peer, and the \
             share of the instructions that a peer saw, if not all."
        ),
    );
    let standard =
        ["cub.ptx", "debug.ptx", "tables.ptx", "triton.ptx"].map(|name| setup.input(name));
    let inputs = [&standard[..], &curand::sample_modules(setup)?].concat();
    let jobs = [
        OURS.map(|work| setup.work(work)).to_vec(),
        setup.library_peers(),
    ]
    .concat();

    let mut rows = Vec::new();
    for input in &inputs {
        let on_input: Vec<_> = jobs
            .iter()
            .map(|job| job.clone().in_process(input))
            .collect();
        let runs = setup.measure(&on_input)?;
        let (ours, peers) = runs.split_at(OURS.len());
        let (records, best, name) = (&ours[0], fastest(peers), file_name(input));
        let subject = |run: &Run| format!("`{}` in process on {name}", run.name);
        let has_records_target = ["cub.ptx", "triton.ptx"].contains(&name.as_str());
        for run in &ours[usize::from(!has_records_target)..] {
            report.faster(&subject(run), Metric::Cpu, run, LEAD, &best);
        }
        if has_records_target {
            let allowance = memory_allowance(file_size(input)?);
            report.under(&subject(records), Metric::Memory, records, allowance);
        }
        if name == "cub.ptx" {
            report.faster(&subject(records), Metric::Cpu, records, 30.0, &peers[1]);
        }

        let mut row = vec![name, Metric::Memory.show(file_size(input)?)];
        row.extend(ours.iter().map(|run| Metric::Cpu.cell_against(run, &best)));
        row.extend(
            peers
                .iter()
                .map(|run| Metric::Cpu.cell(run) + &share_seen(run, records).unwrap_or_default()),
        );
        rows.push(row);
    }
    report::table_of_jobs(&["Input", "Size"], &jobs, rows);
    typed_and_rebuilt(setup, report)
}

/// ptx-syntax is the one peer that has a type for each instruction, and that prints.
fn typed_and_rebuilt(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Typed views and the builder",
        "CPU time as above. `typed` parses, takes every instruction's view and reads the parts of \
         each `ld`, `st`, `mov` and `add`. `rebuild` parses, copies every statement through the \
         builder, prints, and checks the result; `ptx-syntax-print` parses and prints.",
    );
    let peer = |name| setup.tool("ptx-bench-peers").named(name).arg(name);
    let jobs = [
        setup.work(Work::Typed),
        peer("ptx-syntax"),
        setup.work(Work::Rebuild),
        peer("ptx-syntax-print"),
    ];
    let mut rows = Vec::new();
    for name in ["cub.ptx", "triton.ptx"] {
        let runs = setup.measure(&jobs.clone().map(|job| job.in_process(&setup.input(name))))?;
        let mut row = vec![name.to_owned()];
        for [ours, peer] in runs.as_chunks().0 {
            report.faster(
                &format!("`{}` in process on {name}", ours.name),
                Metric::Cpu,
                ours,
                LEAD,
                peer,
            );
            row.extend([Metric::Cpu.cell_against(ours, peer), Metric::Cpu.cell(peer)]);
        }
        rows.push(row);
    }
    report::table_of_jobs(&["Input"], &jobs, rows);
    Ok(())
}

fn share_seen(peer: &Run, records: &Run) -> Option<String> {
    let (seen, all) = (peer.sample()?.count?, records.sample()?.count?);
    (seen != all).then(|| format!(" ({:.1}%)", 100.0 * seen as f64 / all as f64))
}
