//! Functions that differ but have the same length.

use ptx_tree_records::Module;
use ptx_tree_tools::diff::{Side, compare};

/// The removed and added lines.
fn changes(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|body| Module::parse(format!(".entry k() {{ {body} }}")));
    let differences = compare(&old, &new, 0);
    let lines = differences.iter().flat_map(|it| it.lines());
    let sign = |side| if side == Side::Old { '-' } else { '+' };
    (lines.map(|line| format!("{}{}", sign(line.side), line.text))).collect()
}

const OLD: &str = "mov.u32 %r1, 1; neg.s32 %r2, %r1; abs.s32 %r3, %r2; st.u32 [a], %r3;";

#[test]
fn a_replaced_line_stands_alone_whatever_the_names() {
    let new = "mov.u32 %r7, 1; not.b32 %r8, %r7; abs.s32 %r9, %r8; st.u32 [a], %r9;";
    assert_eq!(
        changes(OLD, new),
        ["-neg.s32 %r2, %r1;", "+not.b32 %r8, %r7;"]
    );
}

#[test]
fn a_replaced_line_hides_no_change_of_operand() {
    let new = "mov.u32 %r1, 1; not.b32 %r2, %r1; abs.s32 %r3, %r2; st.u32 [a], %r1;";
    assert!(changes(OLD, new).contains(&"+st.u32 [a], %r1;".to_owned()));
}

#[test]
fn a_moved_line_replaces_none() {
    assert_eq!(
        changes(
            "trap; brkpt; bar.sync 0; exit;",
            "brkpt; bar.sync 0; trap; exit;"
        ),
        ["-trap;", "+trap;"]
    );
}
