//! Runs every `console` block of the manual, and follows its links.
//!
//! A line that starts with `$ ` is a command, and the lines after it are what it prints. A line
//! `...` stands for any lines, and a last line `? N` gives an exit status other than 0.
#![cfg(unix)]

use crate::support::repository;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = walkdir::WalkDir::new(repository().join("docs")).into_iter();
    docs.map(|entry| entry.unwrap().into_path())
        .chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name)))
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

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
    let (mut examples, mut failures) = (0, Vec::new());
    for page in pages() {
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

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    let kept = words.matches(|c: char| c.is_alphanumeric() || " -_".contains(c));
    String::from_iter(kept).replace(' ', "-")
}

#[test]
fn the_links_lead_somewhere() {
    let (mut links, mut broken) = (0, Vec::new());
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose = String::from_iter(text.split("```").step_by(2));
        let targets = prose
            .split("](")
            .skip(1)
            .filter_map(|it| it.split(')').next());
        for link in targets.filter(|it| !it.contains("://")) {
            links += 1;
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap();
                (text.lines()).any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(links > 0);
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
