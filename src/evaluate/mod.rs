//! One judge for every topic model, and the choice of a number of topics by it.
//!
//! docs/evaluation.md defines each score. None is ever NaN or infinite.

mod coherence;
mod cooccurrence;
mod perplexity;
mod select;
mod stability;

pub use coherence::{Coherence, CoherenceOptions, Scores, TopicCoherence, WindowScores};
pub use perplexity::{Perplexity, bound, perplexity};
pub use select::{Selection, Sizes, Trial};
