//! Modules whose first line says what must be said of them. `faults.txt` has what is said.

use super::{fixture, line_of};
use ptx_testing::{ptx_files, read};
use ptx_tree_check::{Finding, Options, check};
use ptx_tree_records::Module;

/// `12: error[code]: message (help) «old» → «new»`
pub fn described(finding: &Finding, text: &str) -> String {
    let Finding {
        severity,
        code,
        message,
        ..
    } = finding;
    let mut line = format!("{}: {severity}[{code}]: {message}", line_of(finding, text));
    line.extend(finding.help.iter().map(|help| format!(" ({help})")));
    line.extend(
        finding
            .fix
            .iter()
            .map(|fix| format!(" «{}» → «{}»", &text[fix.span.range()], fix.replacement)),
    );
    line
}

#[test]
fn each_fault_gets_its_words() {
    let mut said = String::new();
    for path in ptx_files(fixture("faults")) {
        let (name, text) = (path.file_stem().unwrap().to_string_lossy(), read(&path));
        let options = Options {
            whole_program: name.starts_with("unresolved"),
            release: name.starts_with("version").then(|| "12.2".parse().unwrap()),
            ..Options::default()
        };
        said += &format!("{name}\n");
        for finding in check(&Module::parse(&text), &options) {
            said += &format!("  {}\n", described(&finding, &text));
        }
    }
    assert!(said == read(fixture("faults.txt")), "{said}");
}
