//! Declarations, directives, calls and headers, one small module a row of `modules.tsv`.
//!
//! A row's verdict is `ok`, the codes to be reported, or `missed` for what only ptxas finds. Its
//! header is a version and targets, or `-`. In its text `¶` is a line end, and what follows `»`
//! goes in a kernel that has a few registers of each kind.

use super::{errors, rows};
use ptx_isa_table::{Target, Version};
use ptx_testing::ptxas;
use ptx_tree_records::Module;

const REGISTERS: &str =
    ".reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .f32 %f<4>;";

fn module(row: &[String]) -> String {
    let mut text = String::new();
    if let Some((version, targets)) = row[1].split_once(' ') {
        text = format!(".version {version}\n.target {targets}\n");
        if version.parse::<Version>().unwrap() >= Version::new(2, 3) {
            text += ".address_size 64\n";
        }
    }
    text += &match row[2].split_once('»') {
        Some((outside, body)) => format!("{outside}\n.entry k {{\n{REGISTERS}\n{body}\n}}\n"),
        None => format!("{}\n", row[2]),
    };
    text.replace('¶', "\n")
}

#[test]
fn each_module_gets_its_verdict() {
    let mut wrong = Vec::new();
    for row in rows("modules.tsv") {
        let codes = Vec::from_iter(
            errors(module(&row))
                .iter()
                .map(|finding| finding.code.name()),
        );
        let expected = if matches!(&*row[0], "ok" | "missed") {
            ""
        } else {
            &row[0]
        };
        if codes.join(" ") != expected {
            wrong.push(format!("{row:?}: {codes:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ptxas: set PTX_CUDA"]
fn ptxas_accepts_just_the_modules_marked_ok() {
    for row in rows("modules.tsv") {
        let text = module(&row);
        let version = Module::parse(&text)
            .header()
            .version
            .unwrap_or(Version::LATEST);
        // A body may name a target too.
        let targets = text
            .split([' ', ',', '\n'])
            .filter_map(|word| word.parse().ok());
        let target = targets.max().or(Target::all().next()).unwrap();
        let refusal = ptxas::refusal(&text, version, target);
        assert_eq!(refusal.is_none(), row[0] == "ok", "{row:?}: {refusal:?}");
    }
}
