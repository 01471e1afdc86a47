//! The options that say how documents are compared, and the model that they are compared under.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer, ser};

use super::reading::Reader;
use super::{FilePath, Reading, within};
use crate::analysis::{Pairing, Space, SpaceOptions, WordSource};
use crate::compute::Device;
use crate::formats::read_npy;
use crate::message::field_is;
use crate::models::Model;
use crate::models::tfidf::TfIdf;
use crate::models::vectors::{Weighting, WordVectors};
use crate::similarity::Metric;
use crate::tasks::summary::note_folding;
use crate::tasks::{Documents, ModelInput, Task};
use crate::{Corpus, Engine, Result};

const LEVENSHTEIN: &str = "levenshtein";
const MAX_WORD_NEIGHBORS: usize = 1000;

/// How documents are compared. What is unset is the model's own choice.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Measure {
    /// The metric. When unset, it is Jensen-Shannon for topics, and cosine for other models.
    pub metric: Option<Metric>,
    /// How word vectors are weighted in a document. TF-IDF when unset.
    pub weighting: Option<Weighting>,
    /// For soft cosine: what says which words are alike. The model's own vectors when unset.
    pub word_similarity: Option<WordSimilaritySource>,
    /// For soft cosine: how many similar words each word keeps.
    pub word_neighbors: Option<usize>,
}

/// What soft cosine learns from which words are alike. Serialised, it is `levenshtein` or a path.
#[derive(Clone, Deserialize)]
#[serde(from = "FilePath")]
pub enum WordSimilaritySource {
    /// The edit distances between the words' spellings.
    Levenshtein,
    /// A model of word vectors.
    Vectors(ModelInput),
}

impl From<FilePath> for WordSimilaritySource {
    fn from(path: FilePath) -> Self {
        match &*path == LEVENSHTEIN {
            true => Self::Levenshtein,
            false => Self::Vectors(ModelInput::from(&*path)),
        }
    }
}

impl Serialize for WordSimilaritySource {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::Levenshtein => serializer.serialize_str(LEVENSHTEIN),
            Self::Vectors(model) => match model.file() {
                Some(path) => FilePath::new(path).serialize(serializer),
                None => Err(ser::Error::custom("a model in memory has no path")),
            },
        }
    }
}

impl fmt::Debug for WordSimilaritySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Levenshtein => f.write_str("Levenshtein"),
            Self::Vectors(model) => write!(f, "Vectors({model})"),
        }
    }
}

impl Measure {
    /// The files that [`open`](Self::open) reads beside the model's.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.word_vectors().and_then(ModelInput::file).into_iter()
    }

    /// Whether an option was given that means nothing without a model.
    pub(crate) fn needs_model(&self) -> bool {
        self.weighting.is_some() || self.is_about_words()
    }

    /// Whether an option of soft cosine was given.
    pub(crate) fn is_about_words(&self) -> bool {
        self.word_similarity.is_some() || self.word_neighbors.is_some()
    }

    /// Checks the options, and opens `model` and any word vectors that they name.
    pub(crate) fn open(&self, model: &ModelInput) -> Result<Opened<'_>> {
        within(
            "word_neighbors",
            self.word_neighbors,
            1..=MAX_WORD_NEIGHBORS,
        )?;
        Ok(Opened {
            model: model.open_embedding()?,
            words: self.word_vectors().map(open_word_vectors).transpose()?,
            measure: self,
        })
    }

    fn word_vectors(&self) -> Option<&ModelInput> {
        match self.word_similarity.as_ref()? {
            WordSimilaritySource::Levenshtein => None,
            WordSimilaritySource::Vectors(model) => Some(model),
        }
    }
}

/// Refuses a file of another kind before any of it is loaded.
pub(crate) fn open_word_vectors(model: &ModelInput) -> Result<Arc<Model>> {
    let opened = match model.file() {
        Some(path) => Arc::new(Model::Vectors(WordVectors::open(path)?.into())),
        None => model.open()?,
    };
    model.as_vectors(&opened)?;
    Ok(opened)
}

