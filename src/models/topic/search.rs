//! The record of a search for the number of topics.

use serde::{Deserialize, Serialize};

/// How a model's number of topics was found, and what it rests on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TopicSearch {
    /// `(sweep, number of topics)` at the start and after each round of changes.
    pub sizes: Vec<(u32, usize)>,
    /// The tokens that the search sampled topics for.
    pub sample_tokens: u64,
    /// The further tokens of the same documents, which judged the topics.
    pub held_out_tokens: u64,
    /// What a topic had to add to the log-likelihood, for each held-out token.
    pub needed_gain: f64,
    /// Whether that is more than the settings ask, since chance could give less on so few tokens.
    pub is_short_of_text: bool,
    /// Whether the number had stopped moving when the search ended.
    pub has_settled: bool,
    /// Whether the search ended with as many topics as it was allowed.
    pub reached_limit: bool,
    /// Whether beta was fitted to the documents, as alpha always is.
    pub learned_beta: bool,
}

impl TopicSearch {
    /// The sweeps that it took.
    pub fn sweeps(&self) -> u32 {
        self.sizes.last().map_or(0, |&(sweep, _)| sweep)
    }
}
