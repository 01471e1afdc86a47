//! A model as a part of another file, such as a classifier's or an index's.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Model, Precomputed, lsa, precomputed, tfidf, topic, vectors};
use crate::Result;
use crate::store::{Container, ContainerWriter};

/// The description of a model that makes vectors. Its tensors have their own names in the file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredEmbedding {
    Topics(Box<topic::file::Description>),
    Vectors(Box<vectors::file::Description>),
    Tfidf(Box<tfidf::file::Description>),
    Lsa(Box<lsa::file::Description>),
    Precomputed(Box<precomputed::Description>),
}

impl StoredEmbedding {
    /// Adds the tensors of a model, or of a classifier's feature model.
    pub fn add<'a>(model: &'a Model, file: &mut ContainerWriter<'a>) -> Result<Self> {
        Ok(match model {
            Model::Topics(model) => Self::Topics(model.add_to(file).into()),
            Model::Vectors(model) => Self::Vectors(model.add_to(file)?.into()),
            Model::TfIdf(model) => Self::Tfidf(model.add_to(file).into()),
            Model::Lsa(model) => Self::Lsa(model.add_to(file).into()),
            Model::Precomputed(model) => Self::Precomputed(model.add_to(file).into()),
            Model::Classifier(model) => Self::add(model.features(), file)?,
        })
    }

    pub fn read(self, file: &Arc<Container>) -> Result<Model> {
        Ok(match self {
            Self::Topics(inner) => Model::Topics(topic::TopicModel::read(file, *inner)?.into()),
            Self::Vectors(inner) => {
                Model::Vectors(vectors::WordVectors::read(file, *inner)?.into())
            }
            Self::Tfidf(inner) => Model::TfIdf(tfidf::TfIdf::read(file, *inner)?.into()),
            Self::Precomputed(inner) => Model::Precomputed(Precomputed::read(file, *inner)?.into()),
            Self::Lsa(inner) => Model::Lsa(lsa::Lsa::read(file, *inner)?.into()),
        })
    }
}
