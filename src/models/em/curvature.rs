//! The Hessian of one document's log posterior under a logistic-normal prior.
//!
//! With `phi_w` the parts of word w's tokens that each topic has, minus the Hessian is
//! `H = P + N (diag theta - theta theta') - (diag c - sum_w n_w phi_w phi_w')`.
//! Laplace's approximation takes its inverse for the posterior's covariance.

use ndarray::{Array2, Axis};

use super::NormalPrior;
use crate::linalg::Inverse;

/// A posterior whose variance is on average this many times the prior's is next to a saddle.
const MAX_WIDENING: f64 = 4.0;

/// What an engine works out for a sampled document.
#[derive(Clone)]
pub(super) struct Curvature {
    /// `theta`.
    pub shares: Vec<f64>,
    /// `sum_w n_w phi_w phi_w'`. Its rows sum to `c`.
    pub word_products: Array2<f64>,
}

impl Curvature {
    /// The inverse of `H`.
    ///
    /// The log posterior is not concave, so `H` need not be positive definite short of the mode. Its last
    /// term is then left out, as if the tokens' topics were known, which always leaves it so.
    pub fn posterior(&self, prior: &NormalPrior) -> Inverse {
        let precision = &prior.precision.matrix;
        let counts = self.word_products.sum_axis(Axis(1));
        let length = counts.sum();
        let all_shares: f64 = self.shares.iter().sum();
        let shares = Vec::from_iter(self.shares.iter().map(|share| share / all_shares));
        let mut with_topics_known =
            Array2::from_shape_fn(precision.dim(), |(i, j)| -length * shares[i] * shares[j]);
        with_topics_known += precision;
        for (cell, share) in with_topics_known.diag_mut().iter_mut().zip(&shares) {
            *cell += length * share;
        }
        let mut hessian = &with_topics_known + &self.word_products;
        hessian.diag_mut().scaled_add(-1.0, &counts);
        let widest = MAX_WIDENING * shares.len() as f64;
        Inverse::of(&hessian)
            .filter(|inverse| (&inverse.matrix * precision).sum() <= widest)
            .or_else(|| Inverse::of(&with_topics_known))
            .unwrap_or_else(|| Inverse {
                matrix: prior.covariance.clone(),
                ln_determinant: -prior.precision.ln_determinant,
            })
    }
}
