//! The two ways in which counts become weights in the E-step.

use crate::compute::special::digamma;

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
