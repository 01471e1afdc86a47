//! Documents as Python gives them. They become a corpus once it is known how the model reads text.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use semlat::input::{ReadOptions, ReadSettings};
use semlat::{Corpus, Observer, Tokenizer};

enum Form {
    Texts(Vec<String>),
    Tokens(Box<Corpus>),
    Counts {
        offsets: Vec<usize>,
        cells: Vec<(u32, u32)>,
        words: Vec<String>,
    },
    Path(PathBuf),
}

#[pyclass(frozen, module = "semlat._native")]
pub struct Documents(Form);

#[pymethods]
impl Documents {
    #[staticmethod]
    fn from_texts(texts: Vec<String>) -> Self {
        Self(Form::Texts(texts))
    }

    /// A document at a time, so that a large corpus is never held as strings twice.
    #[staticmethod]
    fn from_tokens(documents: Vec<Bound<PyAny>>) -> PyResult<Self> {
        let mut failure = Ok(());
        let lists = documents.iter().map_while(|tokens| {
            let tokens = tokens
                .py()
                .check_signals()
                .and_then(|()| tokens.extract::<Vec<PyBackedStr>>());
            tokens.map_err(|error| failure = Err(error)).ok()
        });
        let corpus = Corpus::from_tokens(lists).map_err(crate::errors::exception);
        failure
            .and(corpus)
            .map(|corpus| Self(Form::Tokens(corpus.into())))
    }

    /// Compressed sparse rows.
    #[staticmethod]
    fn from_counts(
        offsets: Vec<usize>,
        columns: PyReadonlyArray1<u32>,
        counts: PyReadonlyArray1<u32>,
        words: Vec<String>,
    ) -> Self {
        let cells = columns
            .as_array()
            .iter()
            .copied()
            .zip(counts.as_array().iter().copied())
            .collect();
        Self(Form::Counts {
            offsets,
            cells,
            words,
        })
    }

    #[staticmethod]
    fn from_path(path: PathBuf) -> Self {
        Self(Form::Path(path))
    }
}

impl Documents {
    /// Token lists stay as they are, unless a model has its own way of reading.
    pub fn corpus(&self, reading: Reading, observer: &dyn Observer) -> semlat::Result<Corpus> {
        let Reading { tokenizer, options } = &reading;
        let tokenizer = *tokenizer;
        match &self.0 {
            Form::Texts(texts) => Corpus::read_texts(texts, options, tokenizer, observer),
            Form::Tokens(corpus) if options.model.is_some() && tokenizer.normalizes() => {
                let tokens = corpus.tokens()?;
                let joined = |span: std::ops::Range<usize>| {
                    Vec::from_iter(
                        tokens[span]
                            .iter()
                            .map(|&word| &corpus.words()[word as usize]),
                    )
                    .join(" ")
                };
                let texts = Vec::from_iter(corpus.spans().map(joined));
                // Tokens have no lines, and so no quotations to strip.
                let unquoted = |model| ReadSettings {
                    strip_quoted: None,
                    ..model
                };
                let options = ReadOptions {
                    model: options.model.clone().map(unquoted),
                    ..Default::default()
                };
                Corpus::read_texts(&texts, &options, tokenizer, observer)
            }
            Form::Tokens(corpus) => corpus.subset(&Vec::from_iter(0..corpus.document_count())),
            Form::Counts {
                offsets,
                cells,
                words,
            } => Corpus::from_counts(
                offsets
                    .windows(2)
                    .map(|ends| cells[ends[0]..ends[1]].to_vec()),
                words,
            ),
            Form::Path(path) => Corpus::load(path.as_path(), options, tokenizer, observer),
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
