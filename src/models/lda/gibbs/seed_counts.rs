//! Seed words in the chain. Their pseudo-counts are tokens of no document, which lie in every engine's
//! table, but not in its topics' totals, and never move.

use super::{Chain, Change, WordTopics};
use crate::Result;
use crate::models::topic::SeedCounts;

/// At the start, each seed word draws about this many of its document's tokens into its topic.
/// From a wholly random start, a seed's theme often forms in another topic.
const FOLLOWERS: u64 = 30;

impl Chain<'_> {
    pub(super) fn seeded(self, seed_counts: &SeedCounts) -> Self {
        Self {
            seed_counts: seed_counts.clone(),
            ..self
        }
    }

    /// The tokens of each word that an engine's table holds.
    pub(super) fn word_totals(&self) -> Vec<usize> {
        self.seed_counts.added_to(&self.bags.word_totals)
    }

    /// Shows the seeded tokens, so many at a time, as changes to their topics.
    pub(super) fn visit_seed_counts(
        &self,
        together: usize,
        mut visit: impl FnMut(&[Change]) -> Result<()>,
    ) -> Result<()> {
        for seed_count in self.seed_counts.all() {
            let count = seed_count.count as usize;
            let tokens = vec![
                Change {
                    word: seed_count.word,
                    from: 0,
                    to: seed_count.topic
                };
                count.min(together)
            ];
            (0..count)
                .step_by(together)
                .try_for_each(|done| visit(&tokens[..together.min(count - done)]))?;
        }
        Ok(())
    }

    /// As [`visit_first_tokens`](Self::visit_first_tokens), and then the seeded ones.
    pub(super) fn visit_counted_tokens(
        &self,
        mut visit: impl FnMut(&[Change]) -> Result<()>,
    ) -> Result<()> {
        self.visit_first_tokens(&mut visit)?;
        self.visit_seed_counts(1 << 16, visit)
    }

    pub(super) fn without_seed_counts(&self, all: WordTopics) -> WordTopics {
        let mut real = WordTopics::new();
        if self.seed_counts.is_empty() {
            return all;
        }
        for word in 0..all.word_count() {
            let seed_counts = self.seed_counts.of_word(word);
            let seeded = |topic: usize| {
                seed_counts
                    .iter()
                    .find(|seed_count| usize::from(seed_count.topic) == topic)
                    .map_or(0, |seed_count| seed_count.count)
            };
            real.push_word(
                all.row(word)
                    .map(|(topic, count)| (topic, count.saturating_sub(seeded(topic)))),
            );
        }
        real
    }

    /// The seeded topics of a document's words, one for each time that such a word occurs.
    pub(super) fn seeds_in(&self, words: &[u32]) -> Vec<u16> {
        let words = words.iter().take_while(|_| !self.seed_counts.is_empty());
        words
            .flat_map(|&word| self.seed_counts.of_word(word as usize))
            .map(|seed_count| seed_count.topic)
            .collect()
    }
}

/// The first topic of a token that follows one of the `seeds` in its document.
pub(super) fn followed(seeds: &[u16], document_len: usize, random: u32) -> Option<u16> {
    let room = FOLLOWERS * seeds.len() as u64 + document_len as u64;
    let place = ((u128::from(random) * u128::from(room)) >> 32) as u64;
    seeds.get((place / FOLLOWERS) as usize).copied()
}
