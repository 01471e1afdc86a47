//! A small sample of the training documents' hashes, by which a model knows them again.
//!
//! The sample is the lowest hashes, so any other document with a hash that low can be looked up in
//! it. A hash is of a document's known words in any order, so it is the same in a count file.

use rayon::prelude::*;

use super::KnownWords;
use crate::compute::random::mix64;

const MOST: usize = 4096;
/// A shorter document could be guessed from its hash, and may well recur by chance.
const LEAST_TOKENS: usize = 8;

/// Rising and distinct.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Fingerprints(pub Vec<u64>);

impl Fingerprints {
    pub fn of(known: &KnownWords) -> Self {
        let add = |mut sample: Self, hash| {
            sample.0.push(hash);
            if sample.0.len() < 2 * MOST {
                sample
            } else {
                sample.merge(Self::default())
            }
        };
        hashes(known)
            .fold(Self::default, add)
            .reduce(Self::default, Self::merge)
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self.0.sort_unstable();
        self.0.dedup();
        self.0.truncate(MOST);
        self
    }

    /// About what part of the documents were among those sampled, if that is 1% or more.
    pub fn part_of(&self, known: &KnownWords) -> Option<f64> {
        let tested: Vec<bool> = hashes(known).filter_map(|hash| self.holds(hash)).collect();
        let found = tested.iter().filter(|&&is_found| is_found).count();
        let part = found as f64 / tested.len().max(1) as f64;
        (part >= 0.01).then_some(part)
    }

    /// The documents that were among them. One that the sample cannot speak for goes with the majority.
    pub fn likely_among(&self, known: &KnownWords) -> Vec<usize> {
        let are_most = self.part_of(known) > Some(0.5);
        let is_among = |hash| self.holds(hash).unwrap_or(are_most);
        let documents = (0..known.corpus.document_count()).into_par_iter();
        documents
            .filter(|&document| hash(known, document).is_some_and(is_among))
            .collect()
    }

    fn holds(&self, hash: u64) -> Option<bool> {
        let highest = self.0.get(MOST - 1).copied().unwrap_or(u64::MAX);
        (hash <= highest).then(|| self.0.binary_search(&hash).is_ok())
    }
}

fn hashes(known: &KnownWords) -> impl ParallelIterator<Item = u64> {
    let documents = (0..known.corpus.document_count()).into_par_iter();
    documents.filter_map(|document| hash(known, document))
}

fn hash(known: &KnownWords, document: usize) -> Option<u64> {
    let add =
        |(sum, tokens): (u64, usize), word: u32| (sum.wrapping_add(mix64(word.into())), tokens + 1);
    let (sum, tokens) = known.of(document).fold((0, 0), add);
    (tokens >= LEAST_TOKENS.max(known.min_tokens)).then(|| mix64(sum))
}