/// A model, with the word vectors that soft cosine may need.
pub(crate) struct Opened<'a> {
    pub model: Arc<Model>,
    words: Option<Arc<Model>>,
    measure: &'a Measure,
}

impl Opened<'_> {
    /// The same options for another model.
    pub fn with_model(&self, model: Model) -> Self {
        Self {
            model: Arc::new(model),
            words: self.words.clone(),
            measure: self.measure,
        }
    }

    /// A document with under `min_tokens` known tokens is treated as one with none.
    pub fn space(&self, min_tokens: usize) -> Result<Space<'_>> {
        Space::new(&self.model, self.options(min_tokens))
    }

    pub fn options(&self, min_tokens: usize) -> SpaceOptions<'_> {
        let measure = self.measure;
        let word_source = match self.words.as_deref() {
            Some(Model::Vectors(words)) => Some(WordSource::Vectors(words)),
            _ => (measure.word_similarity.is_some()).then_some(WordSource::Levenshtein),
        };
        SpaceOptions {
            metric: measure.metric,
            weighting: measure.weighting,
            word_source,
            word_neighbors: measure.word_neighbors,
            min_tokens,
        }
    }

    /// Reads documents the model's way, and says so under `heading`, which is `read` for the main input.
    pub fn read(
        &self,
        heading: &'static str,
        documents: &Documents,
        reader: Reader,
        task: &Task,
    ) -> Result<Corpus> {
        let corpus = reader.read_under(&self.model, heading, documents, task)?;
        if let (Model::Vectors(model), "read") = (self.model.features(), heading) {
            note_folding(model, &corpus, task);
        }
        Ok(corpus)
    }

    /// Reads a few texts that were given outright, such as queries, and keeps their text.
    pub fn read_texts(&self, texts: &[impl AsRef<str>], reading: &Reading) -> Result<Corpus> {
        if let (Some(precomputed), Some(text)) = (self.model.as_precomputed(), texts.first()) {
            return Err(precomputed.lacking(format!("the text `{:.60}`", text.as_ref())));
        }
        let vocabulary = self.model.vocabulary();
        let mut corpus = vocabulary.read_queries(texts, reading.tokenizer(vocabulary.tokenizer()));
        corpus.set_texts(texts.iter().map(AsRef::as_ref).collect())?;
        Ok(corpus)
    }
}

/// The documents' vectors, if they were saved before.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Saved {
    /// The `.npy` file that `transform` wrote for the documents, so that they are not embedded again.
    pub vectors: Option<FilePath>,
}

impl Saved {
    /// The model, if queries are to be ranked through postings and not by a [`pair`](Self::pair).
    /// TF-IDF's cosine also has kernels, which a device other than the CPU asks for.
    pub(crate) fn term_model<'a>(&self, space: &Space<'a>, task: &Task) -> Option<&'a TfIdf> {
        let is_on_cpu = matches!(task.options.device, Device::Auto | Device::Cpu);
        let model = space.term_model().filter(|_| self.vectors.is_none());
        model.filter(|model| is_on_cpu || model.bm25().is_some())
    }

    /// As [`Space::pair`], with the saved vectors standing for `documents`.
    pub(crate) fn pair(
        &self,
        mut space: Space,
        queries: &Corpus,
        documents: &Corpus,
        engine: &Engine,
        task: &Task,
    ) -> Result<Pairing> {
        if let Some(path) = self.vectors.as_deref() {
            let asked = space.weighting();
            space.reuse(read_npy(path)?, documents, engine)?;
            let mut line = format!("the vectors in {}", path.display());
            if space.weighting() != asked {
                let option = field_is("weighting", "tfidf");
                line += &format!(", which are plain means; `transform {option}` ranks better");
            }
            task.say("reused", line);
        }
        space.pair(queries, documents, engine, task)
    }
}
