mod meaning;

use crate::support::{command, ptxq, ptxq_on, repository};
use serde_json::json;
use std::io::Read;
use std::process::Stdio;

const ALL: &str = "(instruction) @i";
const KERNEL: &str = ".entry k()\n{\n  mov.u32 %r1, 1; // é\n  add.u32 %r1, %r1, 2;\n  ret;\n}\n";

fn named(opcodes: &str) -> String {
    format!(r#"(instruction opcode: (_) @op (#match? @op "^({opcodes})$")) @i"#)
}

#[test]
fn a_match_names_its_place_and_function() {
    let outcome = ptxq_on(&[&named("add")], KERNEL);
    assert_eq!(outcome.stdout, "<stdin>:4:3:k:   add.u32 %r1, %r1, 2;\n");
    assert_eq!(outcome.status, 0);
}

#[test]
fn json_follows_the_contract() {
    let found = ptxq_on(&["--json", "(comment) @c"], KERNEL).json_lines();
    let capture = json!({"name": "c", "kind": "comment", "text": "// é",
        "start_byte": 31, "end_byte": 36, "line": 3, "column": 19});
    assert_eq!(
        found,
        [json!({"path": "<stdin>", "pattern": 0, "captures": [capture]})]
    );
}

#[test]
fn a_pattern_without_captures_shows_what_it_matched() {
    assert_eq!(
        ptxq_on(&["(comment)"], KERNEL).stdout,
        "<stdin>:3:19:k:   mov.u32 %r1, 1; // é\n"
    );
}

#[test]
fn only_the_lines_of_captures_are_shown() {
    let query = "(function name: (_) @f body: (block (instruction !operand) @i))";
    let outcome = ptxq_on(&[query], KERNEL);
    assert_eq!(
        outcome.stdout,
        "<stdin>:1:8:k: .entry k()\n<stdin>:5:3:k:   ret;\n"
    );
    assert_eq!(ptxq_on(&["-o", query], KERNEL).stdout, "k\nret;\n");
}

#[test]
fn context_lines_are_shown_once() {
    let text = "a;\nhit;\nb;\nhit;\nc;\nd;\ne;\nhit;\n";
    let shown = ptxq_on(&["-C1", &named("hit")], text)
        .stdout
        .replace("<stdin>", "");
    let wanted = "-1- a;\n:2:1: hit;\n-3- b;\n:4:1: hit;\n-5- c;\n--\n-7- e;\n:8:1: hit;\n";
    assert_eq!(shown, wanted);
}

#[test]
fn exit_statuses_tell_no_match_from_trouble() {
    let none = ptxq_on(&["-c", "(label) @l"], KERNEL);
    assert_eq!((none.status, none.stdout.as_str()), (1, "0\n"));

    let unreadable = ptxq(&["-l", ALL, "absent.ptx", "examples/saxpy.ptx"]);
    assert_eq!(
        (unreadable.status, unreadable.stdout.as_str()),
        (2, "examples/saxpy.ptx\n")
    );
    assert!(unreadable.stderr.starts_with("ptxq: absent.ptx: "));
}

#[test]
fn damaged_text_is_searched_and_named() {
    let outcome = ptxq_on(&["-c", ALL], KERNEL.replace("2;", ", 2;"));
    assert_eq!((outcome.status, outcome.stdout.as_str()), (2, "3\n"));
    assert!(outcome.stderr.contains("<stdin>:4:"), "{}", outcome.stderr);
}

#[test]
fn a_bad_query_is_shown_with_a_caret_and_the_nearest_name() {
    let outcome = ptxq(&["(instrucion) @i"]);
    assert_eq!(outcome.status, 2);
    assert!(
        outcome.stderr.contains("(instrucion) @i\n  |  ^^^^^^^^^^"),
        "{}",
        outcome.stderr
    );
    assert!(outcome.stderr.contains("`instruction`"));
    assert!(
        ptxq(&[r#"((label) @l (#equal? @l "a"))"#])
            .stderr
            .contains("unknown predicate `#equal?`")
    );
    assert!(ptxq(&["dumb"]).stderr.contains("`ptxq dump`"));
}

#[test]
fn folders_come_in_order_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("build")).unwrap();
    std::fs::write(folder.path().join(".gitignore"), "build\n").unwrap();
    std::fs::write(folder.path().join("query.scm"), ALL).unwrap();
    let root = folder.path().to_str().unwrap();
    let mut wanted = String::new();
    for index in 0..40 {
        let (path, count) = (
            format!("{root}/build/{index:02}.ptx"),
            1 + index * 997 % 3000,
        );
        std::fs::write(&path, "ret;\n".repeat(count)).unwrap();
        wanted += &format!("{path}:{count}\n");
    }
    let lines = ptxq(&["--threads", "1", ALL, root]).stdout;
    for threads in ["1", "2", "7"] {
        let query_file = format!("{root}/query.scm");
        assert_eq!(
            ptxq(&["-c", "-f", &query_file, root, "--threads", threads]).stdout,
            wanted
        );
        assert!(ptxq(&["--threads", threads, ALL, root]).stdout == lines);
    }
}

#[test]
fn files_as_people_save_them_give_the_same_results() {
    let clean = std::fs::read_to_string(repository().join("examples/saxpy.ptx")).unwrap();
    let utf16 = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{clean}\0").into_bytes(),
        [b"// gr\xF6\xDFe", &clean.as_bytes()[2..]].concat(),
    ];
    let wanted = ptxq_on(&[ALL], &clean);
    assert_eq!(wanted.status, 0);
    for variant in variants {
        assert_eq!(ptxq_on(&[ALL], variant), wanted);
    }
}

#[test]
fn a_file_that_one_comment_hides_is_trouble() {
    let outcome = ptxq_on(&["-c", ALL], "// kernel\rret;\r");
    assert_eq!(outcome.status, 2);
    assert!(outcome.stderr.contains("CR alone"));
    assert_eq!(ptxq_on(&["-c", ALL], "ret;\rret; // end\r").status, 0);
}

#[test]
fn colour_is_ours_alone() {
    let text = "// \x1b[2J\u{9b}\n";
    assert_eq!(
        ptxq_on(&["-o", "(comment) @c"], text).stdout,
        "// \\u{1b}[2J\\u{9b}\n"
    );
    let coloured = ptxq_on(&["--color", "always", "-o", ALL], "ret;").stdout;
    assert_eq!(coloured, "\x1b[1m\x1b[31mret;\x1b[0m\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "ret;\n".repeat(50_000)).unwrap();
    let mut command = command(&[ALL, file.path().to_str().unwrap()]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 10])
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn the_syntax_tree_is_spelled_as_queries_are() {
    let wanted =
        "(module) 1:1\n  (instruction) 1:1\n    opcode: (opcode) 1:1 \"ret\"\n    \";\" 1:4\n";
    assert_eq!(ptxq_on(&["dump", "--cst"], "ret;").stdout, wanted);
}
