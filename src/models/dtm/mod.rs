//! Dynamic topic models (Blei and Lafferty, 2006), whose topics' words drift from period to period.
//!
//! A document's shares have a Dirichlet prior, as in LDA. The logarithm of each word's weight in each topic
//! follows a random walk in time. Training is variational EM, with those weights near the mode of their
//! posterior. docs/dtm.md describes it.

mod drift;
mod family;
mod method;
mod params;
mod training;

use super::topic::{Periods, Priors, TopicVariants};
pub(crate) use family::StoredDtm;
pub use params::DtmParams;

/// The family of a trained model.
#[derive(Debug)]
pub(crate) struct Dtm {
    priors: Priors,
    periods: Periods,
    variants: TopicVariants,
}

impl Dtm {
    pub const KIND: &str = "dtm";
    const TITLE: &str = "DTM";
    const OBJECTIVE: &str = "bound_of_documents";
}
