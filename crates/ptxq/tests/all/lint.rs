//! `lint`, `trace` and `cat --source`

use crate::support::{command, ptxq, ptxq_on, repository};
use serde_json::json;

const TRANSPOSE: &str = "examples/transpose.ptx";

#[test]
fn warnings_pass_unless_they_are_denied() {
    let status = |options: &[&str]| {
        let outcome = ptxq(&[&["lint", TRANSPOSE], options].concat());
        (outcome.status, outcome.stdout.is_empty())
    };
    assert_eq!(status(&[]), (0, false));
    assert_eq!(status(&["--deny", "bank-conflict"]), (1, false));
    assert_eq!(
        status(&["--deny", "warnings", "--allow", "bank-conflict"]),
        (0, true)
    );
    assert_eq!(
        status(&["--deny", "warnings", "--baseline", TRANSPOSE]),
        (0, true)
    );
    assert_eq!(status(&["--deny", "bank-conflicts"]), (2, true));
    assert_eq!(status(&["--baseline", "no-such.ptx"]), (2, true));
    for nothing_to_judge in ["", "ret;"] {
        assert_eq!(ptxq_on(&["lint"], nothing_to_judge).status, 2);
    }
}

#[test]
fn json_and_sarif_name_the_function_and_the_source() {
    let finding = &ptxq(&["lint", "--json", TRANSPOSE]).json_lines()[0];
    let source = json!({"file": "transpose.cu", "line": 7, "column": 3, "inlined_at": []});
    assert_eq!(
        (&finding["function"], &finding["source"]),
        (&json!("transpose"), &source)
    );
    let run = &ptxq(&["lint", "--format", "sarif", TRANSPOSE]).json_lines()[0]["runs"][0];
    let place =
        json!({"artifactLocation": {"uri": "examples/transpose.cu"}, "region": {"startLine": 7}});
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "bank-conflict");
}

#[test]
fn the_nearest_config_is_found_and_its_words_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("a/b");
    std::fs::create_dir_all(&inner).unwrap();
    let rule =
        "\u{FEFF}[[rule]]\r\nid = 'r'\r\nfind = 'ret'\r\nmessage = \"<b>1%\\n::error::\\u001b\"";
    std::fs::write(folder.path().join("ptxq.toml"), rule).unwrap();
    std::fs::write(inner.join("a,b.ptx"), ".entry k() { ret; }").unwrap();
    let printed = |words: &[&str]| {
        let output = command(words).arg("a,b.ptx").current_dir(&inner).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let annotation = "::warning file=a%2Cb.ptx,line=1,col=14,title=r::<b>1%25%0A::error::\\u{1b}\n";
    assert_eq!(printed(&["lint", "--format", "github"]), annotation);
    assert!(printed(&["cat", "--source", "--html"]).contains("warning[r]: &lt;b&gt;1%"));
}

#[test]
fn cat_sets_source_lines_and_findings_among_ptx_that_stays_whole() {
    let shown = ptxq(&["cat", "--source", TRANSPOSE]).stdout;
    assert!(
        shown.contains("// transpose.cu:6: __syncthreads();\n\tbar.sync"),
        "{shown}"
    );
    assert!(
        shown.contains("[%r19];\n\t// ^ warning[bank-conflict]"),
        "{shown}"
    );
    assert_eq!(ptxq_on(&["diff", "-", TRANSPOSE], shown).status, 0);
}

#[test]
fn a_trace_goes_through_guards_and_loops() {
    let text = ".entry k() {\nmov.u32 %r1, 0;\nmov.u32 %r9, 1;\ntop: add.u32 %r2, %r1, 4;\n@%p1 mov.u32 %r1, %r2;\nbra top; }";
    let steps = |words: &[&str]| {
        let trace = &ptxq_on(&[&["trace", "--json"], words].concat(), text).json_lines()[0];
        json!(Vec::from_iter(
            trace["steps"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| [&it["line"], &it["depth"]])
        ))
    };
    assert_eq!(steps(&["--", "-:4"]), json!([[2, 1], [4, 2], [5, 1]]));
    assert_eq!(
        steps(&["--uses", "--depth", "1", "--", "-:2:1"]),
        json!([[4, 1]])
    );
    for place in [
        "examples/transpose.ptx:1",
        "examples/transpose.ptx:9999",
        TRANSPOSE,
    ] {
        assert_eq!(ptxq(&["trace", place]).status, 2);
    }
}

#[test]
fn every_lint_is_taught_and_in_the_manual() {
    let page = std::fs::read_to_string(repository().join("docs/commands/lint.md")).unwrap();
    for lint in ptx_tree::lint::Lint::all() {
        assert!(
            page.contains(&format!("| `{}` |", lint.code)),
            "{}",
            lint.code
        );
        assert!(
            ptxq(&["explain", lint.code]).stdout.lines().count() > 4,
            "{}",
            lint.code
        );
    }
}

#[test]
fn check_takes_levels_and_a_baseline_too() {
    let old = "test/check/mistakes.ptx";
    let text = std::fs::read_to_string(repository().join(old)).unwrap();
    let moved = format!("\n\n{text}").replace("%rd", "%x");
    let codes = |options: &[&str], text: &str| {
        let found = ptxq_on(&[&["check", "--json"], options].concat(), text).json_lines();
        json!(Vec::from_iter(found.iter().map(|it| &it["code"])))
    };
    assert_eq!(codes(&["--baseline", old], &moved), json!([]));
    assert_eq!(
        codes(&["--baseline", old], &moved.replace("ret;", "frob;")),
        json!(["unknown-opcode"])
    );
    assert_eq!(
        codes(&["--allow", "all,syntax,undeclared-name"], &text),
        json!(["unknown-modifier"])
    );
}
