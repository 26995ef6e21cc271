//! A command with a verdict never passes by accident.

use crate::support::command;
use std::fs;
use std::process::Stdio;

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// The exit status, when the reader of the output has gone before the first byte.
fn status_without_reader(arguments: &[&str]) -> i32 {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = command(arguments);
    let status = command.stdout(writer).stderr(Stdio::null()).status();
    status.unwrap().code().unwrap()
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let loads = "ld.local.u32 %r, [%a];\n".repeat(5000);
    let [old, new] = ["old.ptx", "new.ptx"].map(|name| folder.path().join(name));
    fs::write(&old, format!("{HEADER}.entry k() {{\n{loads}}}")).unwrap();
    fs::write(&new, format!("{HEADER}.entry k() {{ ret; }}")).unwrap();
    let [old, new] = [&old, &new].map(|path| path.to_str().unwrap());
    for (arguments, status) in [
        (&["find", "ld.local", "--expect", "0", old][..], 1),
        (&["find", "ld.local", "--expect", "5000", old], 0),
        (&["find", "ld.local", "--expect", "5000", old, "absent"], 2),
        (&["check", old], 1),
        (&["fmt", "--check", old], 1),
        (&["diff", old, new], 1),
        (&["find", "ld.local", old], 0),
    ] {
        assert_eq!(status_without_reader(arguments), status, "{arguments:?}");
    }
}

#[test]
fn a_closed_pipe_leaves_no_file_unwritten() {
    let folder = tempfile::tempdir().unwrap();
    // Names that fill the output's buffer well before the last file.
    for index in 0..400 {
        let path = folder.path().join(format!("{index:0>240}.ptx"));
        fs::write(path, ".version   8.0").unwrap();
    }
    let folder = folder.path().to_str().unwrap();
    assert_eq!(status_without_reader(&["fmt", "--check", folder]), 1);
    assert_eq!(status_without_reader(&["fmt", "-w", folder]), 0);
    assert_eq!(status_without_reader(&["fmt", "--check", folder]), 0);
}
