//! Commands on CUDA, Python and Rust sources.

use crate::support::{ptxq, ptxq_on};
use serde_json::{Value, json};
use tempfile::TempDir;

const SOURCE: &str = r#"struct Tile {
  __device__ void operator()(float &x, int *p) { // é
    asm("/* µ */\tneg" ".f32 %0, %0;\n"
        "ld.global.f32 %0, [%1 + %2];" : "+f"(x) : "l"(p), "n"(8));
  }
};
__global__ void lanes(int *p) { asm("mov.u32 %0, %%laneid;" : "=r"(*p)); }
"#;

const HIDDEN: &str = "#define LOAD(x) asm(\"ld.local.u32 %0, [a];\" : \"=r\"(x))\n";

/// A folder with one file, and the paths of both.
fn saved(name: &str, bytes: impl AsRef<[u8]>) -> (TempDir, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    std::fs::write(&file, bytes).unwrap();
    let paths = [folder.path(), &file].map(|path| path.to_str().unwrap().to_owned());
    (folder, paths[0].clone(), paths[1].clone())
}

fn picked(arguments: &[&str], pointers: &[&str]) -> Value {
    let lines = ptxq(arguments).json_lines();
    let row = |line: &Value| {
        Value::from_iter(pointers.iter().map(|it| line.pointer(it).unwrap().clone()))
    };
    lines.iter().map(row).collect()
}

#[test]
fn find_reports_the_hosts_places_and_names_however_the_file_is_saved() {
    let wide = format!("\u{FEFF}{SOURCE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        SOURCE.into(),
        SOURCE.replace('\n', "\r\n").into_bytes(),
        wide,
    ] {
        let (_kept, _, file) = saved("k.cuh", bytes);
        assert_eq!(
            picked(
                &["find", "*", "--json", &file],
                &["/function", "/line", "/column", "/text"]
            ),
            json!([
                ["operator()", 3, 19, "neg.f32 %0, %0;"],
                ["operator()", 4, 10, "ld.global.f32 %0, [%1 + %2];"],
                ["lanes", 7, 38, "mov.u32 %0, %laneid;"],
            ])
        );
        let line = SOURCE.lines().nth(3).unwrap();
        let found = ptxq(&["find", "ld", "--kernel", "operator()", &file]);
        assert_eq!(found.stdout, format!("{file}:4:10:operator(): {line}\n"));
    }
}

#[test]
fn a_query_gives_offsets_in_the_host_and_matches_nothing_that_was_added() {
    let (_kept, _, file) = saved("k.cu", SOURCE);
    let start = SOURCE.find("%%laneid").unwrap();
    let keys = [
        "/captures/0/text",
        "/captures/0/start_byte",
        "/captures/0/end_byte",
    ];
    assert_eq!(
        picked(&["query", "(special_register) @it", "--json", &file], &keys),
        json!([["%laneid", start, start + 8]])
    );
    assert_eq!(ptxq(&["query", "(block) @it", "-c", &file]).stdout, "0\n");
    assert_eq!(
        ptxq(&["query", "(instruction) @it", "-c", &file]).stdout,
        "3\n"
    );
}

#[test]
fn stats_counts_by_host_function() {
    let (_kept, _, file) = saved("k.cu", SOURCE);
    assert_eq!(
        picked(
            &["stats", "--json", &file],
            &["/function", "/kind", "/line", "/instructions"]
        ),
        json!([["operator()", "func", 2, 2], ["lanes", "entry", 7, 1]])
    );
    assert!(
        ptxq(&["stats", &file])
            .stdout
            .contains(":2: function operator()\n")
    );
}

#[test]
fn requires_answers_for_each_statement() {
    let (_kept, _, file) = saved("k.cu", SOURCE);
    assert_eq!(
        picked(
            &["check", "--requires", "--json", &file],
            &["/function", "/line", "/column", "/version"]
        ),
        json!([["operator()", 3, 5, "1.0"], ["lanes", 7, 33, "1.3"]])
    );
}

