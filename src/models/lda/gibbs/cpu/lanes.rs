//! Which lane of its weights a random point falls in, for eight documents at once. Their vectors are
//! transposed, so that with a document in each lane, one scan and one search serve them all.

use fearless_simd::{f32x8, i32x8, prelude::*};

use crate::compute::simd::{LANES, Vector, transpose};

/// Vector `l` has each document's sum of the `totals` of lanes 0 to `l`.
#[inline(always)]
pub(super) fn running_totals<S: Simd>(simd: S, totals: [&Vector; 8]) -> [f32x8<S>; LANES] {
    let mut through = [f32x8::splat(simd, 0.0); LANES];
    let mut total = f32x8::splat(simd, -0.0);
    for quarter in 0..LANES / 4 {
        let mut rows = [&[0; 4]; 8];
        for (row, totals) in rows.iter_mut().zip(totals) {
            *row = bytemuck::must_cast_ref(&totals.as_chunks::<4>().0[quarter]);
        }
        let [a, b, c, d] = transpose(simd, rows);
        let [a, b, c, d]: [f32x8<S>; 4] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
        let two = a + b;
        let before = total;
        total += two + (c + d);
        through[4 * quarter..][..4].copy_from_slice(&[
            before + a,
            before + two,
            before + (two + c),
            total,
        ]);
    }
    through
}

/// Each point's lane, and the sum of the lanes before it. A point past them all gets the last.
#[inline(always)]
pub(super) fn find<S: Simd>(
    simd: S,
    mut through: [f32x8<S>; LANES],
    points: f32x8<S>,
) -> (i32x8<S>, f32x8<S>) {
    // A binary search: each round keeps the half of the running sums that the point is in.
    let mut lanes = i32x8::splat(simd, 0);
    let mut before = f32x8::splat(simd, 0.0);
    for half in [8, 4, 2, 1] {
        let is_past = through[half - 1].simd_le(points);
        before = is_past.select(through[half - 1], before);
        lanes += is_past.select(i32x8::splat(simd, half as i32), i32x8::splat(simd, 0));
        for lane in 0..half - 1 {
            through[lane] = is_past.select(through[half + lane], through[lane]);
        }
    }
    (lanes, before)
}
