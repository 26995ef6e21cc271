//! Bad input: every command must answer or refuse, within caps and without a crash.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ptx_tree::container::MAX_DECOMPRESSED;
use serde_json::{Value, json};

use super::reading_commands;
use crate::generate::{self, HEADER};
use crate::job::Job;
use crate::lsp;
use crate::measure::{Outcome, Run, interleave};
use crate::report::{self, Metric, Report};
use crate::setup::{Setup, file_size};

const SECONDS: u64 = 5;
const ADDRESS_SPACE: u64 = 2 << 30;
const OVERSIZED: u64 = 64 << 30;

pub fn under_caps(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Bad input",
        "Every command, with text and JSON output, runs once with 2 GiB of address space and 5 s. \
         `diff` compares the input with itself, and `lsp` opens it and is asked for its symbols.",
    );
    let mut rows = Vec::new();
    // A mistake in a command line would pass for a refusal, so each must first answer something.
    let sound = setup.write("hostile/sound.ptx", kernel("mov.b32 %a, 1;"))?;
    let control = run_every_command(setup, &sound, &[0, 1])?;
    report.all_finish("A sound module", "every command answers", &control);
    rows.push(summary("A sound module", &control));
    for (name, path) in inputs(setup)? {
        let runs = run_every_command(setup, &path, &[0, 1, 2])?;
        report.all_finish(name, "every command answers or refuses", &runs);
        rows.push(summary(name, &runs));
    }
    report::table(["Input", "Longest", "Most memory", "Failures"], rows);
    Ok(())
}

fn run_every_command(setup: &Setup, path: &Path, exit_codes: &'static [i32]) -> Result<Vec<Run>> {
    let mut jobs = reading_commands(setup, "k");
    jobs.push(setup.ptxq(&["diff"]).arg(path));
    jobs = jobs.into_iter().map(|job| job.arg(path)).collect();
    if file_size(path)? < OVERSIZED as f64 {
        jobs.push(language_server(setup, path)?);
    }
    let capped = |job: Job| job.exits_with(exit_codes).capped(SECONDS, ADDRESS_SPACE);
    interleave(&jobs.into_iter().map(capped).collect::<Vec<_>>(), 1)
}

fn kernel(body: &str) -> String {
    format!("{HEADER}.entry k()\n{{\n.reg .b32 %a;\n{body}\nret;\n}}\n")
}

fn summary(name: &str, runs: &[Run]) -> Vec<String> {
    let worst = |metric: Metric| {
        let figures = runs
            .iter()
            .filter_map(|run| Some((metric.of(run.sample()?), &run.name)));
        let worst = figures.max_by(|a, b| a.0.total_cmp(&b.0));
        worst.map_or(String::new(), |(figure, name)| {
            format!("{}, {name}", metric.show(figure))
        })
    };
    let failures = runs.iter().filter_map(|run| match &run.outcome {
        Outcome::Failed(how) => Some(format!("{}: {how}", run.name)),
        _ => None,
    });
    let failures = failures.collect::<Vec<_>>().join("; ");
    vec![
        name.into(),
        worst(Metric::Wall),
        worst(Metric::Memory),
        failures,
    ]
}

fn inputs(setup: &Setup) -> Result<Vec<(&'static str, PathBuf)>> {
    let nested =
        |open: &str, inner, close: &str| open.repeat(200_000) + inner + &close.repeat(200_000);
    // `extract` and `cfg` need a kernel of a known name in every input.
    let cub =
        setup
            .cub_text()?
            .replacen(".visible .entry", ".entry k() { ret; }\n.visible .entry", 1);
    let (first_half, second_half) = cub.split_at(generate::middle_instruction(&cub)?);
    let mut noise = vec![0; 2_000_000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let damaged_fatbin = fatbin_of_false_sizes(&noise);

    let contents: [(_, Vec<u8>); 9] = [
        (
            "200,000 nested blocks",
            kernel(&nested("{\n", "ret;\n", "}\n")).into(),
        ),
        (
            "200,000 nested parentheses",
            kernel(&format!("mov.b32 %a, {};", nested("(", "1", ")"))).into(),
        ),
        (
            "A sum of 300,000 terms",
            kernel(&format!("mov.b32 %a, 1{};", "+1".repeat(299_999))).into(),
        ),
        (
            "`%r<2000000000>`",
            kernel(".reg .b32 %r<2000000000>;\nmov.b32 %r1999999999, 1;").into(),
        ),
        ("2 MB of random bytes", noise),
        ("Half of cub.ptx", format!("{first_half}add.s").into()),
        ("cub.ptx without semicolons", cub.replace(';', "").into()),
        (
            "cub.ptx with an unclosed comment",
            format!("{first_half}/*{}", second_half.replace("*/", "")).into(),
        ),
        ("A damaged fatbin", damaged_fatbin),
    ];
    let mut inputs = Vec::new();
    for (index, (name, bytes)) in contents.into_iter().enumerate() {
        inputs.push((name, setup.write(&format!("hostile/{index}.ptx"), bytes)?));
    }
    let oversized = setup.write("hostile/oversized.ptx", HEADER)?;
    File::options()
        .write(true)
        .open(&oversized)?
        .set_len(OVERSIZED)?;
    inputs.push(("A sparse file of 64 GiB", oversized));
    Ok(inputs)
}

/// The fatbin claims to be endless, and each of its modules to expand to the most allowed.
fn fatbin_of_false_sizes(noise: &[u8]) -> Vec<u8> {
    const PTX_WITH_64_BYTE_HEADER: u64 = 64 << 32 | 0x0101_0001;
    const SM_80: u64 = 80 << 32;
    const LZ4_THEN_ZSTD: [u64; 2] = [0x2000, 0x8000];
    let mut fatbin = [0x0010_0001_BA55_ED50, u64::MAX]
        .map(u64::to_le_bytes)
        .concat();
    for (payload, codec) in noise.chunks(8192).zip(LZ4_THEN_ZSTD.into_iter().cycle()) {
        let size = payload.len() as u64;
        let header = [
            PTX_WITH_64_BYTE_HEADER,
            size,
            size,
            SM_80,
            0,
            codec,
            0,
            MAX_DECOMPRESSED,
        ];
        fatbin.extend(
            header
                .into_iter()
                .flat_map(u64::to_le_bytes)
                .chain(payload.iter().copied()),
        );
    }
    fatbin
}

fn language_server(setup: &Setup, path: &Path) -> Result<Job> {
    let text = String::from_utf8_lossy(&std::fs::read(path)?).into_owned();
    let session = [
        lsp::frame(Some(1), "initialize", json!({"capabilities": {}})),
        lsp::frame(None, "initialized", json!({})),
        lsp::frame(None, "textDocument/didOpen", lsp::did_open(&text)),
        lsp::frame(
            Some(2),
            "textDocument/documentSymbol",
            json!({"textDocument": {"uri": lsp::URI}}),
        ),
        lsp::frame(Some(3), "shutdown", Value::Null),
        lsp::frame(None, "exit", Value::Null),
    ];
    Ok(setup
        .ptxq(&["lsp"])
        .reading(&setup.write("hostile/session", session.concat())?))
}
