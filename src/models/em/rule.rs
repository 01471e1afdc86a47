//! The settings of one step.

use super::DocumentPrior;
use crate::compute::special::digamma;
use crate::models::topic::{PLSI_BETA, Priors};

/// How a smoothed count, out of a total, becomes a weight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Weighting {
    /// `exp(digamma(count) - digamma(total))`, as in variational Bayes.
    Digamma,
    /// `(count / total)` to this power, as in tempered EM.
    Power(f64),
}

impl Weighting {
    /// The logarithm of what a count multiplies a weight by, or a total divides it by.
    pub(super) fn ln_factor(self, count: f64) -> f64 {
        match self {
            Self::Digamma => digamma(count),
            Self::Power(power) => power * libm::log(count),
        }
    }

    pub(super) fn ln_weight(self, count: f64, total: f64) -> f64 {
        self.ln_factor(count) - self.ln_factor(total)
    }
}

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
