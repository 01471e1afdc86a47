//! A logistic-normal prior and covariates that follow from their sizes, for comparing engines.

use ndarray::Array2;

use super::{Covariates, NormalPrior};
use crate::compute::random::Stream;
use crate::corpus::Counts;

const TERMS: usize = 3;

/// Evenly from -1 to 1.
fn signed(stream: Stream, at: usize) -> f64 {
    2.0 * f64::from(stream.at(at as u32)) / f64::from(u32::MAX) - 1.0
}

impl NormalPrior {
    /// Its topics are correlated through two common factors.
    pub fn generated(topics: usize) -> Self {
        let random = |step, rows| {
            let stream = Stream::new(2, step);
            Array2::from_shape_fn((rows, topics), |(i, k)| signed(stream, i * topics + k))
        };
        let loadings = random(0, 2);
        let covariance = loadings.t().dot(&loadings) + Array2::<f64>::eye(topics);
        Self::new(random(1, TERMS) / 2.0, &covariance)
    }
}

impl Covariates {
    /// For [`NormalPrior::generated`], with at most `sampled` Hessians.
    pub fn generated(documents: &Counts, groups: usize, sampled: usize) -> Self {
        let stream = Stream::new(2, 2);
        let all = 0..documents.len();
        let lengths = Vec::from_iter(all.clone().map(|document| documents.tokens(document)));
        let cells = (0..all.len() * TERMS).map(|at| signed(stream, at) as f32);
        Self {
            terms: TERMS,
            rows: Vec::from_iter(cells).into(),
            groups: Vec::from_iter(all.clone().map(|document| (document % groups) as u32)),
            sampled: Self::sample(&lengths, sampled, all),
        }
    }
}
