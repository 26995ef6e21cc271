//! Tree-sitter takes any pattern once its analysis runs out of steps, as unrolled lists can make it.

use tree_sitter::{Query, QueryErrorKind};

#[test]
fn a_child_that_cannot_be_there_is_refused() {
    for pattern in [
        "(instruction (label))",
        "(instruction operand: (register) target: (register))",
        "(block (register))",
        "(vector (label))",
        "(data_directive (label))",
    ] {
        let error = Query::new(&tree_sitter_ptx::LANGUAGE.into(), pattern).err();
        let kind = error.map(|error| error.kind);
        assert_eq!(kind, Some(QueryErrorKind::Structure), "{pattern}");
    }
}
