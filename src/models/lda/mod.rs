//! Latent Dirichlet allocation: each document mixes topics, and each topic is a distribution
//! over words, both under Dirichlet priors.
//!
//! [`LdaParams::fit`] trains a [`TopicModel`](super::topic::TopicModel) by collapsed Gibbs sampling,
//! by variational EM or online. docs/lda.md describes the methods and what they promise.

pub(super) mod as_options;
pub(crate) mod cvb0;
mod estimator;
mod family;
pub(crate) mod gibbs;
mod online;
mod online_params;
mod params;
mod priors;
mod variational;

use std::sync::Arc;

pub use super::topic::Method;
use super::topic::Priors;
pub(crate) use family::StoredLda;
pub use online_params::OnlineParams;
pub use params::{Alpha, LdaParams};
pub(crate) use variational::improved_alpha;

/// The family of a trained model, which is its priors.
#[derive(Debug)]
pub(crate) struct Lda(pub Priors);

impl Lda {
    pub const KIND: &str = "lda";

    pub fn new(priors: Priors) -> Arc<Self> {
        Arc::new(Self(priors))
    }
}
