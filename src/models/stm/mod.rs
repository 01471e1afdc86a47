//! Correlated and structural topic models (Blei and Lafferty, 2007; Roberts, Stewart and Airoldi, 2016).
//!
//! A document's shares have a logistic-normal prior, so topics can be correlated. In a structural model the
//! prior's mean follows the document's columns, and one column may change the topics' words. A correlated
//! model is a structural one without columns, and both are trained by Laplace EM. docs/stm.md describes them.

mod columns;
mod estimator;
mod family;
mod file;
mod inference;
mod params;
mod prevalence;
mod regression;
#[cfg(test)]
mod tests;
mod training;

use super::topic::{LogisticNormal, TopicVariants};
pub(crate) use file::StoredStm;
pub(crate) use inference::laplace_bound;
pub use params::{CtmParams, StmParams};

pub(crate) const CTM_KIND: &str = "ctm";
pub(crate) const STM_KIND: &str = "stm";

/// The family of a trained model of either kind.
#[derive(Debug)]
pub(crate) struct Stm {
    /// Whether it was trained with columns.
    is_structural: bool,
    prior: LogisticNormal,
    /// The prior of a document whose columns are not known, if `prior` has a design.
    marginal: Option<LogisticNormal>,
    content: Option<TopicVariants>,
}
