//! What models are for: finding, filtering, comparing, clustering and mapping documents. Each task is
//! written once, over a [`Space`] or a [`Pairing`] of two sets of documents, and so works with every kind of model.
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

mod cluster_words;
mod clusters;
mod cross_fit;
mod explain;
mod groups;
mod kmeans;
mod layout;
mod left_out;
mod map;
mod pairing;
mod passage;
mod prevalence;
mod query;
mod relevance;
mod search;
mod soft_cosine;
mod space;
mod space_options;
pub mod statistics;
mod trends;

pub use cluster_words::{ClusterWord, ClusterWords, MIN_LABEL_COVERAGE};
pub use clusters::{Agreement, Clustering};
pub use cross_fit::{Calibration, CrossFit, Doubt};
pub use explain::{ExplainedWord, Explanation};
pub use groups::{Contrast, CurvePoint, Group, Groups};
pub use kmeans::KMeans;
pub(crate) use layout::layout;
pub use left_out::{LeftOut, some_words};
pub use map::Map;
pub use pairing::Pairing;
pub(crate) use passage::Passage;
pub use prevalence::{Baseline, Estimate, GroupShares, Prevalence};
pub use query::{Prefix, Queries, Query, has_operators};
pub use relevance::{FilterQuality, Index, Threshold};
pub use search::{Hit, Snippets};
pub use space::Space;
pub use space_options::{SpaceOptions, WordSource};
pub(crate) use trends::{Trend, Trends};

/// This module's GPU kernels, at ordinary and at extreme sizes.
#[cfg(test)]
pub(crate) fn kernel_variants(_: crate::compute::gpu::Lanes) -> Vec<crate::compute::gpu::Kernel> {
    kmeans::kernel_variants()
}
