//! Asks nvcc.

use ptx_isa_table::Target;
use std::process::Command;

/// What nvcc says if it refuses `source`, which can use `__global__` and its kin but not the
/// runtime's header: reading that would take most of the time.
pub fn refusal(source: &str, target: Target) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.cu"), source).unwrap();
    let output = Command::new(crate::outside("PTX_CUDA").join("bin/nvcc"))
        .args([
            "-w",
            "-D__CUDA_RUNTIME_H__",
            "-include",
            "crt/host_defines.h",
        ])
        .args([
            "-std=c++17",
            "-cubin",
            "-arch",
            &target.to_string(),
            "in.cu",
        ])
        .current_dir(&folder)
        .output()
        .unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}
