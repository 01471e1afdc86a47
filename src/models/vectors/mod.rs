//! Word vectors, trained by [`word2vec`](super::word2vec) or imported: looking words up, finding
//! their neighbours, and averaging them into documents' vectors.

mod common_direction;
mod embedding;
pub(super) mod file;
mod lookup;
mod matrix;
mod model;
mod neighbors;
mod ngrams;
mod terms;
mod training;
mod transform;

pub use super::embedding::Weighting;
pub use matrix::Precision;
pub(crate) use model::Parts;
pub use model::WordVectors;
pub use neighbors::Neighbor;
pub(crate) use neighbors::inverse_length;
pub use ngrams::Ngrams;
pub(crate) use terms::Terms;
pub use training::{EpochRecord, Method, Settings, Training};
pub use transform::DocumentVectors;
