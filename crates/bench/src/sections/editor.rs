//! How soon an editor has its answers.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::generate::middle_instruction;
use crate::job::Job;
use crate::lsp::{self, Client};
use crate::measure::{Outcome, Run, Sample};
use crate::report::{self, Metric, Report};
use crate::setup::Setup;
use crate::work::Work;

/// A fast typist's pace, at which the server may still be checking the previous edit.
const BETWEEN_KEYSTROKES: Duration = Duration::from_millis(100);

const OPENED_BYTES: usize = 1_000_000;

/// Each request, and whether a keystroke comes right before it.
const REQUESTS: [(&str, bool); 4] = [
    ("hover", false),
    ("definition", false),
    ("hover", true),
    ("definition", true),
];

pub fn responsiveness(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "In the editor",
        "A keystroke adds or removes a letter of an opcode in the middle of cub.ptx. The language \
         server is timed over standard input and output, from sending the request, or the edit \
         before it, to reading the answer about a register of that instruction.",
    );
    let cub = setup.input("cub.ptx");
    let runs = setup.measure(&[
        setup
            .work(Work::FullParse)
            .named("a full parse")
            .in_process(&cub),
        setup
            .work(Work::Reparse)
            .named("a reparse after a keystroke")
            .in_process(&cub),
        setup.ptxq(&["check"]).arg(&cub),
    ])?;
    let (full, reparse, check) = (&runs[0], &runs[1], &runs[2]);
    let rows = [full, reparse].map(|run| vec![run.name.clone(), Metric::Cpu.cell(run)]);
    report::table(["Tree-sitter, in process", "CPU"], rows);
    report.faster("A reparse of cub.ptx", Metric::Cpu, reparse, 100.0, full);

    let outcomes = match setup.ptxq(&["lsp"]).words() {
        Err(reason) => vec![Outcome::Skipped(reason.into()); REQUESTS.len()],
        Ok(server) => time_requests(server, &setup.cub_text()?, setup.rounds)
            .unwrap_or_else(|error| vec![Outcome::Failed(error.to_string()); REQUESTS.len()]),
    };
    let mut rows = vec![vec![check.name.clone(), Metric::Wall.cell(check)]];
    for ((method, after_edit), outcome) in REQUESTS.into_iter().zip(outcomes) {
        let name = format!(
            "`{method}`{}",
            if after_edit {
                " right after an edit"
            } else {
                ""
            }
        );
        let run = Run { name, outcome };
        report.faster(
            &format!("{} in cub.ptx", run.name),
            Metric::Wall,
            &run,
            10.0,
            check,
        );
        rows.push(vec![
            run.name.clone(),
            Metric::Wall.cell_against(&run, check),
        ]);
    }
    report::table(["Language server", "Wall"], rows);
    first_diagnostics(setup, report)
}

/// The extension's server against the native one, each in a new process for each round.
fn first_diagnostics(setup: &Setup, report: &mut Report) -> Result<()> {
    let cub = setup.cub_text()?;
    let head = &cub[..cub.floor_char_boundary(OPENED_BYTES)];
    let text = &head[..head.rfind("\n}\n").context("no function")? + "\n}\n".len()];
    let extension = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../editors/vscode");
    let node = match extension.join("dist/server.wasm").exists() {
        true => Ok("node".into()),
        false => Err("`npm run build` has not been run in editors/vscode".to_owned()),
    };
    let wasm = Job::new("the wasm server in Node", node).arg(extension.join("test/stdio.mjs"));
    let runs = [setup.ptxq(&["lsp"]), wasm].map(|server| Run {
        outcome: match server.words() {
            Err(reason) => Outcome::Skipped(reason.into()),
            Ok(words) => time_opening(words, text, setup.rounds)
                .unwrap_or_else(|error| Outcome::Failed(error.to_string())),
        },
        name: server.name,
    });
    let rows = runs
        .iter()
        .map(|run| vec![run.name.clone(), Metric::Wall.cell(run)]);
    report::table(
        [
            "From opening the first 1 MB of cub.ptx to its diagnostics",
            "Wall",
        ],
        rows,
    );
    report.within(
        "First diagnostics from wasm",
        Metric::Wall,
        &runs[1],
        5.0,
        &runs[0],
    );
    Ok(())
}

fn time_opening(server: &[OsString], text: &str, rounds: u32) -> Result<Outcome> {
    let mut samples = Vec::new();
    for _ in 0..rounds {
        let mut client = Client::start(server)?;
        let start = Instant::now();
        client.notify("textDocument/didOpen", lsp::did_open(text))?;
        client.await_first_diagnostics()?;
        let wall = start.elapsed().as_secs_f64();
        samples.push(Sample {
            wall,
            ..Sample::default()
        });
    }
    Sample::median(&samples)
        .map(Outcome::Measured)
        .context("no rounds")
}

fn time_requests(server: &[OsString], text: &str, rounds: u32) -> Result<Vec<Outcome>> {
    let opcode = middle_instruction(text)?;
    let line = text[..opcode].matches('\n').count();
    let line_start = text[..opcode].rfind('\n').map_or(0, |newline| newline + 1);
    let at = |offset: usize| json!({"line": line, "character": offset - line_start});
    // Two past the `%` is within the register's name with or without the extra letter.
    let register = at(opcode + text[opcode..].find('%').context("no register")? + 2);
    let question = json!({"textDocument": {"uri": lsp::URI}, "position": register});
    let keystroke = |version: u32| -> Value {
        let (end, letter) = if version % 2 == 1 {
            (opcode, "m")
        } else {
            (opcode + 1, "")
        };
        json!({
            "textDocument": {"uri": lsp::URI, "version": version},
            "contentChanges": [{"range": {"start": at(opcode), "end": at(end)}, "text": letter}],
        })
    };

    let mut client = Client::start(server)?;
    client.notify("textDocument/didOpen", lsp::did_open(text))?;
    client.await_first_diagnostics()?;
    let mut version = 0;
    let outcomes = REQUESTS.iter().map(|(method, after_edit)| {
        let mut samples = Vec::new();
        for _ in 0..2 * rounds {
            std::thread::sleep(BETWEEN_KEYSTROKES);
            let start = Instant::now();
            if *after_edit {
                version += 1;
                client.notify("textDocument/didChange", keystroke(version))?;
            }
            client.request(&format!("textDocument/{method}"), question.clone())?;
            samples.push(Sample {
                wall: start.elapsed().as_secs_f64(),
                ..Sample::default()
            });
        }
        Sample::median(&samples)
            .map(Outcome::Measured)
            .context("no rounds")
    });
    outcomes.collect()
}
