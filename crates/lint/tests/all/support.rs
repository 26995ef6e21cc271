use ptx_tree_check::Finding;
use ptx_tree_lint::{Config, lint};
use ptx_tree_records::Module;

/// A file of the repository.
pub fn read(path: &str) -> String {
    ptx_testing::read(ptx_testing::repository().join(path))
}

/// A kernel with plenty of registers, whose pointer is in `%rd1` and whose `%tid.x` is in `%r1`.
pub fn kernel(header: &str, body: &str) -> String {
    format!(
        ".version 8.7\n.target sm_90a\n.address_size 64\n.entry k(.param .u64 p, .param .u32 n) {header} {{
        .reg .pred %p<9>; .reg .b32 %r<400>; .reg .f32 %f<9>; .reg .f64 %fd<9>; .reg .b64 %rd<9>;
        ld.param.u64 %rd1, [p]; ld.param.u32 %r2, [n]; mov.u32 %r1, %tid.x; setp.eq.u32 %p1, %r2, 0;
        {body}\nret;\n}}"
    )
}

pub fn findings_with(text: &str, config: &Config) -> Vec<Finding> {
    let module = Module::parse(text);
    assert_eq!(module.errors(), [], "{text}");
    let outcome = lint(&module, config);
    assert_eq!(outcome.skipped, []);
    outcome.findings
}

pub fn findings(text: &str) -> Vec<Finding> {
    findings_with(text, &Config::default())
}

pub fn codes(findings: &[Finding]) -> Vec<&'static str> {
    findings.iter().map(|finding| finding.code.name()).collect()
}
