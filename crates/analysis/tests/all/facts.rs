//! Facts of compiled and written kernels.

use crate::support::{analyze, build, find, fixture, kernel, nvcc, plain_cost};
use ptx_isa_table::effect::Memory;
use ptx_tree_analysis::{Analysis, Analyzer};
use ptx_tree_records::Module;
use std::process::Command;

#[test]
fn costs_are_those_of_the_c_index() {
    let text = fixture("access.ptx");
    let module = Module::parse(&text);
    for row in fixture("access.tsv").lines().skip(1) {
        let [name, block, _, fact, value, _] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let analysis = analyze(&module, name, Some(block));
        let store = find(&analysis, "st.")[0];
        let found = if fact == "sectors" {
            analysis.sectors(store)
        } else {
            analysis.bank_ways(store)
        };
        assert_eq!(found, value.parse().ok(), "{row}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn costs_are_those_of_the_index_run_on_the_host() {
    let mut host = Command::new("c++");
    host.args(["-x", "c++", "-I"])
        .arg(ptx_testing::outside("PTX_CUDA").join("include"));
    let program = build(host, "costs.cu");
    let printed = String::from_utf8(Command::new(&program).output().unwrap().stdout).unwrap();
    let numbers = |line: &str| Vec::from_iter(line.split(' ').map(|it| it.parse::<i64>().unwrap()));
    let trips = Vec::from_iter(printed.lines().map(numbers));
    let text = nvcc("costs.cu", &["-arch=sm_80"]);
    let module = Module::parse(&text);
    let mut unknown = Vec::new();
    for trips in trips.chunk_by(|a, b| a[..2] == b[..2]) {
        let [number, width, bytes] = trips[0][..3] else {
            panic!()
        };
        for space in ["global", "shared"] {
            let (name, block) = (
                format!("{space}_{number}"),
                format!("{width},{}", 256 / width),
            );
            let analysis = analyze(&module, &name, Some(&block));
            let store = find(&analysis, "st.")[0];
            let Some(found) = analysis.sectors(store).or(analysis.bank_ways(store)) else {
                unknown.push((name, block));
                continue;
            };
            let cost = |warp: &[i64]| {
                plain_cost(
                    &Vec::from_iter((0..).zip(warp.iter().copied())),
                    bytes as u32,
                    space == "shared",
                )
            };
            for trip in trips {
                assert_eq!(
                    trip[3..].chunks(32).map(cost).max(),
                    Some(found),
                    "{name} in blocks of {block}"
                );
            }
        }
    }
    println!("of 120, unknown: {unknown:?}");
    assert!(trips.len() == 2400 && unknown.len() <= 6, "{unknown:?}");
}

#[test]
#[ignore = "needs the shared corpus"]
fn tritons_shared_accesses_are_known() {
    let shared = ptx_testing::outside("PTX_SHARED");
    let mut files = ptx_testing::ptx_files(shared.join("corpus/generated/triton-3.9"));
    files.extend(
        ["aligned", "unaligned"].map(|it| shared.join(format!("faults/diff/matmul.{it}.ptx"))),
    );
    for file in files {
        let text = ptx_testing::read(&file);
        let module = Module::parse(&text);
        let mut ways = Vec::new();
        for function in module.functions() {
            let analysis = Analyzer::new(&module).analyze(function, None).unwrap();
            let accesses =
                (0..function.instructions().count()).flat_map(|index| analysis.accesses(index));
            let by_lane = accesses.filter(|it| it.space == Memory::Shared && it.bytes.is_some());
            ways.extend(by_lane.map(|access| analysis.bank_ways(access.instruction)));
        }
        let known = ways.iter().flatten().count();
        println!("{}: {known} of {}", file.display(), ways.len());
        assert!(
            10 * known >= 9 * ways.len() && known > 0,
            "{}",
            file.display()
        );
    }
}

/// Asks about the last store of a kernel that starts with `%r1 = %tid.x` and `%r2 = tile`.
fn of_last_store<T>(block: &str, body: &str, ask: impl Fn(&Analysis<'_>, usize) -> T) -> T {
    let text = kernel(&format!("mov.u32 %r1, %tid.x; mov.u32 %r2, tile; {body}"));
    let module = Module::parse(&text);
    let analysis = analyze(&module, "k", Some(block));
    ask(&analysis, find(&analysis, "st").pop().unwrap())
}

#[test]
fn addresses_read_as_expressions() {
    for (body, expected) in [
        (
            "mov.u32 %r3, %tid.y; mad.lo.u32 %r4, %r1, 128, %r2; mad.lo.u32 %r5, %r3, 4, %r4; st.shared.u8 [%r5], 0;",
            "tile + 128*%tid.x + 4*%tid.y",
        ),
        (
            "xor.b32 %r3, %r1, 1; mad.lo.u32 %r5, %r3, 4, %r2; st.shared.u8 [%r5+8], 0;",
            "tile + 4*(%tid.x ^ 1) + 8",
        ),
        (
            "sub.u32 %r3, 31, %r1; st.shared.u8 [%r3], 0;",
            "31 - %tid.x",
        ),
        (
            "mul.lo.u32 %r3, %r1, %r0; mad.wide.u32 %rd1, %r3, 4, %rd0; st.global.u8 [%rd1], 0;",
            "out + 4*n*%tid.x",
        ),
        (
            "L: st.global.u8 [%rd0], 0; add.u64 %rd0, %rd0, 8; @%p0 bra L;",
            "out + Δ%rd0",
        ),
        (
            "ld.global.u32 %r3, [%rd0]; add.u32 %r4, %r3, %r2; st.shared.u8 [%r4], 0;",
            "tile + %r3",
        ),
    ] {
        let address = |analysis: &Analysis<'_>, store| {
            analysis.expression(analysis.operand_value(store, 0).unwrap())
        };
        assert_eq!(of_last_store("32,8", body, address), expected);
    }
}

#[test]
fn a_cost_that_depends_on_the_unknown_is_none() {
    let index = "mad.wide.u32 %rd1, %r3, 4, %rd0;";
    for (before, guard, sectors, stride) in [
        ("mov.u32 %r3, %r1;", "", Some(4), Some(4)),
        ("add.u32 %r3, %r1, %r0;", "", None, Some(4)),
        ("mad.lo.u32 %r3, %r0, 8, %r1;", "", Some(4), Some(4)),
        ("mul.lo.u32 %r3, %r1, %r0;", "", None, None),
        (
            "mov.u32 %r3, %r1; setp.lt.u32 %p1, %r1, 8;",
            "@%p1",
            Some(1),
            Some(4),
        ),
        (
            "mov.u32 %r3, %r1; setp.lt.u32 %p1, %r1, %r0;",
            "@%p1",
            Some(4),
            Some(4),
        ),
        (
            "mov.u32 %r3, %r1; setp.eq.u32 %p1, %r1, %r0;",
            "@%p1",
            None,
            Some(4),
        ),
        (
            "add.u32 %r4, %r1, %r0; and.b32 %r3, %r4, 31;",
            "",
            Some(4),
            None,
        ),
        (
            "shfl.sync.idx.b32 %r3, %r1, 0, 31, -1;",
            "",
            Some(1),
            Some(0),
        ),
        (
            "mov.u32 %r3, %r1; setp.lt.u32 %p1, %r1, 16; @%p1 mov.u32 %r3, 0;",
            "",
            Some(4),
            None,
        ),
    ] {
        let body = format!("{before} {index} {guard} st.global.u32 [%rd1], 0;");
        assert_eq!(
            of_last_store("64", &body, |it, store| (
                it.sectors(store),
                it.stride(store)
            )),
            (sectors, stride),
            "{body}"
        );
    }
}

#[test]
fn divergence_is_within_a_warp() {
    let store = "st.global.u32 [%rd0], 0;";
    for (body, expected) in [
        (
            format!("setp.lt.u32 %p1, %r1, 32; @%p1 {store}"),
            Some(false),
        ),
        (
            format!("setp.lt.u32 %p1, %r1, 16; @%p1 {store}"),
            Some(true),
        ),
        (
            format!("setp.lt.u32 %p1, %r1, %r0; @%p1 ret; {store}"),
            Some(true),
        ),
        (
            format!("setp.lt.u32 %p1, %r1, %r0; @%p1 bra L; {store} L: {store}"),
            Some(false),
        ),
        (
            format!("shr.u32 %r3, %r1, 5; setp.lt.u32 %p1, %r3, %r0; @%p1 bra L; {store} L:"),
            Some(false),
        ),
        (
            format!(
                "mov.u32 %r3, %ctaid.x; mad.lo.u32 %r4, %r3, 64, %r1; setp.lt.u32 %p1, %r4, 4096; @%p1 {store}"
            ),
            Some(false),
        ),
        (
            format!("L: {store} add.u32 %r1, %r1, 64; setp.lt.u32 %p1, %r1, %r0; @%p1 bra L;"),
            Some(true),
        ),
        (
            format!("L: add.u32 %r1, %r1, 64; setp.lt.u32 %p1, %r1, %r0; @%p1 bra L; {store}"),
            Some(false),
        ),
        (
            format!(
                "mov.u32 %r3, 0; L: {store} add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, %r0; @%p1 bra L;"
            ),
            Some(false),
        ),
        (
            format!(
                "mov.u32 %r3, 0; L: add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, %r1; @%p1 bra L; setp.eq.u32 %p2, %r3, 3; @%p2 {store}"
            ),
            Some(true),
        ),
        (
            format!("ld.global.u32 %r3, [%rd0]; setp.eq.u32 %p1, %r3, 0; @%p1 {store}"),
            Some(false),
        ),
        (
            format!("ld.local.u32 %r3, [0]; setp.eq.u32 %p1, %r3, 0; @%p1 {store}"),
            None,
        ),
    ] {
        assert_eq!(
            of_last_store("64", &body, |it, store| it.divergent(store)),
            expected,
            "{body}"
        );
    }
}

#[test]
fn the_trips_of_a_loop_show_a_conflict_that_grows() {
    let text = fixture("pairs.ptx");
    let module = Module::parse(&text);
    for (name, least) in [("good_strided_sum", 8), ("good_tree_sum", 1)] {
        let analysis = analyze(&module, name, Some("256"));
        let in_loop = analysis
            .accesses(find(&analysis, "st.shared")[1])
            .next()
            .unwrap();
        assert_eq!(
            in_loop.bank_ways().map(|it| it.least),
            Some(least),
            "{name}"
        );
    }
}
