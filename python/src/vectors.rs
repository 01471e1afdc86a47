//! The user's own embeddings. Twin: semlat/_precomputed.py.

use std::path::PathBuf;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use semlat::corpus::PrecomputedVectors;
use semlat::tasks::VectorsInput;

use crate::errors::exception;
use crate::matrices::copied;

#[pyclass(frozen, module = "semlat._native")]
pub struct Vectors(pub VectorsInput);

#[pymethods]
impl Vectors {
    #[staticmethod]
    fn from_path(path: PathBuf) -> Self {
        Self(path.into())
    }

    /// Messages call the array `name`.
    #[staticmethod]
    fn from_array(values: PyReadonlyArray2<f32>, name: &str) -> PyResult<Self> {
        let vectors = PrecomputedVectors::new(name, copied(&values)?);
        Ok(Self(vectors.map_err(exception)?.into()))
    }
}
