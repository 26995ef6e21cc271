//! The programs in `examples/`.

#[path = "../../../examples/histogram.rs"]
#[expect(dead_code, reason = "its main is not called")]
mod histogram;
#[path = "../../../examples/instrument.rs"]
#[expect(dead_code, reason = "its main is not called")]
mod instrument;

use ptx_testing::assembler::{corpus, each, sample};
use ptx_tree::Module;

#[test]
fn the_histogram_puts_the_most_frequent_first() {
    let module = Module::parse("ret; mov.u32 a, 1; @p mov .u32 b, a; mov.f32 c, d;");
    let rows = histogram::histogram(&module);
    assert_eq!(rows, [("mov.u32", 2), ("mov.f32", 1), ("ret", 1)]);
}

#[test]
fn a_counter_shares_the_guard_of_its_load() {
    let module = Module::parse(".version 8.0\n  ld.global.u8 a, [b];\n  @!p ld.u8.global a, [b];");
    let expected = "\
.version 8.0
.global .u64 load_counts[2];
  red.global.add.u64 [load_counts+0], 1;
  ld.global.u8 a, [b];
  @!p red.global.add.u64 [load_counts+8], 1;
  @!p ld.u8.global a, [b];";
    assert_eq!(instrument::instrument(&module).unwrap(), expected);
    assert!(instrument::instrument(&Module::parse(expected)).is_err());
}

#[test]
#[ignore = "needs PTX_SHARED, PTX_CUDA and PTX_OLD_PTXAS"]
fn instrumented_compiler_output_assembles() {
    let mut modules = corpus(|producer| !producer.contains('/'));
    modules.retain(|module| module.text.contains("ld.global"));
    each(&sample(modules, 15), |accepted| {
        let text = instrument::instrument(&Module::parse(&accepted.text)).unwrap();
        assert!(text.contains("red.global.add.u64 [load_counts+0], 1;"));
        accepted.assemble(&text, "instrumented");
    });
}
