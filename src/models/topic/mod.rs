//! What every kind of topic model produces: topics that are distributions over words, and a way to find a
//! document's shares of them.

mod embedding;
mod family;
#[cfg(test)]
mod family_tests;
pub(super) mod file;
mod length_counts;
mod long_documents;
mod model;
mod names;
mod open_counts;
mod params;
mod pins;
mod ranking;
mod refit;
mod size;
mod spares;
mod training;
mod transform;
mod word_topics;

pub use super::registry::TopicParams;
pub(crate) use family::TopicFamily;
pub use family::TopicVariants;
pub(crate) use file::ReadFamily;
pub use long_documents::LongDocuments;
pub(crate) use model::{DEFAULT_BETA, PLSI_BETA, PRIOR_RANGE};
pub use model::{Priors, TopicModel};
pub use pins::{Pin, SeedCounts, SeedTopic};
pub use ranking::{Ranking, Topic};
pub(crate) use refit::Refit;
pub use size::MAX_TOPICS;
pub(crate) use size::{check_iterations, choose_topics};
pub(crate) use spares::{Sample, merge_spares, with_spares};
pub use training::{Method, Training};
pub(crate) use transform::InferenceRun;
pub use transform::Shares;
pub use word_topics::WordTopics;
