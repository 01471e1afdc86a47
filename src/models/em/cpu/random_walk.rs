//! The M-step for periods in single precision, with topics across the lanes. `em/random_walk.rs` defines it.

use fearless_simd::{f32x16, prelude::*};
use ndarray::Array2;
use rayon::prelude::*;

use crate::compute::simd::{Aligned, LANES, Vector};
use crate::compute::vector_math::{exp, ln};
use crate::compute::{SimdLevel, dispatch};
use crate::models::em::documents::{narrow, widen};
use crate::models::em::random_walk::{LEAST_COUNT, LEAST_RATE, NEWTON_STEPS};
use crate::progress::stop_if_cancelled;

/// Words that one thread takes at a time.
const WORDS_TOGETHER: usize = 64;

/// The chains of sixteen topics of one word. Each array has a vector for each period.
struct Chains<'a> {
    /// That of the step after each period. The last is zero.
    variances: &'a [f32],
    counts: Aligned<f32>,
    rates: Aligned<f32>,
    gains: Aligned<f32>,
}

impl Chains<'_> {
    /// Replaces `rates` with the solution. `terms` gives a period's weight and target, from its share, its count
    /// and its rate.
    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        pooled: f32x16<S>,
        shares: &[Vector],
        terms: impl Fn([f32x16<S>; 3]) -> [f32x16<S>; 2],
    ) {
        let load = |values: &Vector| f32x16::load_array_ref(pooled.simd, values);
        let rates = self.rates.vectors_mut();
        let gains = self.gains.vectors_mut();
        let mut precision = f32x16::splat(pooled.simd, 0.0);
        let mut sum = precision;
        for (t, (share, seen)) in shares.iter().zip(self.counts.vectors()).enumerate() {
            let [weight, target] = terms([load(share), load(seen), load(&rates[t])]);
            let variance = pooled * self.variances[t];
            let gain = 1.0 / variance.mul_add(precision + weight, 1.0);
            precision = gain * (precision + weight);
            sum = gain * (sum + target);
            gain.store_array(&mut gains[t]);
            (variance * sum).store_array(&mut rates[t]);
        }
        let mut value = sum / precision;
        for (rate, gain) in rates.iter_mut().zip(&*gains).rev() {
            value = load(gain).mul_add(value, load(rate));
            value.store_array(rate);
        }
    }

    /// Replaces `counts` with the smoothed ones.
    #[inline(always)]
    fn smooth<S: Simd>(&mut self, simd: S, shares: &[Vector]) {
        let load = |values: &Vector| f32x16::load_array_ref(simd, values);
        let mut pooled = f32x16::splat(simd, 0.0);
        for counts in self.counts.vectors() {
            pooled += load(counts);
        }
        let pooled = pooled.max(LEAST_COUNT as f32);
        let scale = 1.0 / pooled;
        for (counts, share) in self.counts.vectors_mut().iter_mut().zip(shares) {
            let least = load(share) * LEAST_RATE as f32;
            load(counts).mul_add(scale, least).store_array(counts);
        }
        self.solve(
            pooled,
            shares,
            #[inline(always)]
            |[share, seen, _]| [share, seen],
        );
        for _ in 0..NEWTON_STEPS {
            self.solve(
                pooled,
                shares,
                #[inline(always)]
                |[share, seen, rate]| {
                    let expected = share * rate;
                    let weight = expected.max((expected + seen) * 0.5);
                    [weight, weight.mul_add(ln(rate), seen - expected)]
                },
            );
            for rates in self.rates.vectors_mut() {
                exp(load(rates)).store_array(rates);
            }
        }
        let mut mean = f32x16::splat(simd, 0.0);
        for (rates, share) in self.rates.vectors().iter().zip(shares) {
            mean = load(rates).mul_add(load(share), mean);
        }
        let scale = pooled / mean;
        for (counts, rates) in (self.counts.vectors_mut().iter_mut()).zip(self.rates.vectors()) {
            (load(rates) * scale).store_array(counts);
        }
    }
}

/// `cells` is words x periods x topics, and `shares` periods x topics.
pub(super) fn smooth_words(
    simd: SimdLevel,
    cells: &mut [f64],
    shares: &Array2<f64>,
    variances: &[f64],
) {
    let (periods, topics) = shares.dim();
    let mut steps = vec![0.0; periods];
    narrow(variances, &mut steps);
    // For each sixteen topics, their shares in every period. Lanes past the last topic need only stay finite.
    let mut bands = Aligned::zeroed(periods * topics.next_multiple_of(LANES));
    bands.fill(1.0);
    for ((period, topic), &share) in shares.indexed_iter() {
        bands[(topic / LANES * periods + period) * LANES + topic % LANES] = share as f32;
    }
    let parts = cells.par_chunks_mut(WORDS_TOGETHER * shares.len());
    parts.for_each(|words| {
        stop_if_cancelled();
        let mut chains = Chains {
            variances: &steps,
            counts: Aligned::zeroed(periods * LANES),
            rates: Aligned::zeroed(periods * LANES),
            gains: Aligned::zeroed(periods * LANES),
        };
        dispatch!(simd.level, simd => {
            for word in words.chunks_mut(shares.len()) {
                for (band, shares) in bands.vectors().chunks(periods).enumerate() {
                    let own = band * LANES..topics.min((band + 1) * LANES);
                    for (row, counts) in word.chunks(topics).zip(chains.counts.vectors_mut()) {
                        *counts = [1.0; LANES];
                        narrow(&row[own.clone()], counts);
                    }
                    chains.smooth(simd, shares);
                    for (row, counts) in word.chunks_mut(topics).zip(chains.counts.vectors()) {
                        widen(counts, &mut row[own.clone()]);
                    }
                }
            }
        });
    });
}
