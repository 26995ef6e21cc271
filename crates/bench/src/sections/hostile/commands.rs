//! The commands that each kind of input is given to.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{modules, rules};
use crate::job::Job;
use crate::lsp;
use crate::sections::reading_commands;
use crate::setup::Setup;
use crate::work::QUERY;

pub fn for_module(setup: &Setup, path: &Path) -> Result<Vec<Job>> {
    let text = read(path)?;
    let lines = || (1..).zip(text.lines());
    let first = lines().find(|(_, line)| line.contains("%tid.x"));
    let last = lines()
        .filter(|(_, line)| line.contains("st.shared"))
        .last();
    let mut jobs = for_file(
        setup,
        path,
        [first, last].map(|it| it.map_or(1, |(number, _)| number)),
    );
    let rules = setup.write("hostile/sound.toml", rules::SOUND)?;
    jobs.push(setup.ptxq(&["lint", "--config"]).arg(rules).arg(path));
    jobs.push(language_server(setup, path)?);
    Ok(jobs)
}

/// Those that need nothing of the file but the lines to trace forward and back from.
pub fn for_file(setup: &Setup, path: &Path, [first, last]: [usize; 2]) -> Vec<Job> {
    let mut jobs = Vec::from_iter(
        reading_commands(setup, "k")
            .into_iter()
            .map(|job| job.arg(path)),
    );
    let others: [&[&str]; 4] = [
        &["lint", "--json"],
        &["find", "ld|st", "--where", "live>0 or sectors>4", "--facts"],
        &["find", "mov", "--replace", ".u32=.s32"],
        &[
            "query",
            "(label) @l",
            "--replace",
            "l=@l membar.gl;",
            "--diff",
        ],
    ];
    jobs.extend(each_on(setup, &others, path));
    let place = |line| format!("{}:{line}", path.display());
    jobs.extend([
        setup.ptxq(&["diff"]).args([path, path]),
        setup.ptxq(&["trace", "--uses"]).arg(place(first)),
        setup.ptxq(&["trace", "--json"]).arg(place(last)),
    ]);
    jobs
}

/// Every command opens an archive in one of these two ways.
pub fn for_archive(setup: &Setup, path: &Path) -> Result<Vec<Job>> {
    Ok(vec![
        setup.ptxq(&["check"]).arg(path),
        setup.ptxq(&["diff"]).args([path, path]),
    ])
}

pub fn for_source(setup: &Setup, path: &Path) -> Result<Vec<Job>> {
    let commands: [&[&str]; 5] = [
        &["query", QUERY, "-c"],
        &["find", "mov", "--json"],
        &["stats"],
        &["check"],
        &["check", "--requires"],
    ];
    let mut jobs = each_on(setup, &commands, path);
    jobs.push(language_server(setup, path)?);
    Ok(jobs)
}

pub fn for_rules(setup: &Setup, path: &Path) -> Result<Vec<Job>> {
    let module = setup.write("hostile/sound.ptx", modules::sound())?;
    Ok(vec![
        setup.ptxq(&["lint", "--config"]).arg(path).arg(module),
    ])
}

fn each_on(setup: &Setup, commands: &[&[&str]], path: &Path) -> Vec<Job> {
    commands
        .iter()
        .map(|words| setup.ptxq(words).arg(path))
        .collect()
}

fn read(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&std::fs::read(path)?).into_owned())
}

/// Asking for fixes makes the session wait for the findings.
fn language_server(setup: &Setup, path: &Path) -> Result<Job> {
    let (text, uri) = (read(path)?, format!("file://{}", path.display()));
    let before = &text[..text.rfind("mov.").unwrap_or(0)];
    let column = before.len() - before.rfind('\n').map_or(0, |newline| newline + 1);
    let place = json!({"line": before.matches('\n').count(), "character": column + 1});
    let question = json!({"textDocument": {"uri": uri}, "position": place, "range": {"start": place, "end": place}});
    let (capabilities, opened) = (
        json!({"capabilities": {"workspace": {"applyEdit": true}}}),
        json!({"textDocument": {"uri": uri, "version": 0, "text": text}}),
    );
    let mut session = lsp::frame(Some(0), "initialize", capabilities);
    session += &lsp::frame(None, "textDocument/didOpen", opened);
    for (id, request) in (2..).zip([
        "codeAction",
        "documentSymbol",
        "foldingRange",
        "hover",
        "completion",
    ]) {
        session += &lsp::frame(
            Some(id),
            &format!("textDocument/{request}"),
            question.clone(),
        );
    }
    session += &lsp::frame(Some(1), "shutdown", Value::Null);
    session += &lsp::frame(None, "exit", Value::Null);
    Ok(setup
        .ptxq(&["lsp"])
        .reading(&setup.write("hostile/session", session)?))
}
