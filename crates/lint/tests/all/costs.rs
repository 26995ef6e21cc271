//! The warnings.

use crate::support::{codes, findings, findings_with, kernel, read};
use ptx_tree_lint::{Config, Level, Lint, lint};
use ptx_tree_records::Module;

#[test]
fn a_finding_gives_the_line_the_address_and_a_cure_that_works() {
    let config = Config::default();
    let [finding] = &findings_with(&read("examples/transpose.ptx"), &config)[..] else {
        panic!()
    };
    assert_eq!(finding.message, "32 threads of a warp load from one bank");
    assert_eq!(
        finding.source.as_ref().unwrap().own().to_string(),
        "transpose.cu:7"
    );
    assert_eq!(finding.notes[0].text, "tile + 128*%tid.x + 4*%tid.y");
    assert_eq!(
        finding.help.as_deref(),
        Some("pad each row from 128 to 132 bytes")
    );

    // With two rows of a block in each warp, one more float is not enough.
    let body = ".shared .align 4 .b8 s[1024]; mov.u32 %r3, %tid.y; mov.u32 %r4, s;
        mad.lo.u32 %r4, %r1, 64, %r4; mad.lo.u32 %r4, %r3, 4, %r4; st.shared.u32 [%r4], 0;";
    let help = findings(&kernel(".reqntid 16, 16", body)).remove(0).help;
    assert_eq!(help.as_deref(), Some("pad each row from 64 to 72 bytes"));
}

#[test]
fn copies_are_gathered_under_the_users_outermost_line() {
    let store = |line, offset| {
        format!(
            ".loc 1 {line} 1\n.loc 2 5 1, function_name f, inlined_at 1 {line} 1\nst.global.u32 [%rd2+{offset}], 0;\n"
        )
    };
    let body = format!(
        "mad.wide.u32 %rd2, %r1, 4096, %rd1;\n{}{}{}",
        store(7, 0),
        store(7, 64),
        store(9, 128)
    );
    let lines = |files: &str| {
        let found = findings(&(kernel("", &body) + files));
        Vec::from_iter(found.iter().map(|it| {
            (
                it.source.as_ref().unwrap().own().to_string(),
                it.copies.len(),
            )
        }))
    };
    let of_user = lines("\n.file 1 \"k.cu\"\n.file 2 \"helper.h\"");
    assert_eq!(of_user, [("k.cu:7".into(), 1), ("k.cu:9".into(), 0)]);
    let in_library = lines("\n.file 1 \"/opt/cuda/include/cub/k.cuh\"\n.file 2 \"functor.h\"");
    assert_eq!(in_library, [("functor.h:5".into(), 2)]);
}

#[test]
fn a_thread_that_uses_its_whole_sector_is_coalesced() {
    let loads = |stride: u32, offsets: &[u32]| {
        let loads = offsets
            .iter()
            .map(|it| format!("ld.global.v4.f32 {{%f0, %f1, %f2, %f3}}, [%rd2+{it}];"));
        let body = format!(
            "mad.wide.u32 %rd2, %r1, {stride}, %rd1; {}",
            String::from_iter(loads)
        );
        codes(&findings(&kernel("", &body)))
    };
    assert_eq!(loads(32, &[0, 16]), [""; 0]);
    assert_eq!(loads(32, &[0]), ["uncoalesced-access"]);
    assert_eq!(loads(4096, &[0, 16]), ["uncoalesced-access"]);
}

#[test]
fn spills_and_occupancy_come_from_the_log() {
    let mut config = Config::default();
    let log = "ptxas info : Compiling entry function 'k' for 'sm_90a'\nptxas info : Function properties for k
        8 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads\nptxas info : Used 255 registers";
    config.log = log.parse().ok();
    let found = findings_with(&kernel("", ""), &config);
    let messages = Vec::from_iter(found.iter().map(|it| it.message.as_str()));
    assert_eq!(
        messages,
        [
            "occupancy is at most 12%, limited by registers",
            "ptxas spills 8 bytes of registers to local memory"
        ]
    );
    let outcome = lint(
        &Module::parse(kernel("", "").replace(".entry k", ".entry other")),
        &config,
    );
    assert_eq!(outcome.skipped[0].reason, "the ptxas log lacks it");
}

#[test]
fn without_a_log_only_a_sure_spill_is_reported() {
    let each = |text: &str| {
        String::from_iter((3..123).map(|number| text.replace('N', &number.to_string())))
    };
    let body =
        each("ld.volatile.global.u32 %rN, [%rd1];") + &each("st.volatile.global.u32 [%rd1], %rN;");
    assert_eq!(
        codes(&findings(&kernel(".maxntid 1024", &body))),
        ["register-spill"]
    );
    assert_eq!(codes(&findings(&kernel(".maxntid 512", &body))), [""; 0]);
}

#[test]
fn every_lint_that_is_off_can_be_turned_on() {
    let each = |text: &str| {
        String::from_iter((3..83).map(|number| text.replace('N', &number.to_string())))
    };
    let body = ".shared .b8 s[48000]; cvt.rn.f64.u32 %fd1, %r1; rem.s32 %r0, %r1, %r2; call f;"
        .to_owned()
        + &each("ld.global.u32 %rN, [%rd1];")
        + &each("st.global.u32 [%rd1], %rN;");
    let mut config = Config::default();
    config.block = "128".parse().ok();
    let text = kernel("", &body).replace(".entry", ".extern .func f();\n.entry");
    assert_eq!(codes(&findings_with(&text, &config)), [""; 0]);
    config.set_level("all", Level::Warn).unwrap();
    let mut found = codes(&findings_with(&text, &config));
    let mut off = Vec::from_iter(
        Lint::all()
            .iter()
            .filter(|it| it.level == Level::Allow)
            .map(|it| it.code),
    );
    found.sort_unstable();
    off.sort_unstable();
    assert_eq!(found, off);
}

#[test]
fn a_debug_build_hides_its_artefacts_from_warnings_but_not_from_a_gate() {
    let text = kernel("", "st.u32 [%rd1], 0;").replace("sm_90a", "sm_90a, debug");
    let mut config = Config::default();
    assert_eq!(codes(&findings_with(&text, &config)), [""; 0]);
    config.set_level("generic-access", Level::Deny).unwrap();
    assert_eq!(codes(&findings_with(&text, &config)), ["generic-access"]);
}
