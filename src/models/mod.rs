//! Models: each has its settings, its training on every engine, and the trained result.

pub(crate) mod em;
pub mod lda;
pub mod plsi;
pub mod tfidf;
pub mod topic;
pub mod vectors;
pub mod word2vec;

use std::path::Path;

use crate::similarity::Metric;
use crate::store::Container;
use crate::{Corpus, Result, Vocabulary};
use tfidf::TfIdf;
use topic::TopicModel;
use vectors::WordVectors;

/// A saved model of any kind.
pub enum Model {
    Topics(Box<TopicModel>),
    Vectors(Box<WordVectors>),
    TfIdf(Box<TfIdf>),
}

impl Model {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Container::open(path.as_ref())?;
        let kinds = [&TopicModel::KINDS[..], &WordVectors::KINDS, &[TfIdf::KIND]].concat();
        file.content::<serde::de::IgnoredAny>(&kinds, "a model")?;
        Ok(match file.kind() {
            TfIdf::KIND => Self::TfIdf(Box::new(TfIdf::open(path)?)),
            kind if WordVectors::KINDS.contains(&kind) => {
                Self::Vectors(Box::new(WordVectors::open(path)?))
            }
            _ => Self::Topics(Box::new(TopicModel::open(path)?)),
        })
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        match self {
            Self::Topics(model) => model.vocabulary(),
            Self::Vectors(model) => model.vocabulary(),
            Self::TfIdf(model) => model.vocabulary(),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Topics(model) => model.kind(),
            Self::Vectors(model) => model.kind(),
            Self::TfIdf(_) => TfIdf::KIND,
        }
    }

    /// Whether it is a topic model that was trained on most of these documents, and so gives them
    /// sharper shares than it gives others.
    pub fn has_fitted(&self, corpus: &Corpus) -> Result<bool> {
        Ok(match self {
            Self::Topics(model) => model.trained_part(corpus)? > Some(0.5),
            _ => false,
        })
    }

    /// The length of a document's vector.
    pub fn width(&self) -> usize {
        match self {
            Self::Topics(model) => model.topic_count(),
            Self::Vectors(model) => model.dimensions(),
            Self::TfIdf(model) => model.term_count(),
        }
    }

    /// The metrics that suit its vectors. The first is its own.
    pub fn metrics(&self) -> &'static [Metric] {
        use Metric::*;
        match self {
            Self::Topics(_) => &[JensenShannon, Hellinger, KullbackLeibler, Cosine, Euclidean],
            Self::Vectors(_) | Self::TfIdf(_) => &[Cosine, SoftCosine, Euclidean],
        }
    }
}
