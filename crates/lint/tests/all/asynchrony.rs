//! `missing-wait` and `missing-fence`

use crate::support::{codes, findings, kernel};

const WORDS: [(&str, &str); 14] = [
    ("COPY_A", "cp.async.ca.shared.global [s], [%rd1], 4;"),
    ("COPY_B", "cp.async.ca.shared.global [s+4], [%rd1], 4;"),
    (
        "READ_A",
        "ld.shared.u32 %r3, [s]; st.global.u32 [%rd1], %r3;",
    ),
    (
        "READ_B",
        "ld.shared.u32 %r3, [s+4]; st.global.u32 [%rd1], %r3;",
    ),
    ("COMMIT", "cp.async.commit_group;"),
    ("WAIT", "cp.async.wait_group"),
    ("LOAD", "ld.global.v4.f32 {%f0, %f1, %f2, %f3}, [%rd1];"),
    ("FENCE", "wgmma.fence.sync.aligned;"),
    (
        "PRODUCT",
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f0, %f1, %f2, %f3}, %rd1, %rd1, 1, 1, 1, 0, 0;",
    ),
    ("GROUP", "wgmma.commit_group.sync.aligned;"),
    ("DRAIN", "wgmma.wait_group.sync.aligned"),
    ("USE", "st.global.f32 [%rd1], %f0;"),
    (
        "FETCH",
        "tcgen05.ld.sync.aligned.32x32b.x1.b32 {%f0}, [%r2];",
    ),
    ("ARRIVED", "tcgen05.wait::ld.sync.aligned;"),
];

fn errors(body: &str) -> String {
    let body = (WORDS.iter()).fold(body.to_owned(), |text, (word, code)| {
        text.replace(word, code)
    });
    let found = findings(&kernel(
        ".reqntid 128",
        &format!(".shared .align 16 .b8 s[64]; {body}"),
    ));
    let mut codes = codes(&found);
    codes.retain(|code| ["missing-wait", "missing-fence"].contains(code));
    codes.dedup();
    codes.join(" ")
}

#[test]
fn a_wait_covers_the_groups_before_those_that_it_leaves() {
    for wrong in [
        "COPY_A COMMIT READ_A",
        "COPY_A WAIT 0; READ_A",
        "COPY_A COMMIT WAIT 1; READ_A",
        "COPY_A COMMIT COPY_B COMMIT WAIT 1; READ_B",
        "@%p1 bra over; COPY_A over: COMMIT READ_A",
        "COPY_A COMMIT WAIT 0; top: READ_A COPY_A COMMIT @%p1 bra top;",
        "COPY_A COMMIT top: READ_A WAIT 0; @%p1 bra top;",
        "LOAD FENCE PRODUCT GROUP DRAIN 1; USE",
        "LOAD FENCE PRODUCT DRAIN 0; USE",
        "LOAD FENCE PRODUCT GROUP mov.f32 %f4, %f0; st.global.f32 [%rd1], %f4;",
        "LOAD FENCE PRODUCT GROUP LOAD DRAIN 0;",
        "LOAD top: USE FENCE PRODUCT GROUP @%p1 bra top; DRAIN 0;",
        "FETCH USE",
        "FETCH ARRIVED FETCH USE",
    ] {
        assert_eq!(errors(wrong), "missing-wait", "{wrong}");
    }
    for sound in [
        "COPY_A cp.async.wait_all; READ_A",
        "COPY_A COMMIT COPY_B COMMIT WAIT 1; READ_A",
        "COPY_A COMMIT READ_B WAIT 0;",
        "@%p1 bra a; COPY_A COMMIT a: @%p1 bra b; WAIT 0; b: READ_A",
        "COPY_A fill: COMMIT @%p1 bra fill; WAIT 3; READ_A",
        "COPY_A COMMIT top: @%p1 bra first; READ_A first: WAIT 0; @%p1 bra top;",
        "COPY_A cp.async.mbarrier.arrive.shared.b64 [s+8]; READ_A",
        "LOAD FENCE PRODUCT PRODUCT GROUP GROUP DRAIN 1; USE",
        "LOAD FENCE PRODUCT GROUP mov.f32 %f4, %f0; DRAIN 0; st.global.f32 [%rd1], %f4;",
        "LOAD top: FENCE PRODUCT GROUP DRAIN 1; @%p1 bra top; DRAIN 0; USE",
        "FETCH ARRIVED USE",
        "FETCH USE ARRIVED",
    ] {
        assert_eq!(errors(sound), "", "{sound}");
    }
}

#[test]
fn a_product_needs_a_fence_after_its_registers_are_written() {
    for (body, wanted) in [
        ("LOAD PRODUCT GROUP DRAIN 0;", "missing-fence"),
        (
            "LOAD FENCE add.f32 %f0, %f0, %f1; PRODUCT GROUP DRAIN 0;",
            "missing-fence",
        ),
        (
            "LOAD top: PRODUCT FENCE GROUP DRAIN 0; @%p1 bra top;",
            "missing-fence",
        ),
        (
            "LOAD FENCE mov.f32 %f0, 0f00000000; PRODUCT GROUP DRAIN 0;",
            "",
        ),
        ("LOAD FENCE top: PRODUCT @%p1 bra top; GROUP DRAIN 0;", ""),
    ] {
        assert_eq!(errors(body), wanted, "{body}");
    }
}

#[test]
fn a_long_unrolled_pipeline_is_judged_to_its_end() {
    let stage = |n| format!("COPY_A COMMIT WAIT 0; @%p1 bra L{n}; READ_A L{n}:\n");
    let pipeline = String::from_iter((0..2000).map(stage));
    assert_eq!(errors(&pipeline), "");
    assert_eq!(errors(&(pipeline + "COPY_A COMMIT READ_A")), "missing-wait");
}
