//! The range of a matrix's values, found at the speed of memory.

use ndarray::NdFloat;
use rayon::prelude::*;

use super::Weight;
use crate::compute::simd::LANES;

const VALUES_IN_TASK: usize = 1 << 16;

/// The lowest and highest of some values and zero. They mean nothing unless all values are finite.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub lowest: f64,
    pub highest: f64,
    pub is_finite: bool,
}

impl Extent {
    pub fn of<T: NdFloat + Into<f64>>(values: &[T]) -> Self {
        let parts = values.par_chunks(VALUES_IN_TASK).map(Self::of_part);
        parts.reduce(|| Self::of_value(0.0), Self::joined)
    }

    pub fn of_weights(weights: &[Weight]) -> Self {
        let values = |part: &[Weight]| Vec::from_iter(part.iter().map(|weight| weight.value));
        let parts = weights
            .par_chunks(VALUES_IN_TASK)
            .map(|part| Self::of_part(&values(part)));
        parts.reduce(|| Self::of_value(0.0), Self::joined)
    }

    fn of_value(value: f64) -> Self {
        Self {
            lowest: value,
            highest: value,
            is_finite: value.is_finite(),
        }
    }

    fn of_part<T: NdFloat + Into<f64>>(values: &[T]) -> Self {
        let (runs, rest) = values.as_chunks::<LANES>();
        let mut lowest = [T::zero(); LANES];
        let mut highest = lowest;
        // Zero times an infinity or a NaN is NaN, which stays in a sum.
        let mut zeros = lowest;
        for run in runs {
            for (lane, &x) in run.iter().enumerate() {
                lowest[lane] = if lowest[lane] < x { lowest[lane] } else { x };
                highest[lane] = if highest[lane] > x { highest[lane] } else { x };
                zeros[lane] += x * T::zero();
            }
        }
        let all = [&lowest[..], &highest, &zeros, rest].into_iter().flatten();
        all.map(|&x| Self::of_value(x.into()))
            .fold(Self::of_value(0.0), Self::joined)
    }

    fn joined(self, other: Self) -> Self {
        Self {
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            is_finite: self.is_finite && other.is_finite,
        }
    }
}
