//! The scores of topic models, word vectors, searches and classifiers.
//!
//! The [`Evaluate`](crate::tasks::Evaluate) task gives all of them. For a corpus that is already in
//! memory there are also [`perplexity()`], [`bound`], [`CoherenceOptions`] and [`Classification`].
//!
//! docs/evaluation.md and docs/vectors.md define each score. None is ever NaN or infinite.

mod analogies;
mod caseless;
mod classification;
mod coherence;
mod cooccurrence;
mod dimensions;
mod pairs;
mod perplexity;
mod retrieval;
mod select;
mod stability;

pub use analogies::AnalogyScore;
pub use classification::{ClassScores, Classification, RocPoint};
pub use coherence::{Coherence, CoherenceOptions, Scores, TopicCoherence, WindowScores};
pub use pairs::PairScore;
pub use perplexity::{Perplexity, bound, perplexity};
pub use retrieval::RankingScores;

pub(crate) use analogies::Analogies;
pub(crate) use dimensions::DimensionTrials;
pub(crate) use pairs::RatedPairs;
pub(crate) use retrieval::Judgements;
pub(crate) use select::{Selection, Sizes, Trial};
