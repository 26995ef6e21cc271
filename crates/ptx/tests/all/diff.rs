//! `diff` and `normalize`.

use fastrand::Rng;
use ptx_testing::{read, repository};
use ptx_tree::Module;
use ptx_tree::diff::{Options, Side, compare, compare_with, normalize, stable_name};

/// The changed lines, each after `-` or `+`.
#[track_caller]
fn changes(old: &str, new: &str) -> Vec<String> {
    let (old, new) = (Module::parse(old), Module::parse(new));
    assert_eq!((old.errors(), new.errors()), (&[][..], &[][..]));
    let differences = compare(&old, &new, 0);
    let lines = differences.iter().flat_map(|difference| difference.lines());
    let marker = |side| if side == Side::Old { '-' } else { '+' };
    lines
        .map(|line| format!("{}{}", marker(line.side), line.text))
        .collect()
}

#[track_caller]
fn body_changes(old: &str, new: &str) -> Vec<String> {
    changes(
        &format!(".entry k() {{ {old} }}"),
        &format!(".entry k() {{ {new} }}"),
    )
}

fn normalized(text: &str) -> String {
    normalize(&Module::parse(text)).unwrap()
}

#[test]
fn what_changes_with_every_build_is_ignored() {
    let old = r#".func f(); .func f() { ret; } .global .u32 a = 16, b;
        .entry k(.param .u32 k_param_0) {
            .reg .b32 %r<3>; .local .b8 __local_depot0[4];
            .loc 1 2 3 $L__tmp0: ld.param.u32 %r1, [k_param_0+0]; // comment
            $L__BB0_1: { .reg .pred p; @p bra $L__BB0_1; } st.u32 [__local_depot0], -1;
        } .file 1 "a.cu" .section .debug_str { .b8 0 }"#;
    let new = ".global .u32 b; .global .u32 a = 0x10;
        .entry k(.param .u32 n) {
            .reg .b32 x; .reg .pred %p<9>; .reg .f64 %unused; .local .b8 __local_depot7[4];
            ld.param /* c */ .u32 x, [n];
            again: @%p8 bra again; st.u32 [__local_depot7], (0 - 1);
        } .func f() { ret; }";
    assert_eq!(changes(old, new), [""; 0]);
}

#[test]
fn each_kind_of_change_shows() {
    let old = ".version 8.0 .target sm_80 .global .u32 a = 1, b; .extern .func f(.param .b32 x);
        .visible .entry k(.param .u32 n, .param .u32 m) .maxntid 32 {
            .reg .b32 %r<4>; .reg .pred p; .shared .b8 s[16];
            ld.param.u32 %r1, [n]; mov.u32 %r2, %tid.x; mov.f32 %r3, 0f00000000;
            @p st.u32 [a+4], %r1; .pragma \"nounroll\";
        }";
    for (from, to, expected) in [
        ("8.0", "8.1", ["-.version 8.0", "+.version 8.1"]),
        ("sm_80", "sm_90", ["-.target sm_80", "+.target sm_90"]),
        (
            "= 1",
            "= 2",
            ["-.global .u32 a = 1;", "+.global .u32 a = 2;"],
        ),
        (".b32 x", ".b64 x", ["-.param .b32 x", "+.param .b64 x"]),
        (
            ".visible",
            ".weak",
            ["-.visible .entry k", "+.weak .entry k"],
        ),
        (".u32 m", ".u64 m", ["-.param .u32 m", "+.param .u64 m"]),
        ("tid 32", "tid 64", ["-.maxntid 32", "+.maxntid 64"]),
        (
            ".b32 %r",
            ".b64 %r",
            ["-.reg .b32 %r<4>;", "+.reg .b64 %r<4>;"],
        ),
        (
            "[16]",
            "[32]",
            ["-.shared .b8 s[16];", "+.shared .b8 s[32];"],
        ),
        (
            "[n]",
            "[m]",
            ["-ld.param.u32 %r1, [n];", "+ld.param.u32 %r1, [m];"],
        ),
        (
            "%tid",
            "%ntid",
            ["-mov.u32 %r2, %tid.x;", "+mov.u32 %r2, %ntid.x;"],
        ),
        (
            "d.x",
            "d.y",
            ["-mov.u32 %r2, %tid.x;", "+mov.u32 %r2, %tid.y;"],
        ),
        (
            "0f0",
            "0f8",
            ["-mov.f32 %r3, 0f00000000;", "+mov.f32 %r3, 0f80000000;"],
        ),
        (
            "@p",
            "@!p",
            ["-@p st.u32 [a+4], %r1;", "+@!p st.u32 [a+4], %r1;"],
        ),
        (
            "a+4",
            "b+4",
            ["-@p st.u32 [a+4], %r1;", "+@p st.u32 [b+4], %r1;"],
        ),
        (
            "a+4",
            "a",
            ["-@p st.u32 [a+4], %r1;", "+@p st.u32 [a], %r1;"],
        ),
        (
            "nounroll",
            "unroll",
            ["-.pragma \"nounroll\";", "+.pragma \"unroll\";"],
        ),
    ] {
        assert_eq!(
            changes(old, &old.replace(from, to)),
            expected,
            "{from} to {to}"
        );
    }
}

