//! Conditions that a gate relies on, searches that cannot match, and counts by kernel.

use ptx_tree_analysis::flow::CallGraph;
use ptx_tree_records::Module;
use ptx_tree_tools::find::{Counts, Filter, Search};

fn search(pattern: &str, filter: &str) -> Search {
    let search = Search::new(pattern.parse().unwrap());
    let filters = (!filter.is_empty()).then(|| filter.parse().unwrap());
    filters.into_iter().fold(search, Search::only)
}

/// Which instructions pass, counted from 0.
fn passing(text: &str, filter: &str) -> Vec<usize> {
    let module = Module::parse(text);
    assert!(module.errors().is_empty());
    let all = Vec::from_iter(module.instructions().map(|it| it.span()));
    let search = search("*", filter);
    let found = search.matches(&module).map(|it| it.instruction.span());
    found
        .map(|span| all.binary_search(&span).unwrap())
        .collect()
}

#[test]
fn parentheses_group_as_in_logic() {
    // The bits of an instruction's index are its three properties.
    let line = |bits: usize| {
        let guard = ["", "@p"][bits & 1];
        let (ty, register) = (["f32", "f64"][bits >> 1 & 1], ["a", "x"][bits >> 2]);
        format!("{guard} neg.{ty} d, {register};")
    };
    let text = String::from_iter((0..8).map(line));
    fn generate(random: &mut fastrand::Rng, depth: u32) -> (String, u8) {
        if depth == 0 || random.u8(..4) == 0 {
            let leaves = [
                ("guarded", 0xAA),
                ("type = f64|b8", 0xCC),
                ("reads=x", 0xF0),
            ];
            let (text, truth) = leaves[random.usize(..3)];
            return (text.into(), truth);
        }
        let ((a, left), (b, right)) = (generate(random, depth - 1), generate(random, depth - 1));
        match random.u8(..6) {
            0 => (format!("not({a})"), !left),
            1 => (format!("!{a}"), !left),
            2 => (format!("({a} and {b})"), left & right),
            3 => (format!("( {a}&&{b} )"), left & right),
            4 => (format!("(({a})or({b}))"), left | right),
            _ => (format!("({a}||{b},{a})"), left),
        }
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let (filter, truth) = generate(&mut random, 4);
        let wanted = Vec::from_iter((0..8).filter(|index| truth >> index & 1 == 1));
        assert_eq!(passing(&text, &filter), wanted, "{filter}");
    }
    let deep = "(".repeat(100_000);
    for (filter, message) in [
        ("(loop", "pair up"),
        ("loop)", "pair up"),
        ("()", "starts with a field"),
        ("(loop) f64", "expected `and` or `or`"),
        ("loop and", "starts with a field"),
        ("source='a", "not closed"),
        ("source=k.cu:22-19", "range"),
        ("shape=m16n8k61", "never"),
        (&deep, "deep"),
    ] {
        let error = filter.parse::<Filter>().unwrap_err().to_string();
        assert!(error.contains(message), "{message}: {error}");
    }
}

#[test]
fn a_copy_is_in_both_of_its_spaces() {
    let text = "cp.async.ca.shared.global [a], [b], 16;
        cp.async.bulk.global.shared::cta.bulk_group [a], [b], n;
        cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [a], [t, {x}], [m];
        cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [a], [b], n;
        ld.shared.u32 a, [b]; st.global.u32 [b], a; cp.async.wait_all;";
    assert_eq!(passing(text, "space=global"), [0, 1, 2, 3, 5]);
    assert_eq!(passing(text, "space=(shared|local)"), [0, 1, 2, 3, 4]);
    assert_eq!(passing(text, "space!=global"), [4]);
}

#[test]
fn a_call_through_an_alias_calls_its_target() {
    let text = ".func _Z1fii() {} .func g(); .alias g, _Z1fii; .entry k() { call g; call _Z1fii; call h; }";
    assert_eq!(passing(text, "(callee=f(int, int))"), [0, 1]);
    assert_eq!(passing(text, "callee=g"), [0]);
    assert_eq!(passing(text, "callee!=f"), [2]);
}

const LOCATED: &str = ".file 1 \"/my src/k.cu\"\n.entry k() {
    .loc 1 2 0\n ret;\n .loc 1 19 0\n ret;\n .loc 1 22 0\n ret;\n .loc 1 23 0\n ret; }";

