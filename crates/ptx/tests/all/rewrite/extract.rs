use ptx_testing::assembler::{conformance, corpus, each, sample};
use ptx_tree::{FunctionKind, Module, diff, extract};

fn extracted(text: &str, name: &str) -> String {
    let module = Module::parse(text);
    assert_eq!(module.errors(), []);
    extract(&module, module.function(name))
}

/// Lines marked `// unused` are exactly those that `k` does not need.
#[track_caller]
fn assert_keeps_the_unmarked(text: &str) {
    let kept = text.lines().filter(|line| !line.ends_with("// unused"));
    let expected: String = kept.flat_map(|line| [line, "\n"]).collect();
    assert_eq!(extracted(text, "k"), expected);
}

#[test]
fn follows_calls_tables_and_aliases() {
    assert_keeps_the_unmarked(
        "\
// The banner stays.
.version 8.0
.target sm_80
.func leaf();
.func lonely(); // unused
.func real() { ret; }
.func other();
.alias other, real;
.global .u32 counter;
.global .u32 shadowed; // unused
.global .u64 table[] = {leaf}, second = generic(counter);
.func leaf() { call other; call leaf; }
.func lonely() { call leaf; } // unused
.entry k() { .reg .u32 shadowed; mov.u32 shadowed, 1; ld.u64 %rd1, [table]; }
.entry k2() { call lonely; } // unused
",
    );
}

#[test]
fn finds_the_definition_of_what_a_body_declares() {
    assert_keeps_the_unmarked(
        "\
.global .u32 %x<4>;
.global .u32 y; // unused
.entry k() { .extern .func late(); call late; }
.visible .func late() { st.u32 [%x2], 0; }
",
    );
}

#[test]
fn keeps_the_files_and_names_that_lines_refer_to() {
    assert_keeps_the_unmarked(
        r#".entry k() { .loc 1 2 3, function_name $second, inlined_at 3 1 1 ret; }
.file 1 "a.cu"
.file 2 "b.cu" // unused
.file 3 "c.cu"
.section .debug_info { .b64 $gone } // unused
.section .debug_str {
$first: .b8 97, 0 // unused
$second:
.b8 98
.b8 99, 0
$third: .b8 100, 0 // unused
}
"#,
    );
}

#[test]
fn keeps_all_names_when_one_is_found_by_offset() {
    assert_keeps_the_unmarked(
        ".entry k() { .loc 1 2 3, function_name $a+2, inlined_at 1 1 1 ret; }\n\
         .section .debug_str { $a: .b8 97, 0 $b: .b8 98, 0 }\n",
    );
}

#[test]
fn a_dropped_statement_does_not_join_its_neighbours() {
    let text = "// banner\n.global .u32 a; .global .u32 b;.entry k() { st.u32 [b], 0; }";
    assert_eq!(
        extracted(text, "k"),
        "// banner\n.global .u32 b;.entry k() { st.u32 [b], 0; }\n"
    );
}

#[test]
#[ignore = "needs PTX_SHARED, PTX_CUDA and PTX_OLD_PTXAS"]
fn every_extracted_kernel_assembles() {
    let is_compiler = |producer: &str| !producer.contains('/');
    let modules = [sample(corpus(is_compiler), 40), sample(conformance(), 200)];
    each(&Vec::from_iter(modules.into_iter().flatten()), |accepted| {
        let module = Module::parse(&accepted.text);
        let kernels = module
            .functions()
            .filter(|it| it.kind() == FunctionKind::Entry);
        for kernel in kernels.filter(|kernel| kernel.body().is_some()) {
            let text = extract(&module, [kernel]);
            let sections = accepted.assemble(&text, kernel.name());
            assert!(sections.contains_key(&format!(".text.{}", kernel.name())));
            let part = Module::parse(&text);
            let differences = diff::compare(&module, &part, 0);
            assert!(
                differences.iter().all(|it| it.side == diff::Side::Old),
                "{differences:?}"
            );
        }
    });
}
