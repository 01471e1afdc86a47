//! The rows that k-means clusters, with what every engine needs to know of them.

use rayon::prelude::*;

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
        let square = |row| {
            let mut square = 0.0;
            rows.visit(row, |_, x| square += x * x);
            if square.is_nan() {
                f64::INFINITY
            } else {
                square
            }
        };
        let squares = (0..rows.len()).into_par_iter().map(square);
        let longest = squares.reduce(|| 0.0, f64::max);
        if longest > MAX_UNCHECKED_SQUARE {
            rows.check(Metric::Euclidean)?;
        }
        Ok(Self {
            rows,
            clusters,
            longest,
        })
    }

    /// A squared distance up to this counts as none.
    pub fn negligible(&self) -> f64 {
        MIN_DISTANCE.powi(2) * self.longest
    }

    pub fn copies(&self, chosen: &[usize]) -> Rows {
        let entries = |(): &mut (), at: usize| self.rows.entries(chosen[at]);
        self.rows.like(chosen.len(), || (), entries)
    }
}
