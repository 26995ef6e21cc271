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
        "name": "k", "old_instructions": 1, "new_instructions": 2, "causes": [], "mnemonics": {"trap": 1},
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

#[test]
fn two_kernels_of_different_names_can_be_compared() {
    let text = ".file 1 \"k.cu\"\n.entry a() {\nmov.f32 %f1, 0f00000000;\nret;\n}\n\
                .entry b() {\nmov.b32 %r1, 0;\n.loc 1 7 1\nmembar.gl;\nret;\n}";
    let options = ["-k", "a", "--against", "b", "--ignore-respelling", "--loc"];
    let outcome = diff(&[("m", text)], "m", "m", &options);
    let expected = "\
--- m
+++ m
changed kernel a -> b: 2 -> 3 instructions, +1 membar.gl

@@ kernel a -> b
+     9  membar.gl;  // k.cu:7
";
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, expected));

    let records = diff(
        &[("m", text)],
        "m",
        "m",
        &[&options[..], &["--json"]].concat(),
    )
    .json_lines();
    assert_eq!(
        (&records[0]["old_name"], &records[0]["name"]),
        (&json!("a"), &json!("b"))
    );
    assert_eq!(records[0]["lines"][0]["source"]["line"], 7);
    for [old, new] in [["a", "c"], ["c", "b"], ["*", "b"]] {
        assert_eq!(
            diff(&[("m", text)], "m", "m", &["-k", old, "--against", new]).status,
            2
        );
    }
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn the_summary_leads_with_the_cause() {
    let folder = std::env::var("PTX_SHARED").unwrap();
    let [old, new] =
        ["aligned", "unaligned"].map(|name| format!("{folder}/faults/diff/matmul.{name}.ptx"));
    let summary = ptxq(&["diff", "--stat", &old, &new]).stdout;
    let first_cause = summary.lines().find(|line| line.starts_with("  "));
    assert_eq!(
        first_cause,
        Some("  global reads: 18 cp.async of 128 bits -> 48 ld of 16 bits")
    );
}
