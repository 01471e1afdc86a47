//! Models: each has its settings, its training on every engine, and the trained result.

pub(crate) mod em;
pub mod lda;
pub mod plsi;
pub mod topic;
pub mod vectors;
pub mod word2vec;

use std::path::Path;

use crate::store::Container;
use crate::{Result, Vocabulary};
use topic::TopicModel;
use vectors::WordVectors;

/// A saved model of any kind.
pub enum Model {
    Topics(Box<TopicModel>),
    Vectors(Box<WordVectors>),
}

impl Model {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = Container::open(path.as_ref())?;
        let kinds = [TopicModel::KINDS, WordVectors::KINDS].concat();
        file.content::<serde::de::IgnoredAny>(&kinds, "a model")?;
        Ok(match WordVectors::KINDS.contains(&file.kind()) {
            true => Self::Vectors(Box::new(WordVectors::open(path)?)),
            false => Self::Topics(Box::new(TopicModel::open(path)?)),
        })
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        match self {
            Self::Topics(model) => model.vocabulary(),
            Self::Vectors(model) => model.vocabulary(),
        }
    }
}
