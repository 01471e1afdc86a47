//! A trained topic model.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{Priors, WordTopics};
use crate::corpus::Vocabulary;

#[derive(Debug, Clone, PartialEq)]
pub struct LdaModel {
    pub(super) vocabulary: Vocabulary,
    pub(super) priors: Priors,
    pub(super) counts: WordTopics,
    pub(super) topic_totals: Vec<u64>,
    pub(super) training: Training,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Collapsed Gibbs sampling
    Gibbs,
}

/// How a model came about. It holds nothing that differs between engines or machines.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub method: Method,
    pub seed: u64,
    /// Sweeps run.
    pub iterations: u32,
    pub learned_priors: bool,
    /// All that were read.
    pub documents: u64,
    /// Those that took no part, for lack of known words.
    pub empty_documents: u64,
    pub tokens: u64,
    /// `(sweep, ln p(words, topics) for each token)`. The last is that of this model.
    pub log_likelihood: Vec<(u32, f64)>,
}

impl LdaModel {
    pub(super) fn new(
        vocabulary: Vocabulary,
        priors: Priors,
        counts: WordTopics,
        training: Training,
    ) -> Self {
        Self {
            topic_totals: counts.topic_totals(priors.alpha.len()),
            vocabulary,
            priors,
            counts,
            training,
        }
    }

    pub fn topic_count(&self) -> usize {
        self.priors.alpha.len()
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn priors(&self) -> &Priors {
        &self.priors
    }

    pub fn counts(&self) -> &WordTopics {
        &self.counts
    }

    pub fn training(&self) -> &Training {
        &self.training
    }

    /// The part of the training tokens that each topic holds.
    pub fn topic_shares(&self) -> Vec<f64> {
        let all = self.topic_totals.iter().sum::<u64>().max(1) as f64;
        self.topic_totals.iter().map(|&n| n as f64 / all).collect()
    }

    /// p(word | topic), for a word that has `count` tokens in the topic.
    pub(crate) fn probability(&self, topic: usize, count: u32) -> f64 {
        let beta = self.priors.beta;
        let all = self.topic_totals[topic] as f64 + self.vocabulary.len() as f64 * beta;
        (f64::from(count) + beta) / all
    }

    /// p(word | topic) for one word and every topic.
    pub fn word_probabilities(&self, word: usize) -> Vec<f64> {
        let topics = 0..self.topic_count();
        let mut row: Vec<f64> = topics.map(|topic| self.probability(topic, 0)).collect();
        for (topic, count) in self.counts.row(word) {
            row[topic] = self.probability(topic, count);
        }
        row
    }

    /// p(word | topic) as topics x words, so that each row sums to 1.
    pub fn topic_word(&self) -> Array2<f64> {
        let shape = (self.topic_count(), self.vocabulary.len());
        let mut table = Array2::from_shape_fn(shape, |(topic, _)| self.probability(topic, 0));
        for word in 0..self.vocabulary.len() {
            for (topic, count) in self.counts.row(word) {
                table[[topic, word]] = self.probability(topic, count);
            }
        }
        table
    }
}