#[test]
fn a_folder_of_sources_is_read_only_when_asked() {
    let (_kept, folder, _) = saved(
        "atomic",
        format!("// Licence\n\n#ifndef A\n#define A\n{SOURCE}#endif\n"),
    );
    let unasked = ptxq(&["find", "ld", &folder]);
    assert!(
        unasked.status == 2 && unasked.stderr.contains("--type source"),
        "{unasked:?}"
    );
    assert_eq!(
        ptxq(&["find", "ld", "--type", "source", "--expect", "1", &folder]).status,
        0
    );
}

#[test]
fn no_gate_passes_over_a_statement_that_was_not_read() {
    let (_kept, _, file) = saved("k.cu", [HIDDEN, SOURCE].concat());
    for (arguments, status) in [
        (&["check"][..], 2),
        (&["check", "--allow-unread"], 0),
        (&["find", "ld.local", "--expect", "0"], 2),
        (&["find", "ld.global"], 0),
    ] {
        let outcome = ptxq(&[arguments, &[&file]].concat());
        assert_eq!(outcome.status, status, "{arguments:?}");
        assert!(
            outcome
                .stderr
                .contains("1 of 3 asm statements: 1 inside a macro (line 1)"),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_source_without_ptx_is_clean_but_proves_no_absence() {
    let (_kept, _, file) = saved("cpu.c", "void f(void) { asm(\"mov %eax, %ebx;\"); }");
    assert_eq!(ptxq(&["check", &file]).status, 0);
    assert_eq!(ptxq(&["find", "mov", &file]).status, 1);
    assert_eq!(ptxq(&["find", "mov", "--expect", "0", &file]).status, 2);
}

#[test]
fn other_commands_refuse_a_source_and_leave_it_alone() {
    let (_kept, folder, file) = saved("k.cu", SOURCE);
    for arguments in [
        &["fmt", "-w", &file][..],
        &["fmt", "-w", "--type", "source", &folder],
        &["ls", &file],
        &["lint", &file],
        &["dump", &file],
        &["cat", &file],
        &["tags", &file],
        &["cfg", "lanes", &file],
        &["extract", "lanes", &file],
        &["diff", &file, &file],
    ] {
        let outcome = ptxq(arguments);
        assert_eq!(outcome.status, 2, "{arguments:?}");
        assert!(
            outcome.stderr.contains("compile it to PTX first"),
            "{outcome:?}"
        );
    }
    assert_eq!(std::fs::read_to_string(file).unwrap(), SOURCE);
}

#[test]
fn a_fragment_is_judged_as_instructions_once_it_has_a_target() {
    let findings = |text: &str| {
        let lines = ptxq_on(&["check", "--target", "sm_70", "--json"], text).json_lines();
        Value::from_iter(
            lines
                .iter()
                .map(|it| json!([it["code"], it["line"], it["column"]])),
        )
    };
    assert_eq!(
        findings("add.s32 %r1, %r2, x;\n@%p bra done; // no end"),
        json!([])
    );
    assert_eq!(
        findings("ret;\n tanh.approx.f32 %0, %1;"),
        json!([["needs-target", 2, 2]])
    );
    assert_eq!(
        findings(".reg .f64 d;\nneg.f32 d, a;"),
        json!([["operand-type", 2, 9]])
    );
    assert_eq!(
        findings("mov.u32 %r1, %laneidd;"),
        json!([["undeclared-name", 1, 14]])
    );
    assert_eq!(findings("neg.s32 a, b"), json!([["syntax", 1, 13]]));
    assert_eq!(
        findings(".entry k() { neg.s32 a, 1; }"),
        json!([["undeclared-name", 1, 22]])
    );
    assert_eq!(findings("// nothing")[0][0], "header");
    assert!(ptxq_on(&["check"], "ret;").stdout.contains("error[header]"));
    let needs = ptxq_on(&["check", "--requires", "--json"], "tanh.approx.f32 a, b;").json_lines();
    assert_eq!(
        (&needs[0]["version"], &needs[0]["version_cause"]["column"]),
        (&json!("7.0"), &json!(1))
    );
}
