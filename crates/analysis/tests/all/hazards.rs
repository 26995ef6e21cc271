//! Hazards: each faulty kernel has its own kind, and no sound one has any.

use crate::support::{analyze, fixture, kernel, nvcc};
use ptx_tree_analysis::Analyzer;
use ptx_tree_analysis::hazards::Hazards;
use ptx_tree_records::{FunctionKind, Module};

fn kinds(hazards: &Hazards<'_>) -> Vec<&'static str> {
    let counts = [
        ("divergence", hazards.divergences.len()),
        ("race", hazards.races.len()),
        ("overflow", hazards.overflows.len()),
        ("misalignment", hazards.misalignments.len()),
        (
            "unset",
            hazards.unset_registers.len() + hazards.unset_memory.len(),
        ),
    ];
    counts
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .map(|(kind, _)| kind)
        .collect()
}

/// The kernels of `pairs.cu` that are misjudged, with no block's shape given.
fn misjudged(text: &str) -> Vec<String> {
    let module = Module::parse(text);
    let (analyzer, mut wrong) = (Analyzer::new(&module), Vec::new());
    let kernels = Vec::from_iter(
        module
            .functions()
            .filter(|it| it.kind() == FunctionKind::Entry),
    );
    assert!(kernels.len() > 100);
    for kernel in kernels {
        let analysis = analyzer.analyze(kernel, None).unwrap();
        let expected = kernel
            .name()
            .strip_prefix("bad_")
            .and_then(|rest| rest.split('_').next());
        let found = kinds(analysis.hazards());
        if expected.map_or(!found.is_empty(), |kind| !found.contains(&kind))
            || analysis.was_cut_short()
        {
            wrong.push(format!(
                "{} in blocks of {}: {found:?}",
                kernel.name(),
                analysis.block()
            ));
        }
    }
    wrong
}

#[test]
fn faults_are_found_and_their_twins_pass() {
    assert_eq!(misjudged(&fixture("pairs.ptx")), [""; 0]);
}

#[test]
#[ignore = "needs nvcc"]
fn so_they_are_in_a_debug_build() {
    assert_eq!(
        misjudged(&nvcc("pairs.cu", &["-G", "-arch=sm_90"])),
        [""; 0]
    );
}

#[test]
fn the_shape_is_inferred_from_the_arrays() {
    let text = fixture("pairs.ptx");
    let module = Module::parse(&text);
    for (name, shape) in [
        ("good_softmax", "128"),
        ("good_tiled_product", "16,16"),
        ("good_double_buffered_product", "32,32"),
        ("good_transpose", "32,8"),
        ("good_reverse", "64"),
    ] {
        assert_eq!(
            analyze(&module, name, None).block().to_string(),
            shape,
            "{name}"
        );
    }
}

#[test]
fn a_race_names_two_threads_and_their_byte() {
    let text = kernel(
        "mov.u32 %r1, %tid.x; mov.u32 %r2, tile; mad.lo.u32 %r3, %r1, 4, %r2;
         st.shared.u32 [%r3], %r1; bar.warp.sync -1; ld.shared.u32 %r4, [%r3+4];",
    );
    let module = Module::parse(&text);
    let analysis = analyze(&module, "k", Some("64"));
    let [race] = analysis.hazards().races[..] else {
        panic!()
    };
    let touches =
        [race.first, race.second].map(|it| (it.site.inner.opcode_name(), it.thread, it.offset));
    assert_eq!(touches, [("st", 32, 128), ("ld", 31, 128)]);
    assert!(analyze(&module, "k", Some("32")).hazards().races.is_empty());
}

#[test]
fn a_register_is_unset_only_where_that_is_certain_and_matters() {
    let store = "st.global.u32 [%rd0], %r2;";
    let count = "add.u32 %r0, %r0, -1; setp.ne.u32 %p1, %r0, 0; @%p1 bra L;";
    for (body, expected) in [
        (format!("add.u32 %r2, %r1, 1; {store}"), Some("%r1")),
        (
            format!("L: add.u32 %r2, %r2, 1; {count} {store}"),
            Some("%r2"),
        ),
        (format!("mov.u32 %r2, 0; @%p5 {store}"), Some("%p5")),
        ("ld.global.u32 %r1, [%rd1];".into(), Some("%rd1")),
        ("add.u32 %r2, %r1, 1;".into(), None),
        (
            format!("setp.eq.u32 %p1, %r0, 0; selp.u32 %r2, %r1, 1, %p1; {store}"),
            None,
        ),
        (
            format!("setp.eq.u32 %p1, %r0, 0; @%p1 mov.u32 %r2, 1; @%p1 {store}"),
            None,
        ),
        (format!("mov.b32 %r2, {{%h1, %h2}}; {store}"), None),
        (
            format!(
                "mov.u32 %r2, %r1; setp.eq.u32 %p1, %r0, 0; @%p1 bra L; mov.u32 %r2, 1; L: {store}"
            ),
            None,
        ),
    ] {
        let text = kernel(&body);
        let module = Module::parse(&text);
        let analysis = analyze(&module, "k", None);
        assert_eq!(
            analysis
                .hazards()
                .unset_registers
                .first()
                .map(|it| it.register.as_str()),
            expected,
            "{body}"
        );
    }
}

#[test]
#[ignore = "needs the shared corpus"]
fn compiler_output_has_none() {
    let corpus = ptx_testing::outside("PTX_SHARED").join("corpus");
    for file in ["generated", "bench"]
        .into_iter()
        .flat_map(|it| ptx_testing::ptx_files(corpus.join(it)))
    {
        let text = ptx_testing::read(&file);
        let module = Module::parse(&text);
        let analyzer = Analyzer::new(&module);
        for function in module.functions() {
            let analysis = analyzer.analyze(function, None).unwrap();
            let found = (kinds(analysis.hazards()), analysis.was_cut_short());
            assert_eq!(
                found,
                (vec![], false),
                "{} of {}",
                function.name(),
                file.display()
            );
        }
    }
}
