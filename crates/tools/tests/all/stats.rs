use ptx_testing::{outside, repository};
use ptx_tree_records::Module;
use ptx_tree_tools::stats::{Counter, Demand, Limit, Multiprocessor, PtxasLog};
use std::process::Command;

#[test]
#[ignore = "needs PTX_CUDA and a C++ compiler"]
fn occupancy_is_that_of_the_toolkit() {
    let (folder, cuda) = (tempfile::tempdir().unwrap(), outside("PTX_CUDA"));
    let program = folder.path().join("occupancy");
    let compiled = Command::new("c++")
        .arg(repository().join("crates/tools/tests/all/occupancy.cpp"))
        .args(["include", "include/cccl"].map(|it| format!("-I{}", cuda.join(it).display())))
        .args(["-std=c++17", "-o"])
        .arg(&program)
        .status();
    assert!(compiled.unwrap().success());
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success());
    let rows = String::from_utf8(output.stdout).unwrap();
    assert_eq!(rows.lines().count(), 106_480);
    for row in rows.lines() {
        use Limit::*;
        let numbers = Vec::from_iter(row.split(' ').map(|it| it.parse::<u32>().unwrap()));
        let target = format!("sm_{}", numbers[0]).parse().unwrap();
        let ours = Multiprocessor::of(target).unwrap().occupancy(Demand {
            threads: numbers[1],
            registers: numbers[2],
            shared_bytes: numbers[3].into(),
            barriers: numbers[4],
        });
        let limits = [Warps, Registers, SharedMemory, Blocks, Barriers];
        let limits = limits.map(|limit| u32::from(ours.limited_by.contains(&limit)));
        assert_eq!(
            (ours.blocks, &limits[..]),
            (numbers[5], &numbers[6..]),
            "{row}"
        );
    }
}

#[test]
fn a_log_is_read_among_the_lines_of_a_build() {
    let log: PtxasLog = "[1/2] Building k.cu\r
1>ptxas info    : Compiling entry function 'k' for 'sm_80'\r
1>ptxas info    : Function properties for k\r
1>    24 bytes stack frame, 16 bytes spill stores, 20 bytes spill loads\r
1>ptxas info    : Used 64 registers, used 2 barriers, 24 bytes cumulative stack size, 4096 bytes smem, 368 bytes cmem[0]\r
1>ptxas info    : Function properties for helper\r
1>    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\r
ptxas info    : Compiling entry function 'k' for 'sm_90a'
ptxas info    : Used 40 registers, 16+16 bytes smem"
        .parse()
        .unwrap();
    let read = |name, target: &str| {
        let it = log.usage(name, target.parse().ok())?;
        Some((it.registers, it.spill_stores, it.shared_bytes, it.barriers))
    };
    assert_eq!(read("k", "sm_75"), Some((Some(64), 16, 4096, Some(2))));
    assert_eq!(read("k", "sm_90"), Some((Some(40), 0, 32, None)));
    assert_eq!(read("helper", "sm_80"), Some((None, 4, 0, None)));
    assert_eq!([read("k", "sm_100"), read("other", "sm_80")], [None, None]);
    assert!("make: Nothing to be done".parse::<PtxasLog>().is_err());
}

#[test]
fn kernels_count_the_shared_memory_along_a_long_chain_of_calls() {
    const LENGTH: u64 = 3000;
    let mut text =
        String::from(".shared .b8 all[5];\n.func f0() { ld.shared.u8 %r, [all]; call f2; }\n");
    for index in 1..LENGTH {
        let body = format!(
            ".shared .b8 own[2]; ld.shared.u8 %r, [all]; call f{};",
            index - 1
        );
        text += &format!(".func f{index}() {{ {body} }}\n.entry k{index}() {{ call f{index}; }}\n");
    }
    let module = Module::parse(text.replacen('\n', "\n.func f2();\n", 1));
    let mut counter = Counter::new(&module);
    let mut bytes = |name: String| counter.stats(module.function(&name).unwrap()).shared_bytes;
    for index in 1..LENGTH {
        // The first three functions call each other.
        assert_eq!(bytes(format!("k{index}")), 5 + 2 * index.max(2));
        assert_eq!(bytes(format!("f{index}")), 7);
    }
}

#[test]
fn a_log_reads_the_same_with_other_line_ends_and_blanks() {
    let log = "ptxas info    : Compiling entry function 'k' for 'sm_80'\n\
               ptxas info    : Used 32 registers, 64 bytes smem\n";
    for text in [
        log.to_owned(),
        log.replace('\n', "\r"),
        log.replace(' ', "\u{A0}"),
    ] {
        let usage = text.parse::<PtxasLog>().unwrap().usage("k", None).unwrap();
        assert_eq!(
            (usage.registers, usage.shared_bytes),
            (Some(32), 64),
            "{text:?}"
        );
    }
}
