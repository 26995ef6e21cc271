//! Patterns and filters.

use ptx_tree_records::Module;
use ptx_tree_tools::find::{Filter, Pattern, Search};

#[test]
fn patterns_match_by_meaning() {
    let cases = [
        (
            "ld.global",
            "ld.nc.global.v4.f32",
            "ldu.global.f32 ld.shared.f32 ld.f32",
        ),
        ("ld.f32.global", "ld.global.f32", "ld.global.f64"),
        (
            "cvt.f64.f32",
            "cvt.f64.f32 cvt.ftz.f64.f32",
            "cvt.rn.f32.f64",
        ),
        ("cvt.f32.f32", "cvt.rni.f32.f32", "cvt.f64.f32"),
        (
            "*.shared",
            "ld.shared::cta.b8 st.shared::cluster.b8 st.shared.b8",
            "ld.local.b8",
        ),
        (
            "ld.shared::cta",
            "ld.shared::cta.b8",
            "ld.shared::cluster.b8",
        ),
        ("*.f16", "add.f16", "add.f16x2 add.bf16"),
        (".ftz|.approx", "add.ftz.f32 sin.approx.f32", "add.f32"),
        ("ld*", "ld.b8 ldu.b8 ldmatrix.sync", "st.b8"),
        ("ld.v?.*32", "ld.v2.u32 ld.v4.b32", "ld.u32 ld.v2.u64"),
        ("ret.*", "ret ret.uni", "exit"),
        (
            "(ld|st).(local | const)",
            "ld.local.b8 st.local.b8 ld.const.b8",
            "ld.b8 atom.local",
        ),
        ("mma.row.row", "mma.sync.row.row", "mma.sync.row.col"),
        ("ld.g*.global", "ld.global.gpu", "ld.global.b8"),
        ("cp.async*", "cp.async.wait_all", "cp.other"),
        ("novel.word", "novel.other.word", "novel.other"),
    ];
    for (pattern, matching, others) in cases {
        let search = Search::new(pattern.parse().unwrap());
        let module = Module::parse(format!("{matching} {others};").replace(' ', ";\n"));
        let found = search
            .matches(&module)
            .map(|found| found.instruction.mnemonic());
        assert_eq!(Vec::from_iter(found).join(" "), matching, "{pattern}");
    }
}

#[test]
fn bad_patterns_are_explained() {
    let explosive = "(a|b)".repeat(40);
    let cases = [
        ("", "missing"),
        ("ld|", "missing"),
        ("ld..f32", "missing"),
        ("(ld|st", "parentheses"),
        ("ld)", "parentheses"),
        ("mov %r1", "filters"),
        ("ld.global|shared", "`shared` is a modifier"),
        ("*f64*", "`*.*f64*`"),
        (&explosive, "alternatives"),
    ];
    for (pattern, message) in cases {
        let error = pattern.parse::<Pattern>().unwrap_err().to_string();
        assert!(error.contains(message), "{pattern}: {error}");
    }
}

const KERNEL: &str = r#".file 1 "src/k.cu"
.file 2 "inc/h.cuh"
.entry k() {
mov.u32 %r1, %tid.x;
mov.u32 %r2, %tid.y;
.loc 1 10 1
outer: ld.global.v4.f32 {%f1, %f2, %f3, %f4}, [%rd1];
.loc 2 5 1, function_name f, inlined_at 1 10 1
inner: @%p1 ld.u32 %r1, [%rd1];
@%p1 bra inner;
.loc 1 11 1
@!%p2 bra outer;
cp.async.ca.shared.global [%r1], [%rd1], 4;
cp.async.ca.shared.global [%r1], [%rd1], 16;
add.rn.f64 %fd1, %fd1, 0d3FF0000000000000;
call _Z6helperv;
}"#;

#[test]
fn filters_read_the_fields_of_instructions() {
    let cases: [(&str, &[usize]); 25] = [
        ("width<128", &[3, 6]),
        ("width >= 128", &[2, 7]),
        ("width!=32|64", &[2, 7]),
        ("space=generic", &[3]),
        ("space==.global|shared", &[2, 6, 7]),
        ("space!=global", &[3]),
        ("vector", &[2]),
        ("guarded", &[3, 4, 5]),
        ("access=load and guarded=false", &[2]),
        ("access=load && !guarded || f64", &[2, 8]),
        ("not loop, family=move", &[0, 1]),
        ("loop", &[2, 3, 4, 5]),
        ("loop>=2", &[3, 4]),
        ("rounding", &[8]),
        ("type=f*", &[2, 8]),
        ("guard=%p2", &[5]),
        ("writes=%r1", &[0, 3]),
        ("writes=%f3", &[2]),
        ("reads=%r1 or reads=%p1", &[3, 4, 6, 7]),
        ("reads=%tid", &[0, 1]),
        ("reads=%tid.y", &[1]),
        ("operand=16|inner", &[4, 7]),
        ("callee=helper", &[9]),
        ("source=k.cu:10", &[2, 3, 4]),
        ("source=inc/*.cuh", &[3, 4]),
    ];
    let module = Module::parse(KERNEL);
    assert_eq!(module.errors(), []);
    for (filter, wanted) in cases {
        let search = Search::new("*".parse().unwrap()).only(filter.parse().unwrap());
        let index = |found| module.instructions().position(|it| it == found).unwrap();
        let found = Vec::from_iter(search.matches(&module).map(|it| index(it.instruction)));
        assert_eq!(found, wanted, "{filter}");
    }
}

#[test]
fn bad_filters_are_explained() {
    let cases = [
        (
            "widht<128",
            "did you mean `width`?); the fields are opcode, ",
        ),
        ("space=globl", "did you mean `global`?); the values are "),
        ("width<wide", "a number"),
        ("guarded=maybe", "`true` or `false`"),
        ("space<global", "= or !="),
        ("width<", "missing"),
        ("guarded loop", "`and`"),
        ("reads=%r1 guarded", "`and`"),
        ("", "starts with a field"),
    ];
    for (filter, message) in cases {
        let error = filter.parse::<Filter>().unwrap_err().to_string();
        assert!(error.contains(message), "{filter}: {error}");
    }
}

#[test]
fn matches_know_their_function_even_in_damaged_text() {
    let module = Module::parse(
        "ret; .func a() { ret; .func f(); ret; } ret; .func b() { ret;\n.func c() { ret; }",
    );
    let search = Search::new("ret".parse().unwrap());
    let found = Vec::from_iter(
        search
            .matches(&module)
            .map(|it| it.function.map(|f| f.name())),
    );
    assert_eq!(
        found,
        [None, Some("a"), Some("a"), None, Some("b"), Some("c")]
    );
}

#[test]
fn a_fragment_has_loops_too() {
    let module = Module::parse("mov.b32 a, 0; { wait: ld.b32 a, [p]; @q bra wait; } ret;");
    let search = Search::new("*".parse().unwrap()).only("loop".parse().unwrap());
    let found = search
        .matches(&module)
        .map(|found| found.instruction.opcode_name());
    assert_eq!(Vec::from_iter(found), ["ld", "bra"]);
}
