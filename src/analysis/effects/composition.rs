//! The method of composition, which is `estimateEffect` of R's stm with its global uncertainty.
//!
//! Each document's eta is drawn from a normal distribution about its estimate, and the shares that
//! follow are regressed by ordinary least squares. The estimate is the mean over the draws. Its variance
//! is the mean of the usual variances, plus the variance between the draws.

use faer::{Mat, Side};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::effect::{Effect, effects_of};
use super::regression::{Regression, squares};
use crate::compute::random::mix64;
use crate::{Error, Event, Observer, Result};

/// stm's 25 and their mirror images, which cancel most of the noise that 25 leave in an estimate.
const DRAWS: u64 = 50;

/// Contrasts x topics. `covariance` is the posterior covariance of a document's eta.
pub(super) fn composed_effects(
    regression: &Regression,
    shares: ArrayView2<f32>,
    covariance: &Array2<f64>,
    contrasts: ArrayView2<f64>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Array2<Effect>> {
    let topics = shares.ncols();
    let root = square_root(covariance)?;
    let contrasts = regression.whitened(contrasts);
    let lengths = squares(&contrasts, Axis(1)).insert_axis(Axis(1));
    let freedom = (regression.documents() - regression.terms()) as f64;
    let mut means = Array2::<f64>::zeros((contrasts.nrows(), topics));
    let mut between = means.clone();
    let mut within = means.clone();
    for done in 1..=DRAWS {
        let sign = if done.is_multiple_of(2) { -1.0 } else { 1.0 };
        let drawn_shares = |documents: &[usize]| {
            let key =
                mix64(mix64(seed).wrapping_add(done.div_ceil(2))).wrapping_add(documents[0] as u64);
            let mut random = Xoshiro256PlusPlus::seed_from_u64(key);
            let noise = Array2::<f64>::from_shape_simple_fn((documents.len(), topics), || {
                random.sample(StandardNormal)
            });
            let mut drawn = noise.dot(&root) * sign;
            for (mut row, &document) in drawn.rows_mut().into_iter().zip(documents) {
                let highest = row.fold(f64::MIN, |highest, &noise| highest.max(noise));
                row.zip_mut_with(&shares.row(document), |cell, &share| {
                    *cell = f64::from(share.max(f32::MIN_POSITIVE)) * libm::exp(*cell - highest);
                });
                row /= row.sum();
            }
            drawn
        };
        let fit = regression.project(topics, drawn_shares);
        let estimates = contrasts.dot(&fit.coefficients);
        // Welford's running mean and sum of squares.
        let deviations = &estimates - &means;
        means.scaled_add((done as f64).recip(), &deviations);
        between += &(deviations * (estimates - &means));
        within += &(&lengths * &fit.residual_squares / freedom);
        observer.report(Event::Iterated {
            unit: "draw",
            done,
            planned: DRAWS,
        })?;
    }
    let variances = within / DRAWS as f64 + between / (DRAWS - 1) as f64;
    let freedom = Array1::from_elem(
        means.nrows(),
        if freedom > 0.0 { freedom } else { f64::NAN },
    );
    Ok(effects_of(&means, &variances, freedom.view()))
}

/// A matrix R with R'R = `covariance`. Centred eta makes that singular, so Cholesky's will not do.
fn square_root(covariance: &Array2<f64>) -> Result<Array2<f64>> {
    let size = covariance.nrows();
    let eigen = Mat::from_fn(size, size, |row, column| covariance[[row, column]])
        .self_adjoint_eigen(Side::Lower)
        .map_err(|_| Error::limit("the model's posterior covariance cannot be factorised"))?;
    Ok(Array2::from_shape_fn((size, size), |(axis, topic)| {
        eigen.S()[axis].max(0.0).sqrt() * eigen.U()[(topic, axis)]
    }))
}
