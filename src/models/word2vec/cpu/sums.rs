//! Sums of rows and of lanes, held in registers until they are whole.

use fearless_simd::{f32x8, f32x16, prelude::*};

use super::plan::{GROUP, Scores};
use crate::compute::simd::{LANES, Vector, transpose};

/// Writes `scale` times the sum of these rows of `table`, which are as long as `sum`.
#[inline(always)]
pub(super) fn write_sum<S: Simd>(
    simd: S,
    sum: &mut [Vector],
    scale: f32,
    table: &[Vector],
    rows: impl Iterator<Item = usize> + Clone,
) {
    let (depth, mut first) = (sum.len(), 0);
    let starts = rows.map(|row| row * depth);
    macro_rules! in_tiles_of {
        ($($vectors:literal)*) => {$(
            while depth - first >= $vectors {
                write_tile::<S, $vectors>(simd, &mut sum[first..], scale, &table[first..], starts.clone());
                first += $vectors;
            }
        )*};
    }
    // Seven fill AVX2's registers.
    in_tiles_of!(7 4 2 1);
}

#[inline(always)]
fn write_tile<S: Simd, const N: usize>(
    simd: S,
    sum: &mut [Vector],
    scale: f32,
    table: &[Vector],
    starts: impl Iterator<Item = usize>,
) {
    let mut sums = [f32x16::splat(simd, 0.0); N];
    for start in starts {
        let row = &table[start..][..N];
        for v in 0..N {
            sums[v] += f32x16::load_array_ref(simd, &row[v]);
        }
    }
    for v in 0..N {
        (sums[v] * scale).store_array(&mut sum[v]);
    }
}

/// The sum of each vector's lanes. Halves are added first, which takes the fewest shuffles.
#[inline(always)]
pub(super) fn totals<S: Simd>(simd: S, vectors: [f32x16<S>; GROUP]) -> Scores {
    let mut quarters = [[0; 4]; LANES / 2];
    for j in 0..GROUP {
        let (low, high) = vectors[j].split();
        let (low, high) = (low + high).split();
        quarters[j] = bytemuck::cast((low + high).to_array());
    }
    let [a, b, c, d] = transpose(simd, quarters.each_ref());
    let [a, b, c, d]: [f32x8<S>; 4] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
    ((a + b) + (c + d)).to_array()
}
