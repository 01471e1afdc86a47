//! Who may read what is saved from Python.

use std::path::{Path, PathBuf};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use semlat::store::{self, Claim};

/// Who may read all the files that something was made from.
#[pyclass(frozen, module = "semlat._native")]
pub struct Access(pub store::Access);

#[pymethods]
impl Access {
    /// Everyone, unless it is given the state of a pickle.
    #[new]
    #[pyo3(signature = (state = None))]
    fn new(state: Option<&str>) -> PyResult<Self> {
        let access = state.map(serde_json::from_str).transpose();
        let access = access.map_err(|cause| PyValueError::new_err(cause.to_string()))?;
        Ok(Self(access.unwrap_or_default()))
    }

    fn __getnewargs__(&self) -> (String,) {
        (serde_json::json!(self.0).to_string(),)
    }

    fn and_access(&self, other: &Self) -> Self {
        Self(self.0.and(other.0))
    }

    fn and_file(&self, py: Python, path: PathBuf) -> Self {
        Self(self.0.and(py.detach(|| store::Access::of(&path))))
    }
}

impl Access {
    pub const OWNER: Self = Self(store::Access::OWNER);

    /// Runs `save` with `path` claimed, so that the file gets this access.
    pub fn save(
        &self,
        path: &Path,
        save: impl FnOnce() -> semlat::Result<()>,
    ) -> semlat::Result<()> {
        store::check_writable(path)?;
        let _claim = Claim::take(path)?.with_access(self.0);
        save()
    }
}
