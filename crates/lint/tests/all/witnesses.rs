//! What the errors that come with a witness say.

use crate::support::{findings, kernel};
use ptx_tree_check::{Finding, Severity};

#[test]
fn each_names_its_threads_and_bytes() {
    let text = kernel(
        ".reqntid 64",
        ".shared .align 16 .b8 s[256]; mov.u32 %r3, s; mad.lo.u32 %r4, %r1, 4, %r3;
         st.shared.u32 [%r4], %r1; ld.shared.u32 %r5, [s+252];
         bar.sync 0; ld.shared.u32 %r6, [%r4+4]; ld.shared.u64 %rd2, [s+4];
         setp.lt.u32 %p2, %r1, %r2; @%p2 bar.sync 0; st.global.u32 [%rd1], %r9;",
    );
    let evidence = |finding: &Finding| {
        let witness = finding.notes.iter().find(|note| note.label == "witness");
        format!(
            "{}: {}",
            finding.code.name(),
            witness.map_or(&finding.message, |note| &note.text)
        )
    };
    let found = findings(&text);
    let errors = found.iter().filter(|it| it.severity == Severity::Error);
    assert_eq!(
        Vec::from_iter(errors.map(evidence)),
        [
            "missing-barrier: thread 63 stores to s+252, and thread 0 loads from s+252",
            "out-of-bounds: thread 63 loads from s+256",
            "misaligned-access: for thread 0 it is s+4",
            "divergent-barrier: thread 0 waits here, and thread 5 goes past",
            "uninitialized-read: `%r9` is read before anything writes it",
        ]
    );
}
