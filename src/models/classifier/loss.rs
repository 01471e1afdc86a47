//! The losses of the linear classifiers, with their derivatives by the scores.

use fearless_simd::{f32x16, prelude::*};

use crate::compute::SimdLevel;
use crate::compute::dispatch;
use crate::compute::simd::Vector;
use crate::compute::vector_math::exp;

/// The score of a lane that holds no class. It adds nothing to any loss.
pub(super) const NO_SCORE: f32 = -1e30;
/// The log of the least odds that are told from 0. Products of smaller ones would be subnormal, and slow.
const MIN_LOG_ODDS: f32 = -30.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Loss {
    /// The sum over the classes of max(0, 1 - margin)^2, each class against the rest. A
    /// document's weight counts only for its own class, as in liblinear.
    SquaredHinge,
    /// Minus the log of the softmax probability of the document's class.
    Log,
}

/// Some documents' products with the weights, which become the loss's derivatives.
pub(super) struct Batch<'a> {
    /// Documents x biases.
    pub scores: &'a mut [f32],
    /// One value, or whole vectors that are padded with [`NO_SCORE`].
    pub biases: &'a [f32],
    pub labels: &'a [usize],
    pub weights: &'a [f32],
}

impl Loss {
    /// The documents' weighted loss. Their scores are replaced by its derivatives.
    pub fn differentiate(self, batch: Batch) -> f64 {
        let documents = batch.labels.iter().zip(batch.weights);
        let documents = batch.scores.chunks_mut(batch.biases.len()).zip(documents);
        let mut total = 0.0;
        if let [bias] = batch.biases {
            for (score, (&label, weight)) in documents {
                let sign = if label == 1 { 1.0 } else { -1.0 };
                let (loss, slope) = self.of_margin(sign * (score[0] + bias));
                score[0] = weight * sign * slope;
                total += f64::from(weight * loss);
            }
            return total;
        }
        dispatch!(SimdLevel::best().level, simd => {
            for (scores, (&label, &weight)) in documents {
                let own = std::mem::replace(&mut scores[label], NO_SCORE) + batch.biases[label];
                let others = scores.as_chunks_mut().0;
                let biases = batch.biases.as_chunks().0;
                let (loss, slope) = match self {
                    Self::SquaredHinge => {
                        let (loss, slope) = self.of_margin(own);
                        (weight * loss + hinge_of_others(simd, others, biases), slope)
                    }
                    Self::Log => {
                        let (most, sum) = exponentials(simd, others, biases);
                        let (loss, slope) = self.of_margin(own - most - libm::logf(sum));
                        let factor = -weight * slope / sum;
                        others.as_flattened_mut().iter_mut().for_each(|odds| *odds *= factor);
                        (weight * loss, slope)
                    }
                };
                scores[label] = weight * slope;
                total += f64::from(loss);
            }
        });
        total
    }

    /// The loss and its derivative, where a document's class leads by `margin`.
    #[inline(always)]
    fn of_margin(self, margin: f32) -> (f32, f32) {
        match self {
            Self::SquaredHinge => {
                let slack = (1.0 - margin).max(0.0);
                (slack * slack, -2.0 * slack)
            }
            Self::Log => {
                let odds = libm::expf((-margin.abs()).max(MIN_LOG_ODDS));
                let wrong = if margin > 0.0 { odds } else { 1.0 } / (1.0 + odds);
                (libm::log1pf(odds) - margin.min(0.0), -wrong)
            }
        }
    }
}

/// The loss for the classes that a document is not in. Their scores become its derivatives.
#[inline(always)]
fn hinge_of_others<S: Simd>(simd: S, scores: &mut [Vector], biases: &[Vector]) -> f32 {
    let mut squares = f32x16::splat(simd, 0.0);
    for (scores, biases) in scores.iter_mut().zip(biases) {
        let margins = f32x16::load_array_ref(simd, scores) + f32x16::load_array_ref(simd, biases);
        let slacks = (margins + 1.0).max(0.0);
        squares = slacks.mul_add(slacks, squares);
        (slacks * 2.0).store_array(scores);
    }
    squares.reduce_sum()
}

/// Replaces each score by its odds against the highest. Gives that highest, and the odds' sum.
#[inline(always)]
fn exponentials<S: Simd>(simd: S, scores: &mut [Vector], biases: &[Vector]) -> (f32, f32) {
    let mut highest = f32x16::splat(simd, NO_SCORE);
    for (scores, biases) in scores.iter_mut().zip(biases) {
        let sums = f32x16::load_array_ref(simd, scores) + f32x16::load_array_ref(simd, biases);
        highest = highest.max(sums);
        sums.store_array(scores);
    }
    let most = highest.reduce_max();
    let mut sums = f32x16::splat(simd, 0.0);
    for scores in scores {
        let odds = exp((f32x16::load_array_ref(simd, scores) - most).max(MIN_LOG_ODDS));
        sums += odds;
        odds.store_array(scores);
    }
    (most, sums.reduce_sum())
}
