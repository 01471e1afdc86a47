//! The sums over the columns, for a group of rows against a panel of 16.

use std::f32::consts::LN_2;

use fearless_simd::{f32x16, prelude::*};

use crate::compute::simd::{Vector, sums};
use crate::compute::vector_math::{ln, polynomial, rough_log2};
use crate::similarity::Weight;

/// Enough sums in flight to hide a multiply-add's latency, and few enough for AVX2's registers.
pub const GROUP: usize = 6;
pub type Group = [f32; GROUP];

/// The entropy form errs by about 5e-7, which the root magnifies by 1 / (2 x distance).
const MIN_SOUND_DIVERGENCE: f32 = 0.15 * 0.15;

#[inline(always)]
pub fn products<S: Simd>(simd: S, left: &[Group], right: &[Vector]) -> [f32x16<S>; GROUP] {
    let left = &left[..right.len()];
    sums(
        simd,
        right.len(),
        #[inline(always)]
        |k, sums| {
            let y = f32x16::load_array_ref(simd, &right[k]);
            for (sum, &x) in sums.iter_mut().zip(&left[k]) {
                *sum = y.mul_add(x, *sum);
            }
        },
    )
}

/// One sparse row against 16 dense ones.
#[inline(always)]
pub fn sparse_products<S: Simd>(simd: S, row: &[Weight], dense: &[Vector]) -> f32x16<S> {
    let [sum] = sums(
        simd,
        row.len(),
        #[inline(always)]
        |k, [sum]| {
            *sum = f32x16::load_array_ref(simd, &dense[row[k].column as usize])
                .mul_add(row[k].value, *sum);
        },
    );
    sum
}

#[inline(always)]
pub fn squared_distances<S: Simd>(simd: S, left: &[Group], right: &[Vector]) -> [f32x16<S>; GROUP] {
    let left = &left[..right.len()];
    sums(
        simd,
        right.len(),
        #[inline(always)]
        |k, sums| {
            let y = f32x16::load_array_ref(simd, &right[k]);
            for (sum, &x) in sums.iter_mut().zip(&left[k]) {
                *sum = (y - x).mul_add(y - x, *sum);
            }
        },
    )
}

#[inline(always)]
pub fn kullback_leibler<S: Simd>(
    simd: S,
    [weights, logs]: [&[Group]; 2],
    right: &[Vector],
) -> [f32x16<S>; GROUP] {
    let weights = &weights[..right.len()];
    let logs = &logs[..right.len()];
    sums(
        simd,
        right.len(),
        #[inline(always)]
        |k, sums| {
            let log_q = f32x16::load_array_ref(simd, &right[k]);
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = (f32x16::splat(simd, logs[k][row]) - log_q).mul_add(weights[k][row], *sum);
            }
        },
    )
}

/// The divergences of one row of the group, from shares and entropy terms: one logarithm a column.
#[inline(always)]
pub fn jensen_shannon<S: Simd>(
    simd: S,
    row: usize,
    [p, p_terms]: [&[Group]; 2],
    [q, q_terms]: [&[Vector]; 2],
) -> f32x16<S> {
    let row = row % GROUP;
    let depth = q.len();
    let p = &p[..depth];
    let p_terms = &p_terms[..depth];
    let q_terms = &q_terms[..depth];
    let [bits] = sums(
        simd,
        depth,
        #[inline(always)]
        |k, [sum]| {
            let both = f32x16::load_array_ref(simd, &q[k]) + p[k][row];
            let apart = f32x16::load_array_ref(simd, &q_terms[k]) + p_terms[k][row];
            *sum -= both.mul_sub(rough_log2(both), apart);
        },
    );
    let divergences = bits * (LN_2 / 2.0);
    let is_small = divergences.simd_lt(MIN_SOUND_DIVERGENCE);
    if !is_small.any_true() {
        return divergences;
    }
    let [careful] = sums(
        simd,
        depth,
        #[inline(always)]
        |k, [sum]| {
            *sum += careful_term(
                f32x16::splat(simd, p[k][row]),
                f32x16::load_array_ref(simd, &q[k]),
            );
        },
    );
    is_small.select(careful, divergences)
}

/// A column's part of the divergence, in a form that is never negative.
///
/// With d = (p - q) / (p + q) it is (p + q) / 2 x f(d), where 2 f(d) = (1 + d) ln(1 + d) + (1 - d) ln(1 - d).
/// Near 0 that cancels, so its series stands in.
#[inline(always)]
fn careful_term<S: Simd>(p: f32x16<S>, q: f32x16<S>) -> f32x16<S> {
    let inverse = 1.0 / (p + q).max(1e-30);
    let u = p * inverse * 2.0;
    let v = q * inverse * 2.0;
    let d = (p - q) * inverse;
    let series = d * d * polynomial(d * d, [1.0 / 90.0, 1.0 / 56.0, 1.0 / 30.0, 1.0 / 12.0, 0.5]);
    let closed = (u * ln(u.max(1e-30)) + v * ln(v.max(1e-30))) * 0.5;
    (d * d).simd_lt(1.0 / 16.0).select(series, closed) * (p + q) * 0.5
}