#[test]
fn scopes_decide_which_register_is_meant() {
    let shadowed = ".reg .b32 %r<4>; mov.b32 %r1, 0; { .reg .b32 %r<2>; st.b32 [a], %r1; }";
    assert_eq!(
        body_changes(shadowed, &shadowed.replace("%r<2>", "%r<1>")).len(),
        2
    );
    assert_eq!(
        body_changes(shadowed, &shadowed.replace("%r1, 0", "%r3, 0")),
        [""; 0]
    );
    let padded = ".reg .b32 %r<4>; mov.b32 %r03, 0; st.b32 [a], %r3;";
    assert_eq!(
        body_changes(padded, &padded.replace("%r03", "%r3")),
        [""; 0]
    );
}

#[test]
fn a_range_of_labels_is_the_list_of_them() {
    let old = "t: .branchtargets L<2>; brx.idx %r1, t; L0: trap; L1: ret;";
    let new = "t: .branchtargets L<2>; brx.idx %r1, t; L1: trap; L0: ret;";
    assert_ne!(body_changes(old, new), [""; 0]);
    let listed = "t: .branchtargets a, b; brx.idx %r1, t; a: trap; b: ret;";
    assert_eq!(body_changes(old, listed), [""; 0]);
}

#[test]
fn modules_that_only_look_different_are_equal() {
    for name in ["alias-order", "anonymous-namespace", "long-initializer"] {
        let [old, new] = ["a", "b"]
            .map(|side| read(repository().join(format!("test/diff/equal-{name}.{side}.ptx"))));
        assert_eq!(
            compare(&Module::parse(&old), &Module::parse(&new), 0),
            [],
            "{name}"
        );
        let edited = new
            .replace("al,f1", "al,f2")
            .replace("add.f32", "sub.f32")
            .replace("0xa", "0xb");
        assert_eq!(changes(&old, &edited).len(), 2, "{name}");
    }
    let kernel = |directives| format!(".entry k() {directives} {{ ret; }}");
    let old = kernel(".reqntid 128 .minnctapersm 2");
    assert_eq!(
        changes(&old, &kernel(".minnctapersm 2 .reqntid 128, 1, 1")),
        [""; 0]
    );
    assert_eq!(
        changes(&old, &kernel(".reqntid 128, 1, 2 .minnctapersm 2")).len(),
        2
    );
}

