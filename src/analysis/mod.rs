//! What models are for: finding, filtering, comparing, clustering and mapping documents.
//!
//! Most types here are results of the [`tasks`](crate::tasks). Each analysis is written once, over
//! a [`Space`] or a [`Pairing`] of two sets of documents, and so works with every kind of model.
//!
//! ```
//! use semlat::analysis::{Space, SpaceOptions};
//! use semlat::models::Model;
//! use semlat::models::tfidf::TfIdfParams;
//! use semlat::{Corpus, Engine, Silent, Tokenizer, Vocabulary};
//!
//! let corpus = Corpus::from_texts(["bread and butter", "stars and planets"], Tokenizer::Unicode);
//! let filters = Default::default();
//! let vocabulary = Vocabulary::build(&corpus, &TfIdfParams::filters(&filters))?;
//! let model = Model::TfIdf(Box::new(TfIdfParams::default().fit(&corpus, vocabulary, &filters)?));
//!
//! let queries = Corpus::from_texts(["Planets"], Tokenizer::Unicode);
//! let engine = Engine::default();
//! let pairing = Space::new(&model, SpaceOptions::default())?.pair(&queries, &corpus, &engine, &Silent)?;
//! let hits = pairing.search(10, None, &engine, &Silent)?;
//! assert_eq!(hits[0][0].document, 1);
//! # Ok::<(), semlat::Error>(())
//! ```

mod bootstrap;
mod calibration;
mod cluster_words;
mod clusters;
mod correlations;
mod cross_fit;
mod effects;
mod explain;
mod footprint;
mod group_words;
mod groups;
mod inverted;
pub(crate) mod kmeans;
mod layout;
mod left_out;
mod map;
mod narrow_model;
mod pairing;
mod passage;
mod postings;
mod prevalence;
mod projection;
mod query;
mod ranking;
mod reference_folds;
mod relevance;
mod scan;
mod search;
mod search_index;
mod snippets;
mod soft_cosine;
mod space;
mod space_options;
pub(crate) mod statistics;
mod topic_distances;
mod tree;
mod trends;
mod typical;
mod wild_bootstrap;
mod word_history;

pub use calibration::{Calibration, Doubt};
pub use cluster_words::{ClusterWord, ClusterWords};
pub use clusters::{Agreement, Clustering};
pub use correlations::{Correlated, Correlations};
pub use effects::{Effect, EffectMethod, Predictions, TopicEffects, Uncertainty};
pub use group_words::{DistinctiveWord, GroupWords};
pub use groups::{Contrast, CurvePoint, Group, Groups};
pub use map::Map;
pub use pairing::Pairing;
pub use prevalence::{Baseline, Estimate, GroupShares, Prevalence};
pub use ranking::Hit;
pub use relevance::{FilterQuality, Threshold};
pub use search_index::SearchIndex;
pub use space::Space;
pub use space_options::{SpaceOptions, WordSource};
pub use statistics::{Adjustment, Test, Welch};
pub use tree::{Merge, TopicTree};
pub use typical::TypicalDocument;
pub use word_history::{PeriodWords, WordChanges, WordCourse};

pub(crate) use cluster_words::MIN_LABEL_COVERAGE;
pub(crate) use cross_fit::CrossFit;
pub(crate) use effects::{PredictedLine, Study};
pub(crate) use explain::Explanation;
pub(crate) use footprint::comparison_bytes;
pub(crate) use kmeans::KMeans;
pub(crate) use layout::{layout, nearest_others};
pub(crate) use left_out::{LeftOut, some_words};
pub(crate) use map::PrincipalComponents;
pub(crate) use narrow_model::NarrowModel;
pub(crate) use passage::Passage;
pub(crate) use postings::TermRanker;
#[cfg(feature = "cli")]
pub(crate) use query::has_operators;
pub(crate) use query::{Queries, Query, Searched};
pub(crate) use ranking::Ranker;
pub(crate) use relevance::Index;
pub(crate) use snippets::Snippets;
pub(crate) use topic_distances::topic_distances;
pub(crate) use tree::Branch;
pub(crate) use trends::{Trend, Trends};
pub(crate) use typical::{Typical, min_shown_tokens};
pub(crate) use word_history::WordHistory;

/// This module's GPU kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(_: crate::compute::gpu::Lanes) -> Vec<crate::compute::gpu::Kernel> {
    kmeans::kernel_variants()
}
