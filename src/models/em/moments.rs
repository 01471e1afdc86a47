//! The sums over documents from which a logistic-normal prior is fitted, and its part of the bound.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};

use super::curvature::Curvature;
use super::{Batch, NormalPrior};
use crate::compute::communicator::Communicator;
use crate::compute::slices::{for_each_in_order, tiles};

/// A thread takes small Hessians together, up to this many cells.
const CELLS_TOGETHER: usize = 1 << 13;

/// With X the documents' covariates and E their positions. Documents without words take no part.
#[derive(Debug, Clone)]
pub(crate) struct Moments {
    pub documents: f64,
    /// X'X.
    pub of_covariates: Array2<f64>,
    /// E'E, and below it X'E.
    pub(super) of_points: Array2<f64>,
    /// How many Hessians were inverted, the sum of their inverses, and that of their ln determinants.
    sampled: f64,
    posteriors: Array2<f64>,
    ln_determinants: f64,
}

impl Moments {
    /// With no position and no Hessian yet.
    pub(super) fn new(batch: &Batch, topics: usize) -> Self {
        Self {
            documents: batch.lengths.iter().filter(|&&length| length > 0.0).count() as f64,
            of_covariates: batch.covariate_products.clone(),
            of_points: Array2::zeros((topics + batch.covariates.terms, topics)),
            sampled: 0.0,
            posteriors: Array2::zeros((topics, topics)),
            ln_determinants: 0.0,
        }
    }

    /// Adds the Hessians of `count` documents.
    pub(super) fn add_hessians(
        &mut self,
        prior: &NormalPrior,
        count: usize,
        curvature: impl Fn(usize) -> Curvature + Sync,
    ) {
        self.sampled += count as f64;
        let sizes = std::iter::repeat_n(self.posteriors.len(), count);
        let invert = |block: &Range<usize>| {
            Vec::from_iter(block.clone().map(|index| curvature(index).posterior(prior)))
        };
        for_each_in_order(&tiles(sizes, CELLS_TOGETHER), invert, |inverses| {
            for inverse in inverses {
                self.posteriors += &inverse.matrix;
                self.ln_determinants += inverse.ln_determinant;
            }
        });
    }

    pub(super) fn sum_over(&mut self, communicator: &dyn Communicator) {
        let mut numbers = [self.documents, self.sampled, self.ln_determinants];
        communicator.sum(&mut numbers);
        [self.documents, self.sampled, self.ln_determinants] = numbers;
        for table in [
            &mut self.of_covariates,
            &mut self.of_points,
            &mut self.posteriors,
        ] {
            communicator.sum(table.as_slice_mut().expect("rows are contiguous"));
        }
    }

    /// X'E.
    pub fn covariates_by_positions(&self) -> ArrayView2<'_, f64> {
        self.of_points.slice(s![self.of_points.ncols().., ..])
    }

    /// The sum of `(eta - mu)(eta - mu)'`, for the `mu` that these coefficients give.
    pub fn scatter(&self, coefficients: &Array2<f64>) -> Array2<f64> {
        let of_positions = self.of_points.slice(s![..self.of_points.ncols(), ..]);
        let crossed = coefficients.t().dot(&self.covariates_by_positions());
        let of_means = coefficients.t().dot(&self.of_covariates.dot(coefficients));
        &of_positions - &crossed - crossed.t() + of_means
    }

    /// The mean of the posteriors' covariances.
    pub fn posterior_covariance(&self) -> Array2<f64> {
        &self.posteriors / self.sampled.max(1.0)
    }

    /// What Laplace's approximation adds to the words' log-likelihood at the documents' modes.
    pub(super) fn ln_prior(&self, prior: &NormalPrior) -> f64 {
        let distances = (self.scatter(&prior.coefficients) * &prior.precision.matrix).sum();
        let of_hessian = self.ln_determinants / self.sampled.max(1.0);
        -(distances + self.documents * (of_hessian + prior.precision.ln_determinant)) / 2.0
    }
}
