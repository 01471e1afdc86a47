//! How many tokens of each word each topic holds.

use std::ops::Range;

use rayon::prelude::*;

use crate::store::offsets_cover;

/// A sparse words x topics table, a word a row, each row in topic order with no zeros.
///
/// One sample's counts are whole numbers. Those of EM, and the means of samples, are not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WordTopics<Count = f64> {
    pub(crate) offsets: Vec<u64>,
    pub(crate) topics: Vec<u16>,
    pub(crate) counts: Vec<Count>,
}

impl<Count: Copy + Into<f64>> WordTopics<Count> {
    pub(crate) fn new() -> Self {
        Self {
            offsets: vec![0],
            topics: Vec::new(),
            counts: Vec::new(),
        }
    }

    /// In parallel. `push_words` appends these words to a table.
    pub(crate) fn build(words: usize, push_words: impl Fn(Range<usize>, &mut Self) + Sync) -> Self
    where
        Count: Send,
    {
        const WORDS_TOGETHER: usize = 1024;
        /// So that the table is never held twice.
        const PARTS_AT_ONCE: usize = 32;
        let starts = Vec::from_iter((0..words).step_by(WORDS_TOGETHER));
        let mut all = Self::new();
        let part = |&start: &usize| {
            let mut part = Self::new();
            push_words(start..words.min(start + WORDS_TOGETHER), &mut part);
            part
        };
        for part in starts
            .chunks(PARTS_AT_ONCE)
            .flat_map(|starts| starts.par_iter().map(part).collect::<Vec<_>>())
        {
            let start = all.counts.len() as u64;
            all.offsets
                .extend(part.offsets[1..].iter().map(|end| start + end));
            all.topics.extend(part.topics);
            all.counts.extend(part.counts);
        }
        all
    }

    /// Appends a word. Its `(topic, count)` pairs must come in topic order; zeros are dropped.
    pub(crate) fn push_word(&mut self, row: impl IntoIterator<Item = (usize, Count)>) {
        for (topic, count) in row {
            if count.into() > 0.0 {
                self.topics.push(topic as u16);
                self.counts.push(count);
            }
        }
        self.offsets.push(self.counts.len() as u64);
    }

    /// The number of rows, which is the size of the model's vocabulary.
    pub fn word_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The `(topic, count)` pairs of one word.
    pub fn row(&self, word: usize) -> impl Iterator<Item = (usize, Count)> {
        self.cells(word)
            .map(|at| (usize::from(self.topics[at]), self.counts[at]))
    }

    /// Where one word's row lies in the arrays.
    pub(super) fn cells(&self, word: usize) -> Range<usize> {
        self.offsets[word] as usize..self.offsets[word + 1] as usize
    }

    /// Whether a table that was read from a file is one of this size.
    pub(crate) fn is_sound(&self, words: usize, topics: usize) -> bool {
        let is_count = |&count: &Count| count.into() > 0.0 && count.into().is_finite();
        offsets_cover(&self.offsets, self.counts.len())
            && self.word_count() == words
            && self.topics.len() == self.counts.len()
            && self.topics.iter().all(|&topic| usize::from(topic) < topics)
            && self.counts.iter().all(is_count)
    }

    /// Tokens in each topic.
    pub(crate) fn topic_totals(&self, topics: usize) -> Vec<f64> {
        let mut totals = vec![0.0; topics];
        for (&topic, &count) in self.topics.iter().zip(&self.counts) {
            totals[usize::from(topic)] += count.into();
        }
        totals
    }

    pub(crate) fn widened(self) -> WordTopics {
        WordTopics {
            offsets: self.offsets,
            topics: self.topics,
            counts: self.counts.into_iter().map(Into::into).collect(),
        }
    }
}
