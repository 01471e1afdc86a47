//! The choices of how a model compares documents.

use crate::models::vectors::{Weighting, WordVectors};
use crate::similarity::Metric;

/// How a [`Space`](super::Space) compares documents. What is unset is the model's own choice.
#[derive(Clone, Copy, Default)]
pub struct SpaceOptions<'a> {
    /// The metric. When unset it is the model's own, or soft cosine where one of its options is
    /// set.
    pub metric: Option<Metric>,
    /// How word vectors are weighted in a document. TF-IDF when unset.
    pub weighting: Option<Weighting>,
    /// For soft cosine: what says which words are alike. Word vectors use their own when unset.
    pub word_source: Option<WordSource<'a>>,
    /// For soft cosine: how many similar words each word keeps, in a sparse table.
    pub word_neighbors: Option<usize>,
    /// A document with fewer known tokens is treated as one with none.
    pub min_tokens: usize,
}

/// Where soft cosine learns which words are alike.
#[derive(Clone, Copy)]
pub enum WordSource<'a> {
    /// The cosines between these word vectors.
    Vectors(&'a WordVectors),
    /// The edit distances between the words' spellings.
    Levenshtein,
}

impl SpaceOptions<'_> {
    pub(super) fn weighting(&self) -> Weighting {
        self.weighting.unwrap_or(Weighting::Tfidf)
    }
}
