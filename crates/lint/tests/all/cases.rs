//! Compiled kernels whose faults are known.

use crate::support::{codes, findings, read};
use ptx_testing::{outside, ptx_files, repository};
use ptx_tree_check::Severity;
use ptx_tree_records::Module;
use std::collections::BTreeSet;

#[test]
fn each_bad_kernel_gets_its_lint_and_no_good_one_does() {
    let text = read("test/lint/cases/lint.ptx");
    let (found, module) = (findings(&text), Module::parse(&text));
    assert_eq!(module.functions().count(), 31);
    for name in module.functions().map(|function| function.name()) {
        let (verdict, rest) = name.split_once('_').unwrap();
        let code = rest.rsplit_once('_').unwrap().0.replace('_', "-");
        let mut own = found
            .iter()
            .filter(|it| it.function.as_deref() == Some(name));
        assert_eq!(
            own.any(|it| it.code.name() == code),
            verdict == "bad",
            "{name}"
        );
    }
}

#[test]
fn each_reported_bug_gets_its_error_alone() {
    for path in ptx_files(repository().join("test/lint/cases/hazards")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let wanted = name.split('.').next().filter(|code| *code != "none");
        let found = BTreeSet::from_iter(codes(&findings(&ptx_testing::read(&path))));
        assert_eq!(found, BTreeSet::from_iter(wanted), "{name}");
    }
}

#[test]
fn each_fault_is_found_on_its_line_and_its_cure_ends_it() {
    let all = |folder: &str| {
        let files = ptx_files(repository().join("test/lint").join(folder));
        let found = files
            .iter()
            .flat_map(|path| findings(&ptx_testing::read(path)));
        BTreeSet::from_iter(found.map(|it| {
            let line = it.source.as_ref().unwrap().own().line;
            format!("{} {} {line}", it.function.unwrap(), it.code)
        }))
    };
    let wanted = read("test/lint/before/FINDINGS.txt");
    assert_eq!(
        Vec::from_iter(all("before")),
        Vec::from_iter(wanted.lines())
    );
    assert_eq!(all("after"), BTreeSet::new());
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn what_compilers_emit_has_no_error_and_few_warnings() {
    let files = ptx_files(outside("PTX_SHARED").join("corpus/generated"));
    let mut warnings = 0;
    for path in &files {
        let text = ptx_testing::read(path);
        let found = ptx_tree_lint::lint(&Module::parse(text), &Default::default()).findings;
        let error = found.iter().find(|it| it.severity == Severity::Error);
        assert_eq!(error, None, "{}", path.display());
        warnings += found.len();
    }
    assert!(warnings < 4 * files.len(), "{warnings}");
}
