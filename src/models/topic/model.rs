//! A trained topic model.

use std::ops::RangeInclusive;

use ndarray::Array2;

use super::{Training, WordTopics};
use crate::corpus::Vocabulary;

/// Priors in this range keep every weight a normal `f32`.
pub(crate) const PRIOR_RANGE: RangeInclusive<f64> = 1e-6..=1e4;
/// pLSI adds to each count only enough to keep logarithms finite.
pub(crate) const PLSI_BETA: f64 = 1e-12;

#[derive(Debug, Clone, PartialEq)]
pub struct TopicModel {
    pub(crate) vocabulary: Vocabulary,
    pub(super) family: Family,
    pub(super) counts: WordTopics,
    pub(super) topic_totals: Vec<f64>,
    pub(crate) training: Training,
    /// Up to the last topic that has one.
    pub(super) names: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Family {
    Lda(Priors),
    /// `tempering` is the power in its E-step, in training and in folding-in. 1 is plain EM.
    Plsi {
        tempering: f64,
    },
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Priors {
    /// One value for each topic.
    pub alpha: Vec<f64>,
    pub beta: f64,
}

impl Priors {
    pub fn alpha_sum(&self) -> f64 {
        self.alpha.iter().sum()
    }
}

impl TopicModel {
    pub(crate) fn new(
        vocabulary: Vocabulary,
        topics: usize,
        family: Family,
        counts: WordTopics,
        training: Training,
    ) -> Self {
        Self {
            topic_totals: counts.topic_totals(topics),
            vocabulary,
            family,
            counts,
            training,
            names: Vec::new(),
        }
    }

    /// `lda` or `plsi`.
    pub fn kind(&self) -> &'static str {
        match self.family {
            Family::Lda(_) => "lda",
            Family::Plsi { .. } => "plsi",
        }
    }

    pub fn topic_count(&self) -> usize {
        self.topic_totals.len()
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn family(&self) -> &Family {
        &self.family
    }

    /// pLSI has none.
    pub fn priors(&self) -> Option<&Priors> {
        match &self.family {
            Family::Lda(priors) => Some(priors),
            Family::Plsi { .. } => None,
        }
    }

    pub fn counts(&self) -> &WordTopics {
        &self.counts
    }

    pub fn training(&self) -> &Training {
        &self.training
    }

    /// The training tokens that each topic holds.
    pub fn topic_totals(&self) -> &[f64] {
        &self.topic_totals
    }

    /// The part of the training tokens that each topic holds.
    pub fn topic_shares(&self) -> Vec<f64> {
        let all = self.topic_totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.topic_totals.iter().map(|&n| n / all).collect()
    }

    /// What every count is raised by.
    pub(crate) fn beta(&self) -> f64 {
        self.priors().map_or(PLSI_BETA, |priors| priors.beta)
    }

    /// p(word | topic), for a word that has `count` tokens in the topic.
    pub(crate) fn probability(&self, topic: usize, count: f64) -> f64 {
        let beta = self.beta();
        (count + beta) / (self.topic_totals[topic] + self.vocabulary.len() as f64 * beta)
    }

    /// p(word | topic), for a word as the vocabulary spells it.
    pub fn probability_of(&self, word: &str, topic: usize) -> Option<f64> {
        let word = self
            .vocabulary
            .words()
            .iter()
            .position(|known| known == word)?;
        self.word_probabilities(word).get(topic).copied()
    }

    /// p(word | topic) for one word and every topic.
    pub fn word_probabilities(&self, word: usize) -> Vec<f64> {
        let topics = 0..self.topic_count();
        let mut row: Vec<f64> = topics.map(|topic| self.probability(topic, 0.0)).collect();
        for (topic, count) in self.counts.row(word) {
            row[topic] = self.probability(topic, count);
        }
        row
    }

    /// p(word | topic) as topics x words, so that each row sums to 1.
    pub fn topic_word(&self) -> Array2<f64> {
        let shape = (self.topic_count(), self.vocabulary.len());
        let mut table = Array2::from_shape_fn(shape, |(topic, _)| self.probability(topic, 0.0));
        for word in 0..self.vocabulary.len() {
            for (topic, count) in self.counts.row(word) {
                table[[topic, word]] = self.probability(topic, count);
            }
        }
        table
    }
}
