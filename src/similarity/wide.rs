//! Sums and scalings of a row in double precision, whose bits depend neither on the instruction set
//! nor on the precision that the same values are stored in.

use fearless_simd::{f32x16, f64x8, prelude::*};

use crate::compute::simd::LANES;

/// A type that a dense matrix's values may have.
pub(super) trait Real: Copy + Into<f64> {
    fn load<S: Simd>(simd: S, values: &[Self; LANES]) -> (f64x8<S>, f64x8<S>);
}

impl Real for f32 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, values: &[Self; LANES]) -> (f64x8<S>, f64x8<S>) {
        f32x16::load_array_ref(simd, values).widen()
    }
}

impl Real for f64 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, values: &[Self; LANES]) -> (f64x8<S>, f64x8<S>) {
        let (low, high) = values.split_at(LANES / 2);
        (f64x8::from_slice(simd, low), f64x8::from_slice(simd, high))
    }
}

/// The sum of the values, or of their squares.
#[inline(always)]
pub(super) fn sum<S: Simd, T: Real>(simd: S, row: &[T], are_squared: bool) -> f64 {
    let (runs, rest) = row.as_chunks::<LANES>();
    let mut lows = f64x8::splat(simd, 0.0);
    let mut highs = lows;
    for run in runs {
        let (low, high) = T::load(simd, run);
        lows += if are_squared { low * low } else { low };
        highs += if are_squared { high * high } else { high };
    }
    let (low, high) = (lows + highs).split();
    let (low, high) = (low + high).split();
    let halves = low + high;
    let rest = rest.iter().map(|&x| x.into());
    halves[0]
        + halves[1]
        + rest
            .map(|x: f64| if are_squared { x * x } else { x })
            .sum::<f64>()
}

/// Writes the row times `factor` at the start of `scaled`.
#[inline(always)]
pub(super) fn scale<S: Simd, T: Real>(simd: S, row: &[T], factor: f64, scaled: &mut [f32]) {
    let scaled = &mut scaled[..row.len()];
    let (Some(last), Some(end)) = (row.last_chunk(), scaled.last_chunk_mut()) else {
        for (cell, &x) in scaled.iter_mut().zip(row) {
            *cell = (x.into() * factor) as f32;
        }
        return;
    };
    // The last vector overlaps the one before, which is faster than taking the rest one by one.
    scale_run(simd, last, factor, end);
    for (run, cells) in row.as_chunks().0.iter().zip(scaled.as_chunks_mut().0) {
        scale_run(simd, run, factor, cells);
    }
}

#[inline(always)]
fn scale_run<S: Simd, T: Real>(simd: S, run: &[T; LANES], factor: f64, cells: &mut [f32; LANES]) {
    let (low, high) = T::load(simd, run);
    (low * factor).narrow(high * factor).store_array(cells);
}
