//! The counts that words are weighed by: the real ones, and the pseudo-counts of seed words.

use super::TopicCounts;
use crate::models::topic::SeedCounts;

#[derive(Clone, Default)]
pub(crate) struct Seeding {
    pub seed_counts: SeedCounts,
    /// The part of the corpus that the real counts stand for.
    pub part: f64,
}

pub(super) struct SeededCounts<'a> {
    pub counts: &'a TopicCounts<'a>,
    pub seeds: &'a Seeding,
}

impl SeededCounts<'_> {
    /// Of the real counts alone.
    pub fn totals(&self) -> impl Iterator<Item = f64> {
        self.counts.totals()
    }

    #[inline(always)]
    pub fn write_row(&self, word: usize, row: &mut [f64]) {
        self.counts.write_row(word, row);
        for seed_count in self.seeds.seed_counts.of_word(word / self.counts.groups()) {
            row[usize::from(seed_count.topic)] += self.seeds.part * f64::from(seed_count.count);
        }
    }
}
