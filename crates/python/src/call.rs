//! The border between the languages: errors, panics, the interpreter's lock and JSON.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use std::fmt::Display;

pyo3::import_exception!(ptxq._errors, Error);
pyo3::import_exception!(ptxq._errors, DamageError);
pyo3::import_exception!(ptxq._errors, UnreadError);

/// The deepest nesting that the library takes needs this, and Python's threads may have less.
const STACK_BYTES: usize = 8 << 20;

pub fn error(message: impl Display) -> PyErr {
    Error::new_err(message.to_string())
}

/// Does `work` while other Python threads run. A panic becomes an ordinary exception.
pub fn released<T: Send>(py: Python<'_>, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    py.detach(|| {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread
                .spawn_scoped(scope, work)?
                .join()
                .unwrap_or_else(|_| Err(fault()))
        })
    })
}

/// For work that is too short to be worth letting go of the interpreter.
pub fn guarded<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|_| fault())
}

fn fault() -> PyErr {
    error("a fault in ptxq stopped this call; standard error has the details")
}

pub fn json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(error)
}

/// JSON as Python's values, with each object a `Record`.
pub fn to_python<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    LOADS.import(py, "ptxq._records", "loads")?.call1((json,))
}

/// Reads an argument that the command line would take in the same words.
pub fn parsed<T: std::str::FromStr<Err: Display>>(
    name: &str,
    text: Option<&str>,
) -> PyResult<Option<T>> {
    let value = text.map(str::parse).transpose();
    value.map_err(|fault| error(format_args!("{name}: {fault}")))
}
