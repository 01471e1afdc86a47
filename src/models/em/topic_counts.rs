//! The expected tokens of each word in each topic, while they are being learned.

use ndarray::Array2;
use rayon::prelude::*;

use crate::Result;
use crate::compute::random::Stream;
use crate::models::topic::{TopicModel, WordTopics};
use crate::progress::stop_if_cancelled;
use crate::store::ContainerWriter;
use crate::train::Saved;

/// Smaller counts are not stored. Beside the default beta they are a millionth.
const MIN_STORED: f64 = 1e-8;
/// The same for one group's table, of which a model may have hundreds. It is a hundredth of that beta.
const MIN_STORED_IN_GROUP: f64 = 1e-4;

/// The M-step: counts become `keep` times themselves plus `gain` times the sums by word.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blend {
    pub keep: f64,
    pub gain: f64,
}

impl Blend {
    /// As in batch EM.
    pub const REPLACE: Self = Self {
        keep: 0.0,
        gain: 1.0,
    };
}

#[derive(Clone)]
pub(crate) struct TopicCounts<'a> {
    /// A model whose counts lie under these, and never fade.
    earlier: Option<&'a TopicModel>,
    /// The rows, of which each word of the vocabulary has one for each [group](super::groups).
    words: usize,
    groups: usize,
    /// Words x topics, or nothing if the topics are fixed or a GPU holds the cells.
    cells: Vec<f64>,
    totals: Vec<f64>,
    /// What `cells` and `totals` are multiplied by, so that fading need not visit every word.
    scale: f64,
    /// What sums by word are multiplied by as they are added to `cells`.
    gain: f64,
}

impl<'a> TopicCounts<'a> {
    pub fn empty(words: usize, topics: usize) -> Self {
        Self::zeros(None, words, topics, words * topics)
    }

    /// Counts near 1, uneven enough to tell the topics apart.
    pub fn random(words: usize, topics: usize, seed: u64) -> Self {
        let mut counts = Self::empty(words, topics);
        let stream = Stream::new(seed, 0);
        let cells = counts.cells.par_iter_mut().enumerate();
        cells.for_each(|(index, cell)| {
            let even = f64::from(stream.at(index as u32)) / f64::from(u32::MAX);
            *cell = 0.75 + 0.5 * even;
        });
        for row in counts.cells.chunks(topics) {
            counts.totals.iter_mut().zip(row).for_each(|(t, n)| *t += n);
        }
        counts
    }

    /// A model's counts, which cannot be added to. With several `groups` they are those of its variants.
    pub fn fixed(model: &'a TopicModel, groups: usize) -> Self {
        Self::zeros(
            Some(model),
            model.vocabulary().len() * groups,
            model.topic_count(),
            0,
        )
    }

    /// A model's counts, with room for those of further documents.
    pub fn continuing(model: &'a TopicModel) -> Self {
        let words = model.vocabulary().len();
        let topics = model.topic_count();
        Self::zeros(Some(model), words, topics, words * topics)
    }

    fn zeros(earlier: Option<&'a TopicModel>, words: usize, topics: usize, cells: usize) -> Self {
        Self {
            earlier,
            words,
            groups: 1,
            cells: vec![0.0; cells],
            totals: vec![0.0; topics],
            scale: 1.0,
            gain: 1.0,
        }
    }

    pub fn word_count(&self) -> usize {
        self.words
    }

    pub(super) fn in_groups(self, groups: usize) -> Self {
        Self { groups, ..self }
    }

    pub(super) fn groups(&self) -> usize {
        self.groups
    }

    /// What a topic's total gains when the count of every word in the vocabulary gains `beta`.
    pub(super) fn smoothing(&self, beta: f64) -> f64 {
        beta * (self.words / self.groups) as f64
    }

    pub fn topic_count(&self) -> usize {
        self.totals.len()
    }

    /// The tokens in each topic.
    pub fn totals(&self) -> impl Iterator<Item = f64> {
        let earlier = |topic| {
            self.earlier
                .map_or(0.0, |model| model.topic_totals()[topic])
        };
        (0..self.topic_count()).map(move |topic| earlier(topic) + self.scale * self.totals[topic])
    }

    #[inline(always)]
    pub fn write_row(&self, word: usize, row: &mut [f64]) {
        match self.cells.get(word * row.len()..(word + 1) * row.len()) {
            Some(cells) => (row.iter_mut().zip(cells)).for_each(|(n, cell)| *n = self.scale * cell),
            None => row.fill(0.0),
        }
        if let Some(model) = self.earlier {
            let variant = (self.groups > 1).then_some(word % self.groups);
            let counts = model.counts_in(variant).row(word / self.groups);
            counts.for_each(|(k, n)| row[k] += n);
        }
    }

    /// Adds each topic's counts to those of its new number.
    pub fn merge(&mut self, numbers: &[usize], topics: usize) {
        let merged = |row: &[f64]| {
            let mut merged = vec![0.0; topics];
            row.iter()
                .zip(numbers)
                .for_each(|(count, &number)| merged[number] += count);
            merged
        };
        // In place: a new row never reaches past the end of its old one.
        for word in 0..self.words {
            let row = merged(&self.cells[word * numbers.len()..]);
            self.cells[word * topics..][..topics].copy_from_slice(&row);
        }
        self.cells.truncate(self.words * topics);
        self.cells.shrink_to_fit();
        self.totals = merged(&self.totals);
    }

