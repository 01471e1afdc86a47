//! The `semlat` command, which the wheel installs. Twin: semlat/__main__.py.

use std::ffi::OsString;
use std::io::Write;

use pyo3::prelude::*;

/// As for a Rust program that panics.
const PANICKED: u8 = 101;

/// Runs the command, and returns its exit status. It takes over the process's signals, and may end it.
#[pyfunction]
pub fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = std::panic::catch_unwind(|| semlat::cli::main(arguments));
        // Only a Rust `main` flushes this on its way out. The command has reported any failure to write.
        let _ = std::io::stdout().flush();
        status.unwrap_or(PANICKED)
    })
}
