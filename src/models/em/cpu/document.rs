//! The E-step for one document.
//!
//! Its rows are gathered once, so that its passes run in cache. They are taken sixteen at a time,
//! which lets one reduction and one division serve sixteen words.

use fearless_simd::{f32x16, prelude::*};

use super::position::{Mover, Offsets};
use super::word_weights::{WordWeights, sum_times_ln};
use crate::compute::cache::prefetch;
use crate::compute::simd::{Aligned, LANES, Vector, sum_pairs};
use crate::compute::vector_math::{exp, exp_digamma, ln};
use crate::corpus::Entry;
use crate::models::em::{DocumentPrior, FLOOR, Rule};

pub(super) struct Document<'a> {
    pub entries: &'a [Entry],
    pub length: f32,
    pub covariates: &'a [f32],
    pub counts: &'a mut [Vector],
    pub position: &'a mut [Vector],
    pub weights: &'a mut [Vector],
    pub ratios: &'a mut [f32],
}

/// A document's words in blocks of sixteen. The last is filled up with words of count 0.
#[derive(Default)]
pub(super) struct Scratch {
    /// Blocks x depth x 16 words.
    rows: Aligned<f32>,
    tokens: Aligned<f32>,
    /// `z_dw`.
    norms: Aligned<f32>,
    /// `sum_w r_dw t_wk`.
    sums: Aligned<f32>,
    offsets: Offsets,
}

impl Scratch {
    #[inline(always)]
    fn gather(&mut self, entries: &[Entry], words: &WordWeights) {
        const AHEAD: usize = 8;
        let depth = words.depth;
        let slots = entries.len().next_multiple_of(LANES);
        self.rows.grow(slots * depth * LANES);
        self.tokens.resize(slots);
        self.norms.resize(slots);
        self.sums.resize(depth * LANES);
        let row_at = |slot: usize| words.row(entries[slot.min(entries.len() - 1)].word as usize);
        let rows = self.rows.vectors_mut().as_chunks_mut::<LANES>().0;
        for slot in 0..slots {
            self.tokens[slot] = entries.get(slot).map_or(0.0, |entry| entry.count as f32);
            let block = &mut rows[slot / LANES * depth..][..depth];
            let ahead = row_at(slot + AHEAD);
            for (v, (to, weights)) in block.iter_mut().zip(row_at(slot)).enumerate() {
                prefetch(ahead, v);
                to[slot % LANES] = *weights;
            }
        }
    }

    /// Sets `norms` and `sums` for these `e_dk`.
    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, weights: &[Vector]) {
        let rows = self.rows.vectors().as_chunks::<LANES>().0;
        let of_words = self.tokens.vectors().iter().zip(self.norms.vectors_mut());
        let sums = self.sums.vectors_mut();
        sums.fill([0.0; LANES]);
        // A block's rows are used again while they are in the first cache, but one block late, so
        // that nothing waits for its division.
        let mut waiting = &rows[..0];
        let mut waiting_ratios = [0.0; LANES];
        for (block, (tokens, norms)) in rows.chunks_exact(weights.len()).zip(of_words) {
            let products = multiply(simd, block, weights);
            products.store_array(norms);
            let ratios = f32x16::load_array_ref(simd, tokens) / products;
            add_rows(simd, waiting, &waiting_ratios, sums);
            waiting = block;
            waiting_ratios = ratios.to_array();
        }
        add_rows(simd, waiting, &waiting_ratios, sums);
    }
}

/// Each word's dot product with the weights.
#[inline(always)]
fn multiply<S: Simd>(simd: S, block: &[[Vector; LANES]], weights: &[Vector]) -> f32x16<S> {
    let load = |values: &Vector| f32x16::load_array_ref(simd, values);
    let zero = f32x16::splat(simd, 0.0);
    let mut quarters = [zero; 4];
    for (quarter, reduced) in quarters.iter_mut().enumerate() {
        let mut products = [zero; 4];
        for (rows, weights) in block.iter().zip(weights) {
            for (i, product) in products.iter_mut().enumerate() {
                *product = load(&rows[4 * quarter + i]).mul_add(load(weights), *product);
            }
        }
        *reduced = sum_fours(products);
    }
    sum_fours(quarters)
}

