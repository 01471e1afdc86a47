//! The memory that a stored model takes, and that its vectors of a corpus will.

use std::path::Path;

use super::Model;
use super::topic::TopicModel;
use super::vectors::WordVectors;
use crate::message::field;
use crate::similarity::MatrixSize;
use crate::store::{Charge, Container, INDEX_KIND, reserve_memory};
use crate::{Corpus, Result};

impl Model {
    /// Reserves what opening this file takes. Tables of word vectors may go to scratch files.
    pub(crate) fn reserve_stored(path: &Path) -> Result<Option<Charge>> {
        let file = Container::open(path)?;
        let growth = match file.kind() {
            // Opening it says that it is no model.
            "corpus" | "checkpoint" | INDEX_KIND => return Ok(None),
            // Terms get a hash table and weights, and counts are widened and get their logarithms.
            "tfidf" | "bm25" | "nb" => 3.0,
            kind if TopicModel::KINDS.contains(&kind) => 2.4,
            _ => 1.2,
        };
        let bytes = growth * file.bytes_without(&WordVectors::TABLES) as f64;
        let what = format!("the model {}", path.display());
        let advice = format!("Raise {}.", field("memory"));
        reserve_memory(bytes as usize, &what, &advice).map(Some)
    }

    /// The size of its vectors of a corpus. A count of sparse weights is an estimate.
    pub(crate) fn vectors_size(&self, corpus: &Corpus) -> Result<MatrixSize> {
        match self.features() {
            Self::TfIdf(model) => model.vectors_size(corpus),
            model => Ok(MatrixSize {
                rows: corpus.document_count(),
                width: model.width(),
                weights: None,
            }),
        }
    }
}
