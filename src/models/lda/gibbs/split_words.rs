//! Words with more tokens than an engine's counts can hold.
//!
//! Counts of 32 bits keep the tables small, and every vector unit converts them to floats. So such
//! a word's tokens are dealt at random among several rows, which the chain takes for different words.
//! Each row has hundreds of millions of tokens and so the same shares of the topics, and the model
//! gets their sum.

use std::collections::BTreeMap;
use std::iter::once;
use std::ops::Range;

use super::MAX_COUNT;
use crate::compute::communicator::{Alone, Communicator};
use crate::compute::random::{Stream, below};
use crate::corpus::Bags;
use crate::models::topic::{SeedCount, SeedCounts, WordTopics};

/// Readies `bags` for a chain that is only timed, and so needs no way back to the words.
pub(crate) fn split_frequent_words(bags: &mut Bags) {
    SplitWords::new(bags, &SeedCounts::default(), MAX_COUNT, &Alone);
}

/// The words that are split, in order. All but the largest corpora have none.
pub(super) struct SplitWords {
    splits: Vec<Split>,
    /// The size of the vocabulary, after which the further rows begin.
    words: usize,
}

struct Split {
    word: u32,
    /// Its rows besides the one of its own number.
    further: Range<u32>,
    tokens: usize,
}

impl Split {
    fn parts(&self) -> u32 {
        1 + self.further.len() as u32
    }

    fn rows(&self) -> impl Iterator<Item = u32> + use<> {
        once(self.word).chain(self.further.clone())
    }
}

impl SplitWords {
    /// Rewrites `bags`, so that no row has more than `limit` tokens with its seeded ones.
    pub fn new(
        bags: &mut Bags,
        seed_counts: &SeedCounts,
        limit: usize,
        communicator: &dyn Communicator,
    ) -> Self {
        let words = bags.vocabulary_size();
        let mut rows = words as u32;
        let mut splits = Vec::new();
        for (word, total) in (0..).zip(seed_counts.added_to(&bags.word_totals)) {
            if total > limit {
                // Rows are about half full, so that chance cannot overfill one.
                let further = rows..rows + total.div_ceil(limit / 2) as u32 - 1;
                rows = further.end;
                splits.push(Split {
                    word,
                    further,
                    tokens: bags.word_totals[word as usize],
                });
            }
        }
        let all = Self { splits, words };
        if !all.splits.is_empty() {
            // No sweep has this number.
            let stream = Stream::new(0, u32::MAX);
            let row = |position: u64, word: u32| {
                let split = all.of(word)?;
                let random = stream.in_era_of(position).at(position as u32);
                split.rows().nth(below(random, split.parts()) as usize)
            };
            let renumber = |position, word| row(position, word).unwrap_or(word);
            bags.renumber(rows as usize, renumber, communicator);
        }
        all
    }

    fn of(&self, word: u32) -> Option<&Split> {
        let place = self.splits.binary_search_by_key(&word, |split| split.word);
        place.ok().map(|place| &self.splits[place])
    }

    /// The seed words' pseudo-counts, shared among their rows.
    pub fn shared(&self, seed_counts: &SeedCounts) -> SeedCounts {
        let shares = |&whole: &SeedCount| match self.of(whole.word) {
            None => vec![whole],
            Some(split) => Vec::from_iter(split.rows().map(|word| SeedCount {
                word,
                count: whole.count.div_ceil(split.parts()),
                ..whole
            })),
        };
        seed_counts.all().iter().flat_map(shares).collect()
    }

    /// What the log-likelihood of the rows lacks of that of the words, since it also predicts each
    /// token's row.
    pub fn lost_likelihood(&self) -> f64 {
        let of_word = |split: &Split| split.tokens as f64 * libm::log(split.parts().into());
        self.splits.iter().map(of_word).sum()
    }

    /// A table with a row for each word.
    pub fn joined(&self, rows: WordTopics) -> WordTopics {
        if self.splits.is_empty() {
            return rows;
        }
        let mut table = WordTopics::new();
        for word in 0..self.words {
            let Some(split) = self.of(word as u32) else {
                table.push_word(rows.row(word));
                continue;
            };
            let mut sums = BTreeMap::new();
            for (topic, count) in split.rows().flat_map(|row| rows.row(row as usize)) {
                *sums.entry(topic).or_insert(0.0) += count;
            }
            table.push_word(sums);
        }
        table
    }
}
