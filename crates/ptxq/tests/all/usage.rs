//! A command line that lacks its command or its first argument.

use crate::support::ptxq;

#[test]
fn it_says_how_the_command_is_used() {
    let file = "examples/saxpy.ptx";
    for (arguments, advice) in [
        (&[file][..], "as in `ptxq ls examples/saxpy.ptx`"),
        (&["examples"], "as in `ptxq ls examples`"),
        (
            &["-j", "1", "chek", "--short", file],
            "did you mean `ptxq check`?",
        ),
        (&["frobnicate"], "Commands: query, find, ls"),
        (&["ld.global", file], "did you mean `ptxq find ld.global`?"),
        (&["cfg", file], "ptxq cfg KERNEL examples/saxpy.ptx"),
        (
            &["extract", "absent.ptx", "saxpy_sum"],
            "ptxq extract KERNEL absent.ptx",
        ),
        (
            &["find", "-c", file],
            "ptxq find ld.global examples/saxpy.ptx",
        ),
        (&["-c", file], "a query comes first"),
    ] {
        let outcome = ptxq(arguments);
        let is_helpful = outcome.stderr.contains(advice) && outcome.stderr.contains("Usage: ptxq");
        assert!(outcome.status == 2 && is_helpful, "{outcome:?}");
    }
}

#[test]
fn a_path_may_come_first_where_it_is_meant_to() {
    let file = "examples/saxpy.ptx";
    for arguments in [
        &["-cf", "queries/tags.scm", file][..],
        &["query", file, "--file", "queries/tags.scm"],
        &["query", file, "-cf", "queries/tags.scm"],
    ] {
        assert_eq!(ptxq(arguments).status, 0, "{arguments:?}");
    }
}
