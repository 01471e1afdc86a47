//! Latent Dirichlet allocation: each document mixes topics, and each topic is a distribution
//! over words.
//!
//! [`LdaParams::fit`] trains an [`LdaModel`] by collapsed Gibbs sampling. docs/lda.md describes
//! the method and what it promises.

mod file;
pub(crate) mod gibbs;
pub(crate) mod infer;
mod model;
mod params;
mod topics;
mod word_topics;

pub use infer::Shares;
pub use model::{LdaModel, Method, Training};
pub use params::{Alpha, LdaParams, MOST_TOPICS, Priors};
pub use topics::{Ranking, Topic};
pub use word_topics::WordTopics;
