//! Single cases, each with the outcome that ptxas gives.

use super::{is_equal, renamed};
use ptx_testing::assembler::Accepted;
use ptx_testing::{ptx_files, read, repository};
use ptx_tree::ide::RenameError;
use ptx_tree::{Module, check, diff, extract};

fn case(name: &str) -> String {
    read(repository().join("test/names").join(name))
}

fn normalized(text: &str) -> String {
    diff::normalize(&Module::parse(text)).unwrap()
}

#[track_caller]
fn assert_valid(text: &str) {
    let mut findings = check::check(&Module::parse(text), &Default::default());
    findings.retain(|it| it.code != check::Code::HiddenName);
    assert_eq!(findings, [], "{text}");
}

/// Which of the labels, counted in source order, each `bra` goes to.
fn targets(body: &str) -> Vec<Option<usize>> {
    let module = Module::parse(format!(".global .u32 g; .entry k() {{ {body} }}"));
    let labels = Vec::from_iter(
        module
            .declarations()
            .filter(|it| matches!(it, ptx_tree::Declaration::Label(_))),
    );
    let meant = module
        .instructions()
        .map(|bra| bra.names().next().unwrap().0.resolve());
    meant
        .map(|meant| labels.iter().position(|&label| Some(label) == meant))
        .collect()
}

#[test]
fn a_later_label_wins_only_in_its_own_block_and_only_over_a_label() {
    assert_eq!(targets("L: { bra L; { bra L; } L: }"), [Some(1), Some(0)]);
    assert_eq!(targets("bra L; { { bra L; } L: } L:"), [Some(1), Some(0)]);
    assert_eq!(targets("bra g; g: bra g;"), [None, Some(0)]);
    assert_eq!(
        targets("L: { bra L; { bra L; } .reg .b32 L; }"),
        [None, Some(0)]
    );
    assert_eq!(targets("{ { bra L; } .reg .b32 L; } L:"), [None]);
    assert_eq!(targets("bra %laneid; %laneid:"), [None]);
    assert_eq!(targets(".reg .b32 r<4>; r3: bra r3;"), [None]);
    assert_eq!(targets("{ bra r3; r3: .reg .b32 r<4>; } r3:"), [Some(1)]);
}

#[test]
fn modules_whose_names_mean_other_things_differ() {
    let kernel = |body: &str| format!(".entry k() {{ .reg .b32 x; {body} }}");
    let from_files = ["shadowed-variable-range", "global-before-range"]
        .map(|name| ["a", "b"].map(|side| case(&format!("differ-{name}.{side}.ptx"))));
    let others = [
        [
            ".reg .b32 %envreg<3>; mov.u32 x, %envreg1;",
            ".reg .b32 %envreg<3>; mov.u32 x, %envreg2;",
        ],
        [
            ".reg .b32 %laneid; mov.u32 x, %laneid;",
            ".reg .b32 y; mov.u32 x, y;",
        ],
        [
            "t: .branchtargets L<2>; { brx.idx x, t; L0: trap; } L1: ret; L0: exit;",
            "{ t: .branchtargets L<2>; brx.idx x, t; L0: trap; } L1: ret; L0: exit;",
        ],
        [
            "mov.u32 x, %envreg1; .reg .b32 %envreg<3>;",
            "mov.u32 x, %envreg2; .reg .b32 %envreg<3>;",
        ],
        [
            ".local .u32 a<2>; st.u32 [a0], x;",
            ".local .u32 a<2>; st.u32 [a1], x;",
        ],
    ];
    for [old, new] in from_files
        .into_iter()
        .chain(others.map(|pair| pair.map(kernel)))
    {
        assert!(!is_equal(&old, &new), "{old}");
        assert!(!is_equal(&normalized(&old), &normalized(&new)), "{old}");
        assert!(is_equal(&old, &normalized(&old)), "{old}");
    }
}

#[test]
fn a_new_name_of_normalize_hides_no_global() {
    let text = |global: &str| {
        format!(
            ".global .u32 {global}; .entry k() {{ .reg .b32 x; mov.u32 x, 1; st.u32 [{global}], x; }}"
        )
    };
    assert!(normalized(&text("g")).contains("%mov_xts0"));
    let hidden = text("%mov_xts0");
    assert!(is_equal(&hidden, &normalized(&hidden)));
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused() {
    let captures = case("rename-captures.ptx");
    let at = |text: &str, word| text.find(word).unwrap() as u32;
    let in_use = |name: &str| Err(RenameError::InUse(name.into()));
    assert_eq!(
        renamed(&captures, at(&captures, "%y<"), "%x"),
        in_use("%x5")
    );
    assert!(
        renamed(&captures, at(&captures, "%y<"), "%w")
            .unwrap()
            .contains("%r3,%w1,%x5")
    );
    for (body, word, name) in [
        (".reg .b32 r<4>, x; mov.u32 x, %envreg3;", "r<", "%envreg"),
        (".reg .b32 r<2>;", "r<", "%pm"),
        (".reg .b32 r<4>, s3;", "r<", "s"),
        (".reg .b32 L; { L: { bra L; L: } }", "L: {", "M"),
        (
            "t: .branchtargets L<1>; { u: .branchtargets L<1>; M: } L0:",
            "M:",
            "L0",
        ),
    ] {
        let text = format!(".entry k() {{ {body} }}");
        let outcome = renamed(&text, at(&text, word), name);
        assert!(
            matches!(outcome, Err(RenameError::InUse(_))),
            "{body}: {outcome:?}"
        );
    }
}

/// Each valid case, and what `extract` and `normalize` make of it.
fn valid_and_derived() -> Vec<String> {
    let paths = ptx_files(repository().join("test/names"));
    let derived = paths.iter().flat_map(|path| {
        let module = Module::parse(read(path));
        [
            read(path),
            extract(&module, module.function("k")),
            normalized(module.text()),
        ]
    });
    derived.collect()
}

#[test]
fn what_is_made_of_a_valid_module_is_valid() {
    valid_and_derived()
        .iter()
        .for_each(|text| assert_valid(text));
    let module = Module::parse(case("valid-inlined-at-elsewhere.ptx"));
    let extracted = extract(&module, module.function("k"));
    assert!(extracted.contains(".loc 1 3 4\n.loc 2 3 4,") && !extracted.contains("other"));
}

#[test]
#[ignore = "needs PTX_CUDA"]
fn what_is_made_of_a_valid_module_assembles() {
    for text in valid_and_derived() {
        let sections = Accepted::new("a case", text.clone()).assemble(&text, &text);
        assert!(sections.contains_key(".text.k"));
    }
}
