//! What a task works on: documents, models and indexes, in files or in memory.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::VectorsInput;
use crate::analysis::SearchIndex;
use crate::corpus::{AddedColumns, Column};
use crate::formats::is_npy;
use crate::input::{ReadOptions, Source};
use crate::models::classifier::Classifier;
use crate::models::topic::TopicModel;
use crate::models::vectors::WordVectors;
use crate::models::{Model, Precomputed};
use crate::{Corpus, Error, Observer, Result, Tokenizer, store};

/// One or more sources, whose documents follow one another. Any path converts into it, and so does
/// [`InMemory`](crate::input::InMemory).
#[derive(Debug, Clone, PartialEq)]
pub struct Documents {
    sources: Vec<Source>,
    added: AddedColumns,
    vectors: Option<VectorsInput>,
}

impl Documents {
    /// The documents of `first`, and then those of each in `more`.
    pub fn new(first: impl Into<Source>, more: impl IntoIterator<Item = Source>) -> Self {
        Self {
            sources: Vec::from_iter([first.into()].into_iter().chain(more)),
            added: AddedColumns::default(),
            vectors: None,
        }
    }

    /// Adds a column, in place of any that has its name. `id` names the documents, and `label` labels them.
    ///
    /// There must be a value for each document of the input, also for those that an option leaves out.
    pub fn with_column<T: AsRef<str>>(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = T>,
    ) -> Self {
        let name = name.into();
        let values = values.into_iter().collect();
        self.added.columns.retain(|column| column.name != name);
        self.added.columns.push(Column { name, values });
        self
    }

    /// Names the rows, as a data frame's index does. The names become the ids unless a column holds
    /// ids, and the summary says so.
    pub fn with_index<T: AsRef<str>>(mut self, names: impl IntoIterator<Item = T>) -> Self {
        self.added.index = Some(names.into_iter().collect());
        self
    }

    /// Gives the documents their own vectors, as a reference set needs beside [`ModelInput::Vectors`],
    /// and as a classifier needs that was trained on such vectors.
    ///
    /// There must be a row for each document of the input, also for those that an option leaves out.
    pub fn with_vectors(self, vectors: impl Into<VectorsInput>) -> Self {
        self.with_optional_vectors(Some(vectors))
    }

    /// As [`with_vectors`](Self::with_vectors). With None, the documents have no vectors.
    pub(crate) fn with_optional_vectors(self, vectors: Option<impl Into<VectorsInput>>) -> Self {
        Self {
            vectors: vectors.map(Into::into),
            ..self
        }
    }

    pub(super) fn vectors(&self) -> Option<&VectorsInput> {
        self.vectors.as_ref()
    }

    /// For one of several models. It gets no vectors if they are there only for the others.
    pub(super) fn for_one_of(&self, model: &Model, all: &[Arc<Model>]) -> Cow<'_, Self> {
        let needs_vectors = |model: &Model| model.as_precomputed().is_some();
        match !needs_vectors(model) && all.iter().any(|other| needs_vectors(other)) {
            true => Cow::Owned(Self {
                vectors: None,
                ..self.clone()
            }),
            false => Cow::Borrowed(self),
        }
    }

    /// The [`files`](Self::files), and that of the vectors.
    pub(super) fn all_files(&self) -> impl Iterator<Item = &Path> {
        self.files()
            .chain(self.vectors().and_then(VectorsInput::file))
    }

    /// As [`Corpus::load_all`], with the added columns and the vectors.
    pub(super) fn load(
        &self,
        options: &ReadOptions,
        tokenizer: Tokenizer,
        observer: &dyn Observer,
    ) -> Result<Corpus> {
        let mut added = Cow::Borrowed(&self.added);
        if let Some(vectors) = &self.vectors {
            added.to_mut().vectors = Some(vectors.open()?);
            // A program that lists a folder may get its files in any order.
            if let Some(folder) = self.files().find(|path| path.is_dir()) {
                observer.warn(&format!(
                    "the files of {} are read in the order of their names, so the rows of {vectors} must be in that order",
                    folder.display()
                ))?;
            }
        }
        Corpus::load_with_columns(&self.sources, &added, options, tokenizer, observer)
    }

    pub(super) fn first(&self) -> &Source {
        &self.sources[0]
    }

    pub(super) fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The files and folders among the sources, with `-` for standard input.
    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().filter_map(Source::path)
    }

    /// Whether reading the documents uses them up.
    pub(super) fn is_pipe(&self) -> bool {
        self.files().any(is_pipe)
    }

    /// For a task that reads these and then `other`.
    pub(super) fn refuse_pipe_twice(&self, other: &Self) -> Result<()> {
        let is_shared = |path: &Path| other.files().any(|file| file == path);
        match self.files().any(|path| is_pipe(path) && is_shared(path)) {
            true => Err(Error::setting(
                "standard input or a pipe can be read only once; save the documents to a file",
            )),
            false => Ok(()),
        }
    }
}

