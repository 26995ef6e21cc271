//! Real files parse with no `ERROR` or `MISSING` node.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{nodes, parse, ptx_files, repository, shared};

fn assert_all_parse(folder: &Path) {
    let mut faults = Vec::new();
    for (path, text) in ptx_files(folder) {
        let tree = parse(&text);
        if tree.root_node().has_error() {
            let fault = nodes(&tree).find(|node| node.is_error() || node.is_missing());
            faults.push(format!("{}: {fault:?}", path.display()));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[track_caller]
fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn fixtures() {
    assert_all_parse(&repository("test/fixtures/generated"));
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn corpus_and_conformance_cases() {
    assert_all_parse(&shared("corpus"));
    for cases in ["accept", "field", "reject-semantic"] {
        assert_all_parse(&shared("conformance").join(cases));
    }
}

#[test]
#[ignore = "needs PTX_SHARED and Python"]
fn every_instruction_form() {
    let modules = tempfile::tempdir().unwrap();
    run(Command::new("python3")
        .arg(shared("conformance/forms.py"))
        .arg(modules.path()));
    assert_all_parse(modules.path());
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn curand() {
    let cuda = PathBuf::from(std::env::var_os("PTX_CUDA").expect("PTX_CUDA is unset"));
    let modules = tempfile::tempdir().unwrap();
    run(Command::new(cuda.join("bin/cuobjdump"))
        .args(["--extract-ptx", "all"])
        .arg(cuda.join("lib/libcurand.so.10"))
        .current_dir(&modules));
    assert_all_parse(modules.path());
}
