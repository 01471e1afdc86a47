//! Documents as Python gives them. Twin: semlat/_documents.py.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use semlat::input::{CountMatrix, InMemory, Source, TokenLists};

use crate::cells::Cells;
use crate::errors::exception;
use crate::vectors::Vectors;

#[pyclass(frozen, module = "semlat._native")]
pub struct Documents(pub semlat::tasks::Documents);

impl Documents {
    fn of(documents: InMemory, name: Option<&str>) -> Self {
        match name {
            Some(name) => Self(documents.named(name).into()),
            None => Self(documents.into()),
        }
    }
}

/// Each `name` is what messages call the documents.
#[pymethods]
impl Documents {
    #[staticmethod]
    fn from_paths(first: PathBuf, more: Vec<PathBuf>) -> Self {
        let more = more.into_iter().map(Source::from);
        Self(semlat::tasks::Documents::new(first, more))
    }

    #[staticmethod]
    fn from_texts(texts: Vec<Option<PyBackedStr>>, name: Option<&str>) -> Self {
        let texts = texts.iter().map(|text| text.as_deref().unwrap_or(""));
        Self::of(InMemory::texts(texts), name)
    }

    #[staticmethod]
    fn from_tokens(py: Python, documents: Vec<Bound<PyAny>>, name: Option<&str>) -> PyResult<Self> {
        let mut lists = TokenLists::default();
        for tokens in documents {
            py.check_signals()?;
            lists.push(tokens.extract::<Vec<PyBackedStr>>()?);
        }
        Ok(Self::of(InMemory::tokens(lists), name))
    }

    /// Compressed sparse rows.
    #[staticmethod]
    fn from_counts(
        offsets: Vec<usize>,
        columns: PyReadonlyArray1<u32>,
        counts: PyReadonlyArray1<u32>,
        words: Vec<String>,
        name: Option<&str>,
    ) -> PyResult<Self> {
        let columns = columns.as_array();
        let counts = counts.as_array();
        let cells = columns.iter().copied().zip(counts.iter().copied());
        let matrix = CountMatrix {
            offsets,
            cells: cells.collect(),
            words,
        };
        Ok(Self::of(InMemory::counts(matrix).map_err(exception)?, name))
    }

    /// `columns` yields each one's name and cells, so that only one at a time is held as Python objects.
    #[staticmethod]
    fn from_table(columns: Bound<PyAny>, name: Option<&str>) -> PyResult<Self> {
        let mut table = Vec::new();
        for column in columns.try_iter()? {
            let (heading, cells): (String, Cells) = column?.extract()?;
            table.push(cells.column(heading)?);
        }
        Ok(Self::of(InMemory::table(table).map_err(exception)?, name))
    }

    fn with_column(&self, name: &str, values: Vec<PyBackedStr>) -> Self {
        Self(self.0.clone().with_column(name, values))
    }

    fn with_vectors(&self, vectors: &Vectors) -> Self {
        Self(self.0.clone().with_vectors(vectors.0.clone()))
    }

    fn with_index(&self, names: Vec<PyBackedStr>) -> Self {
        Self(self.0.clone().with_index(names))
    }
}
