//! The settings of LDA training, their defaults and their limits.

use std::ops::RangeInclusive;

use crate::{Error, Result};

/// Topics are 16-bit numbers, with one value set aside.
pub const MOST_TOPICS: usize = 65_535;
/// Priors in this range keep every sampling weight a normal `f32`.
pub(super) const PRIOR_RANGE: RangeInclusive<f64> = 1e-6..=1e4;

#[derive(Debug, Clone, PartialEq)]
pub struct LdaParams {
    /// When unset: 5, 10, 20, 50 or 100, by the number of documents.
    pub topics: Option<usize>,
    /// Exactly this many sweeps. When unset: until the likelihood levels off, at most 1,000.
    pub iterations: Option<u32>,
    /// The prior on a document's topics, or its starting value if priors are learned.
    pub alpha: Alpha,
    /// The prior on a topic's words, for each word.
    pub beta: f64,
    pub learn_priors: bool,
    /// Documents with fewer known words take no part in training.
    pub min_tokens: usize,
    pub seed: u64,
}

/// Tools disagree on what "alpha" means, so the meaning is part of the value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alpha {
    /// As in gensim, scikit-learn and tomotopy.
    EachTopic(f64),
    /// Over all topics, as in MALLET.
    Sum(f64),
}

#[derive(Debug, Clone, PartialEq)]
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

impl Default for LdaParams {
    fn default() -> Self {
        Self {
            topics: None,
            iterations: None,
            alpha: Alpha::Sum(5.0),
            beta: 0.01,
            learn_priors: true,
            min_tokens: 1,
            seed: 1,
        }
    }
}

impl LdaParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        self.starting_priors(usize::MAX).map(drop)
    }

    pub(crate) fn starting_priors(&self, documents: usize) -> Result<Priors> {
        let topics = self.topics.unwrap_or(match documents {
            ..100 => 5,
            100..1000 => 10,
            1000..10_000 => 20,
            10_000..100_000 => 50,
            100_000.. => 100,
        });
        if !(1..=MOST_TOPICS).contains(&topics) {
            let problem = format!("--topics must be from 1 to {MOST_TOPICS}, not {topics}");
            return Err(Error::Setting(problem));
        }
        if self.iterations == Some(0) {
            return Err(Error::Setting("--iterations must be at least 1".to_owned()));
        }
        let (name, alpha) = match self.alpha {
            Alpha::EachTopic(alpha) => ("--alpha", alpha),
            Alpha::Sum(sum) => ("--alpha-sum divided by the topics", sum / topics as f64),
        };
        for (name, value) in [(name, alpha), ("--beta", self.beta)] {
            if !PRIOR_RANGE.contains(&value) {
                let (least, most) = PRIOR_RANGE.into_inner();
                let problem = format!("{name} must be from {least} to {most}, not {value}");
                return Err(Error::Setting(problem));
            }
        }
        Ok(Priors {
            alpha: vec![alpha; topics],
            beta: self.beta,
        })
    }
}
