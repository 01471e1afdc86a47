//! The rows that k-means clusters, with what every engine needs to know of them.

use rayon::prelude::*;

use crate::Result;
use crate::similarity::{Comparison, Metric, Rows};

/// Rounding can put two copies of a document this part of their length apart.
const MIN_DISTANCE: f64 = 1e-6;

pub(super) struct Points<'a> {
    pub rows: &'a Rows,
    pub clusters: usize,
    pub comparison: Comparison<'a>,
    /// The largest squared length.
    pub longest: f64,
}

impl<'a> Points<'a> {
    pub fn new(rows: &'a Rows, clusters: usize) -> Result<Self> {
        Ok(Self {
            rows,
            clusters,
            comparison: Comparison::new(rows, rows, Metric::Euclidean)?,
            longest: (0..rows.len())
                .into_par_iter()
                .map(|row| rows.values(row).iter().map(|x| x * x).sum())
                .reduce(|| 0.0, f64::max),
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
