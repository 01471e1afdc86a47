//! The documents of a step, with their words numbered afresh so that no other word costs anything.

use ndarray::Array2;

use super::covariates::{Covariates, MAX_COVARIATE};
use super::documents::widen;
use crate::compute::products::column_products;
use crate::corpus::Counts;
use crate::progress::{CHUNK_LEN, tracked};

#[derive(Default)]
pub(crate) struct Batch {
    /// An entry's `word` is a row: a place in `words`.
    pub counts: Counts,
    /// The vocabulary's id of each row, rising.
    pub words: Vec<u32>,
    /// The tokens of each row.
    pub word_tokens: Vec<f64>,
    /// The tokens of each document.
    pub lengths: Vec<f64>,
    pub tokens: f64,
    /// Those of a document without words are zeros.
    pub covariates: Covariates,
    /// Terms x terms: the sums of their products.
    pub covariate_products: Array2<f64>,
}

impl Batch {
    /// With several `groups`, each has its own id for every word, and a word's ids are neighbours.
    pub fn new(mut counts: Counts, mut covariates: Covariates, groups: usize) -> Self {
        for (document, &group) in covariates.groups.iter().enumerate() {
            let span = counts.span(document..document + 1);
            for entry in &mut counts.entries[span] {
                entry.word = entry.word * groups as u32 + group;
            }
        }
        let last_words = (0..counts.len()).filter_map(|d| counts.row(d).last());
        let end = last_words.map(|entry| entry.word as usize + 1).max();
        let mut tokens = vec![0u64; end.unwrap_or(0)];
        for entry in tracked("counting words", counts.entries.chunks(CHUNK_LEN)).flatten() {
            tokens[entry.word as usize] += u64::from(entry.count);
        }
        let mut words = Vec::new();
        let mut word_tokens = Vec::new();
        let mut rows = vec![0; tokens.len()];
        for (word, &tokens) in tokens.iter().enumerate().filter(|(_, n)| **n > 0) {
            rows[word] = words.len() as u32;
            words.push(word as u32);
            word_tokens.push(tokens as f64);
        }
        for entry in tracked("numbering words", counts.entries.chunks_mut(CHUNK_LEN)).flatten() {
            entry.word = rows[entry.word as usize];
        }
        let lengths = Vec::from_iter((0..counts.len()).map(|d| counts.tokens(d) as f64));
        let terms = covariates.terms;
        for (row, &length) in covariates.rows.chunks_mut(terms.max(1)).zip(&lengths) {
            let limit = if length > 0.0 { MAX_COVARIATE } else { 0.0 };
            row.iter_mut().for_each(|x| *x = x.clamp(-limit, limit));
        }
        let write_row = |document, row: &mut [f64]| widen(covariates.row(document), row);
        let rows = covariates.rows.len() / terms.max(1);
        Self {
            lengths,
            tokens: word_tokens.iter().sum(),
            counts,
            words,
            word_tokens,
            covariate_products: column_products(rows, (terms, terms), write_row),
            covariates,
        }
    }

    /// Whether its documents have positions, for a logistic-normal prior.
    pub fn has_positions(&self) -> bool {
        self.covariates.terms > 0
    }

    /// The values in a document's position and its covariates together.
    pub fn point_len(&self, topics: usize) -> usize {
        usize::from(self.has_positions()) * topics + self.covariates.terms
    }
}
