//! A search index that stays open.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use semlat::analysis;
use semlat::tasks::IndexInput;

use crate::errors::exception;
use crate::model::Model;
use crate::work::Work;

/// Twin: semlat/_index.py.
#[pyclass(frozen, module = "semlat._native")]
pub struct SearchIndex(Arc<analysis::SearchIndex>);

#[pymethods]
impl SearchIndex {
    #[staticmethod]
    fn open(py: Python, path: PathBuf, work: Work) -> PyResult<Self> {
        work.run(py, || Ok(Self(analysis::SearchIndex::open(&path)?.into())))
    }

    #[staticmethod]
    fn is_at(path: PathBuf) -> PyResult<bool> {
        analysis::SearchIndex::is_at(&path).map_err(exception)
    }

    #[getter]
    fn documents(&self) -> usize {
        self.0.document_count()
    }

    #[getter]
    fn model(&self) -> Model {
        Model(Arc::clone(self.0.model()))
    }
}

#[derive(FromPyObject)]
pub enum IndexArgument {
    Open(Py<SearchIndex>),
    File(PathBuf),
}

impl IndexArgument {
    pub fn input(&self) -> IndexInput {
        match self {
            Self::Open(index) => IndexInput::Open(Arc::clone(&index.get().0)),
            Self::File(path) => path.into(),
        }
    }
}
