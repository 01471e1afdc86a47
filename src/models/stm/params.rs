//! The settings of correlated and structural models, their defaults and their limits.

use serde::{Deserialize, Serialize};

use crate::corpus::Formula;
use crate::message::{field, field_is};
use crate::models::em::MAX_NORMAL_TOPICS;
use crate::models::topic::{SeedTopic, check_iterations, check_seed_weight, topics_with_seeds};
use crate::{Error, Result};

/// By default the restarts see about this many tokens in all, so only a small corpus has several.
const TOKENS_IN_RESTARTS: u64 = 200_000;
const MAX_DEFAULT_RESTARTS: u64 = 10;

/// The settings of a correlated topic model. [`fit`](Self::fit) trains a model with them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CtmParams {
    /// The number of topics, from 2 to 500. When unset: 5, 10, 20, 50 or 100, by the number of documents.
    pub topics: Option<usize>,
    /// Exactly this many iterations. When unset: until the bound and the covariance level off, at most 500.
    pub iterations: Option<u32>,
    /// Tries this many starts, and goes on from the best. When unset: 10 for up to 20,000 tokens,
    /// falling to 1 for over 100,000.
    pub restarts: Option<u32>,
    /// Documents with fewer known words take no part in training.
    pub min_tokens: usize,
    /// The first topics get these names, and are steered toward these words.
    #[serde(rename = "seed_words")]
    pub seed_topics: Vec<SeedTopic>,
    /// Multiplies the seed words' pseudo-counts.
    pub seed_weight: f64,
    /// Decides the random starts of training.
    pub seed: u64,
}

/// The settings of a structural topic model. It needs `prevalence`, `content` or both.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StmParams {
    /// A [formula](Formula) of the columns on which the topics' shares depend, such as `party + s(year)`.
    pub prevalence: Option<String>,
    /// The column whose groups each have their own words for every topic.
    pub content: Option<String>,
    /// The settings that a correlated model has too.
    #[serde(flatten)]
    pub correlated: CtmParams,
}

impl Default for CtmParams {
    fn default() -> Self {
        Self {
            topics: None,
            iterations: None,
            restarts: None,
            min_tokens: 1,
            seed_topics: Vec::new(),
            seed_weight: 1.0,
            seed: 1,
        }
    }
}

impl CtmParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        check_iterations(self.iterations)?;
        check_seed_weight(self.seed_weight)?;
        if self.restarts == Some(0) {
            let problem = format!("{} must be at least 1", field("restarts"));
            return Err(Error::setting(problem));
        }
        self.topics_for(0).map(drop)
    }

    pub(super) fn topics_for(&self, documents: usize) -> Result<usize> {
        let within_limits = |topics| match topics {
            2..=MAX_NORMAL_TOPICS => Ok(topics),
            _ => Err(Error::setting(format!(
                "{} must be from 2 to {MAX_NORMAL_TOPICS} where topics are correlated, not {topics}",
                field("topics")
            ))),
        };
        self.topics.map(within_limits).transpose()?;
        within_limits(topics_with_seeds(
            self.topics,
            &self.seed_topics,
            documents,
        )?)
    }

    pub(super) fn restarts_for(&self, tokens: u64) -> u32 {
        let default = (TOKENS_IN_RESTARTS / tokens).clamp(1, MAX_DEFAULT_RESTARTS);
        self.restarts.unwrap_or(default as u32)
    }

    /// The same model, as a structural one without columns.
    pub(super) fn without_columns(&self) -> StmParams {
        StmParams {
            correlated: self.clone(),
            ..Default::default()
        }
    }
}

impl StmParams {
    /// Finds what is wrong with the settings before any document is read.
    pub fn check(&self) -> Result<()> {
        self.correlated.check()?;
        if !self.is_structural() {
            return Err(Error::setting(format!(
                "a structural topic model needs {} or {}\n  \
                 Name the columns, as in {}. Without any, the model is ctm.",
                field("prevalence"),
                field("content"),
                field_is("prevalence", "party+year")
            )));
        }
        self.formula().map(drop)
    }

    pub(super) fn is_structural(&self) -> bool {
        self.prevalence.is_some() || self.content.is_some()
    }

    pub(super) fn formula(&self) -> Result<Option<Formula>> {
        self.prevalence.as_deref().map(Formula::parse).transpose()
    }
}