#[test]
fn a_source_takes_a_range_of_lines() {
    for (place, wanted) in [
        ("k.cu:19-22", &[1, 2][..]),
        ("./k.cu:19..22", &[1, 2]),
        ("k.cu:22-", &[2, 3]),
        ("k.cu:2|k.cu:23", &[0, 3]),
        ("*.cu:2?", &[2, 3]),
        ("'my src/k.cu'", &[0, 1, 2, 3]),
    ] {
        assert_eq!(
            passing(LOCATED, &format!("source={place}")),
            wanted,
            "{place}"
        );
    }
}

#[test]
fn a_search_that_cannot_match_says_why() {
    let load = "ld.local.u32 a, [b];";
    for (pattern, filter, texts, wanted) in [
        ("ld.locl", "", &[load][..], "did you mean `.local`?"),
        ("LD.global", "", &[load], "did you mean `ld`?"),
        ("ld.GLOBAL", "", &[load], "did you mean `.global`?"),
        ("(ld|sst).local", "", &[load], "`sst` is no known opcode"),
        ("add.global", "", &[load], "no form of `add` has `.global`"),
        (
            "ld.global.local",
            "",
            &[load],
            "no form of `ld` has `.global.local`",
        ),
        ("ld.locl", "", &[load, "st.locl [a], b;"], ""),
        ("add.global", "", &["add.global a;"], ""),
        ("(ld|st).nc", "", &[load], ""),
        ("cvt.f32.f32", "", &[load], ""),
        ("wgmma.mma_async", "", &[load], ""),
        (
            "ld",
            "source=k.cu",
            &[LOCATED, load],
            "needs line information",
        ),
        (
            "ld",
            "not (f64 or source=k.cu)",
            &[load],
            "needs line information",
        ),
        ("ret", "source=k.cu", &[load, LOCATED], ""),
        (
            "ret",
            "source=k.cu|j.cu:3",
            &[LOCATED],
            "names a file `j.cu`",
        ),
        ("ld", "not source", &[load], ""),
    ] {
        let search = search(pattern, filter);
        let survey = search.survey();
        let added = texts
            .iter()
            .try_for_each(|text| survey.add(&Module::parse(*text), None));
        let doubt = added.and(survey.finish()).err();
        let doubt = doubt.map_or(String::new(), |it| it.to_string());
        assert!(
            doubt.contains(wanted) && doubt.is_empty() == wanted.is_empty(),
            "{pattern} {filter}: {doubt}"
        );
    }
}

#[test]
fn each_kernel_is_counted_by_itself() {
    let module = Module::parse(
        ".func idle() { ret; } .func f() { trap; } .entry a() { trap; trap; call f; } .entry b() { call f; }",
    );
    let counts = Counts::from_iter(search("trap", "").matches(&module));
    let judged = |counts: Vec<ptx_tree_tools::find::Count<'_>>, expected: &str| {
        let words = counts.iter().map(|it| {
            let (name, meets) = (
                it.function.unwrap().name(),
                it.meets(expected.parse().unwrap()),
            );
            format!("{name}{}{}", it.count, if meets { "" } else { "!" })
        });
        Vec::from_iter(words).join(" ")
    };
    assert_eq!(judged(counts.of_kernels(&module), "2.."), "f1 a2 b0!");
    assert_eq!(judged(counts.of_kernels(&module), "0"), "f1! a2! b0");
    let kernels = ["a", "b"].map(|name| module.function(name).unwrap());
    let calls = CallGraph::of(&module);
    assert_eq!(
        judged(counts.of_functions(&kernels, Some(&calls)), "1.."),
        "a3 b1"
    );
}

#[test]
#[ignore = "needs PTX_SHARED"]
fn no_valid_mnemonic_is_doubted() {
    let forms = ptx_testing::read(ptx_testing::outside("PTX_SHARED").join("conformance/forms.tsv"));
    let lines = forms
        .lines()
        .skip(1)
        .filter_map(|row| row.split('\t').next());
    let module = Module::parse(Vec::from_iter(lines).join("\n"));
    assert!(module.instructions().count() > 700);
    for instruction in module.instructions() {
        let shape = instruction.shape().map(|shape| format!("shape={shape}"));
        let search = search(
            &instruction.decoded().mnemonic(),
            &shape.unwrap_or_default(),
        );
        assert_eq!(search.survey().finish(), Ok(()));
    }
}
