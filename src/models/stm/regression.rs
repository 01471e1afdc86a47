//! The M-step for the prior: a ridge regression of the documents' positions on their covariates.

use ndarray::{Array2, Axis, s};

use crate::linalg::Inverse;
use crate::models::em::Moments;

/// The variance of a position before any document is seen. Those that are learned lie near it.
const FIRST_VARIANCE: f64 = 3.0;
/// Every standardised coefficient but the intercept is drawn toward 0 as by so many documents.
const RIDGE: f64 = 1.0;

/// The mean and the covariance of centred positions.
pub(super) struct Regression {
    /// Terms x topics.
    pub coefficients: Array2<f64>,
    pub covariance: Array2<f64>,
}

/// Takes each row's mean away.
fn with_centred_rows(matrix: Array2<f64>) -> Array2<f64> {
    let means = matrix.sum_axis(Axis(1)) / matrix.ncols() as f64;
    matrix - &means.insert_axis(Axis(1))
}

/// The covariance of centred positions, from one that is symmetric but for rounding.
pub(super) fn centred(covariance: Array2<f64>) -> Array2<f64> {
    let both = with_centred_rows(with_centred_rows(covariance).reversed_axes());
    Array2::from_shape_fn(both.dim(), |(i, j)| (both[[i, j]] + both[[j, i]]) / 2.0)
}

impl Regression {
    pub fn first(terms: usize, topics: usize) -> Self {
        Self {
            coefficients: Array2::zeros((terms, topics)),
            covariance: centred(Array2::eye(topics) * FIRST_VARIANCE),
        }
    }

    pub fn of(moments: &Moments) -> Self {
        Self::on_first(moments.of_covariates.nrows(), moments)
    }

    /// On the intercept alone.
    pub fn marginal(moments: &Moments) -> Self {
        Self::on_first(1, moments)
    }

    fn on_first(terms: usize, moments: &Moments) -> Self {
        let crossed = moments.covariates_by_positions();
        let topics = crossed.ncols();
        let mut products = moments.of_covariates.slice(s![..terms, ..terms]).to_owned();
        (1..terms).for_each(|term| products[[term, term]] += RIDGE);
        let inverse = Inverse::of(&products).expect("the ridge and any document make it definite");
        let coefficients = inverse.matrix.dot(&crossed.slice(s![..terms, ..]));
        let mut of_all_terms = Array2::zeros(crossed.dim());
        of_all_terms
            .slice_mut(s![..terms, ..])
            .assign(&coefficients);
        // One further document from the first prior keeps the covariance definite, however few there are.
        let sum = moments.scatter(&of_all_terms)
            + moments.posterior_covariance() * moments.documents
            + Array2::<f64>::eye(topics) * FIRST_VARIANCE;
        Self {
            coefficients: with_centred_rows(coefficients),
            covariance: centred(sum / (moments.documents + 1.0)),
        }
    }
}
