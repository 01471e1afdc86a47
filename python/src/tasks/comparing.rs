//! The tasks that compare documents or words.

#[pyo3::pymodule(submodule)]
pub mod comparing {}
