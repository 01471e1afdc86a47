//! Topics for tokens that have none: those of a removed topic, and those that the search did not sample.
//!
//! Each is drawn once, as the Gibbs sampler would, from fixed topics and its document's tokens so far.

use rayon::prelude::*;

use super::{Draws, Purpose};
use crate::compute::slices::{split_mut, tiles};
use crate::corpus::Bags;
use crate::models::topic::{Priors, WordTopics};
use crate::progress::tracked;

/// In place of a token's topic.
pub(super) const UNPLACED: u16 = u16::MAX;

pub(super) struct Placer<'a> {
    counts: &'a WordTopics<u32>,
    priors: &'a Priors,
    /// `1 / (n_k + V beta)`, or zero for a topic that takes no tokens.
    inverses: Vec<f64>,
    seed: u64,
    sweep: u32,
}

impl<'a> Placer<'a> {
    /// At least one topic must be open. The seed and the sweep decide the draws.
    pub fn new(
        counts: &'a WordTopics<u32>,
        priors: &'a Priors,
        is_open: impl Fn(usize) -> bool,
        seed: u64,
        sweep: u32,
    ) -> Self {
        let beta_sum = counts.word_count() as f64 * priors.beta;
        let totals = counts.topic_totals(priors.alpha.len()).into_iter();
        let inverse = |(topic, total): (usize, f64)| f64::from(is_open(topic)) / (total + beta_sum);
        Self {
            counts,
            priors,
            inverses: totals.enumerate().map(inverse).collect(),
            seed,
            sweep,
        }
    }

    /// For each document of `bags`, `prepare` writes the topics that are known and [`UNPLACED`] for the
    /// others, which are then drawn.
    pub fn place(
        &self,
        bags: &Bags,
        assignments: &mut [u16],
        prepare: impl Fn(usize, &mut [u16]) + Sync,
    ) {
        const TOKENS_TOGETHER: usize = 1 << 20;
        let parts = tiles(bags.spans().map(|span| span.len()), TOKENS_TOGETHER);
        for documents in tracked("placing tokens", parts.into_iter()) {
            let span = |document: usize| bags.span(document..document + 1);
            let lengths = documents.clone().map(|document| span(document).len());
            let each = split_mut(&mut assignments[bags.span(documents.clone())], lengths);
            each.into_par_iter()
                .zip(documents)
                .for_each(|(topics, document)| {
                    prepare(document, topics);
                    if topics.contains(&UNPLACED) {
                        let origin = bags.origins[document].document;
                        let draws = Draws::new(self.seed, Purpose::Placing, self.sweep, origin);
                        self.place_document(&bags.words[span(document)], topics, draws);
                    }
                });
        }
    }

    fn place_document(&self, words: &[u32], topics: &mut [u16], mut draws: Draws) {
        let priors = self.priors.alpha.iter().zip(&self.inverses);
        let mut factors = Vec::from_iter(priors.map(|(alpha, inverse)| alpha * inverse));
        for &topic in topics.iter().filter(|&&topic| topic != UNPLACED) {
            factors[usize::from(topic)] += self.inverses[usize::from(topic)];
        }
        let mut factor_sum: f64 = factors.iter().sum();
        for (&word, topic) in words.iter().zip(topics) {
            if *topic != UNPLACED {
                continue;
            }
            let drawn = self.draw(word as usize, &factors, factor_sum, draws.uniform());
            factors[drawn] += self.inverses[drawn];
            factor_sum += self.inverses[drawn];
            *topic = drawn as u16;
        }
    }

    fn draw(&self, word: usize, factors: &[f64], factor_sum: f64, uniform: f64) -> usize {
        let beta = self.priors.beta;
        // The further rows of a word that is split among several have no counts here.
        let rows = || (word < self.counts.word_count()).then(|| self.counts.row(word));
        let listed = || {
            let row = rows().into_iter().flatten();
            row.map(|(topic, count)| (topic, f64::from(count) * factors[topic]))
        };
        let total = listed().map(|(_, weight)| weight).sum::<f64>() + beta * factor_sum;
        let smoothed = factors.iter().map(|factor| beta * factor).enumerate();
        let mut rest = uniform * total;
        let mut drawn = 0;
        // Rounding may leave a little after the last weight, which then takes it.
        for (topic, weight) in listed().chain(smoothed).filter(|&(_, weight)| weight > 0.0) {
            drawn = topic;
            rest -= weight;
            if rest < 0.0 {
                break;
            }
        }
        drawn
    }
}
