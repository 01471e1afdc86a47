//! The rows that k-means clusters, with what every engine needs to know of them.

use rayon::prelude::*;

use crate::analysis::statistics::median;
use crate::similarity::{Metric, Rows};
use crate::{Error, Result};

/// Rounding can put two copies of a document this part of their length apart.
const MIN_DISTANCE: f64 = 1e-6;
/// No value of a row with a smaller squared length is past the Euclidean metric's limit.
const MAX_UNCHECKED_SQUARE: f64 = 1e50;

pub(super) struct Points<'a> {
    pub rows: &'a Rows,
    pub clusters: usize,
    /// The largest squared length.
    pub longest: f64,
    /// The least squared length that is not zero, or else zero.
    shortest: f64,
}

impl<'a> Points<'a> {
    /// Fails on the first value that has no Euclidean distance.
    pub fn new(rows: &'a Rows, clusters: usize) -> Result<Self> {
        if rows.width() == 0 {
            return Err(Error::input(rows.name(), "there are no values to cluster"));
        } else if rows.len() > i32::MAX as usize {
            let problem = format!("at most {} rows can be clustered", i32::MAX);
            return Err(Error::limit(problem));
        }
        let squares = (0..rows.len())
            .into_par_iter()
            .map(|row| squared_length(rows, row));
        let (shortest, longest) = squares
            .filter(|&square| square > 0.0)
            .map(|square| (square, square))
            .reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        if longest > MAX_UNCHECKED_SQUARE {
            rows.check(Metric::Euclidean)?;
        }
        Ok(Self {
            rows,
            clusters,
            longest,
            shortest,
        })
    }

    /// A squared distance up to this counts as none. It goes by the shortest point, since beside one
    /// far outlier all the others would seem to be copies.
    pub fn negligible(&self) -> f64 {
        MIN_DISTANCE.powi(2) * self.shortest
    }

    /// How many times as long as a typical point the longest is.
    pub fn length_ratio(&self) -> f64 {
        const SAMPLED_POINTS: usize = 1024;
        let sample = (0..self.rows.len()).step_by(self.rows.len().div_ceil(SAMPLED_POINTS));
        let mut squares = Vec::from_iter(sample.map(|row| squared_length(self.rows, row)));
        squares.retain(|&square| square > 0.0);
        match squares.is_empty() {
            true => 1.0,
            false => (self.longest / median(&mut squares)).sqrt(),
        }
    }

    pub fn copies(&self, chosen: &[usize]) -> Rows {
        let entries = |(): &mut (), at: usize| self.rows.entries(chosen[at]);
        self.rows.like(chosen.len(), || (), entries)
    }
}

/// It is infinite for a row that has a NaN.
fn squared_length(rows: &Rows, row: usize) -> f64 {
    let mut square = 0.0;
    rows.visit(row, |_, x| square += x * x);
    if square.is_nan() {
        f64::INFINITY
    } else {
        square
    }
}
