//! The choices of how a model compares documents.

use crate::models::vectors::{Weighting, WordVectors};
use crate::similarity::Metric;

#[derive(Clone, Copy, Default)]
pub struct SpaceOptions<'a> {
    /// The model's own when unset, or soft cosine where one of its options is set.
    pub metric: Option<Metric>,
    /// Of word vectors. TF-IDF when unset.
    pub weighting: Option<Weighting>,
    /// For soft cosine. Word vectors use their own when unset.
    pub word_source: Option<WordSource<'a>>,
    /// For soft cosine: how many similar words each word keeps, in a sparse table.
    pub word_neighbors: Option<usize>,
    /// A document with fewer known tokens is treated as one with none.
    pub min_tokens: usize,
}

/// Where soft cosine learns which words are alike.
#[derive(Clone, Copy)]
pub enum WordSource<'a> {
    Vectors(&'a WordVectors),
    Levenshtein,
}

impl SpaceOptions<'_> {
    pub(super) fn weighting(&self) -> Weighting {
        self.weighting.unwrap_or(Weighting::Tfidf)
    }
}
