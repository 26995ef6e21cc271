//! `ptxq._native`: hands the library's records to Python, most of them as their JSON.

mod call;
mod document;
mod instruction;
mod judge;
mod reading;
mod search;

use pyo3::prelude::*;

/// Runs the `ptxq` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> PyResult<u8> {
    call::released(py, || Ok(ptxq::run(arguments)))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        document::Document,
        instruction::Instruction,
        reading::{read_bytes, read_file, read_text},
        run_command,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
