//! Fixes are tried before they are offered, and one mistake gives one finding.

use crate::faults::described;
use ptx_tree_check::{Finding, Options, check, first_syntax_error};
use ptx_tree_records::Module;

fn kernel(target: &str, body: &str) -> String {
    format!(".version 7.0\n.target {target}\n.address_size 64\n.entry k()\n{{\n{body}\n}}\n")
}

fn findings(text: &str) -> Vec<Finding> {
    check(&Module::parse(text), &Options::default())
}

fn said(target: &str, body: &str) -> Vec<String> {
    let text = kernel(target, body);
    Vec::from_iter(findings(&text).iter().map(|it| described(it, &text)))
}

fn fixes(body: &str) -> Vec<Option<String>> {
    let body =
        format!(".reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .f32 %f<4>; .reg .pred done;\n{body}");
    let findings = findings(&kernel("sm_80", &body));
    Vec::from_iter(findings.into_iter().map(|it| Some(it.fix?.replacement)))
}

#[test]
fn a_fix_is_offered_only_if_it_works() {
    for (body, fix) in [
        ("not.pred dune, done;", Some("done")),
        ("not.b32 dune, %r1;", None),
        ("ld.gloabl.u32 %r1, [%rd1];", Some(".global")),
        ("ld.gloabl.u32 %r1, [%f1];", None),
        ("ld.global.u32 %r1, %rd1;", Some("[%rd1]")),
        ("ld.global.u32 %r1, (%rd1);", Some("[%rd1]")),
        ("mov.b64 %rd2, (%rd1);", Some("%rd1")),
        ("add.f32 %f1, %f1, 1;", Some("1.0")),
        ("add.s32 %r1, %r1, %r 2;", Some("")),
        ("add.s32 %r1, %r1 2;", Some(",")),
        ("ad.s32 %r1, %r1, 2;", Some("add")),
        ("mov.b64 %rd1, %r1, %r2;", Some("{%r1, %r2}")),
    ] {
        assert_eq!(fixes(body), [fix.map(str::to_owned)], "{body}");
    }
}

#[test]
fn a_fix_that_fails_does_not_take_the_others_with_it() {
    let body = "not.pred dune, done;\nnot.b32 dome, %r1;\nadd.s32 %r1, %r1, 2\nret;";
    assert_eq!(fixes(body), [Some("done".into()), None, Some(";".into())]);
}

#[test]
fn uses_of_a_wrong_declaration_are_one_finding_that_fixes_it() {
    let uses = "add.s32 %r1, %r2, %r3;\n".repeat(50);
    for (declaration, end) in [
        (
            ".reg .u16 %r<4>;",
            "149 more places (declare it `.b32`) «.u16» → «.b32»",
        ),
        (
            ".local .b32 %r<4>;",
            "149 more places (declare it `.reg`) «.local» → «.reg»",
        ),
        (
            ".reg .b32 %r<1>;",
            "2 more places (that declares `%r0` to `%r0`) «1» → «4»",
        ),
    ] {
        let said = said("sm_80", &format!("{declaration}\n{uses}"));
        assert!(
            said.len() == 1 && said[0].starts_with("7: ") && said[0].ends_with(end),
            "{said:?}"
        );
    }
}

#[test]
fn a_few_wrong_uses_stay_apart() {
    assert_eq!(
        fixes("not.b64 %r1, %rd1;\nnot.b64 %rd1, %r2;"),
        [None, None]
    );
}

#[test]
fn a_low_target_is_one_finding_that_raises_the_header() {
    let body = ".reg .b32 a; .reg .pred p;\nredux.sync.add.s32 a, a, 1;\nnanosleep.u32 1;\n\
        elect.sync a|p, 1;\ntanh.approx.f32 a, a;";
    let text = kernel("sm_60", body);
    let [only] = &findings(&text)[..] else {
        panic!()
    };
    assert_eq!((only.copies.len(), only.notes.len()), (3, 3));
    assert_eq!(only.fix.as_ref().unwrap().replacement, "8.0\n.target sm_90");
}

#[test]
fn a_lost_declaration_of_many_names_is_one_finding() {
    let uses = String::from_iter(('a'..='t').map(|name| format!("mov.b32 {name}_sum, 0;\n")));
    let found = findings(&kernel("sm_80", &uses));
    assert_eq!((found.len(), found[0].copies.len()), (1, 19));
}

#[test]
fn a_wrong_instruction_is_found_after_right_ones_of_its_shape() {
    for (right, wrong, code) in [
        (
            "add.s32 %r1, %r2, 7;",
            "add.s32 %r1, %rd2, 7;",
            "operand-type",
        ),
        (
            "add.s32 %r1, %r2, 7;",
            "add.s32 %r1, %r9, 7;",
            "undeclared-name",
        ),
        (
            "add.s32 %r1, %r2, 7;",
            "add.s32 %r1, %r2, 08;",
            "invalid-constant",
        ),
        (
            "add.s32 %r1, %r2, 7/1;",
            "add.s32 %r1, %r2, 7/0;",
            "invalid-constant",
        ),
        (
            "mov.b32 %r1, 0f00000000;",
            "mov.b32 %r1, 0d0000000000000000;",
            "operand-type",
        ),
        ("bar.sync 1;", "bar.sync 16;", "constant-range"),
    ] {
        let body = format!(
            ".reg .b32 %r<4>; .reg .b64 %rd<4>;\nmov.b64 %rd2, 0;\n{right}\n{right}\n{wrong}"
        );
        let said = said("sm_80", &body);
        assert!(
            said.len() == 1 && said[0].starts_with(&format!("10: error[{code}]")),
            "{said:?}"
        );
    }
}

#[test]
fn the_first_syntax_error_comes_with_the_number_of_the_others() {
    let text = kernel("sm_80", &"mov.b32 a b;\n".repeat(3));
    let (first, others) = first_syntax_error(&Module::parse(&text)).unwrap();
    assert_eq!((&*first.message, others), ("missing `,` after `a`", 2));
}

#[test]
fn a_finding_names_its_source_line_and_the_calls_that_it_was_inlined_at() {
    let body = ".loc 1 20 3\n.loc 2 7 1, function_name name, inlined_at 1 20 3\nfrob;";
    let files = ".file 1 \"k.cu\"\n.file 2 \"util.h\"\n.section .debug_str { name: .b8 102, 0 }";
    let found = findings(&(kernel("sm_80", body) + files));
    let source = serde_json::to_string(&found[0].source).unwrap();
    let (inner, outer) = (source.find("util.h"), source.find("k.cu"));
    assert!(
        inner.is_some() && inner < outer && source.contains("\"line\":20"),
        "{source}"
    );
}
