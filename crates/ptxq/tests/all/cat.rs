//! `ptxq cat`

use crate::support::{ptxq, ptxq_on, repository};

const DEBUG: &str = r#".file 1 "a.cu"
.entry _Z5scalePf(.param .u64 _Z5scalePf_param_0)
{
	.loc 1 2 0 // a.cu:2:0
$L__func_begin0:
	ld.param.u64 %rd1, [_Z5scalePf_param_0]; // kept
$L__tmp1:
	.loc 1 3 0 bra $L__tmp2;
$L__tmp2:
unused:
	ret;
}
.func other() { ret; }
.section .debug_str
{
name:
.b8 102, 0
}
"#;

fn cat(options: &[&str], input: &str) -> String {
    let outcome = ptxq_on(&[&["cat"], options].concat(), input);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    outcome.stdout
}

#[test]
fn colour_adds_nothing_but_colour() {
    let text = std::fs::read_to_string(repository().join("examples/tour.ptx")).unwrap();
    assert_eq!(cat(&[], &text), text);
    let coloured = cat(&["--color", "always"], &text);
    assert!(coloured.contains("\x1b[32m.f32\x1b[0m"), "{coloured}");
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), text);
}

#[test]
fn no_debug_removes_whole_lines_and_keeps_labels_that_code_may_need() {
    let expected = ".entry _Z5scalePf(.param .u64 _Z5scalePf_param_0)\n{\n\
        \tld.param.u64 %rd1, [_Z5scalePf_param_0]; // kept\n\
        \t bra $L__tmp2;\n$L__tmp2:\nunused:\n\tret;\n}\n.func other() { ret; }\n";
    assert_eq!(cat(&["--no-debug"], DEBUG), expected);
    let coloured = cat(&["--no-debug", "--color", "always"], DEBUG);
    assert_eq!(
        anstream::adapter::strip_str(&coloured).to_string(),
        expected
    );
}

#[test]
fn a_file_as_windows_saves_it_prints_the_same() {
    let saved = format!("\u{feff}{}\0", DEBUG.replace('\n', "\r\n"));
    for options in [&[][..], &["--no-debug"], &["--html"]] {
        assert_eq!(cat(options, &saved), cat(options, DEBUG));
    }
}

#[test]
fn kernel_selects_by_source_name_and_demangle_shows_it() {
    let shown = cat(&["--kernel", "scale", "--demangle", "--no-debug"], DEBUG);
    assert!(
        shown.starts_with(".entry scale(float*)(.param .u64 scale_param_0)\n"),
        "{shown}"
    );
    assert!(shown.ends_with("\tret;\n}\n"), "{shown}");
    assert_eq!(
        cat(&["--kernel", "oth*"], DEBUG),
        ".func other() { ret; }\n"
    );
}

#[test]
fn callees_adds_the_functions_that_a_kernel_calls() {
    let input = ".func a {}\n.func b {}\n.entry k { call b; }\n";
    assert_eq!(
        cat(&["-k", "k", "--callees"], input),
        ".func b {}\n\n.entry k { call b; }\n"
    );
}

#[test]
fn an_unknown_kernel_names_the_nearest() {
    let outcome = ptxq_on(&["cat", "--kernel", "scael"], DEBUG);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""));
    assert!(outcome.stderr.contains("\n  scale\n"), "{}", outcome.stderr);
}

#[test]
fn only_inputs_that_hold_the_kernel_are_named() {
    let outcome = ptxq(&[
        "cat",
        "-k",
        "tick",
        "examples/saxpy.ptx",
        "examples/tour.ptx",
    ]);
    assert_eq!(
        outcome.stdout,
        "// examples/tour.ptx\n.func tick()\n{\n\tret;\n}\n"
    );
    assert_eq!(outcome.status, 0);
}

#[test]
fn html_keeps_the_input_as_text() {
    let input = "// </pre><script>&\n.pragma \"<b>\";\ncall _Z1fIiEvv;\n<i>";
    let outcome = ptxq_on(&["cat", "--html", "--demangle"], input);
    let (_, body) = outcome.stdout.split_once("<pre>\n").unwrap();
    let mut tags = body
        .split('<')
        .skip(1)
        .map(|rest| rest.split([' ', '>']).next().unwrap());
    assert!(
        tags.all(|tag| matches!(tag, "span" | "/span" | "/pre")),
        "{body}"
    );
    for escaped in [
        "// &lt;/pre&gt;&lt;script&gt;&amp;",
        "f&lt;int&gt;()",
        "&lt;i&gt;\n</pre>",
    ] {
        assert!(body.contains(escaped), "{escaped} in {body}");
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let input = "// \x1b]0;title\x07\n.pragma \"\u{9b}2J\r\";\n\x1b[31m\x08";
    for options in [
        &["cat"][..],
        &["cat", "--html"],
        &["cat", "--color", "always"],
    ] {
        let shown = ptxq_on(options, input).stdout;
        assert!(
            shown.contains(r"\u{1b}]0;title\u{7}") && shown.contains(r"\u{1b}[31m"),
            "{shown}"
        );
        assert!(
            !shown.contains(['\x07', '\x08', '\r', '\u{9b}']),
            "{shown:?}"
        );
    }
}

#[test]
fn an_instruction_with_thousands_of_modifiers_and_operands_is_coloured() {
    let input = format!(
        "ld{} {}a;\n",
        ".param".repeat(10_000),
        "[p], ".repeat(10_000)
    );
    let coloured = cat(&["--color", "always"], &input);
    assert_eq!(coloured.matches("\x1b[35m.param").count(), 10_000);
}

#[test]
fn damaged_text_is_printed_whole_and_reported() {
    let input = ".entry k {\n\tadd.s32 %r1,\n\tmov.u32 %r2, ` 0;\n";
    let outcome = ptxq_on(&["cat", "--color", "always"], input);
    assert_eq!(
        anstream::adapter::strip_str(&outcome.stdout).to_string(),
        input
    );
    assert_eq!(outcome.status, 2);
    assert!(
        outcome.stderr.contains("syntax error"),
        "{}",
        outcome.stderr
    );
}
