use crate::support::{findings, kernel};
use ptx_tree_lint::Baseline;

/// A kernel with one store for each stride, each from the source line given, if any.
fn stores(register: u32, strides: &[(u32, Option<u32>)]) -> String {
    let each = strides.iter().map(|(stride, line)| {
        let loc = line.map(|line| format!(".loc 1 {line} 1\n")).unwrap_or_default();
        format!("{loc}mad.wide.u32 %rd{register}, %r1, {stride}, %rd1; st.global.u32 [%rd{register}], 0;\n")
    });
    kernel("", &String::from_iter(each)) + "\n.file 1 \"k.cu\""
}

/// The addresses of the findings that are new.
fn new_in(new: &str, old: &str) -> Vec<String> {
    let (mut baseline, mut found) = (Baseline::default(), findings(new));
    baseline.add("other/b.ptx", "", &["k"], &[]);
    baseline.add("old/a.ptx", old, &["k"], &findings(old));
    baseline.retain_new("new/a.ptx", new, &mut found);
    found.iter().map(|it| it.notes[0].text.clone()).collect()
}

#[test]
fn lines_registers_and_unrolling_may_change() {
    let old = stores(2, &[(64, Some(5))]);
    assert!(
        new_in(
            &stores(3, &[(4, Some(1)), (64, Some(9)), (64, Some(9))]),
            &old
        )
        .is_empty()
    );
    assert!(new_in(&stores(2, &[(16, Some(5))]), &old).is_empty());
}

#[test]
fn one_more_or_a_worse_one_is_new() {
    let old = stores(2, &[(64, Some(5))]);
    assert_eq!(
        new_in(&stores(2, &[(128, Some(5)), (64, Some(6))]), &old),
        ["p + 128*%tid.x"]
    );
    assert_eq!(
        new_in(&old, &stores(2, &[(16, Some(5))])),
        ["p + 64*%tid.x"]
    );
    let without_lines = stores(2, &[(64, None), (64, None)]);
    assert_eq!(new_in(&without_lines, &stores(2, &[(64, None)])).len(), 1);
    assert!(new_in(&without_lines, &without_lines).is_empty());
    assert_eq!(
        new_in(&old.replace(".entry k", ".entry renamed"), &old).len(),
        1
    );
}
