//! Sources that have the same text read again and again.

use ptx_tree_hosts::Language::{self, Cpp, Python, Rust};
use ptx_tree_hosts::{Assembly, Obstacle};

const COPIES: usize = 2000;

/// How many statements were read, and how many were past the limit. There must be no others.
fn outcome(source: &str, language: Language) -> (usize, usize) {
    let Assembly {
        statements, unread, ..
    } = Assembly::find(source, language);
    let mut others = unread
        .iter()
        .filter(|it| it.obstacle != Obstacle::TooMuchWork);
    assert_eq!(others.next().map(|it| it.obstacle), None);
    (statements.len(), unread.len())
}

#[test]
fn every_statement_past_the_limit_on_work_is_counted() {
    let long = "membar.gl;".repeat(1000);
    let in_function = |statement: &str| format!("void f() {{ {} }}", statement.repeat(COPIES));
    let nested = |open: &str, close: &str| open.repeat(COPIES) + &close.repeat(COPIES);
    for (language, source) in [
        (
            Cpp,
            format!("#define M \"{long}\"\n") + &in_function("asm(M);"),
        ),
        (
            Cpp,
            format!("#define K /*{long}*/ 1\n") + &in_function(r#"asm("bar.sync %0;" :: "n"(K));"#),
        ),
        (
            Cpp,
            "#define C \"r\"\n".repeat(COPIES) + &in_function(r#"asm("bar.sync %0;" :: C(x));"#),
        ),
        (
            Cpp,
            format!("#define ON /*{long}*/\n") + &r#"ON void f() { asm("exit;"); }"#.repeat(COPIES),
        ),
        (Cpp, r#"f() { asm("exit;"); },"#.repeat(COPIES)),
        (
            Python,
            format!("a = '{long}'\n") + &"inline_asm_elementwise(a, '')\n".repeat(COPIES),
        ),
        (
            Rust,
            format!(
                "fn f() {{ {} }}",
                nested("asm!(\"// {}\", in(reg32) {", "})")
            ),
        ),
    ] {
        let (read, past) = outcome(&source, language);
        assert!(
            read > 0 && past > 0 && read + past == COPIES,
            "{read} and {past} in {source:.60}"
        );
    }
    let branches = "#if 1\n\"exit;\"\n#endif\n".repeat(COPIES);
    assert_eq!(
        outcome(&format!("void f() {{ asm(\n{branches}); }}"), Cpp),
        (0, 1)
    );
}

#[test]
fn long_and_deep_sources_are_read_in_full() {
    let call = "inline_asm_elementwise(text, ''";
    for (language, source) in [
        (
            Cpp,
            format!("void f() {}", "{ asm(\"exit;\");".repeat(COPIES)),
        ),
        (
            Python,
            format!("def g(text): pass\ndef f(): {call})\n").repeat(COPIES) + "text = 'exit;'",
        ),
        (
            Python,
            format!(
                "text = 'exit;'\n{}x{}",
                format!("{call}, ").repeat(COPIES),
                ")".repeat(COPIES)
            ),
        ),
        (
            Rust,
            format!(
                "{}fn f() {{ {} }}",
                "#[a]\n".repeat(COPIES),
                "asm!(\"exit;\");".repeat(COPIES)
            ),
        ),
        (
            Rust,
            format!(
                "fn f() {}{}",
                "{ asm!(\"exit;\");".repeat(COPIES),
                "}".repeat(COPIES)
            ),
        ),
    ] {
        assert_eq!(outcome(&source, language), (COPIES, 0), "{source:.60}");
    }
}

#[test]
fn a_template_has_a_limited_number_of_mistakes() {
    let source = format!(
        "void f() {{ asm(\"exit; {}\" :: \"r\"(x)); }}",
        "%7 %[a]".repeat(COPIES)
    );
    let statements = Assembly::find(&source, Cpp).statements;
    assert_eq!(statements[0].variants[0].mistakes.len(), 100);
}