#[test]
fn names_pair_across_build_folders() {
    for [old, new] in [
        [
            "_ZN40_INTERNAL_690654af_4_k_cu_f033c151_229922sfEi",
            "_ZN39_INTERNAL_1111aaaa_4_k_cu_f033c151_87652sfEi",
        ],
        [
            "_ZN3ns242_GLOBAL__N__690654af_4_k_cu_f033c151_229921fEv",
            "_ZN3ns236_GLOBAL__N__00000000_4_k_cu_f033c1511fEv",
        ],
        [
            "__nv_static_31__690654af_4_k_cu_f033c151_22992_sv",
            "__nv_static_25__00000000_4_k_cu_f033c151_sv",
        ],
        [
            "_ZN4core3ptr4drop17h0123456789abcdefE",
            "_ZN4core3ptr4drop17hfedcba9876543210E",
        ],
        ["_RNvCs1234_7mycrate3foo", "_RNvCsXYZ_7mycrate3foo"],
        [
            "anon_$_7ec044930029bbed40871c22fabfe886_$_0",
            "anon_$_00004930029bbed40871c22fabfe886f_$_0",
        ],
    ] {
        let module = |name, value| {
            format!(
                ".func {name}() {{ st.u32 [a], {value}; }} .global .u64 t = {name}; .entry k() {{ call {name}; }}"
            )
        };
        assert_eq!(
            changes(&module(old, 1), &module(new, 2)),
            ["-st.u32 [a], 1;", "+st.u32 [a], 2;"],
            "{old}"
        );
        assert_ne!(stable_name(old), stable_name(&format!("{old}x")));
    }
}

#[test]
fn instances_of_one_generic_function_stay_apart() {
    let module = |hash: &str, callee: usize, order: [usize; 2]| {
        let name = |index| format!("_ZN1f17h{hash}{index:015}E");
        let functions = order
            .map(|index| format!(".func {}() {{ {} }}", name(index), ["ret;", "trap;"][index]));
        format!(
            "{} .entry k() {{ call {}; }}",
            functions.concat(),
            name(callee)
        )
    };
    assert_eq!(
        changes(&module("a", 0, [0, 1]), &module("b", 0, [1, 0])),
        [""; 0]
    );
    assert_eq!(
        changes(&module("a", 0, [0, 1]), &module("b", 1, [1, 0])).len(),
        2
    );
}

#[test]
fn respellings_can_be_ignored() {
    let mut options = Options::default();
    options.ignore_respelling = true;
    for (old, new, is_same) in [
        (
            ".reg .f32 x; mov.f32 x, 1.0;",
            ".reg .b32 x; mov.b32 x, 0x3F800000;",
            true,
        ),
        (
            "ld.global.nc.u32 %r1, [a];",
            "ld.nc.global.b32 %r1, [a];",
            true,
        ),
        (
            "st.shared::cta.f32 [a], %r1;",
            "st.shared.u32 [a], %r1;",
            true,
        ),
        (
            "add.s32 %r1, %r2, -1;",
            "add.u32 %r1, %r2, 4294967295;",
            true,
        ),
        ("setp.ne.s32 %p1, %r2, 0;", "setp.ne.b32 %p1, %r2, 0;", true),
        (
            "setp.lt.s32 %p1, %r2, 0;",
            "setp.lt.u32 %p1, %r2, 0;",
            false,
        ),
        (
            "setp.eq.f32 %p1, %r2, %r3;",
            "setp.eq.b32 %p1, %r2, %r3;",
            false,
        ),
        ("ld.s8 %r1, [a];", "ld.u8 %r1, [a];", false),
        ("add.f32 %r1, %r2, %r3;", "add.u32 %r1, %r2, %r3;", false),
        (
            "mul.wide.s32 %rd1, %r2, 4;",
            "mul.wide.u32 %rd1, %r2, 4;",
            false,
        ),
        ("mov.f32 %r1, 1.0;", "mov.b32 %r1, 1;", false),
    ] {
        assert_ne!(body_changes(old, new), [""; 0], "{old}");
        let [was, now] = [old, new].map(|body| Module::parse(format!(".entry k() {{ {body} }}")));
        assert_eq!(
            compare_with(&was, &now, options).is_empty(),
            is_same,
            "{old}"
        );
    }
}

