//! Inline assembly.

mod advice;
mod cases;
mod headers;

use ptx_tree_check::{Finding, Options, Severity, inline};
use ptx_tree_hosts::{Assembly, Language};
use ptx_tree_records::Parser;

fn errors(assembly: &Assembly<'_>, target: Option<&str>) -> Vec<Finding> {
    let options = Options {
        target: target.map(|name| name.parse().unwrap()),
        ..Options::default()
    };
    let mut findings = inline::check(assembly, &options, &mut Parser::new());
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}

#[test]
fn checking_stops_with_an_error_after_a_thousand_faulty_statements() {
    let faulty = r#"asm("exit; %1" :: "r"(x));"#.repeat(1001);
    let source = format!(r#"void f() {{ asm("{{ bra later;"); {faulty} asm("later: }}"); }}"#);
    let found = errors(&Assembly::find(&source, Language::Cpp), None);
    let codes = Vec::from_iter(found.iter().map(|it| it.code.name()));
    assert_eq!(codes, [vec![codes[0]; 1000], vec!["limit"]].concat());
}
