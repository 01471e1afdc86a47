//! The tasks that train models.

#[pyo3::pymodule(submodule)]
pub mod training {}
