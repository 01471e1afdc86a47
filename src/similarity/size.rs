//! The memory that a matrix takes, worked out before the matrix is made.

use super::metric::Metric;
use crate::linalg::Weight;

/// Reading the second matrix where it lies this many times is no slower than setting it up.
pub(super) const MAX_SCANS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(crate) struct MatrixSize {
    pub rows: usize,
    pub width: usize,
    /// The stored values of a sparse matrix. None for a dense one.
    pub weights: Option<usize>,
}

impl MatrixSize {
    pub fn shape(self) -> (usize, usize) {
        (self.rows, self.width)
    }

    /// The values that it stores.
    pub fn values(self) -> usize {
        self.weights.unwrap_or(self.rows * self.width)
    }

    /// The same values as sparse rows.
    pub fn to_sparse(self) -> Self {
        Self {
            weights: Some(self.values()),
            ..self
        }
    }

    pub fn bytes(self) -> usize {
        match self.weights {
            Some(weights) => weights * size_of::<Weight>() + self.rows * size_of::<usize>(),
            None => self.values() * size_of::<f32>(),
        }
    }

    /// What making it takes beside its own bytes. Sparse rows are made in parts, which are then joined.
    pub fn bytes_to_make(self) -> usize {
        self.weights.map_or(0, |_| self.bytes())
    }

    /// What the kernels' own layout of it takes, if so many `rows` are compared with it.
    pub fn bytes_to_compare(self, rows: usize, metric: Metric) -> usize {
        match (self.weights, metric) {
            _ if rows <= MAX_SCANS && metric != Metric::SoftCosine => 0,
            // A scaled copy, by row and by column, and each row's length.
            (Some(_), _) => 2 * self.bytes() + (self.rows + 2 * self.width) * size_of::<usize>(),
            (None, Metric::JensenShannon) => 3 * self.bytes(),
            // One plane, and a byte for each value with which to screen the top N.
            (None, _) => self.bytes() + self.values(),
        }
    }
}
