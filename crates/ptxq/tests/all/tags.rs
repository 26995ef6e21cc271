//! `ptxq tags`

use crate::support::{ptxq, ptxq_on};
use serde_json::json;

const MODULE: &str = "\
.func _Z4stepv;
.global .u32 count;
.func _Z4stepv { .local .u32 hidden; }
.entry main { call _Z4stepv; }
";

#[test]
fn a_ctags_file_is_sorted_across_inputs_with_definitions_first() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.ptx"), MODULE).unwrap();
    std::fs::write(folder.path().join("b.ptx"), "\n.entry first {}").unwrap();
    let outcome = ptxq(&["tags", folder.path().to_str().unwrap()]);
    let prefix = format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR);
    let expected = "\
!_TAG_FILE_FORMAT\t2\t//
!_TAG_FILE_SORTED\t1\t//
_Z4stepv\ta.ptx\t3;\"\tkind:function
_Z4stepv\ta.ptx\t1;\"\tkind:prototype
count\ta.ptx\t2;\"\tkind:variable
first\tb.ptx\t2;\"\tkind:function
main\ta.ptx\t4;\"\tkind:function
step\ta.ptx\t3;\"\tkind:function
step\ta.ptx\t1;\"\tkind:prototype
";
    assert_eq!(outcome.stdout.replace(&prefix, ""), expected);
    assert_eq!(outcome.status, 0);
}

#[test]
fn json_lists_calls_too() {
    let tags = ptxq_on(&["tags", "--json"], MODULE).json_lines();
    let roles: Vec<_> = tags
        .iter()
        .map(|tag| tag["role"].as_str().unwrap())
        .collect();
    assert_eq!(
        roles,
        [
            "declaration",
            "definition",
            "definition",
            "definition",
            "reference"
        ]
    );
    let call = json!({
        "path": tags[0]["path"], "name": "_Z4stepv", "demangled": "step()", "kind": "call",
        "role": "reference", "line": 4, "column": 20,
    });
    assert_eq!(tags[4], call);
}

#[test]
fn ctags_needs_a_file_to_point_into() {
    let outcome = ptxq_on(&["tags"], MODULE);
    assert_eq!(outcome.status, 2);
    assert!(outcome.stderr.contains("use --json"), "{}", outcome.stderr);
}

#[cfg(unix)]
#[test]
fn a_path_cannot_add_fields_or_lines() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a\t1\nforged.ptx"), MODULE).unwrap();
    let outcome = ptxq(&["tags", folder.path().to_str().unwrap()]);
    assert_eq!(outcome.status, 2);
    assert!(!outcome.stdout.contains("forged"), "{}", outcome.stdout);
}
