//! Hazards: each faulty kernel has its own kind, and no sound one has any.

use crate::support::{analyze, fixture, kernel};
use ptx_tree_analysis::hazards::Hazards;
use ptx_tree_analysis::Analyzer;
use ptx_tree_records::{FunctionKind, Module};
use std::process::Command;

fn kinds(hazards: &Hazards<'_>) -> Vec<&'static str> {
    let counts = [
        ("divergence", hazards.divergences.len()),
        ("race", hazards.races.len()),
        ("overflow", hazards.overflows.len()),
        ("misalignment", hazards.misalignments.len()),
        ("unset", hazards.unset_registers.len() + hazards.unset_memory.len()),
    ];
    counts.into_iter().filter(|&(_, count)| count > 0).map(|(kind, _)| kind).collect()
}

/// The kernels of `pairs.cu` that are misjudged, with no block's shape given.
fn misjudged(text: &str) -> Vec<String> {
    let module = Module::parse(text);
    let (analyzer, mut wrong) = (Analyzer::new(&module), Vec::new());
    let kernels = Vec::from_iter(module.functions().filter(|it| it.kind() == FunctionKind::Entry));
    assert!(kernels.len() > 100);
    for kernel in kernels {
        let analysis = analyzer.analyze(kernel, None).unwrap();
        let expected = kernel.name().strip_prefix("bad_").and_then(|rest| rest.split('_').next());
        let found = kinds(analysis.hazards());
        if expected.map_or(!found.is_empty(), |kind| !found.contains(&kind)) || analysis.was_cut_short() {
            wrong.push(format!("{} in blocks of {}: {found:?}", kernel.name(), analysis.block()));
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
    let source = format!("{}/tests/kernels/pairs.cu", env!("CARGO_MANIFEST_DIR"));
    let mut nvcc = Command::new(ptx_testing::outside("PTX_CUDA").join("bin/nvcc"));
    let built = tempfile::NamedTempFile::new().unwrap();
    nvcc.args(["-w", "-ptx", "-G", "-arch=sm_90", &source, "-o"]).arg(built.path());
    assert!(nvcc.status().unwrap().success());
    assert_eq!(misjudged(&ptx_testing::read(built.path())), [""; 0]);
}

#[test]
fn the_shape_is_inferred_from_the_arrays() {
    let text = fixture("pairs.ptx");
    let module = Module::parse(&text);
    for (name, shape) in [("good_softmax", "128"), ("good_tiled_product", "16,16"), ("good_double_buffered_product", "32,32"), ("good_transpose", "32,8"), ("good_reverse", "64")] {
        assert_eq!(analyze(&module, name, None).block().to_string(), shape, "{name}");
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
    let [race] = analysis.hazards().races[..] else { panic!() };
    let touches = [race.first, race.second].map(|it| (it.site.inner.opcode_name(), it.thread, it.offset));
    assert_eq!(touches, [("st", 32, 128), ("ld", 31, 128)]);
    assert!(analyze(&module, "k", Some("32")).hazards().races.is_empty());
}
