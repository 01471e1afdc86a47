//! The settings of one step.

use super::{DocumentPrior, Weighting};
use crate::models::topic::{PLSI_BETA, Priors};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule<'a> {
    pub prior: DocumentPrior<'a>,
    /// Added to a word's counts.
    pub beta: f64,
    pub words: Weighting,
    /// Whether a document goes on from its counts of the last step, or starts from even ones.
    pub warm: bool,
    pub max_passes: u32,
    /// A document has settled when a pass moves at most this part of its tokens.
    pub tolerance: f64,
}

impl<'a> Rule<'a> {
    pub fn lda(priors: &'a Priors) -> Self {
        Self {
            prior: DocumentPrior::Dirichlet(&priors.alpha),
            beta: priors.beta,
            words: Weighting::Digamma,
            warm: true,
            max_passes: 100,
            tolerance: 1e-3,
        }
    }

    pub fn plsi(tempering: f64, passes: u32) -> Self {
        Self {
            prior: DocumentPrior::Tempered(tempering),
            beta: PLSI_BETA,
            words: Weighting::Power(tempering),
            warm: true,
            max_passes: passes,
            tolerance: 1e-3,
        }
    }
}
