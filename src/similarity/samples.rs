//! Generated rows for checks and timings, and how far two engines' values are apart.

use ndarray::Array2;

use super::SparseRows;
use crate::compute::random::{Stream, below};

/// Rows like topic shares: a few large values, and many tiny ones.
pub(crate) fn shares(rows: usize, width: usize, seed: u64) -> Array2<f32> {
    let stream = Stream::new(seed, 0);
    let uniform = |at: usize| (f64::from(stream.at(at as u32)) + 1.0) / 2f64.powi(32);
    Array2::from_shape_fn((rows, width), |(row, column)| {
        (uniform(row * width + column).powi(20) + 1e-6) as f32
    })
}

/// Rows like documents, in which low columns are the common ones.
pub(crate) fn bags(rows: usize, width: usize, terms: u32, seed: u64) -> SparseRows {
    let mut bags = SparseRows::new(width);
    for row in 0..rows as u32 {
        let stream = Stream::new(seed, row);
        let column = |term: u32| {
            below(
                stream.at(2 * term),
                1 + below(stream.at(2 * term + 1), width as u32),
            )
        };
        bags.push(
            (0..below(stream.at(u32::MAX), 2 * terms))
                .map(|term| (column(term), 1.0 / (1 + term % 5) as f32)),
        );
    }
    bags
}

/// Past 1 a gap is a part of the second value. It is NaN if any value is.
pub(crate) fn largest_gap(pairs: impl Iterator<Item = (f32, f32)>) -> f32 {
    let gaps = pairs
        .filter(|(a, b)| a != b)
        .map(|(a, b)| (a - b).abs() / b.abs().max(1.0));
    gaps.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}