#[test]
fn causes_name_what_matters() {
    let old = Module::parse(
        ".entry k(.param .u64 p) .reqntid 64 { L: cp.async.cg.shared.global [%r1], [%r2], 16; bar.sync 0; bra L; }",
    );
    let new = Module::parse(
        ".entry k(.param .u64 p, .param .u32 n) .reqntid 64, 1 { L: ld.global.b16 %r1, [%r2]; ld.global.b16 %r3, [%r2]; bar.sync 0; bra L; }",
    );
    let causes = compare(&old, &new, 0)[0].causes();
    let lines = Vec::from_iter(
        causes
            .iter()
            .map(|it| format!("{}: {} -> {}", it.what, it.old, it.new)),
    );
    assert_eq!(
        lines[..4],
        [
            "parameters: b64 -> b64, b32",
            "global reads: 1 cp.async of 128 bits -> 2 ld of 16 bits",
            "shared writes: 1 cp.async of 128 bits -> none",
            "loop sizes: 3 -> 4",
        ]
    );
}

#[test]
fn insertions_in_a_very_long_function_are_found_one_by_one() {
    let random = &mut Rng::with_seed(1);
    let line =
        |random: &mut Rng, at| format!("add.s32 %r{}, %r{at}, {};\n", at + 1, random.u32(..3));
    let old = Vec::from_iter((0..12_000).map(|at| line(random, at)));
    let mut new = old.clone();
    new.splice(9000..9000, (0..1500).map(|at| line(random, 20_000 + at)));
    for at in [7000, 3000, 10] {
        new.insert(at, "membar.gl;\n".into());
    }
    let found = body_changes(&old.concat(), &new.concat());
    assert!((1503..1513).contains(&found.len()), "{}", found.len());
}

#[test]
fn a_long_table_shows_the_changed_row() {
    let table = |last| format!(".const .u8 t[40] = {{{}{last}}};", "7, ".repeat(39));
    let expected = [
        "-[32] 7, 7, 7, 7, 7, 7, 7, 1}",
        "+[32] 7, 7, 7, 7, 7, 7, 7, 2}",
    ];
    assert_eq!(changes(&table(1), &table(2)), expected);
}

#[test]
fn a_change_that_renumbering_disguises_is_explained() {
    let old = Module::parse("mov.u32 %r1, 1; mov.u32 %r2, 2; sub.s32 %r3, %r1, %r2;");
    let new = Module::parse("mov.u32 %r2, 1; mov.u32 %r1, 2; sub.s32 %r3, %r1, %r2;");
    let differences = compare(&old, &new, 1);
    let lines = Vec::from_iter(differences[0].lines());
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| line.side)),
        [Side::Both, Side::Old, Side::New]
    );
    assert_eq!(lines[1].renamed, [("%r1", "%r2"), ("%r2", "%r1")]);
}

#[test]
fn a_huge_range_costs_nothing() {
    let body = |register| format!(".reg .b32 %r<2000000000>; mov.b32 {register}, 0;");
    assert_eq!(body_changes(&body("%r1999999999"), &body("%r0")), [""; 0]);
}

