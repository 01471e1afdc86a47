//! Runs of words that are terms of their own. A run passes over the words that the vocabulary lacks,
//! but not over punctuation.

use std::cmp::Reverse;
use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;

use super::TfIdf;
use crate::compute::slices::tiles;
use crate::corpus::{KnownWords, VocabularyOptions};
use crate::message::field;
use crate::store::{Budget, Spill, reserve_memory};
use crate::{Error, Result};

/// For an n-gram's key and count, and for either its totals or its entry in a hash table.
const BYTES_PER_NGRAM: usize = 48;

#[derive(Debug, Clone)]
pub(super) struct Ngrams {
    /// For each n-gram, the term that it starts with above its last word. They are rising.
    pub keys: Vec<u64>,
    pub document_counts: Vec<u64>,
    /// The term of the first key, which follows the words.
    first_term: u32,
    /// The term of each key, once there is enough text to repay the hashing.
    terms: OnceLock<HashMap<u64, u32>>,
}

impl PartialEq for Ngrams {
    fn eq(&self, other: &Self) -> bool {
        self.keys == other.keys && self.document_counts == other.document_counts
    }
}

fn key(start: u32, last: u32) -> u64 {
    u64::from(start) << 32 | u64::from(last)
}

/// The key, tokens and documents of each n-gram among sorted [occurrences](Ngrams::occurrences).
fn totals(occurrences: &[[u64; 2]]) -> impl Iterator<Item = (u64, u64, u64)> + Clone {
    occurrences.chunk_by(|a, b| a[0] == b[0]).map(|same| {
        (
            same[0][0],
            same.iter().map(|one| one[1]).sum(),
            same.len() as u64,
        )
    })
}

fn each_clause(known: &KnownWords, document: usize, mut visit: impl FnMut(&[u32])) {
    let mut words = Vec::new();
    for clause in known.clauses(document) {
        words.clear();
        words.extend(clause);
        visit(&words);
    }
}

impl Ngrams {
    pub fn new(keys: Vec<u64>, document_counts: Vec<u64>, words: usize) -> Self {
        Self {
            keys,
            document_counts,
            first_term: words as u32,
            terms: OnceLock::new(),
        }
    }

    /// Makes look-ups faster from now on.
    pub fn hash_keys(&self) {
        let terms = self.keys.iter().copied().zip(self.first_term..);
        self.terms.get_or_init(|| terms.collect());
    }

    fn term_of(&self, key: u64) -> Option<u32> {
        match self.terms.get() {
            Some(terms) => terms.get(&key).copied(),
            None => Some(self.first_term + self.keys.binary_search(&key).ok()? as u32),
        }
    }

    /// One length at a time, since an n-gram is never more frequent than its start.
    pub fn learn(
        known: &KnownWords,
        words: usize,
        longest: usize,
        limits: &VocabularyOptions,
    ) -> Result<Self> {
        let default_min_df = if limits.keep_all || limits.min_count.is_some() {
            1
        } else {
            2
        };
        let least = limits.min_df.map_or(default_min_df, |limit| {
            limit.of(known.corpus.filled_documents(), f64::ceil)
        });
        let mut ngrams = Self::new(Vec::new(), Vec::new(), words);
        for len in 2..=longest {
            ngrams.hash_keys();
            let occurrences = ngrams.occurrences(known, len)?;
            let frequent = totals(&occurrences).filter(|&(_, tokens, documents)| {
                documents >= least && Some(tokens) >= limits.min_count
            });
            let count = ngrams.keys.len() + frequent.clone().count();
            let advice = format!("Raise {}, or lower {}.", field("min_df"), field("ngrams"));
            let _memory = reserve_memory(
                count * BYTES_PER_NGRAM,
                &format!("keeping {count} n-grams"),
                &advice,
            )?;
            let mut found = Vec::from_iter(frequent);
            if let Some(most) = limits.max_words.filter(|&most| most < found.len()) {
                found.select_nth_unstable_by_key(most, |&(key, tokens, _)| (Reverse(tokens), key));
                found.truncate(most);
                found.sort_unstable();
            }
            ngrams.keys.extend(found.iter().map(|&(key, ..)| key));
            ngrams
                .document_counts
                .extend(found.iter().map(|&(.., documents)| documents));
            if words + ngrams.keys.len() >= u32::MAX as usize {
                return Err(Error::limit(format!(
                    "there are over 4 billion n-grams; raise {}",
                    field("min_df")
                )));
            }
            ngrams = Self::new(ngrams.keys, ngrams.document_counts, words);
        }
        Ok(ngrams)
    }

    /// For each document's runs of `len` words that start with a term: the key, and how often the
    /// document has the run. They are sorted.
    fn occurrences(&self, known: &KnownWords, len: usize) -> Result<Spill<[u64; 2]>> {
        const TOKENS_TOGETHER: usize = 1 << 20;
        let in_document = |document| {
            let mut keys = Vec::new();
            each_clause(known, document, |words| {
                let key = |run: &[u32]| Some(key(self.prefixes(run).nth(len - 2)?, run[len - 1]));
                keys.extend(words.windows(len).filter_map(key));
            });
            keys.sort_unstable();
            Vec::from_iter(
                keys.chunk_by(u64::eq)
                    .map(|same| [same[0], same.len() as u64]),
            )
        };
        let mut all = Spill::default();
        let sizes = known.corpus.spans().map(|span| span.len() + 1);
        for documents in tiles(sizes, Budget::batch_len(TOKENS_TOGETHER)) {
            let found: Vec<_> = documents
                .into_par_iter()
                .flat_map_iter(in_document)
                .collect();
            all.extend_from_slice(&found)?;
        }
        all.par_sort_unstable_by_key(|&[key, _]| key);
        Ok(all)
    }

    /// The terms that `words` starts with, from its first word on.
    fn prefixes(&self, words: &[u32]) -> impl Iterator<Item = u32> {
        let mut rest = words[1..].iter();
        std::iter::successors(Some(words[0]), move |&term| {
            self.term_of(key(term, *rest.next()?))
        })
    }

    pub fn each_term(&self, known: &KnownWords, document: usize, mut visit: impl FnMut(u32)) {
        if self.keys.is_empty() {
            return known.of(document).for_each(visit);
        }
        each_clause(known, document, |words| {
            let terms = (0..words.len()).flat_map(|start| self.prefixes(&words[start..]));
            terms.for_each(&mut visit);
        });
        known.parts_of(document).for_each(visit);
    }

    /// The term that an n-gram starts with, and its last word.
    pub fn parts(&self, ngram: usize) -> (usize, usize) {
        (
            (self.keys[ngram] >> 32) as usize,
            self.keys[ngram] as u32 as usize,
        )
    }
}

impl TfIdf {
    /// The words of a term, from its last to its first.
    pub(crate) fn words_of(&self, term: usize) -> impl Iterator<Item = usize> {
        let mut rest = Some(term);
        std::iter::from_fn(move || {
            let term = rest.take()?;
            let Some(ngram) = term.checked_sub(self.vocabulary.len()) else {
                return Some(term);
            };
            let (start, last) = self.ngrams.parts(ngram);
            rest = Some(start);
            Some(last)
        })
    }
}
