//! What the tests share.

use ptx_tree_analysis::{Analysis, Analyzer};
use ptx_tree_records::Module;
use std::collections::BTreeSet;
use std::process::Command;

pub fn analyze<'m>(module: &'m Module<'m>, kernel: &str, block: Option<&str>) -> Analysis<'m> {
    let function = module
        .function(kernel)
        .unwrap_or_else(|| panic!("no {kernel}"));
    Analyzer::new(module)
        .analyze(function, block.map(|it| it.parse().unwrap()))
        .unwrap()
}

/// The indices of the instructions whose mnemonic starts so.
pub fn find(analysis: &Analysis<'_>, start: &str) -> Vec<usize> {
    let instructions = analysis.data().flow().instructions().iter().enumerate();
    instructions
        .filter(|(_, it)| it.mnemonic().starts_with(start))
        .map(|(index, _)| index)
        .collect()
}

/// A file of `tests/kernels`.
pub fn fixture(name: &str) -> String {
    ptx_testing::read(format!(
        "{}/tests/kernels/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
}

/// A kernel `k(out, n)` with these statements, `%rd0` and `%r0` its parameters.
pub fn kernel(body: &str) -> String {
    format!(
        ".version 8.7\n.target sm_90a\n.address_size 64\n.entry k(.param .u64 out, .param .u32 n) {{
        .reg .pred %p<99>; .reg .b16 %h<99>; .reg .b32 %r<99>; .reg .b64 %rd<99>;
        .shared .align 16 .b8 tile[4096];
        ld.param.u64 %rd0, [out]; ld.param.u32 %r0, [n];\n{body}\nret; }}"
    )
}

/// What a program writes to the file after `-o`, given a source of `tests/kernels`.
pub fn build(mut compiler: Command, source: &str) -> tempfile::TempPath {
    let built = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    compiler.arg(format!(
        "{}/tests/kernels/{source}",
        env!("CARGO_MANIFEST_DIR")
    ));
    assert!(
        compiler
            .args(["-w", "-o"])
            .arg(&built)
            .status()
            .unwrap()
            .success()
    );
    built
}

/// The PTX of a source of `tests/kernels`.
pub fn nvcc(source: &str, flags: &[&str]) -> String {
    let mut nvcc = Command::new(ptx_testing::outside("PTX_CUDA").join("bin/nvcc"));
    nvcc.arg("-ptx").args(flags);
    ptx_testing::read(build(nvcc, source))
}

/// The sectors or bank ways of one warp, from each lane's address.
pub fn plain_cost(lanes: &[(u32, i64)], bytes: u32, is_shared: bool) -> u32 {
    (if is_shared {
        bank_ways(lanes, bytes)
    } else {
        units(lanes, bytes, 32).len()
    }) as u32
}

fn units(lanes: &[(u32, i64)], bytes: u32, size: i64) -> BTreeSet<i64> {
    lanes
        .iter()
        .flat_map(|&(_, address)| {
            (0..i64::from(bytes)).map(move |byte| (address + byte).div_euclid(size))
        })
        .collect()
}

fn bank_ways(lanes: &[(u32, i64)], bytes: u32) -> usize {
    let phase = |lane: u32| lane * bytes.max(4) / 128;
    let in_phases = lanes
        .chunk_by(|a, b| phase(a.0) == phase(b.0))
        .map(|lanes| units(lanes, bytes, 4));
    let in_banks = |words: BTreeSet<i64>| {
        (0..32).map(move |bank| {
            words
                .iter()
                .filter(|word| word.rem_euclid(32) == bank)
                .count()
        })
    };
    in_phases.flat_map(in_banks).max().unwrap()
}
