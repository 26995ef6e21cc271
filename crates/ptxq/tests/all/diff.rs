use crate::support::{Outcome, ptxq, ptxq_on};
use serde_json::json;
use std::fs;

/// Compares `old` with `new` in a folder that holds `files`.
fn diff(files: &[(&str, &str)], old: &str, new: &str, options: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let root = format!("{}/", folder.path().display());
    let (old, new) = (format!("{root}{old}"), format!("{root}{new}"));
    let mut outcome = ptxq(&[&["diff", &old, &new], options].concat());
    outcome.stdout = outcome.stdout.replace(&root, "");
    outcome
}

const TWO_KERNELS: [(&str, &str); 2] = [
    (
        "a",
        ".entry k() {\nret;\n}\n.entry same() { }\n.func gone() { ret; }",
    ),
    ("b", ".entry same() { }\n.entry k() {\ntrap;\nret;\n}"),
];

#[test]
fn a_summary_precedes_the_lines() {
    let outcome = diff(&TWO_KERNELS, "a", "b", &["-C1"]);
    let expected = "\
--- a
+++ b
changed kernel k: 1 -> 2 instructions, +1 trap
removed function gone: 1 instruction

@@ kernel k
      2  .entry k
+     3  trap;
      4  ret;
";
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, expected));
}

#[test]
fn json_has_a_line_for_each_difference() {
    let outcome = diff(&TWO_KERNELS, "a", "b", &["--json", "--kernel", "k"]);
    let expected = json!({
        "old": {"path": "a"}, "new": {"path": "b"}, "change": "changed", "kind": "entry",
        "name": "k", "old_instructions": 1, "new_instructions": 2, "mnemonics": {"trap": 1},
        "lines": [{"change": "added", "line": 3, "text": "trap;"}],
    });
    assert_eq!(outcome.json_lines(), [expected]);
}

#[test]
fn equality_is_never_claimed_for_what_was_not_read() {
    let status = |old, new, options| diff(&TWO_KERNELS, old, new, options).status;
    assert_eq!(status("a", "b", &["--kernel", "same"]), 0);
    assert_eq!(status("a", "a", &["--kernel", "nowhere"]), 2);
    assert_eq!(status("a", "missing", &[]), 2);
    assert_eq!(status("", "", &[]), 2);
    assert_eq!(diff(&[("a", "??")], "a", "a", &[]).status, 2);
    assert_eq!(ptxq_on(&["diff", "-", "-"], "ret;").status, 2);
}

#[test]
fn files_of_folders_pair_by_path() {
    let files = [
        ("a/x/same.ptx", "ret;"),
        ("b/x/same.ptx", "ret ;"),
        ("a/gone.ptx", "ret;"),
        ("b/new.ptx", "ret;"),
    ];
    let outcome = diff(&files, "a", "b", &[]);
    let expected = "removed module a/gone.ptx\nadded module b/new.ptx\n";
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, expected));
    assert_eq!(diff(&files, "a/x/same.ptx", "b/x", &[]).status, 0);
}

#[test]
fn modules_of_compiled_inputs_pair_by_architecture_and_names() {
    let listing = |modules: &[(&str, &str)]| -> String {
        let banner = "\nFatbin ptx code:\n================\narch =";
        let module = |(arch, name): &(&str, &str)| {
            format!("{banner} {arch}\n.version 8.0\n.target {arch}\n.entry {name}() {{ }}\n")
        };
        modules.iter().map(module).collect()
    };
    let old = listing(&[("sm_80", "a"), ("sm_90", "a"), ("sm_90", "b")]);
    let new = listing(&[
        ("sm_90", "c"),
        ("sm_90", "b"),
        ("sm_90", "a"),
        ("sm_80", "a"),
    ]);
    let files = [("old", old.as_str()), ("new", new.as_str())];
    let outcome = diff(&files, "old", "new", &[]);
    assert_eq!(outcome.stdout, "added module new(1.sm_90)\n");
    assert_eq!(diff(&files, "old", "new", &["--arch", "sm_80"]).status, 0);
}
