//! Runs of words that a user removed, such as full names. A model recognises them, and does not hold them.

use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Corpus;
use super::hashed_words::hash;
use crate::Result;
use crate::compute::random::mix64;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct StoppedPhrases {
    hashes: BTreeSet<u64>,
    max_words: usize,
}

/// The hash of a run of words, from that of its start and that of its last word.
fn followed_by(start: u64, word: u64) -> u64 {
    mix64(start ^ word)
}

impl StoppedPhrases {
    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Adds those entries of a stop list that have several words, with spaces between them.
    pub fn extend(&mut self, entries: impl Iterator<Item = String>) {
        for entry in entries.filter(|entry| entry.contains(' ')) {
            let words = entry.split(' ');
            self.max_words = self.max_words.max(words.clone().count());
            self.hashes.insert(words.map(hash).fold(0, followed_by));
        }
    }

    /// The phrases that a corpus has, spelt out from its own words.
    pub fn found_in(
        &self,
        corpus: &Corpus,
        without_clitic: impl Fn(&str) -> &str + Sync,
    ) -> Result<BTreeSet<String>> {
        if self.is_empty() {
            return Ok(BTreeSet::new());
        }
        let form = |word: u32| without_clitic(&corpus.words()[word as usize]);
        let words = (0..corpus.words().len() as u32).into_par_iter();
        let word_hashes: Vec<u64> = words.map(|word| hash(form(word))).collect();
        let wanted = HashSet::from_iter(self.hashes.iter().copied());
        let tokens = corpus.tokens()?;
        let in_document = |document| {
            let mut found = Vec::new();
            let span = corpus.span(document);
            for start in span.clone() {
                let mut run = 0;
                for end in (start..span.end).take(self.max_words) {
                    run = followed_by(run, word_hashes[tokens[end] as usize]);
                    found.extend(wanted.contains(&run).then(|| &tokens[start..=end]));
                }
            }
            found
        };
        let spelt = |run: &[u32]| Vec::from_iter(run.iter().map(|&word| form(word))).join(" ");
        let documents = (0..corpus.document_count()).into_par_iter();
        Ok(documents.flat_map_iter(in_document).map(spelt).collect())
    }
}
