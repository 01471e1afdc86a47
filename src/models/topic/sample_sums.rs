//! The mean of several samples of a Gibbs chain.
//!
//! One sample has each token in one topic, partly by chance. The mean of a few predicts new text
//! better than a single sample from a far longer chain. The sums are whole numbers, which `f64`
//! holds exactly, so they are the same on every engine.

use rayon::prelude::*;

use super::WordTopics;

/// A power of two, so that the means of all but the largest counts are exact in `f32`.
pub(crate) const SAMPLES: u32 = 8;
/// Neighbouring sweeps are too alike to be worth reading both.
const SWEEPS_APART: u32 = 5;
/// The sweeps at the end of a run that its samples are taken from.
pub(crate) const SAMPLED_SWEEPS: u32 = SAMPLES * SWEEPS_APART;

/// Whether the mean has the sample after `sweep`, in a run that ends with the sweep `last`.
pub(crate) fn is_in_mean(sweep: u32, last: u32) -> bool {
    let left = last - sweep;
    left < SAMPLED_SWEEPS && left.is_multiple_of(SWEEPS_APART)
}

/// The sums of the counts of the samples so far.
pub(crate) struct SampleSums {
    pub counts: WordTopics,
    pub samples: u32,
}

impl SampleSums {
    pub fn new() -> Self {
        Self {
            counts: WordTopics::new(),
            samples: 0,
        }
    }

    pub fn add<Count: Copy + Into<f64> + Sync>(&mut self, sample: WordTopics<Count>) {
        match self.samples {
            0 => self.counts = sample.widened(),
            _ => add_in_place(&mut self.counts, &sample),
        }
        self.samples += 1;
    }

    pub fn mean(mut self) -> WordTopics {
        let samples = f64::from(self.samples);
        for count in &mut self.counts.counts {
            *count /= samples;
        }
        self.counts
    }
}

/// Merges from the last cell back, so that the sums are never held twice.
fn add_in_place<Count: Copy + Into<f64> + Sync>(sums: &mut WordTopics, sample: &WordTopics<Count>) {
    let new_cells = |word: usize| {
        let listed = &sums.topics[sums.cells(word)];
        let topics = sample.topics[sample.cells(word)].iter();
        topics
            .filter(|topic| listed.binary_search(topic).is_err())
            .count()
    };
    let words = 0..sums.word_count();
    let added: usize = words.clone().into_par_iter().map(new_cells).sum();
    let mut to = sums.topics.len() + added;
    sums.topics.reserve_exact(added);
    sums.topics.resize(to, 0);
    sums.counts.reserve_exact(added);
    sums.counts.resize(to, 0.0);
    for word in words.rev() {
        let mut old = sums.cells(word).rev().peekable();
        let mut new = sample.cells(word).rev().peekable();
        sums.offsets[word + 1] = to as u64;
        while let Some(topic) = Option::max(
            old.peek().map(|&at| sums.topics[at]),
            new.peek().map(|&at| sample.topics[at]),
        ) {
            let before = old.next_if(|&at| sums.topics[at] == topic);
            let more = new.next_if(|&at| sample.topics[at] == topic);
            to -= 1;
            sums.counts[to] = before.map_or(0.0, |at| sums.counts[at])
                + more.map_or(0.0, |at| sample.counts[at].into());
            sums.topics[to] = topic;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::random::Stream;

    #[test]
    fn the_mean_is_that_of_the_dense_tables() {
        let count = |sample: u32, word: u32, topic: u32| {
            let random = Stream::new(1, sample).at(word * 20 + topic);
            u32::from(random % 16 < word % 5) * random
        };
        let mut sums = SampleSums::new();
        for sample in 0..4 {
            let mut table = WordTopics::new();
            for word in 0..50 {
                table.push_word((0..20).map(|topic| count(sample, word, topic)).enumerate());
            }
            sums.add(table);
        }
        let mut expected = WordTopics::new();
        for word in 0..50 {
            let quarter = |sample, topic| f64::from(count(sample, word, topic)) / 4.0;
            let mean = |topic| (0..4).map(|sample| quarter(sample, topic)).sum::<f64>();
            expected.push_word((0..20).map(mean).enumerate());
        }
        assert_eq!(sums.mean(), expected);
    }
}
