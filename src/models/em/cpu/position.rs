//! One document's steps under a logistic-normal prior, as [`NormalPrior::advance`] defines them.

use fearless_simd::{f32x16, prelude::*};
use ndarray::Array2;

use super::word_weights::WordWeights;
use crate::compute::simd::{Aligned, LANES, Vector};
use crate::compute::vector_math::exp;
use crate::models::em::normal_prior::{MAX_POSITION, STEPS};
use crate::models::em::{FLOOR, NormalPrior};

/// The products that are summed side by side, so that none waits for the one before.
const CHAINS: usize = 8;

/// The prior in single precision. Lanes past the last topic stay at position 0, and have no share.
pub(super) struct Mover {
    /// For each vector of topics, that part of every row. Rows of zeros fill up the last chain.
    precision: Aligned<f32>,
    coefficients: Aligned<f32>,
    stiffness: Aligned<f32>,
    /// 1 for each topic.
    is_topic: Aligned<f32>,
}

/// `mu` and `eta - mu` of the document in hand.
#[derive(Default)]
pub(super) struct Offsets {
    mean: Aligned<f32>,
    offsets: Aligned<f32>,
}

/// The columns of `matrix` in bands of sixteen, each with `rows` rows.
fn in_bands(matrix: &Array2<f64>, rows: usize) -> Aligned<f32> {
    let mut bands = Aligned::zeroed(matrix.ncols().next_multiple_of(LANES) * rows);
    for ((row, topic), &value) in matrix.indexed_iter() {
        bands[(topic / LANES * rows + row) * LANES + topic % LANES] = value as f32;
    }
    bands
}

#[inline(always)]
fn bounded<S: Simd>(position: f32x16<S>) -> f32x16<S> {
    position.max(-MAX_POSITION as f32).min(MAX_POSITION as f32)
}

impl Mover {
    pub fn new(prior: &NormalPrior, words: &WordWeights) -> Self {
        let topics = prior.topic_count();
        Self {
            precision: in_bands(&prior.precision.matrix, topics.next_multiple_of(CHAINS)),
            coefficients: in_bands(&prior.coefficients, prior.coefficients.nrows()),
            stiffness: words.padded(prior.stiffness.iter().copied(), 1.0),
            is_topic: words.padded(std::iter::repeat_n(1.0, topics), 0.0),
        }
    }

    /// Works out the document's `mu`, and puts it there if it `is_cold`.
    #[inline(always)]
    pub fn begin<S: Simd>(
        &self,
        simd: S,
        covariates: &[f32],
        position: &mut [Vector],
        is_cold: bool,
        scratch: &mut Offsets,
    ) {
        scratch.mean.resize(position.len() * LANES);
        scratch.offsets.resize(position.len() * LANES);
        let bands = self.coefficients.vectors().chunks_exact(covariates.len());
        for ((band, mean), position) in bands.zip(scratch.mean.vectors_mut()).zip(position) {
            let mut sum = f32x16::splat(simd, 0.0);
            for (row, &covariate) in band.iter().zip(covariates) {
                sum = f32x16::load_array_ref(simd, row).mul_add(covariate, sum);
            }
            sum.store_array(mean);
            if is_cold {
                bounded(sum).store_array(position);
            }
        }
    }

    /// Sets `weights` to `exp(eta)`, and returns their sum.
    #[inline(always)]
    fn exponentiate<S: Simd>(&self, simd: S, position: &[Vector], weights: &mut [Vector]) -> f32 {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let mut sum = f32x16::splat(simd, 0.0);
        for ((eta, is_topic), weights) in position.iter().zip(self.is_topic.vectors()).zip(weights)
        {
            let weight = exp(load(eta)) * load(is_topic);
            weight.store_array(weights);
            sum += weight;
        }
        sum.reduce_sum()
    }

    /// Sets `e_dk`.
    #[inline(always)]
    pub fn weigh<S: Simd>(&self, simd: S, position: &[Vector], weights: &mut [Vector]) {
        let scale = self.exponentiate(simd, position, weights).recip();
        for weights in weights {
            let share = f32x16::load_array_ref(simd, weights) * scale;
            share.max(FLOOR as f32).store_array(weights);
        }
    }

    /// Returns the sum of `|g|` in the last step. `weights` are only worked in.
    #[inline(always)]
    pub fn advance<S: Simd>(
        &self,
        simd: S,
        (counts, length): (&[Vector], f32),
        position: &mut [Vector],
        weights: &mut [Vector],
        scratch: &mut Offsets,
    ) -> f32 {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let zero = f32x16::splat(simd, 0.0);
        let depth = position.len();
        let band_len = self.precision.vectors().len() / depth;
        let mut unrest = zero;
        for _ in 0..STEPS {
            let means = position.iter().zip(scratch.mean.vectors());
            for ((eta, mu), offsets) in means.zip(scratch.offsets.vectors_mut()) {
                (load(eta) - load(mu)).store_array(offsets);
            }
            let scale = length / self.exponentiate(simd, position, weights);
            unrest = zero;
            for (v, band) in self.precision.vectors().chunks_exact(band_len).enumerate() {
                let expected = load(&weights[v]) * scale;
                let count = load(&counts[v]);
                let gradient = count - expected - pull(simd, band, &scratch.offsets);
                let curvature = load(&self.stiffness.vectors()[v]) + count.max(expected);
                bounded(load(&position[v]) + gradient / curvature).store_array(&mut position[v]);
                unrest += gradient.abs();
            }
        }
        unrest.reduce_sum()
    }
}

/// Sixteen entries of `P (eta - mu)`.
#[inline(always)]
fn pull<S: Simd>(simd: S, band: &[Vector], offsets: &[f32]) -> f32x16<S> {
    let mut sums = [f32x16::splat(simd, 0.0); CHAINS];
    let rows = band.as_chunks::<CHAINS>().0;
    for (rows, offsets) in rows.iter().zip(offsets.as_chunks::<CHAINS>().0) {
        for i in 0..CHAINS {
            sums[i] = f32x16::load_array_ref(simd, &rows[i]).mul_add(offsets[i], sums[i]);
        }
    }
    let [a, b, c, d, e, f, g, h] = sums;
    ((a + b) + (c + d)) + ((e + f) + (g + h))
}
