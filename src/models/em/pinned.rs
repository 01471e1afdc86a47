//! The counts that words are weighed by: the real ones, and the pseudo-counts of seed words.

use super::TopicCounts;
use crate::models::topic::SeedCounts;

#[derive(Clone, Default)]
pub(crate) struct Seeding {
    pub pins: SeedCounts,
    /// The part of the corpus that the real counts stand for.
    pub part: f64,
}

pub(super) struct Pinned<'a> {
    pub counts: &'a TopicCounts<'a>,
    pub seeds: &'a Seeding,
}

impl Pinned<'_> {
    pub fn word_count(&self) -> usize {
        self.counts.word_count()
    }

    /// Of the real counts alone.
    pub fn totals(&self) -> impl Iterator<Item = f64> {
        self.counts.totals()
    }

    #[inline(always)]
    pub fn write_row(&self, word: usize, row: &mut [f64]) {
        self.counts.write_row(word, row);
        for pin in self.seeds.pins.of_word(word) {
            row[usize::from(pin.topic)] += self.seeds.part * f64::from(pin.count);
        }
    }
}