fn is_pipe(path: &Path) -> bool {
    path == "-" || (path.exists() && !path.is_file() && !path.is_dir())
}

impl<S: Into<Source>> From<S> for Documents {
    fn from(source: S) -> Self {
        Self::new(source, [])
    }
}

impl fmt::Display for Documents {
    /// By the first source's name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first().fmt(f)
    }
}

/// A trained model, or vectors in place of one. Any path converts into it.
#[derive(Clone)]
pub enum ModelInput {
    /// A `.slm` file. One of NumPy's is taken as [`Vectors`](Self::Vectors).
    File(PathBuf),
    /// A model that is in memory.
    Loaded(Arc<Model>),
    /// The vectors of the task's documents, which another program has made.
    Vectors(VectorsInput),
}

impl ModelInput {
    pub(super) fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Loaded(_) => None,
            Self::Vectors(vectors) => vectors.file(),
        }
    }

    /// For a task that needs a trained model.
    pub(super) fn open(&self) -> Result<Arc<Model>> {
        match self {
            Self::File(path) if !is_npy(path) => {
                if let Some(memory) = Model::reserve_stored(path)? {
                    memory.keep();
                }
                Model::open(path).map(Arc::new)
            }
            Self::Loaded(model) => Ok(Arc::clone(model)),
            Self::File(_) | Self::Vectors(_) => Err(Error::setting(format!(
                "a trained model is needed here, and {self} cannot stand in for one"
            ))),
        }
    }

    /// For a task that needs only the documents' vectors. It must read the documents with
    /// `Reader::read_under`, which gives them their rows.
    pub(super) fn open_embedding(&self) -> Result<Arc<Model>> {
        let vectors = match self {
            Self::Vectors(vectors) => vectors.open()?,
            Self::File(path) if is_npy(path) => VectorsInput::from(path).open()?,
            Self::File(_) | Self::Loaded(_) => return self.open(),
        };
        let model = Precomputed::standing_for(vectors);
        Ok(Arc::new(Model::Precomputed(model.into())))
    }

    /// The error for a task that needs documents, and was given only this.
    pub(crate) fn without_documents(&self) -> Error {
        Error::setting(match self {
            Self::Vectors(vectors) => {
                format!("name the documents (DOCS) that the rows of {vectors} belong to")
            }
            _ => "name the documents (DOCS) too, after the model".to_owned(),
        })
    }

    /// `opened` is this model, here and in the two methods below.
    pub(super) fn as_topics<'a>(&self, opened: &'a Model) -> Result<&'a TopicModel> {
        match opened {
            Model::Topics(model) => Ok(model),
            _ => Err(self.wrong_kind(opened, "a topic model")),
        }
    }

    pub(super) fn as_vectors<'a>(&self, opened: &'a Model) -> Result<&'a WordVectors> {
        match opened {
            Model::Vectors(model) => Ok(model),
            _ => Err(self.wrong_kind(opened, "a model of word vectors")),
        }
    }

    pub(super) fn as_classifier<'a>(&self, opened: &'a Model) -> Result<&'a Classifier> {
        match opened {
            Model::Classifier(model) => Ok(model),
            _ => Err(self.wrong_kind(opened, "a classifier (nb, svm or logistic)")),
        }
    }

    pub(super) fn wrong_kind(&self, opened: &Model, needed: &str) -> Error {
        store::wrong_kind(self, opened.kind(), needed)
    }
}

impl<P: AsRef<Path>> From<P> for ModelInput {
    fn from(path: P) -> Self {
        Self::File(path.as_ref().to_owned())
    }
}

impl From<Model> for ModelInput {
    fn from(model: Model) -> Self {
        Self::Loaded(Arc::new(model))
    }
}

impl fmt::Display for ModelInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Loaded(_) => f.write_str("the model"),
            Self::Vectors(vectors) => fmt::Display::fmt(vectors, f),
        }
    }
}

/// A search index. Any path converts into it.
#[derive(Clone)]
pub enum IndexInput {
    /// A `.sli` file.
    File(PathBuf),
    /// One that is open, which saves reading its model for every search.
    Open(Arc<SearchIndex>),
}

impl IndexInput {
    pub(super) fn file(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Open(index) => index.path(),
        }
    }

    pub(super) fn open(&self) -> Result<Arc<SearchIndex>> {
        match self {
            Self::File(path) => SearchIndex::open(path).map(Arc::new),
            Self::Open(index) => Ok(Arc::clone(index)),
        }
    }
}

impl<P: AsRef<Path>> From<P> for IndexInput {
    fn from(path: P) -> Self {
        Self::File(path.as_ref().to_owned())
    }
}

impl From<SearchIndex> for IndexInput {
    fn from(index: SearchIndex) -> Self {
        Self::Open(Arc::new(index))
    }
}
