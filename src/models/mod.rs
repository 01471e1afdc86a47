//! Models: each has its settings, its training on every engine, and the trained result.

pub mod classifier;
mod curve;
pub(crate) mod em;
mod exposure;
pub mod lda;
pub mod lsa;
pub mod plsi;
mod retrain;
mod settings;
pub mod tfidf;
pub mod topic;
pub mod vectors;
pub mod word2vec;

use std::path::Path;
use std::sync::Arc;

use crate::similarity::{Metric, Rows};
use crate::store::Container;
use crate::{Corpus, Engine, Observer, Result, Vocabulary};
use classifier::Classifier;
use lsa::Lsa;
pub(crate) use retrain::Retrainer;
use tfidf::TfIdf;
use topic::TopicModel;
use vectors::{Weighting, WordVectors};

/// A saved model of any kind.
pub enum Model {
    Topics(Box<TopicModel>),
    Vectors(Box<WordVectors>),
    TfIdf(Box<TfIdf>),
    Lsa(Box<Lsa>),
    /// Its vocabulary and its vectors are those of its feature model.
    Classifier(Box<Classifier>),
}

impl Model {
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
            kind @ TfIdf::KIND => {
                Self::TfIdf(TfIdf::read(file, file.content(&[kind], needed)?)?.into())
            }
            _ => Self::Topics(
                TopicModel::read(file, file.content(&TopicModel::KINDS, needed)?)?.into(),
            ),
        })
    }

    /// Itself, or a classifier's feature model.
    pub fn features(&self) -> &Self {
        match self {
            Self::Classifier(model) => model.features(),
            model => model,
        }
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        match self {
            Self::Topics(model) => model.vocabulary(),
            Self::Vectors(model) => model.vocabulary(),
            Self::TfIdf(model) => model.vocabulary(),
            Self::Lsa(model) => model.terms().vocabulary(),
            Self::Classifier(model) => model.features().vocabulary(),
        }
    }

    /// Makes a classifier's feature model read new text as the classifier's own `corpus` was read.
    fn read_like(&mut self, corpus: &Corpus) {
        let (vocabulary, record) = match self {
            Self::Topics(model) => (&mut model.vocabulary, &mut model.training.record),
            Self::Vectors(model) => (&mut model.vocabulary, &mut model.record),
            Self::TfIdf(model) => (&mut model.vocabulary, &mut model.record),
            Self::Lsa(model) => (&mut model.terms.vocabulary, &mut model.terms.record),
            Self::Classifier(_) => unreachable!("a classifier's features are no classifier"),
        };
        if vocabulary.reading_mut().adopt(corpus.reading()) {
            record.stop_clearing();
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Topics(model) => model.kind(),
            Self::Vectors(model) => model.kind(),
            Self::TfIdf(_) => TfIdf::KIND,
            Self::Lsa(model) => model.kind(),
            Self::Classifier(model) => model.kind(),
        }
    }

    /// Whether turning documents into vectors is work for an engine. Else it runs on the CPU.
    pub fn has_kernel(&self) -> bool {
        matches!(self.features(), Self::Topics(_) | Self::Lsa(_))
    }

    /// The length of a document's vector.
    pub fn width(&self) -> usize {
        match self {
            Self::Topics(model) => model.topic_count(),
            Self::Vectors(model) => model.dimensions(),
            Self::TfIdf(model) => model.term_count(),
            Self::Lsa(model) => model.dimensions(),
            Self::Classifier(model) => model.features().width(),
        }
    }

    /// The metrics that suit its vectors. The first is its own.
    pub fn metrics(&self) -> &'static [Metric] {
        use Metric::*;
        match self.features() {
            Self::Topics(_) => &[JensenShannon, Hellinger, KullbackLeibler, Cosine, Euclidean],
            Self::Vectors(_) | Self::TfIdf(_) => &[Cosine, SoftCosine, Euclidean],
            _ => &[Cosine, Euclidean],
        }
    }

    /// Each document's vector and known tokens. `weighting` is for word vectors, with the documents
    /// that supply the weights which imported ones lack.
    pub fn vectors(
        &self,
        corpus: &Corpus,
        weighting: (Weighting, &Corpus),
        engine: &Engine,
        observer: &dyn Observer,
    ) -> Result<(Rows, Vec<usize>)> {
        match self {
            Self::Topics(model) => model
                .transform(corpus, engine, observer)
                .map(|all| (all.shares.into(), all.tokens)),
            Self::Vectors(model) => {
                let terms = model.terms(corpus, weighting.0, weighting.1)?;
                terms
                    .means(0..corpus.document_count())
                    .map(|all| (all.vectors.into(), all.tokens))
            }
            Self::TfIdf(model) => model
                .transform(corpus)
                .map(|all| (all.vectors.into(), all.tokens)),
            Self::Lsa(model) => model
                .transform(corpus, engine, observer)
                .map(|all| (all.vectors.into(), all.tokens)),
            Self::Classifier(model) => model
                .features()
                .vectors(corpus, weighting, engine, observer),
        }
    }
}
