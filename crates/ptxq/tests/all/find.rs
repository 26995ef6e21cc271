use crate::support::{ptxq, ptxq_on};
use serde_json::json;

const KERNELS: &str = "examples/kernels.ptx";

#[test]
fn json_follows_the_contract() {
    let text = ".file 1 \"dir\" \"a\\\\k.cu\"\n.entry k() {\n.loc 1 7 3\n.loc 1 2 1, function_name f, \
        inlined_at 1 7 3\n  @!%p1 atom.global.add.u32\t%r1, [%rd1 /*\"*/], -0x10;\n}\nret;";
    let found = ptxq_on(&["find", "*", "--json"], text).json_lines();
    let atom = json!({"path": "<stdin>", "function": "k", "line": 5, "column": 3,
        "text": "@!%p1 atom.global.add.u32\t%r1, [%rd1 /*\"*/], -0x10;",
        "opcode": "atom", "modifiers": [".global", ".add", ".u32"], "guard": "!%p1",
        "space": "global", "width": 32,
        "source": {"file": "dir/a\\k.cu", "line": 2, "column": 1,
            "inlined_at": [{"file": "dir/a\\k.cu", "line": 7, "column": 3}]},
        "operands": [
            {"kind": "register", "name": "d", "text": "%r1", "role": "write"},
            {"kind": "address", "name": "a", "text": "[%rd1 /*\"*/]", "role": "read"},
            {"kind": "constant", "name": "b", "text": "-0x10", "role": "read", "value": "-16"}]});
    let ret = json!({"path": "<stdin>", "function": null, "line": 7, "column": 1, "text": "ret;",
        "opcode": "ret", "modifiers": [], "guard": null, "space": null, "width": null,
        "source": null, "operands": []});
    assert_eq!(found, [atom, ret]);
}

#[test]
fn instructions_of_one_shape_keep_their_own_values() {
    let text = "cp.async.ca.shared.global [a], [b], 4;\ncp.async.ca.shared.global [a], [b], 16;\n\
        .reg .b32 x;\nmov.b32 %r1, x;\nmov.b32 %r1, y;\n";
    let found = ptxq_on(&["find", "*", "--json"], text).json_lines();
    assert_eq!([&found[0]["width"], &found[1]["width"]], [32, 128]);
    let kinds = [2, 3].map(|index| &found[index]["operands"][1]["kind"]);
    assert_eq!(kinds, ["register", "symbol"]);
}

#[test]
fn expect_judges_the_count_over_all_inputs() {
    let cases = [
        ("2", 0),
        ("1", 1),
        ("2..", 0),
        ("3..", 1),
        ("..2", 0),
        ("..=1", 1),
        ("1..2", 0),
    ];
    let bad = [("2..1", 2), ("..", 2), ("many", 2)];
    for (range, status) in cases.into_iter().chain(bad) {
        let outcome = ptxq(&[
            "find",
            "-q",
            "wgmma.mma_async",
            "--expect",
            range,
            KERNELS,
            KERNELS,
        ]);
        assert_eq!(
            (outcome.status, outcome.stdout.as_str()),
            (status, ""),
            "{range}"
        );
    }
}

#[test]
fn expecting_nothing_does_not_pass_for_want_of_input() {
    let folder = tempfile::tempdir().unwrap();
    let none = ["find", "trap", "--expect", "0"];
    let with = |more: &[&str]| ptxq(&[&none, more].concat()).status;
    assert_eq!(with(&[KERNELS]), 0);
    assert_eq!(
        with(&[KERNELS, "--kernel", "decay", "--kernel", "absent"]),
        2
    );
    assert_eq!(with(&[folder.path().to_str().unwrap()]), 2);
    assert_eq!(with(&[KERNELS, "absent.ptx"]), 2);
    for text in ["", "// only a comment\n", ".entry k() { ret"] {
        assert_eq!(ptxq_on(&none, text).status, 2, "{text}");
    }
}

#[test]
fn a_kernel_need_be_in_only_one_input() {
    let outcome = ptxq(&[
        "find",
        "ret",
        "-c",
        "-k",
        "decay",
        "examples/saxpy.ptx",
        KERNELS,
    ]);
    assert_eq!(
        outcome.stdout,
        "examples/saxpy.ptx:0\nexamples/kernels.ptx:1\n"
    );
    assert_eq!(outcome.status, 0);
}

#[test]
fn callees_are_searched_only_when_asked() {
    let generic = ["find", "ld", "-w", "generic", "-c", "-k", "lookup", KERNELS];
    assert_eq!(ptxq(&generic).stdout, "0\n");
    assert_eq!(ptxq(&[&generic[..], &["--callees"]].concat()).stdout, "1\n");
}

#[test]
fn a_likely_slip_gets_a_warning() {
    let outcome = ptxq(&["find", "ld.gobal", KERNELS]);
    assert!(
        outcome.stderr.contains("did you mean `.global`?"),
        "{outcome:?}"
    );
    assert_eq!(outcome.status, 1);
    assert_eq!(ptxq(&["find", "ld.const", KERNELS]).stderr, "");
    assert!(
        ptxq(&["find", "ret", "--loc", "examples/saxpy.ptx"])
            .stderr
            .contains("-lineinfo")
    );
}

#[test]
fn a_source_path_stays_text() {
    let outcome = ptxq_on(
        &["find", "ret", "--loc"],
        ".file 1 \"\x1b[2J\"\n.loc 1 2 3\nret;",
    );
    assert_eq!(outcome.stdout, "<stdin>:3:1: ret;  // \\u{1b}[2J:2\n");
}
