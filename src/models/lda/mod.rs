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
mod params;
mod priors;
mod variational;

pub use super::topic::Method;
pub(crate) use family::{Lda, StoredLda};
pub use online::OnlineParams;
pub use params::{Alpha, LdaParams};
