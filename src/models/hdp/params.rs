//! The settings of an HDP, their defaults and their limits.

use serde::{Deserialize, Serialize};

use crate::message::field;
use crate::models::topic::{PRIOR_RANGE, check_iterations};
use crate::{Error, Result};

/// A round compares every two topics, which takes the square of their number in memory.
const LARGEST_LIMIT: usize = 4000;

/// The settings of a hierarchical Dirichlet process. [`fit`](Self::fit) trains a model with them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HdpParams {
    /// What a topic must add to the log-likelihood of each held-out token, which is about the part by
    /// which it lowers their perplexity. A higher one gives fewer topics.
    pub min_gain: f64,
    /// The truncation grows no further than this.
    pub max_topics: usize,
    /// Exactly this many sweeps. When unset, the search goes on until the number of topics settles.
    pub iterations: Option<u32>,
    /// A fixed prior on a topic's words, for each word. When unset, it is learned.
    pub beta: Option<f64>,
    /// Documents with fewer known words take no part in training.
    pub min_tokens: usize,
    /// Decides every random choice of training.
    pub seed: u64,
}

impl Default for HdpParams {
    fn default() -> Self {
        Self {
            min_gain: 0.0005,
            max_topics: 500,
            iterations: None,
            beta: None,
            min_tokens: 1,
            seed: 1,
        }
    }
}

impl HdpParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        check_iterations(self.iterations)?;
        let ranges = [
            ("min_gain", Some(self.min_gain), 0.0..=1.0),
            (
                "max_topics",
                Some(self.max_topics as f64),
                1.0..=LARGEST_LIMIT as f64,
            ),
            ("beta", self.beta, PRIOR_RANGE),
        ];
        for (name, value, range) in ranges {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                return Err(Error::setting(format!(
                    "{} must be from {} to {}, not {value}",
                    field(name),
                    range.start(),
                    range.end()
                )));
            }
        }
        Ok(())
    }
}
