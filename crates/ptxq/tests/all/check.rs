use crate::support::{ptxq, ptxq_on, repository};
use serde_json::json;

const HEADER: &str = ".version 8.0\n.target sm_90\n.address_size 64\n";

fn kernel(body: &str) -> String {
    format!("{HEADER}.entry k()\n{{\n.reg .b32 %r<2>;\n{body}\n}}\n")
}

#[test]
fn a_clean_module_prints_nothing() {
    let outcome = ptxq(&["check", "examples/saxpy.ptx"]);
    assert_eq!(
        (outcome.status, &*outcome.stdout, &*outcome.stderr),
        (0, "", "")
    );
}

#[test]
fn json_has_the_place_the_fix_and_the_related_place() {
    let outcome = ptxq_on(&["check", "--json"], kernel("mov.b32 %r2, 0;"));
    let expected = json!({
        "path": "<stdin>", "line": 7, "column": 9, "start_byte": 82, "end_byte": 85,
        "severity": "error", "code": "undeclared-name",
        "message": "`%r2` is past the end of `%r<2>`", "help": "that declares `%r0` to `%r1`",
        "fix": {"line": 6, "column": 14, "start_byte": 70, "end_byte": 71, "replacement": "3"},
        "related": {"line": 6, "column": 11, "start_byte": 67, "end_byte": 72, "message": "declared here"},
        "function": "k", "source": null, "user_source": null, "notes": [], "loop": null, "copies": [],
    });
    assert_eq!((outcome.status, outcome.json_lines()), (1, vec![expected]));
}

#[test]
fn warnings_alone_are_a_success() {
    let outcome = ptxq_on(
        &["check", "--short"],
        kernel("frob.b32 %r0;").replace("8.0", "9.6"),
    );
    assert_eq!(outcome.status, 0);
    assert!(
        outcome
            .stdout
            .contains("<stdin>:7:1: warning[unknown-opcode]"),
        "{outcome:?}"
    );
}

#[test]
fn another_target_or_version_can_be_asked_about() {
    let text = kernel("mov.b32 %r0, %cluster_ctarank;");
    let code = |options: &[&str]| {
        let outcome = ptxq_on(&[&["check", "--json"], options].concat(), &text);
        outcome
            .json_lines()
            .pop()
            .map(|finding| finding["code"].clone())
    };
    assert_eq!(code(&[]), None);
    assert_eq!(code(&["--target", "sm_80"]), Some(json!("needs-target")));
    assert_eq!(
        code(&["--ptx-version", "7.7"]),
        Some(json!("needs-version"))
    );
    assert_eq!(ptxq_on(&["check", "--target", "sm_8"], &text).status, 2);
    assert_eq!(ptxq_on(&["check", "--ptx-version", "7.9"], &text).status, 2);
}

#[test]
fn requirements_come_with_their_lines() {
    let text = kernel("mov.b32 %r0, %cluster_ctarank;\nmin.relu.s32 %r0, %r0, 1;");
    let expected = "<stdin>: PTX 8.0 and sm_90 or later (from CUDA 12.0)\n\
        <stdin>:8:1: PTX 8.0 for `min.relu.s32`\n\
        <stdin>:7:14: sm_90 or later for `%cluster_ctarank`\n";
    assert_eq!(ptxq_on(&["check", "--requires"], &text).stdout, expected);
    let json = &ptxq_on(&["check", "--requires", "--json"], &text).json_lines()[0];
    assert_eq!(
        (&json["version"], &json["targets"]),
        (&json!("8.0"), &json!(["sm_90"]))
    );
    assert_eq!(ptxq_on(&["check", "--requires"], kernel("frob;")).status, 1);
}

#[test]
fn a_long_line_is_cut_and_keeps_its_column() {
    let values = "1, ".repeat(100_000);
    let text = format!("{HEADER}.global .u8 a[] = {{{values}09, {values}0}};");
    let outcome = ptxq_on(&["check"], text);
    assert!(outcome.stdout.contains("<stdin>:4:300020\n"), "{outcome:?}");
    assert!(outcome.stdout.len() < 1000, "{outcome:?}");
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let text = format!("{HEADER}.entry k() .language \"\x1b[2J\" {{}} // \x1b]0;title\x07");
    for format in ["--color=never", "--short", "--json"] {
        let outcome = ptxq_on(&["check", format], &text);
        assert_eq!(outcome.status, 1);
        assert!(!outcome.stdout.contains(['\x1b', '\x07']), "{outcome:?}");
    }
}

#[test]
fn utf_16_is_read_and_named() {
    let text = format!("\u{FEFF}{}", kernel("ret;"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let findings = ptxq_on(&["check", "--json"], bytes).json_lines();
    assert_eq!(findings.len(), 1);
    assert_eq!(
        findings[0]["message"],
        "the file starts with a UTF-16LE byte order mark"
    );
}

#[test]
fn other_commands_name_a_syntax_error_in_the_same_words() {
    let text = kernel("mov.b32 %r0, 1\nret;");
    for command in ["(label) @l", "ls"] {
        let expected = "ptxq: <stdin>:7:15: syntax error: missing `;` after this instruction\n";
        assert_eq!(ptxq_on(&[command], &text).stderr, expected);
    }
}

#[test]
fn the_manual_lists_every_code() {
    let manual = std::fs::read_to_string(repository().join("docs/commands/check.md")).unwrap();
    for code in ptx_tree::check::Code::all() {
        assert!(manual.contains(&format!("`{code}`")), "{code}");
    }
}