    /// A table with more groups, each of which has the counts of the one that `origins` gives it.
    pub(super) fn split_groups(self, origins: &[u32]) -> Self {
        let topics = self.topic_count();
        let words = self.words / self.groups;
        let mut split = Self::empty(words * origins.len(), topics);
        let of_words = split.cells.par_chunks_mut(origins.len() * topics);
        of_words.enumerate().for_each(|(word, rows)| {
            for (row, &origin) in rows.chunks_mut(topics).zip(origins) {
                self.write_row(word * self.groups + origin as usize, row);
            }
        });
        split.totals = self.totals().collect();
        split
    }

    /// Makes the counts of a sample stand for a whole corpus.
    pub fn multiply(&mut self, factor: f64) {
        self.scale *= factor;
    }

    /// The first half of an M-step. The sums by word and their totals must follow.
    pub(super) fn fade(&mut self, blend: Blend) {
        const MIN_SCALE: f64 = 1e-100;
        self.scale *= blend.keep;
        if self.scale < MIN_SCALE {
            self.apply_scale();
        }
        self.gain = blend.gain / self.scale;
    }

    /// Multiplies the cells and the totals by the scale, which becomes 1.
    pub(super) fn apply_scale(&mut self) {
        let scale = std::mem::replace(&mut self.scale, 1.0);
        let parts = self.cells.par_chunks_mut(1 << 16);
        parts
            .chain([self.totals.as_mut_slice()])
            .for_each(|part| part.iter_mut().for_each(|n| *n *= scale));
    }

    /// Words x topics, to which sums by word are added after they are multiplied by the number.
    pub(super) fn for_adding(&mut self) -> (&mut [f64], f64) {
        (&mut self.cells, self.gain)
    }

    pub(super) fn add_to_totals(&mut self, sums: impl Iterator<Item = f64>) {
        let totals = self.totals.iter_mut().zip(sums);
        totals.for_each(|(total, sum)| *total += self.gain * sum);
    }

    /// Whether a model's counts lie under the cells.
    pub(super) fn has_earlier(&self) -> bool {
        self.earlier.is_some()
    }

    /// For an engine that keeps the cells elsewhere, and fades them itself. The totals stay here.
    pub(super) fn take_cells(&mut self) -> Vec<f64> {
        self.apply_scale();
        std::mem::take(&mut self.cells)
    }

    /// Undoes [`take_cells`](Self::take_cells), with the cells as they now are.
    pub(super) fn with_cells(&self, cells: Vec<f64>) -> Self {
        debug_assert!(self.cells.is_empty() && self.scale == 1.0);
        Self {
            cells,
            ..self.clone()
        }
    }

    /// For a checkpoint.
    pub fn add_to<'f>(&'f self, file: &mut ContainerWriter<'f>) {
        file.add("cells", &self.cells);
        file.add("totals", &self.totals);
        file.add("scale", std::slice::from_ref(&self.scale));
    }

    /// Takes a checkpoint's counts, which must have the same shape.
    pub fn restored<State>(mut self, saved: &Saved<State>) -> Result<Self> {
        for (name, values) in [
            ("cells", &mut self.cells[..]),
            ("totals", &mut self.totals),
            ("scale", std::slice::from_mut(&mut self.scale)),
        ] {
            values.copy_from_slice(&saved.tensor(name, values.len())?);
        }
        Ok(self)
    }

    /// The counts as a model stores them.
    pub fn finish(self) -> WordTopics {
        let stored = self.stored(MIN_STORED, |word, row| self.write_row(word, row));
        drop(self);
        stored.widened()
    }

    /// The counts of all groups together, as a model stores them, and those of each. `shares` has each
    /// group's share of each topic's tokens.
    pub fn finish_groups(self, shares: &Array2<f64>) -> (WordTopics, Vec<WordTopics>) {
        let write = |word, group, row: &mut [f64]| self.write_row(word * self.groups + group, row);
        let together = self.stored(MIN_STORED, |word, row| {
            let mut own = vec![0.0; row.len()];
            row.fill(0.0);
            for (group, shares) in shares.rows().into_iter().enumerate() {
                write(word, group, &mut own);
                (0..row.len()).for_each(|topic| row[topic] += shares[topic] * own[topic]);
            }
        });
        let of_group = |group| {
            stop_if_cancelled();
            let own = self.stored(MIN_STORED_IN_GROUP, |word, row| write(word, group, row));
            own.widened()
        };
        (together.widened(), (0..self.groups).map(of_group).collect())
    }

    /// `write` sets the counts of a word of the vocabulary.
    fn stored(&self, least: f64, write: impl Fn(usize, &mut [f64]) + Sync) -> WordTopics<f32> {
        WordTopics::build(self.words / self.groups, |words, stored| {
            let mut row = vec![0.0; self.topic_count()];
            for word in words {
                write(word, &mut row);
                let kept = row.iter().enumerate().filter(|(_, n)| **n >= least);
                stored.push_word(kept.map(|(topic, &count)| (topic, count as f32)));
            }
        })
    }
}
