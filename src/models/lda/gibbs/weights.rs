//! The arithmetic of a draw. Twin: shaders/gibbs/weights.wgsl.
//!
//! Each weight is a short chain of `f32` sums and products that cannot be fused. Weights are then
//! scaled by a power of two, which is exact, and truncated to integers whose sum fits 31 bits.

use crate::models::topic::Priors;

/// Truncation loses up to a unit for each weight, so a longer list is scaled a second time.
pub(super) const MAX_WEIGHTS_SCALED_ONCE: usize = 256;

/// A word's topics, in rising order, are written in rows of this length and summed column by column.
/// A vector unit then adds whole rows, and scans across its lanes only once.
/// Twin: shaders/gibbs/build_lists.wgsl.
pub(super) const LIST_COLUMNS: usize = 16;

/// A topic's terms, fixed for one slice.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct TopicTerms {
    pub alpha: f32,
    /// `1 / (n_k + V beta)`.
    pub inverse: f32,
    /// The same with one token fewer, for a token that is in this topic now.
    pub own_inverse: f32,
}

impl TopicTerms {
    /// `(n_dk + alpha_k) / (n_k + V beta)`: all of a weight but the word's part.
    #[inline(always)]
    pub fn factor(&self, in_document: i32) -> f32 {
        (in_document as f32 + self.alpha) * self.inverse
    }

    /// The factor of a token's present topic. `others_in_document` leaves the token out.
    #[inline(always)]
    pub fn own_factor(&self, others_in_document: i32) -> f32 {
        (others_in_document as f32 + self.alpha) * self.own_inverse
    }
}

/// The priors' scalars, as every engine rounds them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Smoothing {
    pub beta: f32,
    pub beta_sum: f32,
    pub alpha_sum: f32,
}

impl Smoothing {
    pub fn new(priors: &Priors, words: usize) -> Self {
        Self {
            beta: priors.beta as f32,
            beta_sum: (priors.beta * words as f64) as f32,
            alpha_sum: priors.alpha_sum() as f32,
        }
    }

    pub fn terms(self, alpha: f64, topic_total: i64) -> TopicTerms {
        let inverse = |total: i64| 1.0 / (total as f32 + self.beta_sum);
        TopicTerms {
            alpha: alpha as f32,
            inverse: inverse(topic_total),
            own_inverse: inverse((topic_total - 1).max(0)),
        }
    }

    /// The scale under which a document's factors sum to at most 2^30, whatever its topics are.
    #[inline(always)]
    pub fn factor_scale(self, document_len: usize, largest_inverse: f32) -> f32 {
        scale((document_len as f32 + self.alpha_sum) * largest_inverse, 30)
    }
}

/// The bits that each of `count` weights may take, for their sum to fit 31.
#[inline(always)]
pub(super) fn bits_for(count: usize) -> u32 {
    31 - count.next_power_of_two().ilog2()
}

/// The power of two that brings `largest` into `2^(bits - 1)..2^bits`.
#[inline(always)]
pub(super) fn scale(largest: f32, bits: u32) -> f32 {
    const EXPONENT: u32 = 0x7f80_0000;
    f32::from_bits(((253 + bits) << 23) - (largest.to_bits() & EXPONENT))
}

/// Raises `scale` as far as is safe, given the sum of `count` weights truncated under it.
#[inline(always)]
pub(super) fn rescale(scale: f32, total: u32, count: usize) -> f32 {
    let spare_bits = (total + count as u32).leading_zeros().max(1) - 1;
    f32::from_bits(scale.to_bits() + (spare_bits << 23))
}
