//! A test of whether precomputed vectors are in their documents' order.
//!
//! Under any encoder of text, two documents that share rare words are mostly nearer to each other
//! than to a third. If the rows are shuffled, they are nearer only half of the time.

use foldhash::{HashMap, HashSet};

use super::{Corpus, PrecomputedVectors};
use crate::Result;
use crate::compute::random::Shuffle;

const SAMPLED_DOCUMENTS: usize = 2000;
/// Most encoders read only a text's opening.
const SAMPLED_TOKENS: usize = 100;
/// A word is rare if no more of the sampled documents have it.
const MAX_RARE_DOCUMENTS: usize = 25;
const MIN_SHARED_WORDS: u32 = 2;
/// With this many pairs, shuffled rows stay under [`MIN_NEARER_SHARE`] 19 times in 20.
const MIN_PAIRS: usize = 200;
const MIN_NEARER_SHARE: f64 = 0.56;

impl Corpus {
    /// Whether the documents' vectors show no sign of belonging to their words. It is false if
    /// there are no vectors, or too few documents to tell.
    pub(crate) fn vectors_seem_shuffled(&self) -> Result<bool> {
        let Some(vectors) = self.vectors() else {
            return Ok(false);
        };
        let pairs = self.related_pairs(vectors)?;
        if pairs.len() < MIN_PAIRS {
            return Ok(false);
        }
        let order = Shuffle::new(pairs.len(), 0, 0);
        let points = |at: usize| {
            let [document, related] = pairs[order.at(at)];
            let [_, unrelated] = pairs[order.at((at + 1) % pairs.len())];
            let cosine = |other| cosine(vectors.of(document), vectors.of(other));
            // A tie counts as a half.
            (1.0 + f64::from(cosine(related).total_cmp(&cosine(unrelated)) as i8)) / 2.0
        };
        let nearer: f64 = (0..pairs.len()).map(points).sum();
        Ok(nearer < MIN_NEARER_SHARE * pairs.len() as f64)
    }

    /// Pairs of sampled documents that share rare words. No document is in two, and those that
    /// share the most choose first.
    fn related_pairs(&self, vectors: &PrecomputedVectors) -> Result<Vec<[usize; 2]>> {
        let tokens = self.tokens()?;
        let step = self.document_count().div_ceil(SAMPLED_DOCUMENTS).max(1);
        let sample = (0..self.document_count()).step_by(step);
        let mut documents_of = HashMap::<u32, Vec<usize>>::default();
        for document in sample.filter(|&document| vectors.has_vector(document)) {
            for &word in tokens[self.span(document)].iter().take(SAMPLED_TOKENS) {
                let documents = documents_of.entry(word).or_default();
                if documents.last() != Some(&document) {
                    documents.push(document);
                }
            }
        }
        let mut shared = HashMap::<[usize; 2], u32>::default();
        let rare = documents_of.values();
        for documents in rare.filter(|documents| documents.len() <= MAX_RARE_DOCUMENTS) {
            for (at, &second) in documents.iter().enumerate() {
                for &first in &documents[..at] {
                    *shared.entry([first, second]).or_default() += 1;
                }
            }
        }
        shared.retain(|_, words| *words >= MIN_SHARED_WORDS);
        let mut candidates = Vec::from_iter(shared);
        candidates.sort_unstable_by_key(|&(pair, words)| (std::cmp::Reverse(words), pair));
        let mut paired = HashSet::default();
        let mut pairs = Vec::new();
        for (pair, _) in candidates {
            if !pair.iter().any(|document| paired.contains(document)) {
                paired.extend(pair);
                pairs.push(pair);
            }
        }
        Ok(pairs)
    }
}

fn cosine(a: &[f32], b: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| {
        let terms = a.iter().zip(b).map(|(&x, &y)| f64::from(x) * f64::from(y));
        terms.sum::<f64>()
    };
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}
