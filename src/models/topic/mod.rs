//! What every kind of topic model produces: topics that are distributions over words, and a way to find a
//! document's shares of them.

mod embedding;
#[cfg(test)]
mod family_tests;
pub(super) mod file;
mod frex;
mod length_counts;
mod logistic_normal;
mod long_documents;
mod merged_prior;
mod model;
mod names;
mod open_counts;
mod params;
mod periods;
mod ranking;
mod refit;
mod regrouping;
mod sample_sums;
mod search;
mod seed_counts;
mod size;
mod spares;
mod training;
mod unbiased;
mod unbiased_edits;
mod word_topics;

pub(crate) use file::ReadFamily;
pub use logistic_normal::LogisticNormal;
pub(crate) use long_documents::LongDocuments;
pub(crate) use merged_prior::PriorMap;
pub(crate) use model::InferenceRun;
pub use model::Shares;
pub(crate) use model::TopicFamily;
pub use model::TopicVariants;
pub(crate) use model::tell_of_lack;
pub(crate) use model::{DEFAULT_BETA, PLSI_BETA, PRIOR_RANGE};
pub use model::{Priors, TopicModel};
pub use periods::Periods;
pub(crate) use ranking::keep_best;
pub use ranking::{Ranking, Topic};
pub(crate) use refit::Refit;
pub(crate) use regrouping::Regrouping;
pub(crate) use sample_sums::{SAMPLED_SWEEPS, SAMPLES, SampleSums, is_in_mean};
pub use search::TopicSearch;
pub use seed_counts::{SeedCount, SeedCounts, SeedTopic};
pub(crate) use seed_counts::{check_seed_weight, seed_words_in_brief};
pub(crate) use size::{MAX_TOPICS, check_iterations, choose_topics, topics_with_seeds};
pub(crate) use spares::{Sample, merge_spares, overlaps, with_spares};
pub use training::{Method, Training};
pub use word_topics::WordTopics;
