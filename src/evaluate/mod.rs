//! One judge for every topic model, the choice of a number of topics by it, the usual tests of
//! word vectors, and the scores of a search and of a classifier.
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

pub use analogies::{Analogies, AnalogyScore};
pub use classification::{ClassScores, Classification, RocPoint};
pub use coherence::{Coherence, CoherenceOptions, Scores, TopicCoherence, WindowScores};
pub use dimensions::{DimensionTrial, DimensionTrials};
pub use pairs::{PairScore, RatedPairs};
pub use perplexity::{Perplexity, bound, perplexity};
pub use retrieval::{Judged, Judgements, RankingScores};
pub use select::{Selection, Sizes, Trial};
