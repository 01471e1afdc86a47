//! Sums of rows and of lanes, held in registers until they are whole.

use fearless_simd::{f32x8, f32x16, prelude::*};

use super::plan::{GROUP, Scores};
use crate::compute::simd::{LANES, Vector, transpose};

/// Whether a sum replaces a row or is added to it.
#[derive(Clone, Copy)]
pub(super) enum Put {
    Over,
    Onto,
}

/// Sums rows as long as `to`, each times its weight, and puts `scale` times that into `to`.
#[inline(always)]
pub(super) fn sum_rows<'a, S: Simd>(
    simd: S,
    (put, to): (Put, &mut [Vector]),
    scale: f32,
    terms: impl Iterator<Item = (f32, &'a [Vector])> + Clone,
) {
    let mut first = 0;
    macro_rules! in_tiles_of {
        ($($vectors:literal)*) => {$(
            while to.len() - first >= $vectors {
                sum_tile::<S, $vectors>(simd, (put, to), first, scale, terms.clone());
                first += $vectors;
            }
        )*};
    }
    in_tiles_of!(6 4 3 2 1);
}

#[inline(always)]
fn sum_tile<'a, S: Simd, const N: usize>(
    simd: S,
    (put, to): (Put, &mut [Vector]),
    first: usize,
    scale: f32,
    terms: impl Iterator<Item = (f32, &'a [Vector])>,
) {
    // Adding to minus zero changes nothing, so the compiler may leave it out.
    let mut sums = [f32x16::splat(simd, -0.0); N];
    for (weight, row) in terms {
        let row = &row[first..][..N];
        for v in 0..N {
            sums[v] = f32x16::load_array_ref(simd, &row[v]).mul_add(weight, sums[v]);
        }
    }
    let to = &mut to[first..][..N];
    for v in 0..N {
        let value = match put {
            Put::Over => sums[v] * scale,
            Put::Onto => sums[v].mul_add(scale, f32x16::load_array_ref(simd, &to[v])),
        };
        value.store_array(&mut to[v]);
    }
}

/// The dot product of `source` with each of `outputs`.
#[inline(always)]
pub(super) fn dot_products<S: Simd>(
    simd: S,
    source: &[Vector],
    outputs: [&[Vector]; GROUP],
) -> Scores {
    let mut sums = [f32x16::splat(simd, -0.0); GROUP];
    for (v, values) in source.iter().enumerate() {
        let x = f32x16::load_array_ref(simd, values);
        for j in 0..GROUP {
            sums[j] = f32x16::load_array_ref(simd, &outputs[j][v]).mul_add(x, sums[j]);
        }
    }
    // Halves are added first, which takes the fewest shuffles.
    let mut quarters = [[0; 4]; LANES / 2];
    for j in 0..GROUP {
        let (low, high) = sums[j].split();
        let (low, high) = (low + high).split();
        quarters[j] = bytemuck::cast((low + high).to_array());
    }
    let [a, b, c, d] = transpose(simd, quarters.each_ref());
    let [a, b, c, d]: [f32x8<S>; 4] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
    ((a + b) + (c + d)).to_array()
}

/// Row `number` of `rows`.
#[inline(always)]
pub(super) fn row_of(rows: &[Vector], number: usize, depth: usize) -> &[Vector] {
    &rows[number * depth..(number + 1) * depth]
}
