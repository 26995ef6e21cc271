//! What the tests share.

use ptx_tree_analysis::{Analysis, Analyzer};
use ptx_tree_records::Module;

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
