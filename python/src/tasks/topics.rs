//! The tasks that show what a model has found.

#[pyo3::pymodule(submodule)]
pub mod topics {}
