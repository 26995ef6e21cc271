//! Inline assembly, in CUTLASS's headers.

use anyhow::Result;

use crate::report::{self, Metric, Report};
use crate::setup::Setup;

pub fn cutlass(setup: &Setup, report: &mut Report) -> Result<()> {
    let Some(include) = &setup.cutlass else {
        report.skip("Inline assembly", "no --cutlass");
        return Ok(());
    };
    report::heading(
        "Inline assembly",
        "`ptxq` reads all of CUTLASS's `include/`. nvcc compiles a file that includes \
         `cutlass/gemm/device/gemm.h` and instantiates nothing.",
    );
    let source = setup.write("gemm.cu", "#include <cutlass/gemm/device/gemm.h>\n")?;
    let nvcc = setup.tool("nvcc").named("`nvcc -c`");
    let nvcc = nvcc
        .args(["-std=c++17", "-c", "-I"])
        .arg(include)
        .arg(source);
    let ours = |words: &[&str]| setup.ptxq(words).args(["--type", "source"]).arg(include);
    let runs = setup.measure(&[
        ours(&["check", "--allow-unread"]),
        ours(&["find", "mma", "-c"]),
        nvcc.arg("-o").arg(setup.scratch("gemm.o")),
    ])?;
    report::comparison("CUTLASS", &runs, Metric::Cpu, &runs[2]);
    let subject = "`ptxq check` on CUTLASS's headers";
    report.faster(subject, Metric::Cpu, &runs[0], 5.0, &runs[2]);
    Ok(())
}
