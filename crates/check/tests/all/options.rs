//! Other headers than the module's own, newer ones, and the lowest that will do.

use ptx_isa_table::{Target, Version};
use ptx_tree_check::{Options, Severity, check, requirements};
use ptx_tree_records::Module;

fn kernel(version: &str, target: &str, body: &str) -> String {
    let registers = ".reg .pred %p<2>; .reg .b32 %r<2>;";
    format!(".version {version}\n.target {target}\n.entry k()\n{{\n{registers}\n{body}\n}}\n")
}

fn codes(text: &str, target: Option<&str>, version: Option<&str>) -> Vec<&'static str> {
    let options = Options {
        target: target.map(|it| it.parse().unwrap()),
        version: version.map(|it| it.parse().unwrap()),
        ..Options::default()
    };
    Vec::from_iter(
        check(&Module::parse(text), &options)
            .iter()
            .map(|it| it.code.name()),
    )
}

#[test]
fn options_replace_the_header() {
    let text = kernel("8.0", "sm_90", "elect.sync %r0|%p0, 1;");
    assert_eq!(codes(&text, None, None), [""; 0]);
    assert_eq!(codes(&text, Some("sm_80"), None), ["needs-target"]);
    assert_eq!(codes(&text, None, Some("7.8")), ["needs-version"]);
    assert_eq!(codes(&text, None, Some("7.0")), ["needs-version"; 2]);
}

#[test]
fn old_ptx_suits_a_newer_target() {
    assert_eq!(
        codes(&kernel("6.0", "sm_50", "ret;"), Some("sm_120"), None),
        [""; 0]
    );
}

#[test]
fn what_a_newer_version_may_allow_is_a_warning() {
    let body =
        "frob.b32 %r0;\nadd.new.u32 %r0, %r0, 1;\nmov.u32 %r0, %novel;\nadd.u32 %r9, %r0, 1;";
    let severities = |version| {
        let findings = check(
            &Module::parse(kernel(version, "sm_90", body)),
            &Options::default(),
        );
        Vec::from_iter(findings.iter().map(|it| it.severity))
    };
    use Severity::{Error, Warning};
    assert_eq!(severities("9.5"), [Error; 4]);
    assert_eq!(
        severities("9.6"),
        [Warning, Warning, Warning, Warning, Error]
    );
}

#[test]
fn requirements_name_their_causes() {
    let text = kernel(
        "9.5",
        "sm_120",
        "mov.u32 %r0, %cluster_ctarank;\nszext.wrap.u32 %r0, %r0, 1;\nmin.relu.s32 %r0, %r0, 1;",
    );
    let needs = requirements(&Module::parse(&text)).unwrap();
    assert_eq!(needs.version, Version::new(8, 0));
    assert_eq!(needs.requirement.describe_targets(), "sm_90 or later");
    assert_eq!(
        &text[needs.version_cause.unwrap().span.range()],
        "min.relu.s32"
    );
    let causes = Vec::from_iter(needs.target_causes.iter().map(|it| &text[it.span.range()]));
    assert_eq!(causes, ["%cluster_ctarank"]);
}

#[test]
fn features_of_different_architectures_leave_no_target() {
    let text = kernel(
        "9.5",
        "sm_90a",
        "wgmma.fence.sync.aligned;\ntcgen05.fence::before_thread_sync;",
    );
    let needs = requirements(&Module::parse(&text)).unwrap();
    assert_eq!(
        (
            needs.requirement.targets().count(),
            needs.target_causes.len()
        ),
        (0, 2)
    );
}

#[test]
fn an_unknown_instruction_leaves_the_requirements_in_doubt() {
    let errors = requirements(&Module::parse(kernel("9.6", "sm_90", "frob;"))).unwrap_err();
    assert_eq!(errors[0].code.name(), "unknown-opcode");
}

/// Each valid form passes under the header that is said to be its lowest, and under none lower.
#[test]
fn requirements_agree_with_the_check() {
    for form in super::edits::forms() {
        let text = form.module();
        let module = Module::parse(&text);
        let needs = requirements(&module).unwrap();
        let passes = |version, target| {
            let options = Options {
                version: Some(version),
                target: Some(target),
                ..Options::default()
            };
            check(&module, &options)
                .iter()
                .all(|it| it.severity == Severity::Warning)
        };
        let target = needs.requirement.lowest_targets()[0];
        assert!(passes(needs.version, target), "{form:?}");
        let older = Version::all()
            .take_while(|it| !it.provides(needs.version))
            .last()
            .unwrap();
        assert!(!passes(older, target), "{form:?}");
        let older = Target::all().take_while(|it| *it < target).last().unwrap();
        assert!(
            !passes(Version::LATEST, older) || older.number() == 101,
            "{form:?}"
        );
    }
}
