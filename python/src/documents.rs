//! Documents as Python gives them. Twin: semlat/_documents.py.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use semlat::input::{CountMatrix, InMemory, ReadOptions, Source, TokenLists};
use semlat::{Corpus, Observer, Tokenizer};

use crate::cells::Cells;
use crate::errors::exception;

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

    fn with_index(&self, names: Vec<PyBackedStr>) -> Self {
        Self(self.0.clone().with_index(names))
    }
}

impl Documents {
    /// Unlike a task, this takes no documents for an empty corpus.
    pub fn corpus(&self, reading: Reading, observer: &dyn Observer) -> semlat::Result<Corpus> {
        match self.0.is_empty() {
            true => Ok(Corpus::from_texts([""; 0], reading.tokenizer)),
            false => self.0.load(&reading.options, reading.tokenizer, observer),
        }
    }
}

#[derive(Clone)]
pub struct Reading {
    tokenizer: Tokenizer,
    pub options: ReadOptions,
}

impl Reading {
    pub fn new(pretokenized: bool) -> Self {
        let tokenizer = if pretokenized {
            Tokenizer::Pretokenized
        } else {
            Tokenizer::Unicode
        };
        Self {
            tokenizer,
            options: ReadOptions::default(),
        }
    }

    pub fn of(model: &semlat::models::Model) -> Self {
        let vocabulary = model.vocabulary();
        Self {
            tokenizer: vocabulary.tokenizer(),
            options: ReadOptions {
                model: Some(vocabulary.reading().clone()),
                ..Default::default()
            },
        }
    }
}
