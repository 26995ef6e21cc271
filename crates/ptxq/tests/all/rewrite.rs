//! `--replace`, `--diff` and `--write`.

use crate::support::{ptxq, ptxq_on};
use std::fs;

fn module(target: &str, load: &str) -> Vec<u8> {
    let text = format!(
        ".version 8.0\r\n.target {target}\r\n.address_size 64\r\n\
         .entry k() {{\r\n.reg .b64 p;\r\n{load} p, [p]; // "
    );
    [text.as_bytes(), b"caf\xE9\r\n}\r\n"].concat()
}

#[test]
fn write_saves_every_file_or_none() {
    let folder = tempfile::tempdir().unwrap();
    let [new, old] = ["a.ptx", "b.ptx"].map(|name| folder.path().join(name));
    fs::write(&new, module("sm_80", "ld.global.b64")).unwrap();
    fs::write(&old, module("sm_70", "ld.global.b64")).unwrap();
    let path = folder.path().to_str().unwrap();
    let add = |change, option| ptxq(&["find", "ld", "--replace", change, option, path]);

    // Only from sm_75 on.
    let refused = add("=.L2::128B", "--write");
    assert_eq!((refused.status, refused.stdout.as_str()), (2, ""));
    assert!(refused.stderr.contains("b.ptx:6:"), "{refused:?}");
    assert_eq!(fs::read(&new).unwrap(), module("sm_80", "ld.global.b64"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);

    let written = add("=.nc", "--write");
    assert_eq!((written.status, written.stdout.lines().count()), (0, 2));
    assert_eq!(fs::read(&old).unwrap(), module("sm_70", "ld.global.nc.b64"));
    let again = add("=.nc", "--write");
    assert_eq!((again.status, again.stdout.as_str()), (1, ""));
}

#[test]
fn a_query_prints_the_module_or_a_patch() {
    let text = "exit;\nret;\n";
    let run = |options: &[&str]| {
        let query = r#"((opcode) @op (#eq? @op "exit"))"#;
        let outcome = ptxq_on(&[&[query, "--replace", "op=trap"], options].concat(), text);
        (outcome.status, outcome.stdout)
    };
    assert_eq!(run(&[]), (0, "trap;\nret;\n".into()));
    let patch = "--- <stdin>\n+++ <stdin>\n@@ -1,2 +1,2 @@\n-exit;\n+trap;\n ret;\n";
    assert_eq!(run(&["--diff"]), (0, patch.into()));
    assert_eq!(run(&["--write"]), (2, String::new()));
    assert_eq!(run(&["--replace", "op=ret"]), (2, String::new()));
    let unmatched = ptxq_on(&["(label) @l", "--replace", "l="], text);
    assert_eq!((unmatched.status, unmatched.stdout.as_str()), (1, text));
}

#[test]
fn a_slip_or_damage_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("k.ptx");
    let sound = module("sm_80", "ld.global.b64");
    for (text, options) in [
        (sound.clone(), &["ld|sst"][..]),
        (sound.clone(), &["ld", "-k", "k", "-k", "absent"]),
        ([&sound[..], b")"].concat(), &["ld"]),
    ] {
        fs::write(&file, &text).unwrap();
        let rest = ["--replace", "=.nc", "--write", file.to_str().unwrap()];
        assert_eq!(
            ptxq(&[&["find"], options, &rest].concat()).status,
            2,
            "{options:?}"
        );
        assert_eq!(fs::read(&file).unwrap(), text);
    }
}
