//! A sparse matrix that is kept by row and by column, so that products both ways are gathers.

use super::{SparseRows, sum_of_squares, widened};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Transposed,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Transposed];
}

pub(crate) struct Operator<'a> {
    pub(super) matrix: &'a SparseRows,
    transposed: SparseRows,
    /// Whether each column's mean is taken away. That is done inside each product.
    pub(super) centred: bool,
    /// The mean of each column.
    pub(super) means: Vec<f64>,
    /// A 1 for each row, if it is centred.
    ones: Vec<f64>,
    /// The sum of the squared weights, before any centring.
    pub(super) norm_squared: f64,
}

/// The outer product of two vectors, which centring takes from a matrix.
#[derive(Clone, Copy)]
pub(super) struct Outer<'a> {
    pub left: &'a [f64],
    pub right: &'a [f64],
}

impl<'a> Operator<'a> {
    pub fn new(matrix: &'a SparseRows, centred: bool) -> Self {
        let transposed = matrix.transposed();
        let mean = |column| widened(column).map(|(_, x)| x).sum::<f64>() / matrix.len() as f64;
        Self {
            matrix,
            centred,
            means: transposed.rows().map(mean).collect(),
            ones: vec![1.0; if centred { matrix.len() } else { 0 }],
            norm_squared: sum_of_squares(widened(matrix.weights())),
            transposed,
        }
    }

    pub(super) fn shorter_side(&self) -> usize {
        self.matrix.len().min(self.matrix.width())
    }

    pub(super) fn longer_side(&self) -> usize {
        self.matrix.len().max(self.matrix.width())
    }

    pub(super) fn is_wide(&self) -> bool {
        self.matrix.len() < self.matrix.width()
    }

    /// The product that takes a block on the shorter side to the longer.
    pub(super) fn to_longer(&self) -> Direction {
        Direction::BOTH[usize::from(self.is_wide())]
    }

    pub(super) fn to_shorter(&self) -> Direction {
        Direction::BOTH[usize::from(!self.is_wide())]
    }

    pub(super) fn sparse(&self, direction: Direction) -> &SparseRows {
        match direction {
            Direction::Forward => self.matrix,
            Direction::Transposed => &self.transposed,
        }
    }

    pub(super) fn outer(&self, direction: Direction) -> Option<Outer<'_>> {
        self.centred.then_some(match direction {
            Direction::Forward => Outer {
                left: &self.ones,
                right: &self.means,
            },
            Direction::Transposed => Outer {
                left: &self.means,
                right: &self.ones,
            },
        })
    }

    /// The sum of the squared distances of the rows from their mean.
    pub(super) fn scatter(&self) -> f64 {
        let of_mean: f64 = self.means.iter().map(|mean| mean * mean).sum();
        self.norm_squared - self.matrix.len() as f64 * of_mean
    }
}