/// Adds each word's row, times its ratio, to the sums.
#[inline(always)]
fn add_rows<S: Simd>(simd: S, block: &[[Vector; LANES]], ratios: &Vector, sums: &mut [Vector]) {
    let load = |values: &Vector| f32x16::load_array_ref(simd, values);
    let zero = f32x16::splat(simd, 0.0);
    for (rows, sums) in block.iter().zip(sums) {
        let mut parts = [load(sums), zero, zero, zero];
        for i in 0..LANES {
            parts[i % 4] = load(&rows[i]).mul_add(ratios[i], parts[i % 4]);
        }
        ((parts[0] + parts[1]) + (parts[2] + parts[3])).store_array(sums);
    }
}

/// The sum of every four neighbouring lanes, of all four vectors in order.
#[inline(always)]
fn sum_fours<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> f32x16<S> {
    sum_pairs(sum_pairs(a, b), sum_pairs(c, d))
}

pub(super) struct Settler<'a> {
    pub words: &'a WordWeights,
    pub alpha: Aligned<f32>,
    /// For a logistic-normal prior.
    pub mover: Option<Mover>,
    pub topics: usize,
    pub rule: &'a Rule<'a>,
}

impl Settler<'_> {
    /// Returns the document's part of [`Logs::documents`].
    #[inline(always)]
    pub fn settle<S: Simd>(&self, simd: S, document: Document, scratch: &mut Scratch) -> f64 {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let counts = document.counts;
        let weights = document.weights;
        if !self.rule.warm {
            counts.as_flattened_mut()[..self.topics].fill(document.length / self.topics as f32);
        }
        scratch.gather(document.entries, self.words);
        let position = document.position;
        if let Some(mover) = &self.mover {
            let is_cold = !self.rule.warm;
            mover.begin(
                simd,
                document.covariates,
                position,
                is_cold,
                &mut scratch.offsets,
            );
        }
        for pass in 0..self.rule.max_passes {
            let mut unrest = 0.0;
            if let Some(mover) = &self.mover {
                let tokens = (&*counts, document.length);
                unrest = match self.rule.warm || pass > 0 {
                    true => mover.advance(simd, tokens, position, weights, &mut scratch.offsets),
                    false => document.length,
                };
                mover.weigh(simd, position, weights);
            } else {
                self.weigh(simd, counts, weights);
            }
            scratch.pass(simd, weights);
            let mut moved = f32x16::splat(simd, 0.0);
            for ((counts, weights), sums) in
                (counts.iter_mut().zip(&*weights)).zip(scratch.sums.vectors())
            {
                let fresh = load(weights) * load(sums);
                moved += (fresh - load(counts)).abs();
                fresh.store_array(counts);
            }
            if moved.reduce_sum() + unrest <= self.rule.tolerance as f32 * document.length {
                break;
            }
        }
        let of_words = scratch.tokens.iter().zip(scratch.norms.iter());
        for (ratio, (tokens, norm)) in document.ratios.iter_mut().zip(of_words) {
            *ratio = tokens / norm;
        }
        let log = sum_times_ln(simd, scratch.tokens.vectors(), scratch.norms.vectors());
        match self.rule.prior.has_posterior() {
            true => log - sum_times_ln(simd, counts, weights),
            false => log,
        }
    }

    /// Sets `e_dk` from the counts, as [`DocumentPrior::weights`] defines them.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, counts: &[Vector], weights: &mut [Vector]) {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let mut largest = f32x16::splat(simd, 0.0);
        let mut sum = f32x16::splat(simd, 0.0);
        for ((counts, alpha), weights) in counts.iter().zip(self.alpha.vectors()).zip(&mut *weights)
        {
            let smoothed = (load(counts) + load(alpha)).max(1e-25);
            smoothed.store_array(weights);
            (largest, sum) = (largest.max(smoothed), sum + smoothed);
        }
        match self.rule.prior {
            DocumentPrior::Dirichlet(_) => {
                let (top_factor, top_exponent) =
                    exp_digamma(f32x16::splat(simd, largest.reduce_max()));
                let scale = 1.0 / top_factor;
                for weights in weights {
                    let (factor, exponent) = exp_digamma(load(weights));
                    let weight = factor * scale * exp((exponent - top_exponent).max(-40.0));
                    weight.max(FLOOR as f32).store_array(weights);
                }
            }
            DocumentPrior::Tempered(power) => {
                let scale = sum.reduce_sum().recip();
                for weights in weights {
                    let mut weight = load(weights) * scale;
                    if power != 1.0 {
                        weight = exp(ln(weight) * power as f32);
                    }
                    weight.max(FLOOR as f32).store_array(weights);
                }
            }
            DocumentPrior::LogisticNormal(_) => {
                unreachable!("its weights follow from the position")
            }
        }
    }
}
