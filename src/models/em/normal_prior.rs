//! The logistic-normal prior of correlated and structural models, and a document's steps under it.
//!
//! A document's shares are `theta = softmax(eta)`, and its position `eta` is Normal(`mu`, Sigma), where `mu` is its
//! covariates times the coefficients. With `P` the inverse of Sigma, and `c` the expected counts of its
//! `N` tokens, the log posterior of `eta` has the gradient `g = c - N theta - P (eta - mu)`.
//!
//! Before each pass, `c` is held fixed for a few steps of `g_k / (s_k + max(c_k, N theta_k))`. They need
//! no line search, since twice the stiffness `s` exceeds `P` (by Gershgorin's theorem).

use ndarray::{Array1, Array2, ArrayView1};

use crate::linalg::Inverse;

/// With more topics, a GPU's E-step would pass 16 KiB of workgroup memory.
pub(crate) const MAX_NORMAL_TOPICS: usize = 500;
/// The steps before each pass. Twin: shaders/em/prior/logistic_normal.wgsl.
pub(super) const STEPS: usize = 3;
/// No position is further from zero, so its exponential needs no rescaling. Twin: as above.
pub(crate) const MAX_POSITION: f64 = 30.0;

#[derive(Debug, Clone)]
pub(crate) struct NormalPrior {
    /// Terms x topics.
    pub(super) coefficients: Array2<f64>,
    /// Sigma.
    pub(super) covariance: Array2<f64>,
    pub(super) precision: Inverse,
    pub(super) stiffness: Array1<f64>,
}

impl NormalPrior {
    /// Both arguments are of centred positions, so that no topic is a reference.
    ///
    /// The shares do not depend on a position's mean. It gets the average variance, which makes Sigma
    /// invertible and `P` nearly diagonal, and cancels from the bound.
    pub fn new(coefficients: Array2<f64>, centred: &Array2<f64>) -> Self {
        let topics = centred.nrows();
        let variance = centred.diag().sum() / (topics - 1) as f64;
        let mut covariance = centred + variance / topics as f64;
        let precision = Inverse::of(&covariance).unwrap_or_else(|| {
            covariance = Array2::eye(topics) * variance;
            Inverse::of_multiple(topics, variance)
        });
        let stiffness = Array1::from_shape_fn(topics, |topic| {
            let row = precision.matrix.row(topic);
            (row[topic] + row.iter().map(|cell| cell.abs()).sum::<f64>()) / 2.0
        });
        Self {
            coefficients,
            covariance,
            precision,
            stiffness,
        }
    }

    pub(super) fn topic_count(&self) -> usize {
        self.stiffness.len()
    }

    /// The definition of a document's steps. It returns the sum of `|g|` in the last, which is in tokens.
    /// A document with no `counts` yet goes to `mu`.
    pub(super) fn advance(
        &self,
        position: &mut [f64],
        covariates: &[f32],
        counts: Option<&[f64]>,
        length: f64,
    ) -> f64 {
        let bounded = |eta: f64| eta.clamp(-MAX_POSITION, MAX_POSITION);
        let covariates = ArrayView1::from(covariates).mapv(f64::from);
        let mean = covariates.dot(&self.coefficients);
        let Some(counts) = counts else {
            for (eta, &mu) in position.iter_mut().zip(&mean) {
                *eta = bounded(mu);
            }
            return length;
        };
        let mut unrest = 0.0;
        for _ in 0..STEPS {
            let shares = softmax(position);
            let offsets = &ArrayView1::from(&*position) - &mean;
            let pulls = self.precision.matrix.dot(&offsets);
            unrest = 0.0;
            for (k, eta) in position.iter_mut().enumerate() {
                let expected = length * shares[k];
                let gradient = counts[k] - expected - pulls[k];
                *eta = bounded(*eta + gradient / (self.stiffness[k] + counts[k].max(expected)));
                unrest += gradient.abs();
            }
        }
        unrest
    }
}

/// The shares at a position within [`MAX_POSITION`].
pub(crate) fn softmax(position: &[f64]) -> Vec<f64> {
    let mut shares = Vec::from_iter(position.iter().map(|&eta| libm::exp(eta)));
    let sum: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= sum);
    shares
}
