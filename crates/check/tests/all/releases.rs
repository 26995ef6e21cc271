//! Older releases of CUDA, whole programs, and what ptxas only warns of.

use ptx_isa_table::Version;
use ptx_testing::{outside, ptxas};
use ptx_tree_check::{Options, Release, Severity, check};
use ptx_tree_records::Module;
use std::path::Path;

const REGISTERS: &str = ".reg .pred p; .reg .b16 h; .reg .b32 r, s; .reg .b64 a;";

/// With `-c`, then without: what is reported of a target, what precedes a kernel, and its body.
/// ptxas says nothing where the first column has a `?`.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str, &str)] = &[
    ("", "", "sm_80", ".extern .func f();", "ret;"),
    ("", "error[unresolved-extern]", "sm_80", ".extern .func f();", "call f;"),
    ("", "error[unresolved-extern]", "sm_80", ".extern .func f(); .global .u64 t[1] = {f};", "ret;"),
    ("", "", "sm_80", ".extern .func free(.param .b64 x);", "call free, (a);"),
    ("", "warning[unresolved-extern]", "sm_80", ".extern .global .u32 g;", "ret;"),
    ("", "error[unresolved-extern]", "sm_80", ".extern .global .u32 g[];", "ret;"),
    ("", "", "sm_80", ".extern .shared .u32 g[];", "ret;"),
    ("", "", "sm_80", ".shared .b8 t[49152]; .shared .b8 unused[9];", "st.shared.b8 [t], 1;"),
    ("?warning[limit]", "error[limit]", "sm_80", ".shared .b8 t[49153];", "st.shared.b8 [t], 1;"),
    ("?warning[limit]", "error[limit]", "sm_80", ".func f() { .shared .b8 t[30000]; st.shared.b8 [t], 1; }", ".shared .b8 u[30000]; call f;"),
    ("", "", "sm_90a", "", ".shared .b8 t[232448];"),
    ("?warning[limit]", "error[limit]", "sm_90a", "", ".shared .b8 t[232449];"),
    ("?warning[limit]", "error[limit]", "sm_120a", "", ".shared .b8 t[101377];"),
    ("warning[deprecated]", "=", "sm_60", "", "shfl.up.b32 r, r, 1, 0;"),
    ("warning[deprecated]", "=", "sm_60", "", "vote.all.pred p, p;"),
    ("", "", "sm_60", "", "vote.sync.all.pred p, p, -1;"),
    ("warning[misplaced-modifier]", "=", "sm_80", "", "ld.global.b32.v2 {r, s}, [a];"),
    ("warning[address-size]", "=", "sm_80", "", "ld.global.b32 r, [h];"),
    ("", "", "sm_80", "", "ld.shared.b32 r, [h];"),
    ("error[address-size]", "=", "sm_90", "", "multimem.red.add.u32 [h], r;"),
    ("error[operand-type]", "=", "sm_90", "", "st.global.v2.b32 [a], {r, p};"),
    ("warning[ignored]", "=", "sm_80", ".entry e() .minnctapersm 2 { ret; }", "ret;"),
    ("", "", "sm_80", ".entry e() .maxntid 64 .minnctapersm 2 .maxnreg 24 { ret; }", "ret;"),
    ("warning[ignored]", "=", "sm_80", ".entry e() .maxnreg 23 { ret; }", "ret;"),
    ("warning[ignored]", "=", "sm_80", ".entry e() .maxnreg 256 { ret; }", "ret;"),
    ("warning[ignored]", "=", "sm_80", "", ".pragma \"nounrol\"; ret;"),
    ("warning[ignored]", "=", "sm_80", "", ".loc 1 1 1\nret;"),
    ("", "", "sm_80", "", ".reg .align 4 .b32 x;"),
    ("?warning[ignored]", "=", "sm_80", "", ".reg .align 8 .b32 x;"),
    ("?warning[hidden-name]", "=", "sm_80", ".global .u32 r;", "ret;"),
    ("?warning[hidden-name]", "=", "sm_80", ".global .u32 g1;", ".reg .b32 g<2>;"),
    ("", "", "sm_80", ".global .u32 g2;", ".reg .b32 g<2>;"),
    ("?warning[hidden-name]", "=", "sm_80", "", ".reg .b32 %laneid;"),
    ("?warning[hidden-name]", "=", "sm_80", ".global .u32 g; .entry e(.param .u32 g) { ret; }", "ret;"),
    ("", "", "sm_80", ".global .u32 g; .extern .func f(.param .u32 g);", "ret;"),
    ("", "", "sm_80, debug", ".section .debug_abbrev { .b8 1, 17, 0, 3, 8, 0, 0, 0 }\n.section .debug_info { .b32 10 .b8 2, 0 .b32 .debug_abbrev .b8 8, 1, 107, 0 }", "ret;"),
    ("error[invalid-directive]", "=", "sm_80, debug", ".section .debug_abbrev { .b8 1, 17, 0, 3, 8, 0, 0, 0 }\n.section .debug_info { .b32 10 .b8 2, 0 .b32 .debug_abbrev .b8 8, 1, 0 }", "ret;"),
];