/// A line with `{}` for each name, and the names as numbers. Labels and registers share these.
#[derive(Clone, PartialEq)]
struct Step(&'static str, Vec<usize>);

/// Few kinds of instruction, so that most lines look alike.
const ARITHMETIC: [&str; 4] = [
    "sub.s32 %r{}, %r{}, %r{};",
    "mov.b32 %r{}, %r{};",
    "mov.b32 %r{}, 0;",
    "shl.b32 %r{}, %r{}, %r{};",
];
const LABELS: [usize; 2] = [100_000, 100_001];

fn arithmetic(random: &mut Rng, kinds: usize, result: usize, latest: usize) -> Step {
    let text = ARITHMETIC[random.usize(..kinds)];
    let sources = (1..text.matches("{}").count()).map(|_| latest - random.usize(..=latest.min(5)));
    Step(text, std::iter::once(result).chain(sources).collect())
}

fn program(random: &mut Rng, kinds: usize) -> Vec<Step> {
    let length = random.usize(1..120);
    let mut steps = Vec::from_iter((0..length).map(|at| arithmetic(random, kinds, at + 1, at)));
    for label in LABELS {
        for text in ["L{}:", "bra L{};", "bra L{};"] {
            steps.insert(random.usize(..=steps.len()), Step(text, vec![label]));
        }
    }
    steps
}

/// Numbers the names as they first appear, as a compiler does. Two programs are the same if and
/// only if these texts are, given the same `first`.
fn render(steps: &[Step], first: usize) -> String {
    let (mut seen, mut text) = (Vec::new(), ".entry k() {\n.reg .b32 %r<999>;\n".to_owned());
    for Step(line, names) in steps {
        let mut line = (*line).to_owned();
        for name in names {
            if !seen.contains(name) {
                seen.push(*name);
            }
            let number = first + seen.iter().position(|other| other == name).unwrap();
            line = line.replacen("{}", &number.to_string(), 1);
        }
        text += &(line + "\n");
    }
    text + "}\n"
}

#[test]
fn an_inserted_instruction_is_one_line_whatever_is_renumbered() {
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let kinds = random.usize(1..=4);
        let old = program(random, kinds);
        let (mut new, at) = (old.clone(), random.usize(..=old.len()));
        new.insert(at, arithmetic(random, kinds, 5000, at));
        let (old, new) = (render(&old, 1), render(&new, 3));
        let (added, removed) = (changes(&old, &new), changes(&new, &old));
        assert!(
            matches!(&added[..], [line] if line.starts_with('+')),
            "{seed}: {added:?}"
        );
        assert!(
            matches!(&removed[..], [line] if line.starts_with('-')),
            "{seed}: {removed:?}"
        );
    }
}

#[test]
fn several_insertions_seldom_show_more() {
    let (mut inserted, mut shown) = (0, 0);
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let old = program(random, 4);
        let mut new = old.clone();
        for result in 5000..random.usize(5002..5006) {
            let at = random.usize(..=new.len());
            new.insert(at, arithmetic(random, 4, result, at));
        }
        inserted += new.len() - old.len();
        shown += changes(&render(&old, 1), &render(&new, 1)).len();
    }
    println!("{shown} lines for {inserted} insertions");
    assert!(
        (inserted..inserted * 11 / 10).contains(&shown),
        "{shown} for {inserted}"
    );
}

#[test]
fn a_change_in_data_flow_is_never_hidden() {
    let mut changed = 0;
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let kinds = random.usize(1..=4);
        let old = program(random, kinds);
        let (mut new, at) = (old.clone(), random.usize(..old.len()));
        let Step(text, names) = &mut new[at];
        match (*text, random.bool()) {
            ("L{}:", _) => new.swap(at, random.usize(..old.len())),
            ("bra L{};", _) => names[0] ^= 1,
            (_, true) => names.reverse(),
            (_, false) => *names.last_mut().unwrap() = random.usize(..old.len()),
        }
        let is_same = render(&old, 1) == render(&new, 1);
        let (old, new) = (render(&old, 1), render(&new, 7));
        assert_eq!(changes(&old, &new).is_empty(), is_same, "{seed}");
        assert_eq!(normalized(&old) == normalized(&new), is_same, "{seed}");
        changed += usize::from(!is_same);
    }
    assert!(changed > 400);
}

#[test]
fn an_insertion_renames_little_in_normalized_text() {
    let old = &read(repository().join("examples/saxpy.ptx"));
    let new = old.replacen("mov.u32", "neg.s32 %r0, %r7; mov.u32", 1);
    let (old, new) = (normalized(old), normalized(&new));
    let (added, kept): (Vec<_>, Vec<_>) = new.lines().partition(|line| line.contains("%neg_"));
    assert_eq!((added.len(), kept), (2, old.lines().collect()));
}
