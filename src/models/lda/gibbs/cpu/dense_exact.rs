//! One draw on integer weights, as the reference defines it, for a point that the [dense kernel](super::dense)'s floats leave in doubt.

use fearless_simd::{f32x16, i32x16, prelude::*};

use super::dense_state::Document;
use crate::compute::random::below;
use crate::compute::simd::{LANES, running_sum};
use crate::models::lda::gibbs::weights;

/// Returns the slot. The document's sums serve as scratch.
#[inline(always)]
pub(super) fn draw<S: Simd>(
    simd: S,
    row: &[[i32; LANES]],
    document: &mut Document,
    (own, own_weight): (usize, f32),
    (beta, topics): (f32, usize),
    random: u32,
) -> usize {
    let all = &mut document.sums[..row.len()];
    for ((weights, counts), factors) in all.iter_mut().zip(row).zip(document.factors.as_chunks().0)
    {
        let of_word: f32x16<S> = i32x16::load_array_ref(simd, counts).to_float();
        ((of_word + beta) * f32x16::load_array_ref(simd, factors)).store_array(weights);
    }
    all.as_flattened_mut()[own] = own_weight;
    let mut largest = f32x16::splat(simd, 0.0);
    for weights in all.iter() {
        largest = largest.max(f32x16::load_array_ref(simd, weights));
    }
    let scale = weights::scale(largest.reduce_max(), weights::bits_for(topics));

    let mut totals = i32x16::splat(simd, 0);
    for weights in all.iter() {
        totals += (f32x16::load_array_ref(simd, weights) * scale).to_int::<i32x16<S>>();
    }
    let through = running_sum(totals);
    let point = below(random, through[LANES - 1] as u32) as i32;
    let lane = through.simd_le(point).to_bitmask().count_ones() as usize;
    let mut sum = through[lane] - totals[lane];
    let mut passed = 0;
    for weights in all {
        sum += (weights[lane] * scale) as i32;
        passed += usize::from(sum <= point);
    }
    passed * LANES + lane
}
