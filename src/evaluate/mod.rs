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
mod cross_validation;
mod difference;
mod dimensions;
mod intervals;
mod intrusion;
mod mcnemar;
mod paired_bootstrap;
mod pairs;
mod passes;
mod perplexity;
mod retrieval;
mod roc;
mod select;
mod stability;
mod tally;

pub use analogies::AnalogyScore;
pub use classification::{ClassScores, Classification};
pub use coherence::{Coherence, CoherenceOptions, Scores, TopicCoherence, WindowScores};
pub use difference::Difference;
pub use intervals::Interval;
pub use intrusion::{IntrusionKind, IntrusionOption, IntrusionScore, IntrusionTask};
pub use pairs::PairScore;
pub use perplexity::{Perplexity, bound, perplexity};
pub use retrieval::RankingScores;
pub use roc::RocPoint;

pub(crate) use analogies::Analogies;
pub(crate) use cross_validation::CrossValidation;
pub(crate) use difference::{Mismatch, Tested};
pub(crate) use dimensions::DimensionTrials;
pub(crate) use intrusion::{
    Answer, filled_topics, labelled_option, model_code, topic_tasks, word_tasks,
};
pub(crate) use pairs::RatedPairs;
pub(crate) use retrieval::Judgements;
pub(crate) use select::{Selection, Sizes, Trial};
