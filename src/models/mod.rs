//! Models: each has its settings, its training on every engine, and the trained result.

pub mod classifier;
mod curve;
pub mod dtm;
pub(crate) mod em;
mod embedding;
mod estimator;
mod exposure;
mod facts;
mod footprint;
pub mod hdp;
pub mod lda;
pub mod lsa;
pub mod plsi;
mod precomputed;
mod registry;
mod retrain;
mod settings;
pub mod stm;
mod stored;
pub mod tfidf;
pub mod topic;
mod topic_families;
pub mod vectors;
pub mod word2vec;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use crate::corpus::Timeline;
use crate::similarity::Metric;
use crate::store::Container;
use crate::{Corpus, Result, Vocabulary};
use classifier::Classifier;
pub use embedding::{EmbedRun, Embedded, Embedding, ReceiveBatch};
pub(crate) use estimator::options_of;
pub use estimator::{
    Estimator, GivenOptions, Options, Stepwise, Supervised, TrainingSet, UnusedOptions, Updater,
};
pub use facts::{Detail, Fact, Facts};
use lsa::Lsa;
pub use precomputed::Precomputed;
pub use registry::Settings;
pub(crate) use retrain::Retrainer;
pub(crate) use stored::StoredEmbedding;
use tfidf::TfIdf;
use topic::TopicModel;
pub use topic_families::TopicParams;
use vectors::WordVectors;

/// A saved model of any kind.
#[derive(Clone)]
pub enum Model {
    /// A topic model of any kind.
    Topics(Box<TopicModel>),
    /// Word vectors, trained or imported.
    Vectors(Box<WordVectors>),
    /// Weights for words and n-grams, by TF-IDF or BM25.
    TfIdf(Box<TfIdf>),
    /// Latent semantic analysis or principal components.
    Lsa(Box<Lsa>),
    /// The documents' own vectors, in place of a model. It has no file but as a classifier's features.
    Precomputed(Box<Precomputed>),
    /// A classifier, whose vocabulary and vectors are those of its feature model.
    Classifier(Box<Classifier>),
}

impl Model {
    /// Reads a `.slm` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = &Arc::new(Container::open(path.as_ref())?);
        let needed = "a model";
        Ok(match file.kind() {
            kind if Classifier::KINDS.contains(&kind) => {
                Self::Classifier(Classifier::open(path)?.into())
            }
            kind if Lsa::KINDS.contains(&kind) => {
                Self::Lsa(Lsa::read(file, file.content(&[kind], needed)?)?.into())
            }
            kind if WordVectors::KINDS.contains(&kind) => {
                Self::Vectors(WordVectors::read(file, file.content(&[kind], needed)?)?.into())
            }
            kind if TfIdf::KINDS.contains(&kind) => {
                Self::TfIdf(TfIdf::read(file, file.content(&[kind], needed)?)?.into())
            }
            _ => Self::Topics(
                TopicModel::read(file, file.content(TopicModel::KINDS, needed)?)?.into(),
            ),
        })
    }

    /// Writes a `.slm` file. It replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        match self {
            Self::Topics(model) => model.save(path),
            Self::Vectors(model) => model.save(path),
            Self::TfIdf(model) => model.save(path),
            Self::Lsa(model) => model.save(path),
            Self::Precomputed(_) => Err(Precomputed::nothing_to_write()),
            Self::Classifier(model) => model.save(path),
        }
    }

    /// A classifier's feature model, or for any other kind the model itself.
    pub fn features(&self) -> &Self {
        match self {
            Self::Classifier(model) => model.features(),
            model => model,
        }
    }

    /// The periods of its feature model, if that is a dynamic topic model.
    pub(crate) fn timeline(&self) -> Option<&Timeline> {
        match self.features() {
            Self::Topics(model) => Some(&model.periods()?.timeline),
            _ => None,
        }
    }

    /// Whether its vectors are the shares of a model that some topics were dropped from.
    pub(crate) fn has_dropped_topics(&self) -> bool {
        matches!(self.features(), Self::Topics(model) if model.has_dropped_topics())
    }

    /// [That of its topic model](TopicModel::outside_dropped), and empty for any other kind.
    pub(crate) fn outside_dropped(&self) -> &'static str {
        match self.features() {
            Self::Topics(model) => model.outside_dropped(),
            _ => "",
        }
    }

    /// What makes its vectors: itself, or a classifier's feature model.
    pub fn embedding(&self) -> &dyn Embedding {
        match self {
            Self::Topics(model) => &**model,
            Self::Vectors(model) => &**model,
            Self::TfIdf(model) => &**model,
            Self::Lsa(model) => &**model,
            Self::Precomputed(model) => &**model,
            Self::Classifier(model) => model.features().embedding(),
        }
    }

    /// Its words, and how text is read for it.
    pub fn vocabulary(&self) -> &Vocabulary {
        self.embedding().vocabulary()
    }

    /// What stands in for its feature model, if the documents must bring their own vectors.
    pub(crate) fn as_precomputed(&self) -> Option<&Precomputed> {
        match self.features() {
            Self::Precomputed(model) => Some(model),
            _ => None,
        }
    }

    /// A model whose words can describe `corpus`. Precomputed vectors have none, and take the corpus's.
    pub(crate) fn with_words_of(&self, corpus: &Corpus) -> Result<Cow<'_, Self>> {
        Ok(match self {
            Self::Precomputed(model) => {
                Cow::Owned(Self::Precomputed(model.with_words_of(corpus)?.into()))
            }
            model => Cow::Borrowed(model),
        })
    }

    /// Makes a classifier's feature model read new text as the classifier's own `corpus` was read.
    fn read_like(&mut self, corpus: &Corpus) -> Result<()> {
        let (vocabulary, record) = match self {
            Self::Topics(model) => (&mut model.vocabulary, &mut model.training.record),
            Self::Vectors(model) => (&mut model.vocabulary, &mut model.record),
            Self::TfIdf(model) => (&mut model.vocabulary, &mut model.record),
            Self::Lsa(model) => (&mut model.terms.vocabulary, &mut model.terms.record),
            Self::Precomputed(model) => {
                **model = model.with_words_of(corpus)?;
                return Ok(());
            }
            Self::Classifier(_) => unreachable!("a classifier's features are no classifier"),
        };
        if vocabulary.reading_mut().adopt(corpus.reading()) {
            record.stop_clearing();
        }
        Ok(())
    }

    /// Its name in files and commands, such as `lda`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Classifier(model) => model.kind(),
            model => model.embedding().kind(),
        }
    }

    /// Whether turning documents into vectors is work for an engine. Else it runs on the CPU.
    pub(crate) fn has_kernel(&self) -> bool {
        self.embedding().has_kernel()
    }

    /// The length of a document's vector.
    pub fn width(&self) -> usize {
        self.embedding().width()
    }

    /// The metrics that suit its vectors. The first is its own.
    pub fn metrics(&self) -> &'static [Metric] {
        self.embedding().metrics()
    }

    /// What training found.
    pub fn describe(&self, detail: Detail) -> Result<Facts> {
        let Self::Classifier(model) = self else {
            return self.embedding().describe(detail);
        };
        let classes = model.classes();
        Ok(vec![
            ("classes", Fact::count(classes.len())),
            (
                "labels",
                Fact::Words(classes.iter().map(|class| class.label.clone()).collect()),
            ),
            ("features", Fact::Text(model.features().kind().to_owned())),
            (
                "documents",
                Fact::total(classes.iter().map(|class| class.documents)),
            ),
            ("dimensions", Fact::count(self.width())),
        ])
    }
}
