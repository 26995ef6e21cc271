//! Runs every `console` block of the manual.
//!
//! A line that starts with `$ ` is a command, and the lines after it are what it prints. A line
//! `...` stands for any lines, and a last line `? N` gives an exit status other than 0.
#![cfg(unix)]

use crate::support::repository;
use std::path::Path;
use std::process::{Command, Stdio};

fn fits(wanted: &[&str], printed: &[&str]) -> bool {
    match wanted.split_first() {
        None => printed.is_empty(),
        Some((&"...", rest)) => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        Some((line, rest)) => {
            printed
                .first()
                .is_some_and(|first| first.trim_end() == line.trim_end())
                && fits(rest, &printed[1..])
        }
    }
}

/// What is wrong with one example, if anything.
fn run(example: &str) -> Option<String> {
    let mut wanted: Vec<_> = example.lines().collect();
    let length = 1 + wanted
        .iter()
        .take_while(|line| line.ends_with(['\\', '|']) && !line.trim_start().starts_with('|'))
        .count();
    let script = wanted.drain(..length).collect::<Vec<_>>().join("\n");
    let status = wanted
        .pop_if(|line| line.starts_with("? "))
        .map_or(0, |line| line[2..].parse().unwrap());
    let programs = Path::new(env!("CARGO_BIN_EXE_ptxq")).parent().unwrap();
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1\n{script}")])
        .env(
            "PATH",
            format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()),
        )
        .env_remove("CLICOLOR_FORCE")
        .current_dir(repository())
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let is_right =
        output.status.code() == Some(status) && fits(&wanted, &printed.lines().collect::<Vec<_>>());
    (!is_right).then(|| format!("$ {script}\n{printed}{}", output.status))
}

#[test]
fn the_examples_print_what_the_manual_says() {
    let docs = walkdir::WalkDir::new(repository().join("docs")).into_iter();
    let pages = docs
        .map(|entry| entry.unwrap().into_path())
        .chain([repository().join("README.md")]);
    let (mut examples, mut failures) = (0, Vec::new());
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```console").skip(1) {
            for example in block.split("\n```").next().unwrap().split("\n$ ").skip(1) {
                examples += 1;
                failures.extend(
                    run(example.trim_end()).map(|failure| format!("{}\n{failure}", page.display())),
                );
            }
        }
    }
    assert!(examples > 0);
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