/// Each module, whether it is a whole program, and what is reported.
fn cases() -> impl Iterator<Item = (String, bool, &'static str)> {
    CASES.iter().flat_map(|&(linked, whole, target, outside, body)| {
        let text = format!(".version 8.7\n.target {target}\n.address_size 64\n{outside}\n.entry k() {{\n{REGISTERS}\n{body}\n}}\n");
        [(text.clone(), false, linked), (text, true, if whole == "=" { linked } else { whole })]
    })
}

fn reported(text: &str, options: Options) -> String {
    let findings = check(&Module::parse(text), &options);
    Vec::from_iter(
        findings
            .iter()
            .map(|it| format!("{}[{}]", it.severity, it.code)),
    )
    .join(" ")
}

/// The gravest thing that a ptxas says.
fn verdict(ptxas: &Path, text: &str, flags: &[&str]) -> Option<Severity> {
    let architecture = ptxas::architecture(Module::parse(text).header().target());
    let (output, _) = ptxas::run(
        ptxas,
        text,
        [flags, &["-O0", "-arch", &architecture]].concat(),
    );
    let warns = String::from_utf8_lossy(&output.stderr).contains("warning");
    match output.status.success() {
        true => warns.then_some(Severity::Warning),
        false => Some(Severity::Error),
    }
}

#[test]
fn each_case_is_reported_as_listed() {
    for (text, whole_program, expected) in cases() {
        let options = Options {
            whole_program,
            ..Options::default()
        };
        assert_eq!(
            reported(&text, options),
            expected.trim_start_matches('?'),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs ptxas: set PTX_CUDA"]
fn ptxas_refuses_and_warns_of_the_same() {
    let ptxas = ptxas::program();
    for (text, whole_program, expected) in cases() {
        let found = verdict(&ptxas, &text, if whole_program { &[] } else { &["-c"] });
        let severity = expected
            .split_once('[')
            .filter(|_| !expected.starts_with('?'));
        assert_eq!(
            found.map(|it| it.to_string()).as_deref(),
            severity.map(|it| it.0),
            "{text}"
        );
    }
}

#[test]
fn releases_are_read_and_found() {
    let release = |text: &str| text.parse::<Release>().ok();
    assert_eq!(
        release("12.2.140").map(Release::newest_ptx),
        Some(Version::new(8, 2))
    );
    assert_eq!([release("12"), release("12.7"), release("99.0")], [None; 3]);
    assert_eq!(Release::oldest_for(Version::new(8, 5)), release("12.5"));
    assert_eq!(Release::oldest_for(Version::new(8, 6)), release("12.8"));
    assert_eq!(
        Release::all().next_back().map(Release::newest_ptx),
        Some(Version::LATEST)
    );
}

#[test]
fn a_release_refuses_a_target_that_it_does_not_know() {
    let options = |target: &str| Options {
        target: target.parse().ok(),
        release: "12.2".parse().ok(),
        ..Options::default()
    };
    let text = ".version 8.0\n.target sm_80\n";
    assert_eq!(reported(text, options("sm_90a")), "");
    assert_eq!(reported(text, options("sm_100")), "error[header]");
}

#[test]
#[ignore = "needs ptxas 11.8: set PTX_OLD_PTXAS"]
fn an_old_ptxas_refuses_the_same_headers() {
    let options = Options {
        release: "11.8".parse().ok(),
        ..Options::default()
    };
    for (version, target, bits) in [
        ("7.8", 90, 64),
        ("8.0", 90, 64),
        ("7.8", 80, 32),
        ("7.8", 90, 32),
    ] {
        let text = format!(
            ".version {version}\n.target sm_{target}\n.address_size {bits}\n.entry k() {{ ret; }}"
        );
        let is_refused =
            verdict(&outside("PTX_OLD_PTXAS"), &text, &["-c"]) == Some(Severity::Error);
        assert_eq!(
            reported(&text, options) == "error[header]",
            is_refused,
            "{text}"
        );
    }
}
